//! Finds whether part of a colour texture is one even gradient, as the swatches of a palette are.

use gigashot_lanes::{F, I, Simd};
use gigashot_scene::{Filter, Sampler, Wrap};

use super::{
    Texels,
    spot::{Ellipse, detail},
    texels::MASKS,
};
use crate::grid::cells;

/// How far a texel may be from the gradient between the corners, in 10-bit steps. Rounding both to eight bits does this.
const TOLERANCE: f32 = 5.5;
/// The same from one texel to the next. On a steeper gradient the filter's own shape would show.
const STEEPEST: f32 = 16.0;

impl Texels {
    /// Whether all that the filter reads, for UVs from `range[0]` to `range[1]` that change with each pixel by about
    /// these `slopes`, is one gradient. Says no rather than look at more than `most` texels.
    #[inline(always)]
    pub fn is_even<S: Simd>(&self, sampler: &Sampler, range: [[f32; 2]; 2], slopes: [[F<S>; 2]; 2], most: i32) -> bool {
        if sampler.magnify == Filter::Nearest || sampler.minify == Filter::Nearest {
            return false;
        }
        let (simd, layout, ellipse) = (slopes[0][0].simd(), &self.store.layout, Ellipse::new(slopes, self.size));
        let detail = if sampler.mip.is_some() { detail(ellipse.axes()[1]) } else { I::splat(simd, 0) };
        let [level, coarsest] = [detail.least() >> 8, (detail.greatest() + 255) >> 8]
            .map(|level| (level.max(0) as usize).max(self.finest).min(layout.sizes.len() - 1));
        let size = layout.sizes[level].map(|side| side as i32);
        let (mut first, mut last) = ([0; 2], [0; 2]);
        for axis in 0..2 {
            let (turn, side) = (range[0][axis].floor(), size[axis] as f32);
            let [low, high] = match sampler.wrap[axis] {
                Wrap::Clamp => [range[0][axis].clamp(0.0, 1.0), range[1][axis].clamp(0.0, 1.0)],
                Wrap::Mirror if turn % 2.0 != 0.0 => [turn + 1.0 - range[1][axis], turn + 1.0 - range[0][axis]],
                _ => [range[0][axis] - turn, range[1][axis] - turn],
            };
            let reach = 0.6 * ellipse.spans[axis].greatest().sqrt() * side / self.size[axis] as f32
                + 1.5 * ((1 << (coarsest - level)) - 1) as f32;
            let [low, high] = [low * side - reach + 0.5, high * side + reach + 0.5];
            if !(low >= 0.0 && low <= high && high < side + 1.0) {
                return false;
            }
            (first[axis], last[axis]) = (low as i32, high as i32);
        }
        // A cell's window has three texels more.
        let sides = each!(axis in 2 => last[axis] - first[axis] + 3);
        if i64::from(sides[0]) * i64::from(sides[1]) > most.into() {
            return false;
        }

        let corners = each!(corner in 4 => {
            let window = self.window(level, [[first, last][corner % 2][0], [first, last][corner / 2][1]]);
            each!(channel in 3 => (window[corner / 2 * 3][corner % 2 * 3] >> (10 * channel) & MASKS[0]) as f32)
        });
        let steps = each!(axis in 2 => 1.0 / sides[axis] as f32);
        let is_steep = |[from, to]: [usize; 2], axis: usize| {
            (0..3).any(|channel| (corners[to][channel] - corners[from][channel]).abs() * steps[axis] > STEEPEST)
        };
        if is_steep([0, 1], 0) || is_steep([2, 3], 0) || is_steep([0, 2], 1) || is_steep([1, 3], 1) {
            return false;
        }
        let lanes = cells(simd, [0; 2], 1);
        for top in (0..sides[1] + 1).step_by(4).map(|top| top.min(sides[1] - 3)) {
            let down = (lanes[1] + top).to_float() * steps[1];
            let [lefts, rights] = each!(end in 2 => each!(channel in 3 => F::splat(simd, corners[end][channel]).lerp(corners[2 + end][channel], down)));
            let mut worst = F::splat(simd, 0.0);
            for left in (0..sides[0] + 1).step_by(4).map(|left| left.min(sides[0] - 3)) {
                let texels = I::new(simd, bytemuck::cast(self.window(level, [first[0] + left, first[1] + top])));
                let across = (lanes[0] + left).to_float() * steps[0];
                for channel in 0..3 {
                    let value = (texels >> (10 * channel as u32) & MASKS[0]).to_float();
                    worst = worst.max((value - lefts[channel].lerp(rights[channel], across)).abs());
                }
            }
            if worst.gt(TOLERANCE).any() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn window(&self, level: usize, cell: [i32; 2]) -> [[i32; 4]; 4] {
        self.store.window(level, self.store.layout.index_in(level, cell))
    }
}
