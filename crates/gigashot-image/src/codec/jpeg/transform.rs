//! From pixels to quantised coefficients. Each lane has blocks of its own, so only the load shuffles.

use gigashot_lanes::{F, I, LANES, Simd};

use super::tables::ZIGZAG;

/// The bytes in a row of the 16 pixels that a lane takes.
pub const LANE_BYTES: usize = 48;

/// One block in each lane, row by row.
pub type Samples<S> = [F<S>; 64];

/// One block in each lane, quantised, in coding order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Coefficients {
    /// In the low 16 bits.
    values: [[i32; LANES]; 64],
    /// A bit for each value that is not zero: the first 32, and the rest.
    pub present: [[i32; LANES]; 2],
}

impl Coefficients {
    pub const ZERO: Self = Self { values: [[0; LANES]; 64], present: [[0; LANES]; 2] };

    #[inline(always)]
    pub fn value(&self, at: usize, lane: usize) -> i32 {
        (self.values[at][lane] as i16).into()
    }
}

/// The luma, blue difference and red difference of the 16 pixels of each lane in one row, through `each(x, ...)`.
/// The differences are left unscaled, and luma uncentred.
#[inline(always)]
pub fn convert_row<S: Simd>(simd: S, row: &[u8], mut each: impl FnMut(usize, [F<S>; 3])) {
    let row = &row[..LANE_BYTES * LANES];
    let words = [load_words(simd, row, 0), load_words(simd, row, 16), load_words(simd, row, 32)];
    let words = words.as_flattened();
    // Written out, so that every index and shift is a constant.
    macro_rules! each {
        ($($x:literal)*) => {$(each($x, convert_pixel(words, 3 * $x));)*};
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// Four little-endian words of each lane's bytes, from byte `at` on.
#[inline(always)]
fn load_words<S: Simd>(simd: S, row: &[u8], at: usize) -> [I<S>; 4] {
    let [a, b, c, d] = F::from_quads(
        simd,
        #[inline(always)]
        |lane| bytemuck::pod_read_unaligned(&row[LANE_BYTES * lane + at..][..16]),
    );
    [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()]
}

#[inline(always)]
fn convert_pixel<S: Simd>(words: &[I<S>], at: usize) -> [F<S>; 3] {
    #[inline(always)]
    fn byte<S: Simd>(words: &[I<S>], at: usize) -> F<S> {
        (words[at / 4].shr_unsigned(8 * (at as u32 % 4)) & 255).to_float()
    }
    let (red, green, blue) = (byte(words, at), byte(words, at + 1), byte(words, at + 2));
    let luma = red.mul_add(0.299, green.mul_add(0.587, blue * 0.114));
    [luma, blue - luma, red - luma]
}

/// What to multiply the transform's outputs by, in coding order: `scale`, over the step and the transform's own gain.
pub fn factors(steps: &[u8; 64], scale: f32) -> [f32; 64] {
    // The square root of 2 times the cosine of k/16 of a half turn; but 1 for k = 0.
    const GAIN: [f32; 8] = [1.0, 1.387_039_9, 1.306_563, 1.175_875_6, 1.0, 0.785_694_96, 0.541_196_1, 0.275_899_38];
    std::array::from_fn(|at| scale / (8.0 * f32::from(steps[at]) * GAIN[ZIGZAG[at] / 8] * GAIN[ZIGZAG[at] % 8]))
}

/// The scaled cosine transform of Arai, Agui and Nakajima (1988), on the samples `first`, `first + step` and so on.
#[inline(always)]
fn cosine_transform<S: Simd>(block: &mut Samples<S>, first: usize, step: usize) {
    use std::f32::consts::FRAC_1_SQRT_2;
    let [a, b, c, d, e, f, g, h] = [0, 1, 2, 3, 4, 5, 6, 7].map(|index| first + index * step);
    let sums = [block[a] + block[h], block[b] + block[g], block[c] + block[f], block[d] + block[e]];
    let gaps = [block[a] - block[h], block[b] - block[g], block[c] - block[f], block[d] - block[e]];

    let (outer, inner, outer_gap) = (sums[0] + sums[3], sums[1] + sums[2], sums[0] - sums[3]);
    let turned = sums[1] - sums[2] + outer_gap;
    (block[a], block[e]) = (outer + inner, outer - inner);
    (block[c], block[g]) = (turned.mul_add(FRAC_1_SQRT_2, outer_gap), turned.mul_add(-FRAC_1_SQRT_2, outer_gap));

    let (low, middle, high) = (gaps[3] + gaps[2], gaps[2] + gaps[1], gaps[1] + gaps[0]);
    let shared = (low - high) * 0.382_683_43;
    let (low, high) = (low.mul_add(0.541_196_1, shared), high.mul_add(1.306_563, shared));
    let (plus, minus) = (middle.mul_add(FRAC_1_SQRT_2, gaps[0]), middle.mul_add(-FRAC_1_SQRT_2, gaps[0]));
    (block[b], block[d], block[f], block[h]) = (plus + high, minus - low, minus + low, plus - high);
}

/// Transforms and quantises. `centre` is the sample value that codes as zero.
#[inline(always)]
pub fn quantise<S: Simd>(simd: S, block: &mut Samples<S>, centre: f32, factors: &[f32; 64], out: &mut Coefficients) {
    // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits.
    const MAGIC: f32 = 12_582_912.0;
    for row in 0..8 {
        cosine_transform(block, 8 * row, 1);
    }
    for column in 0..8 {
        cosine_transform(block, column, 8);
    }
    block[0] = block[0] - 64.0 * centre;
    let zero = F::splat(simd, MAGIC).to_bits();
    for half in 0..2 {
        let mut present = I::splat(simd, 0);
        macro_rules! each {
            ($($bit:literal)*) => {$(
                let at = 32 * half + $bit;
                let value = block[ZIGZAG[at] % 64].mul_add(factors[at], MAGIC).to_bits();
                value.store(&mut out.values[at], 0);
                present = present + present + value.eq(zero).keep(I::splat(simd, -1));
            )*};
        }
        each!(31 30 29 28 27 26 25 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0);
        // So far it is minus the bits of the zeros.
        (present - 1).store(&mut out.present[half], 0);
    }
}
