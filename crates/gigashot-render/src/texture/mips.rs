//! Makes each level from the one before, by area, in linear light.

use gigashot_lanes::{F, I, Isa, LANES, Simd, dispatch};

use super::{Content, texels::Level};

/// Spare texels after the last level, since rows are read and written in whole vectors.
pub const SLACK: usize = 2 * LANES;

/// Rows are written past their ends, so borders must be filled afterwards.
pub fn reduce(isa: Isa, words: &mut [i32], from: Level, to: Level, content: Content) {
    dispatch!(isa, simd => reduce_in_lanes(simd, words, from, to, content));
}

/// The source texels under one target texel, and their shares.
#[inline(always)]
fn taps(target: usize, from: usize, to: usize) -> impl Iterator<Item = (usize, f32)> {
    let shares = match from {
        1 => [1.0, 0.0, 0.0],
        _ if from == 2 * to => [0.5, 0.5, 0.0],
        _ => [to - target, to, target + 1].map(|share| share as f32 / from as f32),
    };
    (2 * target..).zip(shares).filter(|&(_, share)| share > 0.0)
}

#[inline(always)]
fn reduce_in_lanes<S: Simd>(simd: S, words: &mut [i32], from: Level, to: Level, content: Content) {
    let masks = content.masks();
    let planes = if content == Content::Cutout { 4 } else { 3 };
    let mut tall: [Vec<f32>; 4] = std::array::from_fn(|_| vec![0.0; from.width + SLACK]);
    let mut narrow: [Vec<f32>; 4] = std::array::from_fn(|_| vec![0.0; to.width + SLACK]);
    let mut rows = Vec::with_capacity(3);
    for y in 0..to.height {
        rows.clear();
        rows.extend(taps(y, from.height, to.height).map(|(row, share)| (from.row(row), share)));
        for x in (0..from.width).step_by(LANES) {
            let mut sums = [F::splat(simd, 0.0); 4];
            for &(row, share) in &rows {
                let (texel, mut weight) = (I::load(simd, words, row + x), F::splat(simd, share));
                if content == Content::Cutout {
                    weight = weight * (texel.shr_unsigned(30).to_float() + 1.0 / 1024.0);
                    sums[3] = sums[3] + weight;
                }
                for channel in 0..3 {
                    let value = (texel & masks[channel]).to_float();
                    let factor = if content == Content::Data { weight } else { weight * value };
                    sums[channel] = value.mul_add(factor, sums[channel]);
                }
            }
            for plane in 0..planes {
                sums[plane].store(&mut tall[plane], x);
            }
        }
        for (tall, narrow) in tall.iter().zip(&mut narrow).take(planes) {
            if from.width == 2 * to.width {
                for (target, pair) in narrow.iter_mut().zip(tall.as_chunks::<2>().0) {
                    *target = 0.5 * (pair[0] + pair[1]);
                }
            } else {
                for (x, target) in narrow.iter_mut().enumerate().take(to.width) {
                    *target = taps(x, from.width, to.width).map(|(source, share)| tall[source] * share).sum();
                }
            }
        }
        for x in (0..to.width).step_by(LANES) {
            let (mut texel, mut values) = (I::splat(simd, 0), each!(plane in 3 => F::load(simd, &narrow[plane], x)));
            if content == Content::Cutout {
                let weight = F::load(simd, &narrow[3], x).max(1.0 / 2048.0);
                values = each!(channel in 3 => values[channel] / weight);
                texel = (weight + 0.99).to_int() << 30;
            }
            for channel in 0..3 {
                let value = if content == Content::Data { values[channel] } else { values[channel].sqrt() };
                let shift = masks[channel].trailing_zeros();
                texel = texel | (value * (1.0 / (1 << shift) as f32)).round().to_int() << shift;
            }
            texel.store(words, to.row(y) + x);
        }
    }
}
