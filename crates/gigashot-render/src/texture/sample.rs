//! Trilinear filtering, as the OpenGL specification defines it.

use gigashot_lanes::{F, I, Mask, Simd};
use gigashot_scene::{Filter, Sampler, Wrap};

use super::{Content, Texels};
use crate::vector::Triple;

/// Brings a coordinate into 0..=1, NaN included.
#[inline(always)]
pub(super) fn wrap<S: Simd>(coordinate: F<S>, mode: Wrap) -> F<S> {
    match mode {
        Wrap::Repeat => (coordinate - coordinate.floor()).max(0.0),
        Wrap::Mirror => (coordinate * 0.5).round().mul_add(-2.0, coordinate).abs().min(1.0),
        Wrap::Clamp => coordinate.clamp(0.0, 1.0),
    }
}

/// Along one axis of a bordered level: the first of two texels, and the share of the second.
#[inline(always)]
pub(super) fn straddle<S: Simd>(wrapped: F<S>, side: F<S>, nearest: Option<Mask<S>>) -> (I<S>, F<S>) {
    let mut place = wrapped.mul_add(side, 0.5);
    if let Some(nearest) = nearest {
        place = nearest.select((place + 0.5).floor().min(side), place);
    }
    let first = place.to_int();
    (first, place - first.to_float())
}

/// Four texels of one level.
#[derive(Clone, Copy)]
struct Cell<S: Simd> {
    /// The left texel of each row.
    rows: [I<S>; 2],
    weights: [F<S>; 4],
}

/// A place in a texture, and how much of it a pixel spans.
#[derive(Clone, Copy)]
pub struct Spot<S: Simd> {
    uv: [F<S>; 2],
    /// The level whose texels are a pixel wide, in 256ths; at least zero.
    detail: I<S>,
}

impl<S: Simd> Spot<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { uv: [F::splat(simd, 0.0); 2], detail: I::splat(simd, 0) }
    }

    /// `slopes` are the change in `uv` with each pixel across and down.
    #[inline(always)]
    pub fn new(texels: &Texels, sampler: &Sampler, uv: [F<S>; 2], slopes: [[F<S>; 2]; 2]) -> Self {
        let [across, down] = each!(axis in 2 => {
            let [u, v] = each!(at in 2 => slopes[axis][at] * texels.size[at] as f32);
            u.mul_add(u, v * v)
        });
        // A float's bits are its logarithm, to within 0.09.
        let detail = (across.max(down).max(1.0).to_bits() - 1.0_f32.to_bits() as i32) >> 16;
        Self { uv: each!(axis in 2 => wrap(uv[axis], sampler.wrap[axis])), detail }
    }
}

/// The texels under each lane's pixel. It serves every texture of the same size and sampler.
#[derive(Clone, Copy)]
pub struct Footprint<S: Simd> {
    /// The finer level first.
    cells: [Cell<S>; 2],
    levels: usize,
}

impl<S: Simd> Footprint<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { cells: [Cell { rows: [I::splat(simd, 0); 2], weights: [F::splat(simd, 0.0); 4] }; 2], levels: 0 }
    }

    #[inline(always)]
    pub fn locate(&mut self, texels: &Texels, sampler: &Sampler, &Spot { uv, detail }: &Spot<S>) {
        let (simd, minified) = (detail.simd(), detail.gt(0));
        let nearest = match (sampler.magnify, sampler.minify) {
            (Filter::Linear, Filter::Linear) => None,
            (Filter::Linear, Filter::Nearest) => Some(minified),
            (Filter::Nearest, Filter::Linear) => Some(!minified),
            (Filter::Nearest, Filter::Nearest) => Some(Mask::from_bits(simd, u32::MAX)),
        };
        let one = F::splat(simd, 1.0);
        self.levels = 1;
        let Some(between) = sampler.mip.filter(|_| minified.any()) else {
            let size = each!(axis in 2 => I::splat(simd, texels.size[axis]));
            self.cells[0] = Cell::new(I::splat(simd, 0), size, uv, nearest, one);
            return;
        };
        let last = texels.starts.len() as i32 - 1;
        let detail = if between == Filter::Nearest { (detail + 127) & !255 } else { detail }.min(last << 8);
        let (level, fraction) = (detail >> 8, detail & 255);
        let share = fraction.to_float() * (1.0 / 256.0);
        self.cells[0] = Cell::at_level(texels, level, uv, nearest, one - share);
        if fraction.gt(0).any() {
            (self.cells[1], self.levels) = (Cell::at_level(texels, (level + 1).min(last), uv, nearest, share), 2);
        }
    }

    /// The filtered red, green and blue, from 0 to 1.
    #[inline(always)]
    pub fn read(&self, texels: &Texels) -> Triple<S> {
        let mut sums = [F::splat(self.cells[0].rows[0].simd(), 0.0); 3];
        for cell in &self.cells[..self.levels] {
            if texels.content == Content::Data {
                cell.add(&texels.words, Content::Data, &mut sums);
            } else {
                cell.add(&texels.words, Content::Colour, &mut sums);
            }
        }
        let masks = texels.content.masks();
        each!(channel in 3 => {
            let unit = 1.0 / masks[channel] as f32;
            sums[channel] * if texels.content == Content::Data { unit } else { unit * unit }
        })
    }
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn at_level(texels: &Texels, level: I<S>, uv: [F<S>; 2], nearest: Option<Mask<S>>, share: F<S>) -> Self {
        let (simd, first) = (level.simd(), level.array()[0]);
        let start = if level.eq(first).all() {
            I::splat(simd, texels.starts[first as usize])
        } else {
            level.gather(&texels.starts)
        };
        Self::new(start, each!(axis in 2 => (I::splat(simd, texels.size[axis]) >> level).max(1)), uv, nearest, share)
    }

    #[inline(always)]
    fn new(start: I<S>, size: [I<S>; 2], uv: [F<S>; 2], nearest: Option<Mask<S>>, share: F<S>) -> Self {
        let [(x, right), (y, below)] = each!(axis in 2 => straddle(uv[axis], size[axis].to_float(), nearest));
        let pitch = size[0] + 2;
        let first = start + y * pitch + x;
        let lower = share * below;
        let upper = share - lower;
        let (upper_right, lower_right) = (upper * right, lower * right);
        Self {
            rows: [first, first + pitch],
            weights: [upper - upper_right, upper_right, lower - lower_right, lower_right],
        }
    }

    #[inline(always)]
    fn add(&self, words: &[i32], content: Content, sums: &mut Triple<S>) {
        let (simd, first) = (self.rows[0].simd(), self.rows[0].array()[0]);
        if self.rows[0].eq(first).all() {
            // Magnified so far that all lanes share their texels, which are then decoded once.
            for (row, weights) in self.rows.iter().zip(self.weights.as_chunks::<2>().0) {
                let pair = &words[row.array()[0] as usize..][..2];
                let values = each!(at in 2 => content.masks().map(|mask| (pair[at] & mask) as f32));
                for (values, weight) in values.into_iter().zip(weights) {
                    *sums = each!(channel in 3 => {
                        let value = values[channel];
                        weight.mul_add(F::splat(simd, if content == Content::Data { value } else { value * value }), sums[channel])
                    });
                }
            }
            return;
        }
        for (row, weights) in self.rows.iter().zip(self.weights.as_chunks::<2>().0) {
            for (texel, weight) in row.gather_pairs(words).into_iter().zip(weights) {
                *sums = each!(channel in 3 => {
                    let value = (texel & content.masks()[channel]).to_float();
                    weight.mul_add(if content == Content::Data { value } else { value * value }, sums[channel])
                });
            }
        }
    }
}
