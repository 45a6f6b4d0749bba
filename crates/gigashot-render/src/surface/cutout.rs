//! The alpha test, for the eye and for the light alike.

use gigashot_lanes::{F, Mask, Simd};
use gigashot_scene::{AlphaMode, Mesh, Sampler};

use super::{Anchored, Offset, Plane};
use crate::{
    material::{Program, Role},
    texture::AlphaMap,
};

/// Where one triangle has holes.
pub struct Cutout<'a> {
    frame: [f32; 4],
    /// U, V, and the factor on the map's alpha.
    plane: Plane,
    map: Option<(&'a AlphaMap, Sampler)>,
    /// The least alpha that exists.
    pub cutoff: f32,
    is_perspective: bool,
}

impl<'a> Cutout<'a> {
    #[inline(always)]
    pub fn new(anchored: &Anchored, mesh: &Mesh, program: &'a Program) -> Self {
        let base = program.map(Role::BaseColour);
        let map = base.and_then(|map| Some((map.texels.alpha.as_ref()?, map.sampler)));
        let mut plane = base.map_or([[0.0; 4]; 3], |map| anchored.uv(mesh, &program.channels[map.channel]));
        let scale = program.material.base_colour[3] / if map.is_some() { 255.0 } else { 1.0 };
        for (row, colour) in plane.iter_mut().zip(anchored.colour(mesh)) {
            row[2] = colour[3] * scale;
        }
        // Rounding must not cut what is exactly at the cutoff.
        let cutoff = if let AlphaMode::Mask(cutoff) = program.material.alpha { cutoff } else { 0.5 } * 0.999_999;
        let frame = anchored.frame;
        Self { frame, plane, map, cutoff, is_perspective: frame[2] != 0.0 || frame[3] != 0.0 }
    }

    /// Whether the surface exists at each point.
    #[inline(always)]
    pub fn is_solid<S: Simd>(&self, point: [F<S>; 2]) -> Mask<S> {
        self.alpha(point).ge(self.cutoff)
    }

    #[inline(always)]
    pub fn alpha<S: Simd>(&self, point: [F<S>; 2]) -> F<S> {
        let simd = point[0].simd();
        let offset = Offset::new(each!(at in 4 => F::splat(simd, self.frame[at])), point, self.is_perspective);
        let plane = each!(row in 3 => each!(at in 4 => F::splat(simd, self.plane[row][at])));
        let [u, v, mut alpha, _] = offset.values(&plane);
        if let Some((map, sampler)) = &self.map {
            alpha = alpha * map.read(sampler, [u, v]);
        }
        alpha
    }
}
