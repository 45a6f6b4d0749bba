//! Deflate (RFC 1951) in pieces that can be joined, and the zlib frame around them (RFC 1950).

mod fast;
mod literals;

use gigashot_lanes::{Isa, dispatch};
use sirocco::deflate::{Encoder, Flush, Level, compress_bound};

use crate::Compression;
use crate::buffer::Buffer;

pub const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];

/// The Adler-32 of some bytes, in a form that can be joined to that of the next.
#[derive(Clone, Copy)]
pub struct Adler {
    sum: u32,
    length: usize,
}

impl Adler {
    pub fn of(bytes: &[u8]) -> Self {
        let mut adler = adler32furious::Adler32::from_checksum(1);
        adler.update(bytes);
        Self { sum: adler.checksum(), length: bytes.len() }
    }

    pub fn append(&mut self, next: Self) {
        const PRIME: u64 = 65521;
        let [(low, high), (next_low, next_high)] =
            [self.sum, next.sum].map(|sum| (u64::from(sum & 0xffff), u64::from(sum >> 16)));
        // Both low sums started at 1, and the first is in the high sum once for each later byte.
        let carried = low + PRIME - 1;
        let high = (high + next_high + carried * (next.length as u64 % PRIME)) % PRIME;
        self.sum = (high << 16 | ((carried + next_low) % PRIME)) as u32;
    }

    /// What ends a zlib stream after its last piece: an empty final block, and the sum.
    pub fn trailer(self) -> [u8; 6] {
        let [a, b, c, d] = self.sum.to_be_bytes();
        [0x03, 0x00, a, b, c, d]
    }
}

/// One thread's compressor.
pub struct Deflater {
    isa: Isa,
    fast: fast::Coder,
    thorough: Option<Encoder>,
}

impl Deflater {
    pub fn new(isa: Isa) -> Self {
        Self { isa, fast: fast::Coder::default(), thorough: None }
    }

    /// Appends a whole zlib stream.
    pub fn zlib(&mut self, bytes: &[u8], effort: Compression, out: &mut Buffer) {
        out.push(&ZLIB_HEADER);
        self.piece(bytes, effort, out);
        out.push(&Adler::of(bytes).trailer());
    }

    /// Appends blocks that are not final, refer to nothing before them and end on a byte boundary.
    pub fn piece(&mut self, bytes: &[u8], effort: Compression, out: &mut Buffer) {
        if effort == Compression::Fast {
            return dispatch!(self.isa, simd => self.fast.piece(simd, bytes, out));
        }
        let matcher = self.thorough.get_or_insert_with(|| Encoder::new(sirocco::Format::Deflate, Level::DEFAULT));
        matcher.reset();
        let room = out.spare(compress_bound(sirocco::Format::Deflate, bytes.len()) + 16);
        let progress = matcher.compress(bytes, room, Flush::Sync);
        assert!(!progress.full, "the bound holds");
        let written = progress.output.len();
        out.advance(written);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_mix_of_runs_repeats_and_noise_inflates_to_itself() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut deflaters = Vec::from_iter(Isa::available().into_iter().map(Deflater::new));
        for round in 0..400 {
            let (mut bytes, length) = (Vec::new(), if round < 40 { round } else { random.usize(..1 << (round % 21)) });
            while bytes.len() < length {
                let count = 1 + random.usize(..1 << (round % 13));
                let far = [1, 3, 32767, 32768, 32769, 65536, random.usize(1..999)][random.usize(..7)];
                match random.u8(..5) {
                    0 => bytes.resize(bytes.len() + count, 0),
                    1 if far <= bytes.len() => (0..count).for_each(|_| bytes.push(bytes[bytes.len() - far])),
                    2 => bytes.extend((0..count).map(|_| random.u32(..).trailing_zeros() as u8)),
                    3 => bytes.extend(
                        (0..count).map(|_| (random.i8(..) >> random.u32(..).leading_zeros().abs_diff(4).min(7)) as u8),
                    ),
                    _ => bytes.extend((0..count).map(|_| random.u8(..))),
                }
            }
            bytes.truncate(length);
            let streams = Vec::from_iter(deflaters.iter_mut().map(|deflater| {
                let mut out = Buffer::default();
                deflater.zlib(&bytes, Compression::Fast, &mut out);
                out.to_vec()
            }));
            assert!(streams.iter().all(|stream| *stream == streams[0]));
            assert!(sirocco::decompress(sirocco::Format::Zlib, &streams[0], length).unwrap() == bytes);
        }
    }
}
