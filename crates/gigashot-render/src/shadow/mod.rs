//! Exact sun shadows: each visible sample is tested against the triangles themselves, with no map between.
//!
//! A bin's samples become points in the light's space, where every ray runs along the third axis and a triangle is
//! three edges and a plane. The points are boxed in bundles, the bundles in groups, and the scene's trees are walked
//! once against those. Points are tested one by one only in bundles that a shadow's edge may cross.

mod casters;
mod order;
mod receivers;
mod space;
mod surfaces;
mod walk;

use gigashot_lanes::{Simd, outlined};
use glam::DVec3;

use crate::{fragments::Fragments, grid::Sixteen, renderer::Job, visibility::Visibility};

/// One thread's state for this stage.
#[derive(Default)]
pub struct Shadows<'a> {
    receivers: receivers::Receivers,
    walk: walk::Walk<'a>,
}

/// The bin that is being lit.
#[derive(Clone, Copy)]
pub struct Bin<'a, 'b> {
    pub job: &'a Job<'a>,
    pub corner: [u32; 2],
    pub visibility: &'b Visibility<'a>,
    pub fragments: &'b Fragments<'a>,
}

impl<'a> Shadows<'a> {
    /// For each packet, how many of each fragment's samples see the sun in the direction `toward`.
    #[inline(never)]
    pub fn cast<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, toward: DVec3, lit: &mut Vec<Sixteen<f32>>) {
        outlined!(simd, {
            lit.clear();
            lit.resize(bin.fragments.packets.len(), [0.0; 16]);
            if let Some(space) = space::LightSpace::new(bin, toward) {
                self.receivers.gather(simd, bin, &space);
                self.walk.darken(simd, bin, &space, &mut self.receivers);
                self.receivers.count_lit(simd, bin, lit);
            }
        })
    }
}
