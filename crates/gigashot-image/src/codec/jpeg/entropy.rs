//! From quantised coefficients to the bytes of a scan.

use gigashot_lanes::LANES;

use super::tables::{HUFFMAN, Huffman};
use super::transform::Coefficients;
use crate::buffer::Buffer;

/// 64 codes of at most 27 bits.
const MOST_BYTES_A_BLOCK: usize = 216;
const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xf0;

#[derive(Default)]
pub struct Coder {
    /// Each component's last mean.
    means: [i32; 3],
    /// The low `count` bits wait for the rest of their byte.
    pending: u64,
    count: u32,
    unescaped: Buffer,
}

/// Packs bits, highest first.
struct Bits<'a> {
    out: &'a mut [u8],
    bytes: usize,
    pending: u64,
    count: u32,
}

impl Bits<'_> {
    #[inline(always)]
    fn put(&mut self, (bits, count): (u32, u32)) {
        self.pending = self.pending << count | u64::from(bits);
        self.count += count;
        self.out[self.bytes..self.bytes + 8].copy_from_slice(&(self.pending << (64 - self.count)).to_be_bytes());
        self.bytes += self.count as usize / 8;
        self.count %= 8;
    }
}

/// The code for a run of zeros and the size of `value`, and then the value: one less, if it is negative.
#[inline(always)]
fn coded(table: &Huffman, zeros: u32, value: i32) -> (u32, u32) {
    let size = 32 - value.unsigned_abs().leading_zeros();
    let (code, length) = table.codes[usize::from((zeros << 4 | size) as u8)];
    (code | (value + (value >> 31)) as u32 & ((1 << size) - 1), length)
}

impl Coder {
    /// Appends the first `count` blocks: all six of the first lane, then those of the next.
    #[inline(always)]
    pub fn put(&mut self, blocks: &[Coefficients; 6], components: [usize; 6], count: usize, out: &mut Buffer) {
        let (tables, room) = (&*HUFFMAN, self.unescaped.reset(count * MOST_BYTES_A_BLOCK + 16));
        let mut bits = Bits { out: room, bytes: 0, pending: self.pending, count: self.count };
        for lane in 0..count.div_ceil(6).min(LANES) {
            for (block, &component) in blocks.iter().zip(&components).take(count - 6 * lane) {
                let ([dc, ac], mean) = (&tables[component.min(1)], block.value(0, lane));
                let (change, end) =
                    (coded(dc, 0, mean - std::mem::replace(&mut self.means[component], mean)), ac.codes[END_OF_BLOCK]);
                let [low, high] = [0, 1].map(|half| u64::from(block.present[half][lane] as u32));
                let (mut present, mut next) = ((high << 32 | low) & !1, 1);
                if present == 0 {
                    bits.put((change.0 << end.1 | end.0, change.1 + end.1));
                    continue;
                }
                bits.put(change);
                while present != 0 {
                    let at = present.trailing_zeros();
                    while at - next >= 16 {
                        bits.put(ac.codes[SIXTEEN_ZEROS]);
                        next += 16;
                    }
                    bits.put(coded(ac, at - next, block.value(at as usize, lane)));
                    (present, next) = (present & (present - 1), at + 1);
                }
                if next < 64 {
                    bits.put(end);
                }
            }
        }
        (self.pending, self.count) = (bits.pending, bits.count);
        escape(&bits.out[..bits.bytes], out);
    }

    /// Fills the last byte with ones.
    pub fn finish(self, out: &mut Buffer) {
        if self.count > 0 {
            escape(&[(self.pending << (8 - self.count)) as u8 | 0xff >> self.count], out);
        }
    }
}

/// Appends bytes with a zero after each 0xff, which would otherwise start a marker.
fn escape(bytes: &[u8], out: &mut Buffer) {
    let mut start = 0;
    for at in memchr::memchr_iter(0xff, bytes) {
        out.push(&bytes[start..=at]);
        out.push(&[0]);
        start = at + 1;
    }
    out.push(&bytes[start..]);
}
