//! A deflate coder for filtered pixels, several times quicker than general ones.
//!
//! Such data is runs of zeros, features that repeat, and noise. So the parser looks at eight bytes at a time, and only
//! where a repeat is likely to start: straight after a run or match, and then in ever longer strides. Literals are
//! counted from a sample and written four at once.

use gigashot_lanes::Simd;

use super::literals::Literals;
use crate::buffer::Buffer;
use crate::codec::prefix::{self, Bits, Code};

const WINDOW: usize = 32768;
const LONGEST_MATCH: usize = 258;
const END_OF_BLOCK: usize = 256;
const HASH_BITS: u32 = 13;
/// Four codes fit one write.
const LONGEST_CODE: usize = 14;
/// Bytes under one set of codes.
const BLOCK: usize = 256 << 10;
/// Each byte of a match makes up for this many literals. Once so many more are not made up for, the data is noise whose
/// matches save next to nothing, and strides stay long.
const WORTH: usize = 4;
const PATIENCE: usize = 6144;

/// Some literals and then a match, of any length; none if `length` is 0.
#[derive(Clone, Copy)]
struct Sequence {
    literals: u32,
    length: u32,
    distance: u32,
}

#[derive(Default)]
pub struct Coder {
    /// The low 16 bits of where each hash was last seen.
    seen: Vec<u16>,
    sequences: Vec<Sequence>,
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("eight bytes"))
}

/// The symbol, the count of extra bits and their value for `offset`, where each power of two has `1 << fine` symbols.
#[inline(always)]
fn split(offset: u32, fine: u32) -> (usize, u32, u32) {
    let extra_bits = (offset | 1 << fine).ilog2() - fine;
    (((extra_bits << fine) + (offset >> extra_bits)) as usize, extra_bits, offset & ((1 << extra_bits) - 1))
}

#[inline(always)]
fn length_symbol(length: usize) -> (usize, u32, u32) {
    let (symbol, extra_bits, extra) = split(length as u32 - 3, 2);
    if length == LONGEST_MATCH { (285, 0, 0) } else { (257 + symbol, extra_bits, extra) }
}

/// Cuts a match into lengths that deflate has.
#[inline(always)]
fn for_parts(length: u32, mut each: impl FnMut(usize)) {
    let mut left = length as usize;
    while left > LONGEST_MATCH {
        let part = LONGEST_MATCH.min(left - 3);
        each(part);
        left -= part;
    }
    each(left);
}

impl Coder {
    /// Appends blocks that are not final, and an empty stored one to reach a byte boundary.
    #[inline(always)]
    pub fn piece<S: Simd>(&mut self, simd: S, bytes: &[u8], out: &mut Buffer) {
        self.seen.clear();
        self.seen.resize(1 << HASH_BITS, 0);
        let blocks = bytes.len().div_ceil(BLOCK).max(1);
        let block_length = bytes.len().div_ceil(blocks).max(1);
        let mut bits = Bits::new(out.spare(2 * bytes.len() + 512 * blocks));
        for start in (0..bytes.len()).step_by(block_length) {
            let so_far = &bytes[..(start + block_length).min(bytes.len())];
            self.parse(so_far, start);
            self.put_block(simd, &so_far[start..], &mut bits);
        }
        bits.put(0, 3);
        let length = bits.finish().div_ceil(8);
        out.advance(length);
        out.push(&[0, 0, 0xff, 0xff]);
    }

