//! Finds whether part of a colour texture is one even gradient, as the swatches of a palette are.

use gigashot_lanes::{F, I, Simd};
use gigashot_scene::{Filter, Sampler, Wrap};
use glam::{Vec2, Vec3};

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
/// How far the corners may be from one plane.
const MOST_TWIST: f32 = 4.5;
/// A palette is even at three in four of this many places along each axis, over this many texels.
const PALETTE_PLACES: usize = 6;
const PALETTE_TEXELS: f32 = 4.0;

/// The least and greatest UV.
type Range = [[f32; 2]; 2];

/// The square root of linear colour over a range of UVs.
pub struct Gradient {
    middle: Vec3,
    /// From one side to the other, along each axis.
    changes: [Vec3; 2],
}

impl Gradient {
    /// At these shares of the way across the range.
    pub fn at(&self, shares: Vec2) -> Vec3 {
        self.middle + self.changes[0] * (shares.x - 0.5) + self.changes[1] * (shares.y - 0.5)
    }
}

/// A box of texels that is even.
struct Even {
    /// Its corners' channels, row by row.
    corners: [Vec3; 4],
    /// For each axis, where the two ends of the range lie, as shares of the way between those.
    ends: [[f32; 2]; 2],
}

impl Texels {
    /// Whether all that the filter reads, for UVs in a range that change with each pixel by about these `slopes`, is
    /// one gradient. Says no rather than look at more than `most` texels.
    #[inline(always)]
    pub fn is_even<S: Simd>(&self, sampler: &Sampler, range: Range, slopes: [[F<S>; 2]; 2], most: i32) -> bool {
        let (simd, layout, ellipse) = (slopes[0][0].simd(), &self.store.layout, Ellipse::new(slopes, self.size));
        let detail = if sampler.mip.is_some() { detail(ellipse.axes()[1]) } else { I::splat(simd, 0) };
        let [level, coarsest] = [detail.least() >> 8, (detail.greatest() + 255) >> 8]
            .map(|level| (level.max(0) as usize).max(self.finest).min(layout.sizes.len() - 1));
        let reach = each!(axis in 2 => {
            0.6 * ellipse.spans[axis].greatest().sqrt() * layout.sizes[level][axis] as f32 / self.size[axis] as f32
                + 1.5 * ((1 << (coarsest - level)) - 1) as f32
        });
        self.even(simd, sampler, level, (range, reach), most).is_some()
    }

    /// The finest level over a range of UVs, if that is one gradient of no more than `most` texels.
    #[inline(always)]
    pub fn gradient<S: Simd>(&self, simd: S, sampler: &Sampler, range: Range, most: i32) -> Option<Gradient> {
        if (0..2).any(|axis| sampler.wrap[axis] == Wrap::Clamp && (range[0][axis] < 0.0 || range[1][axis] > 1.0)) {
            return None;
        }
        let Even { corners: [a, b, c, d], ends } = self.even(simd, sampler, self.finest, (range, [0.0; 2]), most)?;
        let (unit, changes) = (1.0 / MASKS[0] as f32, [(b - a + d - c) * 0.5, (c - a + d - b) * 0.5]);
        let [across, down] = each!(axis in 2 => changes[axis] * (0.5 * (ends[axis][0] + ends[axis][1]) - 0.5));
        ((a - b - c + d).abs().max_element() <= MOST_TWIST).then(|| Gradient {
            middle: ((a + b + c + d) * 0.25 + across + down) * unit,
            changes: each!(axis in 2 => changes[axis] * ((ends[axis][1] - ends[axis][0]) * unit)),
        })
    }

    /// Whether most of it is made of gradients, judged by a sample.
    #[inline(always)]
    pub fn is_palette<S: Simd>(&self, simd: S, sampler: &Sampler) -> bool {
        let (size, mut spare) = (self.store.layout.sizes[self.finest], PALETTE_PLACES * PALETTE_PLACES / 4);
        for place in 0..PALETTE_PLACES * PALETTE_PLACES {
            // Off the lines of any grid of swatches.
            let low =
                [place % PALETTE_PLACES, place / PALETTE_PLACES].map(|step| (step as f32 * 0.618_034 + 0.27) % 1.0);
            let high = each!(axis in 2 => low[axis] + PALETTE_TEXELS / size[axis] as f32);
            if self.even(simd, sampler, self.finest, ([low, high], [0.0; 2]), i32::MAX).is_none() {
                let Some(left) = spare.checked_sub(1) else { return false };
                spare = left;
            }
        }
        true
    }

    /// Looks at the windows of a level's cells over a range, and `reach` texels around it.
    #[inline(always)]
    fn even<S: Simd>(
        &self,
        simd: S,
        sampler: &Sampler,
        level: usize,
        (range, reach): (Range, [f32; 2]),
        most: i32,
    ) -> Option<Even> {
        if sampler.magnify == Filter::Nearest || sampler.minify == Filter::Nearest {
            return None;
        }
        let (mut first, mut last, mut ends) = ([0; 2], [0; 2], [[0.0; 2]; 2]);
        for axis in 0..2 {
            let (turn, side) = (range[0][axis].floor(), self.store.layout.sizes[level][axis] as f32);
            let [from, to] = each!(end in 2 => side * match sampler.wrap[axis] {
                Wrap::Clamp => range[end][axis].clamp(0.0, 1.0),
                Wrap::Mirror if turn % 2.0 != 0.0 => turn + 1.0 - range[end][axis],
                _ => range[end][axis] - turn,
            } + 0.5);
            let [low, high] = [from.min(to) - reach[axis], from.max(to) + reach[axis]];
            if !(low >= 0.0 && from + to >= 0.0 && high < side + 1.0) {
                return None;
            }
            (first[axis], last[axis]) = (low as i32, high as i32);
            ends[axis] = [from, to].map(|end| (end - (first[axis] - 1) as f32) / (last[axis] - first[axis] + 3) as f32);
        }
        // A cell's window has three texels more.
        let sides = each!(axis in 2 => last[axis] - first[axis] + 3);
        if i64::from(sides[0]) * i64::from(sides[1]) > most.into() {
            return None;
        }

        let corners = each!(corner in 4 => {
            let window = self.window(level, [[first, last][corner % 2][0], [first, last][corner / 2][1]]);
            Vec3::from(each!(channel in 3 => (window[corner / 2 * 3][corner % 2 * 3] >> (10 * channel) & MASKS[0]) as f32))
        });
        let steps = each!(axis in 2 => 1.0 / sides[axis] as f32);
        let is_steep = |[from, to]: [usize; 2], axis: usize| {
            (corners[to] - corners[from]).abs().max_element() * steps[axis] > STEEPEST
        };
        if is_steep([0, 1], 0) || is_steep([2, 3], 0) || is_steep([0, 2], 1) || is_steep([1, 3], 1) {
            return None;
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
                return None;
            }
        }
        Some(Even { corners, ends })
    }

    #[inline(always)]
    fn window(&self, level: usize, cell: [i32; 2]) -> [[i32; 4]; 4] {
        self.store.view().window(level, self.store.layout.index_in(level, cell))
    }
}
