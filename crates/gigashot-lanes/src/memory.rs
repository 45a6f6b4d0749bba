//! Loads from scattered places.
//!
//! Hardware gathers are microcoded or slowed by mitigations on many CPUs, so these are plain loads and shuffles.
//! An index past the end reads the last entry, which keeps stray lanes harmless without a branch.
#![allow(unsafe_code, reason = "one vector clamp stands in for a bounds check on each lane")]

use fearless_simd::prelude::*;

use crate::{F, I, MAX_LANES, lanes};

impl<S: Simd> I<S> {
    /// Each lane as an index no greater than `last`.
    #[inline(always)]
    fn indices(self, last: usize) -> [u32; MAX_LANES] {
        let mut indices = [0; MAX_LANES];
        let clamped = self.0.bitcast::<S::u32s>().min(u32::try_from(last).unwrap_or(u32::MAX));
        clamped.store_slice(&mut indices[..lanes::<S>()]);
        // Reloading from memory is cheaper than the lane extractions that the compiler would choose.
        *std::hint::black_box(&indices)
    }

    /// `table[lane]` for each lane.
    #[inline(always)]
    pub fn gather<T: Copy + Into<i32>>(self, table: &[T]) -> Self {
        let indices = self.indices(table.len().checked_sub(1).expect("the table is not empty"));
        let mut values = [0; MAX_LANES];
        for lane in 0..lanes::<S>() {
            // SAFETY: the index was clamped to the last entry.
            values[lane] = unsafe { *table.get_unchecked(indices[lane] as usize) }.into();
        }
        Self::load(self.simd(), &values, 0)
    }

    /// `table[lane]` and `table[lane + 1]` for each lane.
    #[inline(always)]
    pub fn gather_pairs(self, table: &[i32]) -> [Self; 2] {
        let indices = self.indices(table.len().checked_sub(2).expect("the table has a pair"));
        let mut pairs = [0_u64; MAX_LANES];
        for lane in 0..lanes::<S>() {
            // SAFETY: the index was clamped to the last entry but one, so both entries are in the table.
            pairs[lane] = unsafe { table.as_ptr().add(indices[lane] as usize).cast::<u64>().read_unaligned() };
        }
        let half = lanes::<S>() / 2;
        let low: S::i32s = S::u64s::from_slice(self.simd(), &pairs[..half]).bitcast();
        let high: S::i32s = S::u64s::from_slice(self.simd(), &pairs[half..2 * half]).bitcast();
        let (first, second) = low.deinterleave(high);
        [Self(first), Self(second)]
    }
}

impl<S: Simd> F<S> {
    /// Four vectors from four adjacent values a lane: lane `i` of vector `k` is `quad(i)[k]`.
    #[inline(always)]
    pub fn from_quads(simd: S, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        #[inline(always)]
        fn row<S: Simd>(simd: S, quad: &impl Fn(usize) -> [f32; 4], first: usize) -> S::f32s {
            let mut values = [0.0; MAX_LANES];
            for block in 0..lanes::<S>() / 4 {
                values[4 * block..4 * block + 4].copy_from_slice(&quad(4 * block + first));
            }
            F::load(simd, &values, 0).0
        }
        transpose_blocks(simd, [row(simd, &quad, 0), row(simd, &quad, 1), row(simd, &quad, 2), row(simd, &quad, 3)])
    }
}

/// Transposes each 128-bit block of four vectors as a 4x4 matrix.
#[inline(always)]
fn transpose_blocks<S: Simd>(simd: S, rows: [S::f32s; 4]) -> [F<S>; 4] {
    // Written by element, which compiles to in-block unpacks on every instruction set.
    #[inline(always)]
    fn zip<S: Simd, const FROM: usize, const RUN: usize>(simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
        let mut values = [0.0; MAX_LANES];
        for (lane, value) in values.iter_mut().enumerate().take(lanes::<S>()) {
            let place = lane % 4;
            let source = if (place / RUN).is_multiple_of(2) { a } else { b };
            *value = source[lane - place + FROM + place / (2 * RUN) + place % RUN];
        }
        F::load(simd, &values, 0).0
    }
    let [a, b, c, d] = rows;
    let (ab_low, ab_high) = (zip::<S, 0, 1>(simd, a, b), zip::<S, 2, 1>(simd, a, b));
    let (cd_low, cd_high) = (zip::<S, 0, 1>(simd, c, d), zip::<S, 2, 1>(simd, c, d));
    [
        F(zip::<S, 0, 2>(simd, ab_low, cd_low)),
        F(zip::<S, 2, 2>(simd, ab_low, cd_low)),
        F(zip::<S, 0, 2>(simd, ab_high, cd_high)),
        F(zip::<S, 2, 2>(simd, ab_high, cd_high)),
    ]
}

#[cfg(test)]
mod tests {
    use crate::{F, I, Isa, dispatch};

    #[test]
    fn scattered_loads_read_their_own_lane_and_stay_inside_the_table() {
        let table: Vec<i32> = (0..40).map(|entry| entry * 3).collect();
        let indices = [7, 0, -1, 39, 12, 1000, 5, 5, 1, 2, 3, 38, 9, 30, 20, 10];
        for isa in Isa::available() {
            dispatch!(isa, simd => {
                let at = I::load(simd, &indices, 0);
                let [first, second] = at.gather_pairs(&table);
                let quads = F::from_quads(simd, |lane| [0.0, 0.25, 0.5, 0.75].map(|part| lane as f32 + part));
                for (lane, &value) in at.gather(&table).as_slice().iter().enumerate() {
                    let index = indices[lane] as u32 as usize;
                    assert_eq!(value, table[index.min(39)]);
                    assert_eq!([first.as_slice()[lane], second.as_slice()[lane]], table[index.min(38)..][..2]);
                    for (part, vector) in quads.iter().enumerate() {
                        assert_eq!(vector.as_slice()[lane], lane as f32 + part as f32 / 4.0);
                    }
                }
            });
        }
    }
}