    #[inline(always)]
    fn parse(&mut self, bytes: &[u8], start: usize) {
        let seen: &mut [u16; 1 << HASH_BITS] = (&mut self.seen[..]).try_into().expect("sized in `piece`");
        self.sequences.clear();
        // Matches are extended eight bytes backwards at once, so none starts in the first few.
        let (mut done, mut at, mut doubt) = (start, start.max(16), 0_usize);
        while at + 8 <= bytes.len() {
            let here = word(bytes, at);
            let (mut from, mut distance) = (at, 1);
            if here == 0 {
                // A run repeats its own first zero.
                from += 1;
            } else {
                let slot = &mut seen[(here.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize];
                distance = usize::from((at as u16).wrapping_sub(std::mem::replace(slot, at as u16)));
                if distance.wrapping_sub(1) >= WINDOW.min(at - 8) || word(bytes, at - distance) != here {
                    // Longer strides save a tenth of the time on a city, and cost a quarter in size.
                    at += 3 + ((at - done + doubt.saturating_sub(PATIENCE)) / 4).min(124);
                    continue;
                }
            }
            let before = (word(bytes, from - 8) ^ word(bytes, from - 8 - distance)).leading_zeros() as usize / 8;
            from -= before.min(from - done);
            at += 8;
            while at + 8 <= bytes.len() {
                let difference = word(bytes, at) ^ word(bytes, at - distance);
                if difference != 0 {
                    at += difference.trailing_zeros() as usize / 8;
                    break;
                }
                at += 8;
            }
            let [literals, length, distance] = [from - done, at - from, distance].map(|count| count as u32);
            self.sequences.push(Sequence { literals, length, distance });
            doubt = (doubt + from - done).min(PATIENCE + 512).saturating_sub(WORTH * (at - from));
            done = at;
        }
        self.sequences.push(Sequence { literals: (bytes.len() - done) as u32, length: 0, distance: 1 });
    }

    /// The codes for literals and lengths, and for distances.
    #[inline(always)]
    fn fit_codes(&self, bytes: &[u8]) -> ([Code; 286], [Code; 30]) {
        // Every symbol gets a code, since the sample may miss it.
        let (mut symbols, mut distances) = ([1; 286], [1; 30]);
        // An odd pitch keeps the sample out of step with pixels and rows.
        let pitch = (bytes.len() >> 13).min(28) | 1;
        let (mut at, mut skip) = (0, 0);
        for &Sequence { literals, length, distance } in &self.sequences {
            let literals = &bytes[at..at + literals as usize];
            while skip < literals.len() {
                symbols[usize::from(literals[skip])] += pitch as u32;
                skip += pitch;
            }
            skip -= literals.len();
            at += literals.len() + length as usize;
            if length > 0 {
                for_parts(length, |part| {
                    symbols[length_symbol(part).0] += 1;
                    distances[split(distance - 1, 1).0] += 1;
                });
            }
        }
        (prefix::codes(&symbols, LONGEST_CODE), prefix::codes(&distances, LONGEST_CODE))
    }

    #[inline(always)]
    fn put_block<S: Simd>(&self, simd: S, bytes: &[u8], bits: &mut Bits<'_>) {
        let (symbols, distances) = self.fit_codes(bytes);
        // Not final, with codes of its own, for all 286 symbols and 30 distances.
        bits.put(0b100 | 29 << 3 | 29 << 8, 13);
        let order = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        prefix::put_lengths(&[&symbols[..], &distances].concat(), order, 0, bits);

        // A copy whose address is never taken stays in registers.
        let mut fast = std::mem::replace(bits, Bits::new(&mut []));
        let (mut rest, writer) = (bytes, Literals::new(symbols.first_chunk().expect("literals come first")));
        for &Sequence { literals, length, distance } in &self.sequences {
            writer.put(simd, &rest[..literals as usize], &mut fast);
            rest = &rest[(literals + length) as usize..];
            if length > 0 {
                let (symbol, far_bits, far_extra) = split(distance - 1, 1);
                let far = distances[symbol];
                for_parts(
                    length,
                    #[inline(always)]
                    |part| {
                        let (symbol, extra_bits, extra) = length_symbol(part);
                        fast.add(symbols[symbol].bits.into(), symbols[symbol].length.into());
                        fast.add(extra.into(), extra_bits);
                        fast.put(
                            u64::from(far.bits) | u64::from(far_extra) << far.length,
                            u32::from(far.length) + far_bits,
                        );
                    },
                );
            }
        }
        fast.code(symbols[END_OF_BLOCK]);
        *bits = fast;
    }
}
