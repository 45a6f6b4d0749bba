//! Painting into memory: an image of our own, or the caller's rows.

use std::sync::Mutex;

use crate::flat::Bands;
use crate::pixels::Pixels;
use crate::schedule::{Block, Job, Schedule, Tag, lock};
use crate::{ByteSize, OnProgress, OutputError, OutputOptions, PixelFormat, Region, Size, Source};

/// Pixels in memory, row by row from the top, with no gaps.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    format: PixelFormat,
    bytes: Vec<u8>,
}

/// Given a painted row and its first pixel's place in the source, writes the caller's row.
pub type StoreRow<'a> = dyn Fn(&[u8], [u32; 2], &mut [u8]) + Sync + 'a;

/// Paints the source, or the region that `options` names, into the caller's `rows`, top first, through `store`.
pub fn paint_rows<'a>(
    source: &dyn Source,
    format: PixelFormat,
    options: &OutputOptions,
    rows: impl Iterator<Item = &'a mut [u8]> + Send,
    store: &StoreRow<'_>,
    on_progress: &mut OnProgress<'_>,
) -> Result<(), OutputError> {
    let bands = bands_of(source, format, options)?;
    fill_rows(bands, &mut Job { schedule: bands.schedule(format, options), source, on_progress }, rows, store)
}

fn bands_of(source: &dyn Source, format: PixelFormat, options: &OutputOptions) -> Result<Bands, OutputError> {
    if source.has_alpha() && !format.has_alpha() {
        return Err(OutputError::Usage(format!("the picture is transparent, but {format:?} has no alpha")));
    }
    Ok(Bands::free(options.region_of(source.size())?, format))
}

impl Tag for (Region, Mutex<Vec<&mut [u8]>>) {}

fn fill_rows<'a>(
    bands: Bands,
    job: &mut Job<'_, '_>,
    mut rows: impl Iterator<Item = &'a mut [u8]> + Send,
    store: &StoreRow<'_>,
) -> Result<(), OutputError> {
    let blocks = bands.regions().map(|band| {
        let rows = Vec::from_iter(rows.by_ref().take(band.height as usize));
        Block { paint: Some(band), skip: None, parts: 1, tag: (band, Mutex::new(rows)) }
    });
    job.run(
        blocks,
        |part| {
            let (band, rows) = part.tag;
            for (y, row) in (0..).zip(lock(rows).iter_mut()) {
                store(part.pixels.row(y), [band.x, band.y + y], row);
            }
            Ok(())
        },
        |(), _| Ok(()),
    )
}

impl Image {
    /// Paints the source, or the region that `options` names. A source with alpha needs a format with alpha.
    pub fn paint(
        source: &dyn Source,
        format: PixelFormat,
        options: &OutputOptions,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Self, OutputError> {
        let bands = bands_of(source, format, options)?;
        Self::fill(bands, &mut Job { schedule: bands.schedule(format, options), source, on_progress })
    }

    pub(crate) fn fill(bands: Bands, job: &mut Job<'_, '_>) -> Result<Self, OutputError> {
        let Schedule { region, format, .. } = job.schedule;
        let (size, length) = (region.size(), region.size().area() * format.bytes() as u64);
        let bytes = usize::try_from(length).ok().and_then(|length| bytemuck::try_zeroed_vec(length).ok());
        let mut bytes = bytes.ok_or_else(|| {
            OutputError::Limit(format!("{size} pixels need {} of memory; stream them to a file", ByteSize(length)))
        })?;
        let rows = bytes.chunks_exact_mut(size.width as usize * format.bytes());
        fill_rows(bands, job, rows, &|painted, _, row| row.copy_from_slice(painted))?;
        Ok(Self { size, format, bytes })
    }

    pub(crate) fn pixels(&self) -> Pixels<'_> {
        Pixels { format: self.format, size: self.size, bytes: &self.bytes }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The form of each pixel.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// All the pixels.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// All the pixels, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The bytes of row `y`. Panics if there is no such row.
    pub fn row(&self, y: u32) -> &[u8] {
        self.pixels().row(y)
    }

    /// The bytes of one pixel. Panics if it lies outside.
    pub fn pixel(&self, x: u32, y: u32) -> &[u8] {
        &self.row(y)[x as usize * self.format.bytes()..][..self.format.bytes()]
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Image({} {:?}, CRC {:08x})", self.size, self.format, crc32fast::hash(&self.bytes))
    }
}
