//! A ray of limited length, which may have a width.

use gigashot_lanes::{F, Mask, Simd};
use glam::Vec3;

use crate::vector::{Length, Triple, dot, splat};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Beam {
    pub start: [f32; 3],
    /// From its start to its end.
    pub step: [f32; 3],
    inverse: [f32; 3],
    /// Half of its width at the start, and the slope of that through space.
    radius: f32,
    growth: [f32; 3],
    grows: bool,
    /// The share of its length that is left, or -1 once it is stopped.
    end: f32,
}

impl Beam {
    #[inline(always)]
    pub fn thin(start: Vec3, step: Vec3) -> Self {
        let inverse = step.to_array().map(|step| 1.0 / if step.abs() < 1e-18 { 1e-18 } else { step });
        Self { start: start.into(), step: step.into(), inverse, radius: 0.0, growth: [0.0; 3], grows: false, end: 1.0 }
    }

    /// `spread` is how much its radius grows with each unit of length.
    #[inline(always)]
    pub fn wide(start: Vec3, step: Vec3, radius: f32, spread: f32) -> Self {
        let growth = (step.unit() * spread).into();
        Self { radius, growth, grows: spread > 0.0, ..Self::thin(start, step) }
    }

    #[inline(always)]
    pub fn stop(&mut self) {
        self.end = -1.0;
    }

    /// Cuts it short at this share of its first length, unless it is shorter already.
    #[inline(always)]
    pub fn end_at(&mut self, share: f32) -> bool {
        self.end = self.end.min(share);
        self.end == share
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.end < 0.0
    }

    /// Its greatest radius within boxes, given their centres from its start and their half sides.
    #[inline(always)]
    pub(super) fn radius_at<S: Simd>(&self, centre: Triple<S>, half: Triple<S>) -> F<S> {
        let simd = half[0].simd();
        if !self.grows {
            return F::splat(simd, self.radius);
        }
        (dot(centre, splat(simd, self.growth)) + dot(half, splat(simd, self.growth.map(f32::abs)))).max(0.0)
            + self.radius
    }

    /// Whether it touches each box, given as its centre and half sides.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, [centre, mut half]: [Triple<S>; 2]) -> Mask<S> {
        let (simd, centre) = (half[0].simd(), each!(axis in 3 => centre[axis] - self.start[axis]));
        if self.radius > 0.0 {
            let radius = self.radius_at(centre, half);
            half = each!(axis in 3 => half[axis] + radius);
        }
        let (mut enters, mut leaves) = (F::splat(simd, 0.0), F::splat(simd, self.end));
        for axis in 0..3 {
            let (middle, steep) = (centre[axis] * self.inverse[axis], self.inverse[axis].abs());
            (enters, leaves) =
                (half[axis].mul_add(-steep, middle).max(enters), half[axis].mul_add(steep, middle).min(leaves));
        }
        enters.le(leaves)
    }
}
