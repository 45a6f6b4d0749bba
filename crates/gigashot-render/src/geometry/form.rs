//! Affine functions of position. Projections, clipping planes and light frames are all made of them.

use gigashot_lanes::{D, F, Simd};
use glam::{DAffine3, DVec3};

/// `slope · point + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub slope: DVec3,
    pub offset: f64,
}

impl Form {
    #[inline(always)]
    pub fn new(slope: DVec3, offset: f64) -> Self {
        Self { slope, offset }
    }

    /// One coordinate of where a transform takes a point.
    #[inline(always)]
    pub fn coordinate(transform: &DAffine3, axis: usize) -> Self {
        Self::new(transform.matrix3.row(axis), transform.translation[axis])
    }

    #[inline(always)]
    pub fn at(&self, point: DVec3) -> f64 {
        self.slope.dot(point) + self.offset
    }

    #[inline(always)]
    pub fn at_lanes<S: Simd>(&self, [x, y, z]: [D<S>; 3]) -> D<S> {
        (x * self.slope.x + y * self.slope.y) + (z * self.slope.z + self.offset)
    }

    /// The same function, of points in the space that `transform` starts from.
    #[inline(always)]
    pub fn after(&self, transform: &DAffine3) -> Self {
        Self::new(transform.matrix3.transpose() * self.slope, self.at(transform.translation))
    }

    #[inline(always)]
    pub fn scaled(&self, factor: f64) -> Self {
        Self::new(self.slope * factor, self.offset * factor)
    }

    /// `self + factor * other`.
    #[inline(always)]
    pub fn plus(&self, factor: f64, other: &Self) -> Self {
        Self::new(self.slope + factor * other.slope, self.offset + factor * other.offset)
    }

    /// The least and greatest value over a box, given as its centre and half sides.
    #[inline(always)]
    pub fn range(&self, [centre, half]: [DVec3; 2]) -> [f64; 2] {
        let (middle, reach) = (self.at(centre), self.slope.abs().dot(half));
        [middle - reach, middle + reach]
    }

    /// Appends the corners of that part of a convex polygon where this is not negative (Sutherland and Hodgman).
    pub fn clip(&self, polygon: &[DVec3], kept: &mut Vec<DVec3>) {
        let Some(&first) = polygon.first() else { return };
        let mut from = (first, self.at(first));
        for to in polygon[1..].iter().chain([&first]).map(|&point| (point, self.at(point))) {
            kept.extend((from.1 >= 0.0).then_some(from.0));
            if (from.1 >= 0.0) != (to.1 >= 0.0) {
                // Always from the kept end, so that both triangles on an edge find the same point.
                let (inner, outer) = if from.1 >= 0.0 { (from, to) } else { (to, from) };
                kept.push(inner.0 + (outer.0 - inner.0) * (inner.1 / (inner.1 - outer.1)));
            }
            from = to;
        }
    }

    #[inline(always)]
    pub fn rounded(&self) -> RoundedForm {
        let slope = self.slope.as_vec3();
        RoundedForm { slope: slope.into(), steepness: slope.abs().into(), offset: self.offset as f32 }
    }
}

/// A [`Form`] in `f32`, good enough for culling boxes.
#[derive(Clone, Copy)]
pub struct RoundedForm {
    slope: [f32; 3],
    steepness: [f32; 3],
    offset: f32,
}

impl RoundedForm {
    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, y, z]: [F<S>; 3]) -> F<S> {
        x.mul_add(self.slope[0], y.mul_add(self.slope[1], z.mul_add(self.slope[2], self.offset)))
    }

    /// The value at each box's centre, and how far from that it gets within the box.
    #[inline(always)]
    pub fn over<S: Simd>(&self, centre: [F<S>; 3], half: [F<S>; 3]) -> [F<S>; 2] {
        let steep = self.steepness;
        [self.at(centre), half[0].mul_add(steep[0], half[1].mul_add(steep[1], half[2] * steep[2]))]
    }
}
