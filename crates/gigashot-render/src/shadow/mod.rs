//! Exact sun shadows: each visible sample is tested against the triangles themselves, with no map between.
//!
//! In the light's space every ray runs along the third axis, and what a triangle shadows is a prism: its edges and
//! a plane. The scene's trees are walked once a bin against the boxes of its receivers, which are of two kinds.
//!
//! - A *patch* is the surfaces in one plane. A prism cuts it in lines, which are drawn in the image like a triangle's edges.
//! - A *cloud* is loose points, sorted into tight bundles: the samples of surfaces that are tiny or not flat,
//!   and those of sheets.

mod casters;
mod cloud;
mod darkness;
mod holes;
mod lines;
mod patch;
mod planes;
mod receivers;
mod sightlines;
mod space;
mod surfaces;
mod walk;

use gigashot_lanes::Simd;
use glam::DVec3;

pub use darkness::Darkness;

use crate::job::Bin;

/// One thread's state for this stage.
#[derive(Default)]
pub struct Shadows<'a> {
    receivers: receivers::Receivers,
    walk: walk::Walk<'a>,
}

impl<'a> Shadows<'a> {
    /// Finds the samples that face the sun in the direction `toward`, but do not see it.
    pub fn cast<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, toward: DVec3, darkness: &mut Darkness) {
        darkness.clear();
        if let Some(space) = space::LightSpace::new(bin, toward) {
            self.receivers.gather(simd, bin, &space);
            self.walk.darken(simd, bin, (&space, bin.job.set.outlook.of_sun(toward)), &mut self.receivers, darkness);
        }
    }
}
