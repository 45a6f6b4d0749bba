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

/// The texels under each lane's pixel. It serves every texture of the same size and sampler.
#[derive(Clone, Copy)]
pub struct Footprint<S: Simd> {
    finer: Cell<S>,
    coarser: Option<Cell<S>>,
}

impl<S: Simd> Footprint<S> {
    /// `across` and `down` are the change in `uv` with each pixel.
    #[inline(always)]
    pub fn new(texels: &Texels, sampler: &Sampler, uv: [F<S>; 2], [across, down]: [[F<S>; 2]; 2]) -> Self {
        let simd = uv[0].simd();
        let [width, height] = texels.size.map(|side| side as f32);
        let [across, down] = each!(axis in 2 => {
            let step = [across, down][axis];
            let (u, v) = (step[0] * width, step[1] * height);
            u.mul_add(u, v * v)
        });
        // A float's bits are its logarithm, to within 0.09. This is the level in 256ths.
        let detail = (across.max(down).max(1.0).to_bits() - 1.0_f32.to_bits() as i32) >> 16;
        let minified = detail.gt(0);
        let nearest = match (sampler.magnify, sampler.minify) {
            (Filter::Linear, Filter::Linear) => None,
            (Filter::Linear, Filter::Nearest) => Some(minified),
            (Filter::Nearest, Filter::Linear) => Some(!minified),
            (Filter::Nearest, Filter::Nearest) => Some(Mask::from_bits(simd, u32::MAX)),
        };
        let uv = each!(axis in 2 => wrap(uv[axis], sampler.wrap[axis]));
        let (zero, one) = (I::splat(simd, 0), F::splat(simd, 1.0));
        let Some(between) = sampler.mip.filter(|_| minified.any()) else {
            let size = each!(axis in 2 => I::splat(simd, texels.size[axis]));
            return Self { finer: Cell::new(zero, size, uv, nearest, one), coarser: None };
        };
        let last = texels.starts.len() as i32 - 1;
        let detail = if between == Filter::Nearest { (detail + 127) & !255 } else { detail }.min(last << 8);
        let (level, fraction) = (detail >> 8, detail & 255);
        let share = fraction.to_float() * (1.0 / 256.0);
        let finer = Cell::at_level(texels, level, uv, nearest, one - share);
        let coarser = if fraction.gt(0).any() {
            Some(Cell::at_level(texels, (level + 1).min(last), uv, nearest, share))
        } else {
            None
        };
        Self { finer, coarser }
    }

    /// The filtered red, green and blue, from 0 to 1.
    #[inline(always)]
    pub fn read(&self, texels: &Texels) -> Triple<S> {
        let mut sums = [F::splat(self.finer.rows[0].simd(), 0.0); 3];
        self.finer.add(texels, &mut sums);
        if let Some(coarser) = &self.coarser {
            coarser.add(texels, &mut sums);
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
        let (simd, first) = (level.simd(), level.as_slice()[0]);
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
    fn add(&self, texels: &Texels, sums: &mut Triple<S>) {
        let [[a, b], [c, d]] = each!(row in 2 => self.rows[row].gather_pairs(&texels.words));
        if texels.content == Content::Data {
            self.weigh([a, b, c, d], Content::Data, sums);
        } else {
            self.weigh([a, b, c, d], Content::Colour, sums);
        }
    }

    #[inline(always)]
    fn weigh(&self, corners: [I<S>; 4], content: Content, sums: &mut Triple<S>) {
        for (texel, weight) in corners.into_iter().zip(self.weights) {
            *sums = each!(channel in 3 => {
                let value = (texel & content.masks()[channel]).to_float();
                value.mul_add(if content == Content::Data { weight } else { weight * value }, sums[channel])
            });
        }
    }
}
