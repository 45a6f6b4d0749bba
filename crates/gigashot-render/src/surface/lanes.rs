//! Evaluates anchored triangles for a vector of pixels.

use gigashot_lanes::{F, I, Simd};

use super::Plane;
use crate::grid::Sixteen;

/// A [`Plane`] of two components.
pub type Pairs = [[f32; 2]; 3];
/// Two components, and their change with each pixel across and down.
type Sloped<S> = ([F<S>; 2], [[F<S>; 2]; 2]);

/// Reads each lane's entry from tables that are indexed by surface.
#[derive(Clone, Copy)]
pub struct Picker<'a, S: Simd> {
    simd: S,
    surfaces: &'a Sixteen<i32>,
    /// Whether all lanes are known to have one entry.
    pub is_uniform: bool,
}

impl<'a, S: Simd> Picker<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, surfaces: &'a Sixteen<i32>, is_uniform: bool) -> Self {
        Self { simd, surfaces, is_uniform }
    }

    /// The four values that `quad` picks from each lane's entry.
    #[inline(always)]
    pub fn quads<T>(&self, table: &[T], quad: impl Fn(&T) -> [f32; 4]) -> [F<S>; 4] {
        if self.is_uniform {
            let values = quad(&table[self.surfaces[0] as usize]);
            return each!(at in 4 => F::splat(self.simd, values[at]));
        }
        let entries = I::new(self.simd, *self.surfaces).entries(table);
        F::from_quads(
            self.simd,
            #[inline(always)]
            |lane| quad(entries.of(lane)),
        )
    }

    /// Each lane's plane.
    #[inline(always)]
    pub fn planes(&self, table: &[Plane]) -> [[F<S>; 4]; 3] {
        if self.is_uniform {
            let plane = &table[self.surfaces[0] as usize];
            return each!(row in 3 => each!(at in 4 => F::splat(self.simd, plane[row][at])));
        }
        let planes = I::new(self.simd, *self.surfaces).entries(table);
        each!(row in 3 => F::from_quads(self.simd, #[inline(always)] |lane| planes.of(lane)[row]))
    }

    /// The components of each lane's plane at its offset.
    #[inline(always)]
    pub fn values(&self, table: &[Plane], offset: &Offset<S>) -> [F<S>; 4] {
        // Returning early keeps the uniform plane from being spread out in memory.
        if self.is_uniform {
            return offset.values(&self.planes(table));
        }
        offset.values(&self.planes(table))
    }

    /// The two components that `pairs` picks from each lane's entry, and their change with each pixel across and down.
    #[inline(always)]
    pub fn with_slopes<T>(&self, table: &[T], pairs: impl Fn(&T) -> Pairs, offset: &Offset<S>) -> Sloped<S> {
        // The two branches are apart on purpose: see `values`.
        if self.is_uniform {
            let plane = pairs(&table[self.surfaces[0] as usize]);
            return offset.with_slopes(&each!(row in 3 => each!(at in 2 => F::splat(self.simd, plane[row][at]))));
        }
        let entries = I::new(self.simd, *self.surfaces).entries(table);
        let [[a, b, c, d], [.., e, f]] = each!(first in 2 => F::from_quads(self.simd, #[inline(always)] |lane| {
            let plane = pairs(entries.of(lane));
            bytemuck::cast([plane[first], plane[first + 1]])
        }));
        offset.with_slopes(&[[a, b], [c, d], [e, f]])
    }
}

/// Points of the image, as perspective-corrected offsets from their triangles' anchors.
#[derive(Clone, Copy)]
pub struct Offset<S: Simd> {
    st: [F<S>; 2],
    /// `w` over `w` at the anchor.
    pub stretch: F<S>,
    tilt: [F<S>; 2],
}

impl<S: Simd> Offset<S> {
    /// `frame` is that of [`super::Anchored`].
    #[inline(always)]
    pub fn new(frame: [F<S>; 4], [x, y]: [F<S>; 2], is_perspective: bool) -> Self {
        let (dx, dy, tilt) = (x - frame[0], y - frame[1], [frame[2], frame[3]]);
        if !is_perspective {
            return Self { st: [dx, dy], stretch: F::splat(x.simd(), 1.0), tilt };
        }
        // Lanes that the triangle does not cover may lie beyond its horizon.
        let stretch = dx.mul_add(tilt[0], dy.mul_add(tilt[1], 1.0)).max(1e-7).recip();
        Self { st: [dx * stretch, dy * stretch], stretch, tilt }
    }

    #[inline(always)]
    pub fn values(&self, plane: &[[F<S>; 4]; 3]) -> [F<S>; 4] {
        each!(at in 4 => self.st[0].mul_add(plane[1][at], self.st[1].mul_add(plane[2][at], plane[0][at])))
    }

    #[inline(always)]
    pub fn with_slopes(&self, plane: &[[F<S>; 2]; 3]) -> Sloped<S> {
        let change = each!(at in 2 => self.st[0].mul_add(plane[1][at], self.st[1] * plane[2][at]));
        let slopes = each!(axis in 2 => each!(at in 2 => (-change[at]).mul_add(self.tilt[axis], plane[1 + axis][at]) * self.stretch));
        (each!(at in 2 => plane[0][at] + change[at]), slopes)
    }
}
