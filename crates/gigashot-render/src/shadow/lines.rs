//! The outlines of shadows on a flat surface, as lines in the image.

use gigashot_lanes::{F, Simd};

use super::casters::{Casters, PLANE};
use crate::{
    grid::Sixteen,
    surface::Plane,
    vector::{Triple, load, store},
};

/// For each of 16 casters, the lines around its shadow on a patch: a point of the bin is inside where no
/// `[0] * x + [1] * y + [2]` is negative. Five bound it exactly. One more cuts off an end, since a rectangle may
/// touch each side of a thin shadow far beyond that.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Lines {
    terms: [[Sixteen<f32>; 3]; LINES],
    /// For each caster, and each stamp of the block in hand: a bit for each bounding line that may cross it.
    pub crossing: Sixteen<Sixteen<i32>>,
}

pub const LINES: usize = 6;

impl Lines {
    /// For the patch with this frame, and this position in the light's space.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, casters: &Casters, [x, y, tilt @ ..]: [f32; 4], position: &Plane) {
        let rows = each!(row in 3 => each!(axis in 3 => F::splat(simd, position[row][axis])));
        for (side, line) in self.terms.iter_mut().enumerate() {
            let [u, v, w, offset] = casters.side(simd, side);
            let changes = each!(row in 3 => {
                let change = u.mul_add(rows[row][0], v * rows[row][1]);
                if side == PLANE { w.mul_add(rows[row][2], change) } else { change }
            });
            // Multiplied by the shrinking of perspective, which is positive on the patch, a value is linear in the image.
            let at_anchor = changes[0] + offset;
            let [across, down] = each!(axis in 2 => at_anchor.mul_add(tilt[axis], changes[1 + axis]));
            *line = store([across, down, across.mul_add(-x, down.mul_add(-y, at_anchor))]);
        }
    }

    /// One caster's line in every lane.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, line: usize, caster: usize) -> Triple<S> {
        each!(term in 3 => F::splat(simd, self.terms[line][term][caster]))
    }

    /// A bit for each caster whose shadow may touch a rectangle, given as the middle and half sides.
    #[inline(always)]
    pub fn may_touch<S: Simd>(&self, [middle, half]: [[F<S>; 2]; 2]) -> u32 {
        let mut room = F::splat(half[0].simd(), 0.0);
        for line in &self.terms {
            let line = load(room.simd(), line);
            room = half[0].mul_add(line[0].abs(), half[1].mul_add(line[1].abs(), at(line, middle))).min(room);
        }
        room.ge(0.0).bits()
    }
}

#[inline(always)]
pub fn at<S: Simd>(line: Triple<S>, [x, y]: [F<S>; 2]) -> F<S> {
    x.mul_add(line[0], y.mul_add(line[1], line[2]))
}

/// How far a line's value gets from that at a rectangle's middle.
#[inline(always)]
pub fn reach<S: Simd>(line: Triple<S>, [across, down]: [F<S>; 2]) -> F<S> {
    across.mul_add(line[0].abs(), down * line[1].abs())
}
