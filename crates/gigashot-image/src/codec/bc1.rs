//! BC1 (DXT1), a block in each lane. The libraries write only opaque blocks, and round flat colours to 5 bits.
//!
//! A block has two RGB565 ends, and each pixel picks one of four evenly spaced colours between them. A block with
//! holes has three colours, and transparent black.

use gigashot_lanes::{F, I, Isa, LANES, Mask, Simd, dispatch, outlined};

/// The RGBA8 pixels of a block, row by row.
pub type Texels = [[u8; 4]; 16];

type Colour<S> = [F<S>; 3];

/// The greatest level of each channel.
const MOST: [f32; 3] = [31.0, 63.0, 31.0];

/// Writes 8 bytes for each block. A pixel with alpha under 128 is a hole.
pub fn encode(isa: Isa, blocks: &[Texels], out: &mut [u8]) {
    for (blocks, out) in blocks.chunks(LANES).zip(out.chunks_mut(8 * LANES)) {
        let mut words = [[0; LANES]; 16];
        for (lane, block) in blocks.iter().enumerate() {
            for (words, &texel) in words.iter_mut().zip(block) {
                words[lane] = i32::from_le_bytes(texel);
            }
        }
        let [ends, picks] = dispatch!(isa, simd => Blocks::load(simd, &words).encode());
        for (lane, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            out.copy_from_slice([ends[lane].to_le_bytes(), picks[lane].to_le_bytes()].as_flattened());
        }
    }
}

macro_rules! colour {
    ($channel:ident => $value:expr) => {
        [
            {
                let $channel = 0;
                $value
            },
            {
                let $channel = 1;
                $value
            },
            {
                let $channel = 2;
                $value
            },
        ]
    };
}

#[inline(always)]
fn dot<S: Simd>(a: Colour<S>, b: Colour<S>) -> F<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

struct Blocks<S: Simd> {
    zero: F<S>,
    mean: Colour<S>,
    /// Each pixel's colour less the mean; zero for a hole.
    offsets: [Colour<S>; 16],
    /// One for a pixel that shows, zero for a hole.
    weights: [F<S>; 16],
    count: F<S>,
    has_holes: Mask<S>,
    /// Steps from one end to the other.
    steps: F<S>,
}

#[derive(Clone, Copy)]
struct Fit<S: Simd> {
    /// In levels.
    ends: [Colour<S>; 2],
    /// Each pixel's step from the first end.
    picks: [F<S>; 16],
    error: F<S>,
}

impl<S: Simd> Blocks<S> {
    #[inline(always)]
    fn load(simd: S, words: &[[i32; LANES]; 16]) -> Self {
        let zero = F::splat(simd, 0.0);
        let (mut offsets, mut weights, mut sum, mut count) = ([[zero; 3]; 16], [zero; 16], [zero; 3], zero);
        for texel in 0..16 {
            let word = I::new(simd, words[texel]);
            weights[texel] = word.shr_unsigned(31).to_float();
            offsets[texel] = colour!(c => (word >> (8 * c) & 255).to_float());
            sum = colour!(c => sum[c] + offsets[texel][c] * weights[texel]);
            count = count + weights[texel];
        }
        let (mean, has_holes) = (colour!(c => sum[c] / count.max(1.0)), count.lt(16.0));
        for texel in 0..16 {
            offsets[texel] = colour!(c => (offsets[texel][c] - mean[c]) * weights[texel]);
        }
        Self { zero, mean, offsets, weights, count, has_holes, steps: has_holes.select(zero + 2.0, zero + 3.0) }
    }

    #[inline(always)]
    fn encode(&self) -> [[i32; LANES]; 2] {
        let (mut best, mut ends) = (self.fit(self.flat_ends()), self.principal_ends());
        for _ in 0..3 {
            let fit = self.fit(ends);
            let is_better = fit.error.lt(best.error);
            best.error = is_better.select(fit.error, best.error);
            for end in 0..2 {
                best.ends[end] = colour!(c => is_better.select(fit.ends[end][c], best.ends[end][c]));
            }
            ends = self.least_squares_ends(&fit.picks);
        }
        self.bits(&self.fit(best.ends))
    }

    /// Ends whose first step lands on the mean, which is finer than a level.
    #[inline(always)]
    fn flat_ends(&self) -> [Colour<S>; 2] {
        let total = colour!(c => (self.mean[c] * (MOST[c] / 255.0) * self.steps).round());
        let first = colour!(c => (total[c] / self.steps).round());
        [first, colour!(c => total[c] - first[c] * (self.steps - 1.0))]
    }

    /// The extremes along the axis of most variance.
    #[inline(always)]
    fn principal_ends(&self) -> [Colour<S>; 2] {
        let mut covariance = [[self.zero; 3]; 3];
        for offset in &self.offsets {
            covariance = colour!(row => colour!(c => covariance[row][c] + offset[row] * offset[c]));
        }
        // Power iteration from the widest channel, which cannot be square to the axis as a fixed start can.
        let (mut axis, mut widest) = (covariance[0], covariance[0][0]);
        for (channel, row) in covariance.iter().enumerate().skip(1) {
            axis = colour!(c => row[channel].gt(widest).select(row[c], axis[c]));
            widest = widest.max(row[channel]);
        }
        for _ in 0..3 {
            axis = colour!(c => dot(covariance[c], axis));
            let scale = dot(axis, axis).max(1e-12).sqrt().recip();
            axis = colour!(c => axis[c] * scale);
        }
        let (mut low, mut high) = (self.zero, self.zero);
        for &offset in &self.offsets {
            (low, high) = (low.min(dot(offset, axis)), high.max(dot(offset, axis)));
        }
        [self.levels(colour!(c => axis[c] * low)), self.levels(colour!(c => axis[c] * high))]
    }

