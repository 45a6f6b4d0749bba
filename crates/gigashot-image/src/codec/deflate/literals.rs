//! Writes literals. Long runs go 64 at a time, since most are the small differences that filtering leaves of a photo.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16, u64x8};

use gigashot_lanes::outlined;

use crate::codec::prefix::{Bits, Code};

const RUN: usize = 64;

pub struct Literals<'a> {
    codes: &'a [Code; 256],
    /// For the bytes from -32 to 31: the low eight bits of each code; and the next four under its length, or zero if
    /// it is longer.
    near: [[[u8; 16]; 4]; 2],
}

impl<'a> Literals<'a> {
    /// No code may have more than 14 bits.
    pub fn new(codes: &'a [Code; 256]) -> Self {
        let entry = |at: usize| match codes[(at + 256 - 32) % 256] {
            Code { bits, length: length @ ..=12 } => (bits | length << 12).to_le_bytes(),
            _ => [0; 2],
        };
        Self { codes, near: [0, 1].map(|half| bytemuck::cast(std::array::from_fn::<_, 64, _>(|at| entry(at)[half]))) }
    }

    #[inline(always)]
    pub fn put<S: Simd>(&self, simd: S, mut bytes: &[u8], bits: &mut Bits<'_>) {
        if bytes.len() >= RUN {
            let runs;
            (runs, bytes) = bytes.as_chunks();
            // By value, so that the caller's can stay in registers.
            *bits = self.put_runs(simd, runs, std::mem::replace(bits, Bits::new(&mut [])));
        }
        let (quads, odd) = bytes.as_chunks();
        for quad in quads {
            let (value, length) = self.joined(quad);
            bits.put(value, length);
        }
        for &byte in odd {
            let code = self.codes[usize::from(byte)];
            bits.add(code.bits.into(), code.length.into());
        }
        bits.flush();
    }

    #[inline(always)]
    fn joined(&self, quad: &[u8; 4]) -> (u64, u32) {
        let [a, b, c, d] = quad.map(|byte| self.codes[usize::from(byte)]);
        let (first, second) = (a.then(b), c.then(d));
        (first.0 | second.0 << first.1, first.1 + second.1)
    }

    #[inline(never)]
    fn put_runs<'b, S: Simd>(&self, simd: S, runs: &[[u8; RUN]], bits: Bits<'b>) -> Bits<'b> {
        outlined!(simd, {
            let mut bits = bits;
            for run in runs {
                self.put_run(simd, run, &mut bits);
            }
            bits
        })
    }

    #[inline(always)]
    fn put_run<S: Simd>(&self, simd: S, run: &[u8; RUN], bits: &mut Bits<'_>) {
        let places = u8x64::load_array(simd, *run) + 32;
        let [low, high] = [look_up(&self.near[0], places), look_up(&self.near[1], places)];
        let mut far = (places.simd_gt(63) | high.simd_eq(0)).to_bitmask();
        // Each lane joins its own four bytes: by twos, and then in 64 bits.
        let (low, high) = (low.bitcast::<u32x16<S>>(), high.bitcast::<u32x16<S>>());
        let (even, odd) = (low & 0x00FF_00FF | (high & 0x000F_000F) << 8, low >> 8 & 0x00FF_00FF | high & 0x0F00_0F00);
        let (even_lengths, odd_lengths) = (high >> 4 & 0x000F_000F, high >> 12 & 0x000F_000F);
        let first = (even & 0xFFFF | (odd & 0xFFFF) << (even_lengths & 15)).bitcast::<u64x8<S>>();
        let second = (even >> 16 | (odd >> 16) << (even_lengths >> 16)).bitcast::<u64x8<S>>();
        let lengths = even_lengths + odd_lengths;
        let shifts = (lengths & 31).bitcast::<u64x8<S>>();
        const LOW: u64 = u32::MAX as u64;
        let mut values = [
            (first & LOW | (second & LOW) << (shifts & LOW)).to_array(),
            (first >> 32 | (second >> 32) << (shifts >> 32)).to_array(),
        ];
        let mut lengths = ((lengths & 31) + (lengths >> 16)).to_array();
        while far != 0 {
            let quad = far.trailing_zeros() as usize / 4;
            (values[quad % 2][quad / 2], lengths[quad]) = self.joined(&run.as_chunks().0[quad]);
            far &= !(15 << (4 * quad));
        }
        bits.put_sixteen(|quad| (values[quad % 2][quad / 2], lengths[quad]));
    }
}

#[inline(always)]
fn look_up<S: Simd>(tables: &[[u8; 16]; 4], places: u8x64<S>) -> u8x64<S> {
    let mut found = [places; 4];
    for (found, table) in found.iter_mut().zip(tables) {
        *found = u8x64::block_splat(u8x16::load_array(places.token(), *table)).swizzle_dyn_within_blocks(places & 15);
    }
    let (is_even, is_low) = ((places & 16).simd_eq(0), (places & 32).simd_eq(0));
    is_low.select(is_even.select(found[0], found[1]), is_even.select(found[2], found[3]))
}
