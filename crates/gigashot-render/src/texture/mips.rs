//! Makes each level from the one before, by area, in linear light, as its rows arrive.

use gigashot_lanes::{F, I, LANES, Simd, outlined};

use super::{Content, texels::MASKS};

/// The last rows of a level: as many as lie under one row of the next.
pub struct Rows {
    size: [usize; 2],
    rows: [Vec<i32>; 3],
}

impl Rows {
    pub fn new(size: [usize; 2]) -> Self {
        // Rows are read and written in whole vectors.
        Self { size, rows: std::array::from_fn(|_| vec![0; size[0] + 3 * LANES]) }
    }

    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [i32] {
        &mut self.rows[y % 3]
    }

    /// If row `y` is the last under a row of the next level, makes that row and returns its number.
    #[inline(never)]
    pub fn reduce<S: Simd>(&self, simd: S, y: usize, next: &mut Self, content: Content) -> Option<usize> {
        let target = (y + 1).checked_sub(taps(self.size[1])).filter(|first| first % 2 == 0)? / 2;
        let is_plain = self.size.map(taps) == [2, 2];
        outlined!(
            simd,
            match content {
                // The same loop, with its common arguments as constants.
                Content::Colour if is_plain => self.make_row(simd, next, target, [2, 2], Content::Colour),
                Content::Data | Content::Alpha if is_plain => self.average(simd, next, target),
                _ => self.make_row(simd, next, target, self.size.map(taps), content),
            }
        );
        Some(target)
    }

    /// Plain means of four, which need no floats: red and blue have room to be summed in one word.
    #[inline(always)]
    fn average<S: Simd>(&self, simd: S, next: &mut Self, y: usize) {
        let (rows, width, target) = (each!(tap in 2 => &self.rows[(2 * y + tap) % 3][..]), next.size[0], next.row(y));
        for x in (0..width).step_by(LANES) {
            let [[a, b], [c, d]] = each!(tap in 2 => pairs(simd, rows[tap], 2 * x));
            let [outer, green] = each!(part in 2 => {
                let (mask, one) = [(MASKS[0] | MASKS[2], 1 | 1 << 20), (MASKS[1], 1 << 10)][part];
                let sum = (a & mask) + (b & mask) + (c & mask) + (d & mask);
                // Ties go to even.
                (sum + one + (sum >> 2 & one)) >> 2 & mask
            });
            (outer | green).store(target, x);
        }
    }

    #[inline(always)]
    fn make_row<S: Simd>(&self, simd: S, next: &mut Self, y: usize, taps: [usize; 2], content: Content) {
        let (size, zero) = (next.size, F::splat(simd, 0.0));
        let rows = each!(tap in 3 => &self.rows[(2 * y + tap) % 3][..]);
        let down = shares(F::splat(simd, y as f32), taps[1], size[1]);
        let (lanes, target) = (F::new(simd, std::array::from_fn(|lane| lane as f32)), next.row(y));
        for x in (0..size[0]).step_by(LANES) {
            let (across, mut sums) = (shares(lanes + x as f32, taps[0], size[0]), [zero; 4]);
            for row in 0..taps[1] {
                let [left, middle] = pairs(simd, rows[row], 2 * x);
                add(left, down[row] * across[0], content, &mut sums);
                if taps[0] > 1 {
                    add(middle, down[row] * across[1], content, &mut sums);
                }
                if taps[0] > 2 {
                    add(pairs(simd, rows[row], 2 * x + 2)[0], down[row] * across[2], content, &mut sums);
                }
            }
            let mut texel = I::splat(simd, 0);
            if content == Content::Cutout {
                let weight = sums[3].max(1.0 / 2048.0);
                (texel, sums) = ((weight + 0.99).to_int() << 30, each!(channel in 4 => sums[channel] / weight));
            }
            let [red, green, blue] = each!(channel in 3 => {
                let value = if content.is_colour() { sums[channel].sqrt() } else { sums[channel] };
                // Adding 2^23 rounds, ties to even, and leaves the integer in the low bits.
                (value.mul_add(1.0 / (1 << (10 * channel)) as f32, 8_388_608.0).to_bits() & MASKS[0]) << (10 * channel as u32)
            });
            (texel | red | green | blue).store(target, x);
        }
    }
}

/// How many texels along a side lie under one texel of the next level.
#[inline(always)]
fn taps(side: usize) -> usize {
    if side == 1 { 1 } else { 2 + side % 2 }
}

/// Their shares in the texel at `place`, of `side` in all.
#[inline(always)]
fn shares<S: Simd>(place: F<S>, taps: usize, side: usize) -> [F<S>; 3] {
    if taps < 3 {
        return [F::splat(place.simd(), 1.0 / taps as f32); 3];
    }
    let (unit, side) = (1.0 / (2 * side + 1) as f32, F::splat(place.simd(), side as f32));
    [(side - place) * unit, side * unit, (place + 1.0) * unit]
}

#[inline(always)]
fn pairs<S: Simd>(simd: S, row: &[i32], at: usize) -> [I<S>; 2] {
    I::load(simd, row, at).deinterleave(I::load(simd, row, at + LANES))
}

#[inline(always)]
fn add<S: Simd>(texel: I<S>, mut weight: F<S>, content: Content, sums: &mut [F<S>; 4]) {
    if content == Content::Cutout {
        weight = weight * (texel.shr_unsigned(30).to_float() + 1.0 / 1024.0);
        sums[3] = sums[3] + weight;
    }
    for channel in 0..3 {
        let value = (texel & MASKS[channel]).to_float();
        sums[channel] = weight.mul_add(if content.is_colour() { value * value } else { value }, sums[channel]);
    }
}
