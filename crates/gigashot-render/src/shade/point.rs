//! What is known of a packet's fragments between the steps of shading.

use gigashot_lanes::{F, Simd};

use crate::{
    material::{Program, ROLES, Role},
    surface::Offset,
    texture::Spot,
    vector::{Triple, splat},
};

/// Each step reads only what an earlier one wrote for this material.
#[derive(Clone, Copy)]
pub struct Point<S: Simd> {
    pub pixel: [F<S>; 2],
    /// How many of its pixel's samples each fragment covers.
    pub samples: F<S>,
    pub offset: Offset<S>,
    pub spot: Spot<S>,
    pub maps: [Triple<S>; ROLES],
    /// The base colour, and in the end what the fragment shows.
    pub colour: Triple<S>,
    /// Without and with the normal map.
    pub smooth_normal: Triple<S>,
    pub normal: Triple<S>,
    pub to_eye: Triple<S>,
    pub light: Triple<S>,
}

impl<S: Simd> Point<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let zero = F::splat(simd, 0.0);
        Self {
            pixel: [zero; 2],
            samples: zero,
            offset: Offset::new([zero; 4], [zero; 2], false),
            spot: Spot::zero(simd),
            maps: [[zero; 3]; ROLES],
            colour: [zero; 3],
            smooth_normal: [zero; 3],
            normal: [zero; 3],
            to_eye: [zero; 3],
            light: [zero; 3],
        }
    }

    #[inline(always)]
    pub fn map(&self, role: Role) -> &Triple<S> {
        &self.maps[role as usize]
    }

    /// A factor times its map, if the material has that.
    #[inline(always)]
    pub fn times(&self, factor: [f32; 3], program: &Program, role: Role) -> Triple<S> {
        match program.map(role) {
            Some(_) => each!(channel in 3 => self.map(role)[channel] * factor[channel]),
            None => splat(self.samples.simd(), factor),
        }
    }
}
