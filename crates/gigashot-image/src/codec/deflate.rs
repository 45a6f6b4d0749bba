//! Deflate (RFC 1951) in pieces that can be joined, and the zlib frame around them (RFC 1950).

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
#[derive(Default)]
pub struct Deflater {
    matcher: Option<Encoder>,
}

impl Deflater {
    /// Appends a whole zlib stream.
    pub fn zlib(&mut self, bytes: &[u8], effort: Compression, out: &mut Buffer) {
        out.push(&ZLIB_HEADER);
        self.piece(bytes, effort, out);
        out.push(&Adler::of(bytes).trailer());
    }

    /// Appends blocks that are not final, refer to nothing before them and end on a byte boundary.
    pub fn piece(&mut self, bytes: &[u8], effort: Compression, out: &mut Buffer) {
        let level = if effort == Compression::Small { Level::DEFAULT } else { Level::FASTEST };
        let matcher = self.matcher.get_or_insert_with(|| Encoder::new(sirocco::Format::Deflate, level));
        matcher.reset();
        let room = out.spare(compress_bound(sirocco::Format::Deflate, bytes.len()) + 16);
        let progress = matcher.compress(bytes, room, Flush::Sync);
        assert!(!progress.full, "the bound holds");
        let written = progress.output.len();
        out.advance(written);
    }
}
