//! Loads from scattered places.
//!
//! Hardware gathers are microcoded or slowed by mitigations on many CPUs, so these are plain loads and shuffles.
//! An index past the end reads the last entry, which keeps stray lanes harmless without a branch.
#![allow(unsafe_code, reason = "one vector clamp stands in for a bounds check on each lane")]

use fearless_simd::{f32x4, f32x8, i32x4, i32x16, prelude::*, u8x64, u32x16, u64x8};

use crate::{F, I, LANES};

impl<S: Simd> I<S> {
    /// Each lane as an index no greater than `last`.
    #[inline(always)]
    fn indices(self, last: usize) -> [u32; LANES] {
        let clamped = self.0.bitcast::<u32x16<S>>().min(u32::try_from(last).unwrap_or(u32::MAX));
        let indices = clamped.to_array();
        // Reloading from memory is cheaper than the lane extractions that the compiler would choose.
        *std::hint::black_box(&indices)
    }

    /// `table[lane]` for each lane.
    #[inline(always)]
    pub fn gather<T: Copy + Into<i32>>(self, table: &[T]) -> Self {
        let indices = self.indices(table.len().checked_sub(1).expect("the table is not empty"));
        let mut values = [0; LANES];
        for lane in 0..LANES {
            // SAFETY: the index was clamped to the last entry.
            values[lane] = unsafe { *table.get_unchecked(indices[lane] as usize) }.into();
        }
        Self::new(self.simd(), values)
    }

    /// `table[lane]` for each lane, which must be from 0 to 3. One shuffle, where the CPU has it.
    #[inline(always)]
    pub fn choose_from(self, table: [i32; 4]) -> Self {
        let simd = self.simd();
        let places = (self * 0x0404_0404 + 0x0302_0100).0.bitcast::<u8x64<S>>();
        Self(
            i32x16::block_splat(i32x4::load_array(simd, table))
                .bitcast::<u8x64<S>>()
                .swizzle_dyn_within_blocks(places)
                .bitcast(),
        )
    }

    /// `table[lane]` and `table[lane + 1]` for each lane.
    #[inline(always)]
    pub fn gather_pairs(self, table: &[i32]) -> [Self; 2] {
        let indices = self.indices(table.len().checked_sub(2).expect("the table has a pair"));
        let mut pairs = [0_u64; LANES];
        for lane in 0..LANES {
            // SAFETY: the index was clamped to the last entry but one, so both entries are in the table.
            pairs[lane] = unsafe { table.as_ptr().add(indices[lane] as usize).cast::<u64>().read_unaligned() };
        }
        let half = LANES / 2;
        let low: i32x16<S> = u64x8::from_slice(self.simd(), &pairs[..half]).bitcast();
        let high: i32x16<S> = u64x8::from_slice(self.simd(), &pairs[half..2 * half]).bitcast();
        let (first, second) = low.deinterleave(high);
        [Self(first), Self(second)]
    }
}

/// Starts to bring an entry into the cache, without waiting for it. The index may be past the end.
#[inline(always)]
pub fn prefetch<T>(table: &[T], index: usize) {
    let address = table.as_ptr().wrapping_add(index);
    // SAFETY: a hint, which reads nothing and cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

impl<S: Simd> F<S> {
    /// Four vectors from four adjacent values a lane: lane `i` of vector `k` is `quad(i)[k]`.
    #[inline(always)]
    pub fn from_quads(simd: S, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        #[inline(always)]
        fn half<S: Simd>(simd: S, quad: &impl Fn(usize) -> [f32; 4], first: usize) -> [f32x8<S>; 4] {
            let mut rows = [f32x8::splat(simd, 0.0); 4];
            for (lane, row) in (first..).zip(&mut rows) {
                *row = f32x4::load_array(simd, quad(lane)).combine(f32x4::load_array(simd, quad(lane + 4)));
            }
            transpose_blocks(rows)
        }
        let ([a, b, c, d], [e, f, g, h]) = (half(simd, &quad, 0), half(simd, &quad, 8));
        [Self(a.combine(e)), Self(b.combine(f)), Self(c.combine(g)), Self(d.combine(h))]
    }

    /// The inverse of [`Self::from_quads`].
    #[inline(always)]
    pub fn to_quads([a, b, c, d]: [Self; 4]) -> [[f32; 4]; LANES] {
        let [a, b, c, d] = [a.0.split(), b.0.split(), c.0.split(), d.0.split()];
        let mut quads = [[0.0; 4]; LANES];
        for (first, rows) in [(0, [a.0, b.0, c.0, d.0]), (8, [a.1, b.1, c.1, d.1])] {
            for (lane, row) in (first..).zip(transpose_blocks(rows)) {
                (quads[lane], quads[lane + 4]) = (row.split().0.to_array(), row.split().1.to_array());
            }
        }
        quads
    }
}

/// Transposes each half of four vectors as a 4x4 matrix.
#[inline(always)]
fn transpose_blocks<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (zip_blocks(a, c), zip_blocks(b, d));
    let ([first, second], [third, fourth]) = (zip_blocks(ac_low, bd_low), zip_blocks(ac_high, bd_high));
    [first, second, third, fourth]
}

/// Interleaves within each half, which the library offers only across the whole vector.
#[inline(always)]
fn zip_blocks<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.token().level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)]
            }
        );
        let [low, high] = unpack(avx2, a.into(), b.into());
        return [low.simd_into(a.token()), high.simd_into(a.token())];
    }
    let ((a_first, a_second), (b_first, b_second)) = (a.split(), b.split());
    let (first, second) = (a_first.interleave(b_first), a_second.interleave(b_second));
    [first.0.combine(second.0), first.1.combine(second.1)]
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
                assert_eq!(F::to_quads(quads)[13], [13.0, 13.25, 13.5, 13.75]);
                for (lane, &value) in at.gather(&table).array().iter().enumerate() {
                    let index = indices[lane] as u32 as usize;
                    assert_eq!(value, table[index.min(39)]);
                    assert_eq!([first.array()[lane], second.array()[lane]], table[index.min(38)..][..2]);
                    for (part, vector) in quads.iter().enumerate() {
                        assert_eq!(vector.array()[lane], lane as f32 + part as f32 / 4.0);
                    }
                }
            });
        }
    }
}
