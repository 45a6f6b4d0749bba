//! Outputs stored in tiles at several scales: TIFF, Deep Zoom, XYZ and PMTiles.
//!
//! They are made in one pass, depth first. Each finished tile is halved into its parent, so only the tiles on the way
//! to the root are held. A blank subtree is never painted. A journal notes each finished group of tiles, so that an
//! interrupted run can be resumed.

mod build;
mod codec;
mod grid;
mod journal;
mod shard;
mod store;
mod viewer;
mod walk;

use std::fmt;
use std::path::{Path, PathBuf};

use codec::TileCodec;
use grid::{Grid, Tile};
use journal::Journal;
use shard::{Duty, Share};
pub use shard::{Merge, Shards};
pub use store::BakedPyramid;
pub use store::MANIFEST_NAME;
pub use store::check_folder_place;
pub use viewer::{Page, VIEWER_SCRIPT};

use crate::destination::follow_links;
use crate::schedule::{Job, Schedule};
use crate::{Fingerprint, Format, OutputError, OutputOptions, PixelFormat, Region, Size, TileFormat, TileSize};

/// Everything but the source that decides the tiles' bytes.
#[derive(Clone, Copy, Debug)]
pub struct Pyramid {
    format: Format,
    region: Region,
    pixels: PixelFormat,
    grid: Grid,
    codec: TileCodec,
    /// The part that is made, if not all.
    share: Option<Share>,
}

pub fn tile_format(has_alpha: bool, options: &OutputOptions) -> TileFormat {
    options.tile_format.unwrap_or(if has_alpha { TileFormat::Png } else { TileFormat::Jpg })
}

impl Pyramid {
    pub fn new(format: Format, region: Region, pixels: PixelFormat, options: &OutputOptions) -> Self {
        let usual = match format {
            Format::DeepZoom => 512,
            Format::Shard if options.tile_format.is_some() => 512,
            // The index is held in memory, so it is kept to about a million tiles.
            Format::Tiff | Format::Shard => ((region.size().area() >> 20).isqrt() as u32).next_power_of_two().max(256),
            _ => 256,
        };
        let side = options.tile_size.map_or(usual, TileSize::get);
        let codec = TileCodec {
            format: format.is_pyramid().then(|| tile_format(pixels.has_alpha(), options)).or(options.tile_format),
            square: (format != Format::DeepZoom).then_some(side),
            quality: options.quality.unwrap_or_default(),
            effort: options.compression.unwrap_or_default(),
        };
        let grid = Grid::new(region.size(), side, if format == Format::DeepZoom { 1 } else { side });
        Self { format, region, pixels, grid, codec, share: options.shard.map(|shard| Share::new(shard, grid)) }
    }

    pub fn tiles(&self) -> (u32, Option<TileFormat>) {
        (self.grid.side, self.codec.format)
    }

    fn codec_of(&self, tile: Tile) -> TileCodec {
        let is_lossless = self.share.is_some_and(|share| shard::is_lossless(tile, share.level, self.grid));
        TileCodec { format: self.codec.format.filter(|_| !is_lossless), ..self.codec }
    }

    pub fn schedule(&self, options: &OutputOptions) -> Schedule {
        Schedule::new(self.region, Size { width: self.grid.side, height: self.grid.side }, self.pixels, options)
    }

    /// What is held besides the scheduler's blocks: the tiles on the way to the root, and the index.
    pub fn memory(&self) -> u64 {
        let ancestors: u64 =
            (1..=self.grid.top).map(|level| self.grid.size_of(Tile { level, x: 0, y: 0 }).area()).sum();
        let index = match self.format {
            Format::Tiff => 28,
            Format::PmTiles => 8,
            _ => 0,
        };
        2 * ancestors * self.pixels.bytes() as u64 + index * self.grid.tile_count()
    }

    /// When the tile over a pixel of the source is painted.
    pub fn turn_of(&self, [x, y]: [u32; 2]) -> u64 {
        let [x, y] = [x - self.region.x, y - self.region.y].map(|at| at / self.grid.side);
        self.grid.hilbert(Tile { level: 0, x, y })
    }

    /// The pixels of the source under a tile.
    fn source_region(&self, tile: Tile) -> Region {
        let under = self.grid.under(tile);
        Region { x: self.region.x + under.x, y: self.region.y + under.y, ..under }
    }

    /// The level whose subtrees are kept or redone as one. Each costs the journal a quarter of a raw tile.
    fn group_level(&self) -> u32 {
        let span: u32 = if self.grid.size.area() <= 1 << 26 { 1024 } else { 2048 };
        span.div_ceil(self.grid.side).ilog2().min(self.share.map_or(u32::MAX, |share| share.level))
    }

    fn fingerprint(&self, of_source: &Fingerprint) -> Fingerprint {
        let mut all = of_source.clone();
        all.add("the output options", format!("{self:?}")).add("gigashot's version", env!("CARGO_PKG_VERSION"));
        all
    }

    /// Where the unfinished work lies.
    fn partial(&self, output: &Path) -> PathBuf {
        let mut beside = output.as_os_str().to_owned();
        beside.push(".partial");
        let beside = PathBuf::from(beside);
        // A folder that exists may be a mount point, or lie where we may not write.
        if self.format == Format::Xyz && output.is_dir() && !beside.exists() {
            output.join("gigashot.partial")
        } else {
            beside
        }
    }

    /// Why a run that is asked to resume will not.
    pub fn why_afresh(&self, path: &Path, fingerprint: &Fingerprint) -> Option<String> {
        let reason = journal::why_not_resume(&self.partial(&follow_links(path).ok()?), &self.fingerprint(fingerprint))?;
        Some(format!("starting afresh: {reason}"))
    }

    pub fn write(
        &self,
        path: &Path,
        job: &mut Job<'_, '_>,
        (options, page): (&OutputOptions, &Page),
        fingerprint: Option<&Fingerprint>,
    ) -> Result<(), OutputError> {
        let output = follow_links(path)?;
        let whole_print = self.fingerprint(fingerprint.unwrap_or(&Fingerprint::default()));
        let mut journal = Journal::open(self.partial(&output), &whole_print, options.resume)?;
        let mut build = || -> Result<(), OutputError> {
            let (duty, data) = (Duty::new(self, job.source), journal.data_path());
            job.schedule.total = duty.area(self.grid);
            let mut store = match fingerprint.filter(|_| self.share.is_some()) {
                Some(print) => Box::new(shard::Writer::open(
                    (self, &duty),
                    (job.source, print),
                    (&data, &output),
                    (options, page),
                )?),
                None => store::open(self, &data, path, options, page)? as Box<dyn store::Store + '_>,
            };
            let kept = journal.verify(|entry, bytes| store.read(entry, bytes))?;
            build::run(self, &duty.roots, job, &journal, &kept, &mut *store)?;
            store.publish()?;
            Ok(())
        };
        let result = build();
        if result.is_ok() || fingerprint.is_none() {
            journal.discard();
        }
        result
    }
}

impl fmt::Display for Pyramid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.codec.format.map_or("lossless", TileFormat::extension);
        let Grid { side, top, .. } = self.grid;
        write!(out, "{} of {side}x{side} ({kind}) in {} levels", self.grid.tile_count(), top + 1)?;
        self.share.map_or(Ok(()), |share| write!(out, ", of which this is share {}", share.shard))
    }
}
