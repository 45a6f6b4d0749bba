//! Cutting an image into bands to paint, and bands into chunks to encode.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::codec::Scratch;
use crate::pixels::Pixels;
use crate::region::BIN;
use crate::schedule::{Block, Job, Schedule, Tag};
use crate::{OutputError, OutputOptions, PixelFormat, Region, Size};

/// A division into bands and chunks. It depends on the region and the format alone, so it may decide bytes.
#[derive(Clone, Copy, Debug)]
pub struct Bands {
    region: Region,
    /// Rows in the first band, and in each after it.
    first_rows: u32,
    rows: u32,
    chunk_rows: u32,
}

/// Some rows of a band, to be encoded.
pub struct Chunk<'a> {
    pub band: Pixels<'a>,
    /// Which rows of the band.
    pub rows: Range<u32>,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Buffer,
}

impl<'a> Chunk<'a> {
    pub fn pixels(&self) -> Pixels<'a> {
        self.band.slice(self.rows.clone())
    }
}

impl Tag for () {}

impl Bands {
    /// For formats that can be cut at any row: the bands follow the source's bins.
    pub fn free(region: Region, format: PixelFormat) -> Self {
        // Deflate loses little from 64 KiB on, and a chunk of 512 KiB stays in cache from filter to checksum.
        const LEAST_BAND: u32 = 64 << 10;
        const CHUNK: u32 = 512 << 10;
        let stride = region.width * format.bytes() as u32;
        let rows = LEAST_BAND.div_ceil(stride).next_multiple_of(BIN);
        let chunks = (u64::from(rows) * u64::from(stride)).div_ceil(CHUNK.into()) as u32;
        Self { region, first_rows: rows - region.y % BIN, rows, chunk_rows: rows.div_ceil(chunks) }
    }

    /// For formats whose chunks all have `chunk_rows` rows, which divides 64.
    pub fn fixed(region: Region, chunk_rows: u32) -> Self {
        if region.y.is_multiple_of(chunk_rows) {
            return Self { region, first_rows: BIN - region.y % BIN, rows: BIN, chunk_rows };
        }
        // The bins that two bands share are painted twice: one row in five, if a band is four bins tall.
        let rows = if region.width <= 1 << 16 { 4 * BIN } else { BIN };
        Self { region, first_rows: rows, rows, chunk_rows }
    }

    pub fn schedule(self, format: PixelFormat, options: &OutputOptions) -> Schedule {
        let block = Size { width: self.region.width, height: self.rows.min(self.region.height) };
        Schedule::new(self.region, block, format, options)
    }

    pub fn regions(self) -> impl Iterator<Item = Region> {
        let Region { y, height, .. } = self.region;
        let ends = (self.first_rows..height).step_by(self.rows as usize).chain([height]);
        ends.scan(0, move |top, end| {
            let top = std::mem::replace(top, end);
            Some(Region { y: y + top, height: end - top, ..self.region })
        })
    }

    /// Encodes each chunk on any thread, and passes what it gave to `write`, from the top down.
    pub fn run<N: Send>(
        self,
        job: &mut Job<'_, '_>,
        encode: impl Fn(Chunk<'_>) -> Result<N, OutputError> + Sync,
        write: impl FnMut(N, &[u8]) -> Result<(), OutputError> + Send,
    ) -> Result<(), OutputError> {
        let blocks = self.regions().map(|band| Block {
            paint: Some(band),
            skip: None,
            parts: band.height.div_ceil(self.chunk_rows) as usize,
            tag: (),
        });
        job.run(
            blocks,
            |part| {
                let first = part.index as u32 * self.chunk_rows;
                let rows = first..(first + self.chunk_rows).min(part.pixels.size.height);
                encode(Chunk { band: part.pixels, rows, scratch: part.scratch, out: part.out })
            },
            write,
        )
    }
}
