//! What is known of a packet's fragments between the steps of shading.

use gigashot_lanes::{F, Simd};

use crate::{
    material::{Program, ROLES, Role},
    surface::Offset,
    texture::Spot,
    vector::{Triple, cross, splat},
};

/// How the scene stands between a fragment and the environment.
#[derive(Clone, Copy)]
pub struct Shelter<S: Simd> {
    /// The share of the environment's light that reaches matte, and the share of the view that is open.
    pub arrives: F<S>,
    pub open: F<S>,
    /// The radiance of what closes the view.
    pub bounced: Triple<S>,
    /// What white matte shows of the lamps that are too faint to be drawn one by one.
    pub lamps: Triple<S>,
}

/// Each step reads only what an earlier one wrote for this material.
#[derive(Clone, Copy)]
pub struct Point<S: Simd> {
    pub pixel: [F<S>; 2],
    /// How many of its pixel's samples each fragment covers.
    pub samples: F<S>,
    pub offset: Offset<S>,
    /// See [`super::Attributes::places`].
    pub place: Triple<S>,
    pub distance: F<S>,
    pub spot: Spot<S>,
    /// From 0 to 1. A magnified normal map averages nothing, and its normals are short only by compression.
    pub normals_averaged: F<S>,
    pub maps: [Triple<S>; ROLES],
    /// The base colour, and in the end what the fragment shows.
    pub colour: Triple<S>,
    /// Without and with the normal map.
    pub smooth_normal: Triple<S>,
    pub normal: Triple<S>,
    /// Of the smooth normal: the way of rising U, and the sign of the way up the image.
    pub tangent: Triple<S>,
    pub handedness: F<S>,
    /// What the spread of normals in the pixel adds to alpha squared.
    pub blur: F<S>,
    pub to_eye: Triple<S>,
    pub shelter: Shelter<S>,
    /// What the occlusion map adds to that, as a factor.
    pub baked: F<S>,
    pub light: Triple<S>,
    /// The same in shadow.
    pub sunless: Triple<S>,
    /// Of a surface that is not opaque: the share of what lies behind that passes.
    pub through: Triple<S>,
    /// Of refracting glass: the share of a plain background that passes besides.
    pub beyond: Triple<S>,
    /// Of the background and the ground.
    pub alpha: F<S>,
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
            normals_averaged: zero,
            maps: [[zero; 3]; ROLES],
            colour: [zero; 3],
            smooth_normal: [zero; 3],
            normal: [zero; 3],
            tangent: [zero; 3],
            handedness: zero,
            blur: zero,
            to_eye: [zero; 3],
            shelter: Shelter { arrives: zero, open: zero, bounced: [zero; 3], lamps: [zero; 3] },
            through: [zero; 3],
            beyond: [zero; 3],
            alpha: zero,
            baked: zero,
            place: [zero; 3],
            distance: zero,
            light: [zero; 3],
            sunless: [zero; 3],
        }
    }

    #[inline(always)]
    pub fn map(&self, role: Role) -> &Triple<S> {
        &self.maps[role as usize]
    }

    /// A vector in tangent space, in the world.
    #[inline(always)]
    pub fn in_world(&self, [x, y, z]: Triple<S>) -> Triple<S> {
        let (y, bitangent) = (y * self.handedness, cross(self.smooth_normal, self.tangent));
        each!(axis in 3 => self.tangent[axis].mul_add(x, bitangent[axis].mul_add(y, self.smooth_normal[axis] * z)))
    }

    /// What a normal map says, not of unit length.
    #[inline(always)]
    pub fn bent(&self, role: Role, scale: f32) -> Triple<S> {
        let scales = [scale, scale, 1.0];
        self.in_world(each!(axis in 3 => self.map(role)[axis].mul_add(2.0 * scales[axis], -scales[axis])))
    }

    #[inline(always)]
    pub fn roughness(&self, program: &Program) -> F<S> {
        match program.map(Role::Glossiness) {
            Some(_) => self.map(Role::Glossiness)[0].mul_add(program.material.roughness - 1.0, 1.0),
            None => self.scalar(program.material.roughness, program, Role::MetalRoughness, 1),
        }
    }

    /// A factor times one channel of its map, if the material has that.
    #[inline(always)]
    pub fn scalar(&self, factor: f32, program: &Program, role: Role, channel: usize) -> F<S> {
        self.times([factor; 3], program, role)[channel]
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