    /// The line that best predicts each pixel from its pick.
    #[inline(always)]
    fn least_squares_ends(&self, picks: &[F<S>; 16]) -> [Colour<S>; 2] {
        let (mut sum, mut squares, mut products) = (self.zero, self.zero, [self.zero; 3]);
        for (texel, &pick) in picks.iter().enumerate() {
            let pick = pick * self.weights[texel];
            (sum, squares) = (sum + pick, squares + pick * pick);
            products = colour!(c => products[c] + self.offsets[texel][c] * pick);
        }
        let middle = sum / self.count.max(1.0);
        let slope = colour!(c => products[c] / (squares - sum * middle).max(0.5));
        [self.levels(colour!(c => -slope[c] * middle)), self.levels(colour!(c => slope[c] * (self.steps - middle)))]
    }

    #[inline(always)]
    fn levels(&self, offset: Colour<S>) -> Colour<S> {
        colour!(c => ((self.mean[c] + offset[c]) * (MOST[c] / 255.0)).clamp(0.0, MOST[c]).round())
    }

    #[inline(never)]
    fn fit(&self, ends: [Colour<S>; 2]) -> Fit<S> {
        outlined!(self.zero.simd(), {
            let start = colour!(c => ends[0][c] * (255.0 / MOST[c]) - self.mean[c]);
            let step = colour!(c => (ends[1][c] - ends[0][c]) * (255.0 / MOST[c]) / self.steps);
            let scale = dot(step, step).max(1e-3).recip();
            let mut fit = Fit { ends, picks: [self.zero; 16], error: self.zero };
            for texel in 0..16 {
                let offset = colour!(c => self.offsets[texel][c] - start[c]);
                let pick = (dot(offset, step) * scale).clamp(0.0, self.steps).round();
                let miss = colour!(c => offset[c] - step[c] * pick);
                (fit.picks[texel], fit.error) = (pick, fit.error + dot(miss, miss) * self.weights[texel]);
            }
            fit
        })
    }

    #[inline(always)]
    fn bits(&self, fit: &Fit<S>) -> [[i32; LANES]; 2] {
        let [first, second] = fit.ends;
        let first = (first[0] * 2048.0 + first[1] * 32.0 + first[2]).to_int();
        let second = (second[0] * 2048.0 + second[1] * 32.0 + second[2]).to_int();
        // The order of the ends says whether there are holes. Equal ends say so too, but then every pick is the first.
        let swaps = first.gt(second) & self.has_holes | first.lt(second) & !self.has_holes;
        let mut codes = self.zero.to_int();
        for texel in (0..16).rev() {
            let pick = swaps.select(self.steps - fit.picks[texel], fit.picks[texel]);
            // The ends have codes 0 and 1, and the colours between them follow.
            let code = pick.eq(self.steps).select(self.zero + 1.0, pick + pick.min(1.0));
            codes = codes << 2 | self.weights[texel].eq(0.0).select(self.zero + 3.0, code).to_int();
        }
        [swaps.select(second | first << 16, first | second << 16).array(), codes.array()]
    }
}

#[cfg(test)]
mod tests {
    use block_compression::{CompressionVariant::BC1, decode::decompress_blocks_as_rgba8, encode::compress_rgba8};

    use super::*;

    fn decoded(bytes: &[u8]) -> Vec<Texels> {
        let mut blocks = vec![[[0; 4]; 16]; bytes.len() / 8];
        decompress_blocks_as_rgba8(BC1, 4, bytes.len() as u32 / 2, bytes, bytemuck::cast_slice_mut(&mut blocks));
        blocks
    }

    fn encoded(blocks: &[Texels]) -> Vec<u8> {
        let all = Vec::from_iter(Isa::available().into_iter().map(|isa| {
            let mut bytes = vec![0; 8 * blocks.len()];
            encode(isa, blocks, &mut bytes);
            bytes
        }));
        assert!(all.iter().all(|bytes| *bytes == all[0]));
        all[0].clone()
    }

    #[test]
    fn flat_colours_are_close_and_holes_are_where_they_were() {
        let mut random = fastrand::Rng::with_seed(8);
        let blocks = Vec::from_iter((0..=255).flat_map(|value| {
            [0, 128, 255].map(|least| [(); 16].map(|()| [value, 255 - value, value / 2, random.u8(least..)]))
        }));
        for (before, after) in blocks.as_flattened().iter().zip(decoded(&encoded(&blocks)).as_flattened()) {
            assert_eq!(after[3], if before[3] < 128 { 0 } else { 255 });
            assert!(before[3] < 128 || (0..3).all(|c| before[c].abs_diff(after[c]) <= 3), "{before:?} {after:?}");
        }
    }

    #[test]
    fn opaque_blocks_are_at_least_as_faithful_as_the_librarys() {
        let mut random = fastrand::Rng::with_seed(9);
        let blocks = Vec::from_iter((0..999).map(|_| {
            let ([from, to], noise) = ([(); 2].map(|()| [(); 3].map(|()| random.i32(0..230))), random.i32(1..25));
            [(); 16].map(|()| {
                let share = random.i32(0..=8);
                let [r, g, b] =
                    [0, 1, 2].map(|c| (from[c] + (to[c] - from[c]) * share / 8 + random.i32(0..noise)) as u8);
                [r, g, b, 255]
            })
        }));
        let (pixels, mut theirs): (&[u8], _) = (bytemuck::cast_slice(&blocks), vec![0; 8 * 999]);
        compress_rgba8(BC1, pixels, &mut theirs, 4, 4 * 999, 16);
        let error = |bytes: &[u8]| crate::codec::bc7::squared_error(pixels, bytemuck::cast_slice(&decoded(bytes)));
        assert!(error(&encoded(&blocks)) <= error(&theirs));
    }
}
