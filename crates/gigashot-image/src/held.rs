//! Outputs that need the whole picture before their first byte: it is painted once, held, and worked on in memory.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::codec::Scratch;
use crate::flat::Bands;
use crate::pixels::Pixels;
use crate::schedule::{Block, Job, Tag};
use crate::{Image, OutputError, Painter, PixelsMut, Progress, Region, Size, Source, SourceError};

/// The most pixels along a side of a held picture, and of a texture in Direct3D 11 and 12.
pub const MAX_SIDE: u32 = 16_384;

/// Paints the job's picture. `work` gets it, and a job that paints from it and can still be cancelled.
pub fn with_picture<R>(
    bands: Bands,
    job: &mut Job<'_, '_>,
    work: impl FnOnce(Pixels<'_>, &mut Job<'_, '_>) -> Result<R, OutputError>,
) -> Result<R, OutputError> {
    let image = Image::fill(bands, job)?;
    let (picture, mut schedule) = (image.pixels(), job.schedule);
    let (region, total) = (Region { width: 0, height: 0, ..schedule.region }, picture.size.area());
    let mut on_progress = |_: Progress<'_>| (job.on_progress)(Progress { region, pixels: None, done: total, total });
    schedule.region = Region::whole(picture.size);
    work(picture, &mut Job { schedule, source: &picture, on_progress: &mut on_progress })
}

impl Tag for Range<u32> {}

/// Encodes strips of `rows` rows on all threads, and passes what they gave to `write`, from the top down.
pub fn for_strips<N: Send>(
    job: &mut Job<'_, '_>,
    height: u32,
    rows: u32,
    encode: impl Fn(Range<u32>, &mut Scratch, &mut Buffer) -> Result<N, OutputError> + Sync,
    write: impl FnMut(N, &[u8]) -> Result<(), OutputError> + Send,
) -> Result<(), OutputError> {
    // Reporting no pixels gives the callback its chance to cancel.
    let skip = Some(Region { x: 0, y: 0, width: 0, height: 0 });
    let strips = (0..height).step_by(rows as usize).map(|top| top..height.min(top + rows));
    let schedule = job.schedule;
    job.schedule.threads = schedule.threads.min(height.div_ceil(rows) as usize);
    let blocks = strips.map(|tag| Block { paint: None, skip, parts: 1, tag });
    let outcome = job.run(blocks, |part| encode(part.tag.clone(), part.scratch, part.out), write);
    job.schedule = schedule;
    outcome
}

impl Source for Pixels<'_> {
    fn size(&self) -> Size {
        self.size
    }

    fn has_alpha(&self) -> bool {
        self.format.has_alpha()
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(*self)
    }
}

impl Painter for Pixels<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let [start, length] = [region.x, region.width].map(|pixels| pixels as usize * self.format.bytes());
        for y in 0..region.height {
            target.row(y as usize).copy_from_slice(&self.row(region.y + y)[start..][..length]);
        }
        Ok(())
    }
}
