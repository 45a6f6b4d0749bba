//! Loads from scattered places.
//!
//! Hardware gathers are microcoded or slowed by mitigations on many CPUs, so these are plain loads and shuffles.
//! An index past the end reads the last entry, which keeps stray lanes harmless without a branch.
#![allow(unsafe_code, reason = "one vector clamp stands in for a bounds check on each lane")]

use std::marker::PhantomData;

use fearless_simd::{f32x4, f32x8, f64x2, i32x4, i32x16, prelude::*, u8x64, u32x16};

use crate::{F, I, LANES};

/// For each lane, where its entry lies in a table of `T`. It serves any table that is long enough.
#[derive(Clone, Copy)]
pub struct Places<T> {
    /// In steps of [`Self::UNIT`].
    offsets: [u32; LANES],
    /// No entry is past this one.
    last: usize,
    entries: PhantomData<fn(T)>,
}

impl<T> Places<T> {
    /// Bytes: an entry's where addresses can scale by that. A table of larger entries is read only in its first 32 GiB.
    const UNIT: usize = if size_of::<T>().is_multiple_of(8) { 8 } else { size_of::<T>() };
    const UNITS: usize = size_of::<T>() / Self::UNIT;

    /// Clamps each index to `last`.
    #[inline(always)]
    pub fn new<S: Simd>(indices: I<S>, last: usize) -> Self {
        let last = last.min(u32::MAX as usize / Self::UNITS);
        let offsets = indices.0.bitcast::<u32x16<S>>().min(last as u32) * Self::UNITS as u32;
        Self { offsets: offsets.to_array(), last, entries: PhantomData }
    }

    /// A lane's index.
    #[inline(always)]
    pub fn index(&self, lane: usize) -> usize {
        self.offsets[lane] as usize / Self::UNITS
    }

    #[inline(always)]
    fn of(&self, table: &[T], lane: usize) -> *const T {
        // SAFETY: it reads through a reference. Being volatile, it stays a load, which is cheaper than the lane
        // extraction that the compiler would choose.
        let offset = unsafe { std::ptr::from_ref(&self.offsets[lane]).read_volatile() };
        table.as_ptr().wrapping_byte_add(offset as usize * Self::UNIT)
    }
}

/// An entry of one table for each lane. Each is found when it is wanted, since sixteen addresses fit no registers.
pub struct Entries<'a, T> {
    places: Places<T>,
    table: &'a [T],
}

impl<'a, T> Entries<'a, T> {
    /// A lane's entry.
    #[inline(always)]
    pub fn of(&self, lane: usize) -> &'a T {
        // SAFETY: the index was clamped to the last entry.
        unsafe { &*self.places.of(self.table, lane) }
    }
}

impl Places<i32> {
    /// For each of the `steps`, the entry that much further on, and the next.
    #[inline(always)]
    pub fn pairs<S: Simd, const N: usize>(&self, simd: S, table: &[i32], steps: [u32; N]) -> [[I<S>; 2]; N] {
        assert!(steps.iter().all(|&step| (self.last as u64 + u64::from(step) + 1) < table.len() as u64));
        let mut quarters = [[[f32x4::splat(simd, 0.0); 4]; 2]; N];
        for quarter in 0..4 {
            let mut starts = [table.as_ptr(); 4];
            for (lane, start) in starts.iter_mut().enumerate() {
                *start = self.of(table, 4 * quarter + lane);
            }
            for (sides, step) in quarters.iter_mut().zip(steps) {
                // SAFETY: both entries are in the table even for the last place.
                let pair = |lane: usize| unsafe { starts[lane].add(step as usize).cast::<f64>().read_unaligned() };
                let low: f32x4<S> = f64x2::load_array(simd, [pair(0), pair(1)]).bitcast();
                let high: f32x4<S> = f64x2::load_array(simd, [pair(2), pair(3)]).bitcast();
                (sides[0][quarter], sides[1][quarter]) = low.deinterleave(high);
            }
        }
        let mut pairs = [[I::splat(simd, 0); 2]; N];
        for (side, &[a, b, c, d]) in pairs.as_flattened_mut().iter_mut().zip(quarters.as_flattened()) {
            *side = I(a.combine(b).combine(c.combine(d)).bitcast());
        }
        pairs
    }
}

impl<S: Simd> I<S> {
    /// `&table[lane]` for each lane.
    #[inline(always)]
    pub fn entries<T>(self, table: &[T]) -> Entries<'_, T> {
        Entries { places: Places::new(self, table.len().checked_sub(1).expect("the table is not empty")), table }
    }

    /// `table[lane]` for each lane.
    #[inline(always)]
    pub fn gather<T: Copy + Into<i32>>(self, table: &[T]) -> Self {
        let (entries, mut quarters) = (self.entries(table), [i32x4::splat(self.simd(), 0); 4]);
        for (first, quarter) in (0..LANES).step_by(4).zip(&mut quarters) {
            let values = [entries.of(first), entries.of(first + 1), entries.of(first + 2), entries.of(first + 3)];
            *quarter = i32x4::load_array(self.simd(), values.map(|&value| value.into()));
        }
        let [a, b, c, d] = quarters;
        Self(a.combine(b).combine(c.combine(d)))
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
        Places::new(self, table.len().saturating_sub(2)).pairs(self.simd(), table, [0])[0]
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
