//! Joining shards into an output.

use std::path::Path;

use super::Shards;
use super::reader::Reader;
use crate::buffer::Buffer;
use crate::pyramid::codec::TileCodec;
use crate::pyramid::{Page, Pyramid};
use crate::{
    BitDepth, Compression, Dpi, Format, OnProgress, Output, OutputError, OutputOptions, Region, TileFormat, TileSize,
};

/// Room for a row of decoded tiles, which the bands of a flat file cross several times.
const DECODED_MEMORY: u64 = 256 << 20;

/// A merge that has been checked and is ready to run. Made by [`Shards::plan`].
pub struct Merge<'a> {
    shards: &'a Shards,
    reader: Reader<'a>,
    output: Output,
    copies: bool,
    is_cropped: bool,
}

impl Shards {
    /// Plans to join them into `path`. The bit depth, dpi and kind of tile are the shards' own unless given.
    pub fn plan(&self, path: impl AsRef<Path>, options: &OutputOptions) -> Result<Merge<'_>, OutputError> {
        let (path, usage) = (path.as_ref(), |text: String| Err(OutputError::Usage(text)));
        let format = Format::of(path)?;
        if format == Format::Shard || options.shard.is_some() || options.resume {
            return usage("a merge cannot be sharded or resumed; write a picture, without --shard or --resume".into());
        }
        if options.bit_depth == Some(BitDepth::Sixteen) && self.pixels.depth() == 1 {
            return usage("the shards have 8 bits a channel; render them with --bit-depth 16".into());
        }
        let is_output = |shard: &Path, output: &Path| shard.canonicalize().is_ok_and(|shard| shard == output);
        if path.canonicalize().is_ok_and(|output| self.paths.iter().any(|shard| is_output(shard, &output))) {
            return usage(format!("{} is one of the shards; choose another output", path.display()));
        }
        let options = self.inherit(format, options);
        let (wanted, pixels) = (options.region_of(self.size())?, format.pixel_format(self.picture.alpha, &options));
        let is_cropped = wanted != Region::whole(self.size());
        let copies = format.is_tiled() && !is_cropped && pixels == self.pixels && {
            let Pyramid { grid, codec, .. } = Pyramid::new(format, wanted, pixels, &options);
            grid.side == self.grid.side && TileCodec { square: self.codec.square, ..codec } == self.codec
        };
        if let (Some(tiles), false) = (self.codec.format, copies) {
            return usage(format!(
                "the shards hold finished {} tiles of {} px, which can only be copied: write .dzi, .pmtiles or FOLDER/ \
                 with no options for the tiles or region, or render the shards without --tile-format",
                tiles.extension(),
                self.grid.side
            ));
        }
        Output::check(path, &options)?;
        let half = options.memory.map(|memory| memory.0 / 2).filter(|_| !copies);
        let options = OutputOptions { memory: half.map(crate::ByteSize).or(options.memory), ..options };
        let output = Output::plan(path, self.size(), self.picture.alpha, &options)?;
        let reader = Reader::new(self, copies, wanted, half.unwrap_or(DECODED_MEMORY));
        Ok(Merge { shards: self, reader, output, copies, is_cropped })
    }

    /// The options, with those of the shards where they are silent and the format can use them.
    fn inherit(&self, format: Format, given: &OutputOptions) -> OutputOptions {
        let (mut options, codec) = (given.clone(), self.codec);
        let is_lossless = matches!(format, Format::Png | Format::Tiff) && options.max_bytes.is_none();
        options.dpi = options.dpi.or(self.picture.dpi.and_then(Dpi::new));
        options.bit_depth =
            options.bit_depth.or((is_lossless && self.pixels.depth() == 2).then_some(BitDepth::Sixteen));
        if codec.format.map_or(format == Format::Tiff, |_| format.is_pyramid()) {
            let is_lossy = codec.format.is_some_and(|tiles| tiles != TileFormat::Png);
            options.tile_size = options.tile_size.or(TileSize::new(self.grid.side));
            options.tile_format = options.tile_format.or(codec.format);
            options.quality = options.quality.or(is_lossy.then_some(codec.quality));
            options.compression = options.compression.or(Some(codec.effort).filter(|&e| e == Compression::Small));
        }
        options
    }
}

impl Merge<'_> {
    /// Changes what is to be written, as with [`Output::with_page`].
    #[must_use]
    pub fn with_page(self, page: Page) -> Self {
        Self { output: self.output.with_page(page), ..self }
    }

    /// What is to be written.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Whether the shards' tiles are copied as they are. If not, they are decoded and encoded again.
    pub fn copies(&self) -> bool {
        self.copies
    }

    /// What the user should know before the merge starts.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.output.notes(&self.shards.picture.fingerprint);
        if self.output.format().is_float() {
            notes.push("shards hold display colours, so this EXR has no light past white".into());
        }
        notes
    }

    /// Writes the output, which appears only when it is whole. Every tile of every shard is checked.
    pub fn run(&self, on_progress: &mut OnProgress<'_>) -> Result<(), OutputError> {
        let (shards, mut bytes) = (self.shards, Buffer::default());
        // The others are checked as they are used.
        let mut unused = shards.stored().filter(|tile| !self.copies && (tile.level > 0 || self.is_cropped));
        let total = self.output.size().area();
        unused.try_for_each(|tile| {
            shards.read(tile, &mut bytes)?;
            let region = Region { width: 0, height: 0, ..shards.grid.under(tile) };
            let flow = on_progress(crate::Progress { region, pixels: None, done: 0, total });
            flow.continue_value().ok_or(OutputError::Cancelled)
        })?;
        self.output.save_once(&self.reader, on_progress)
    }
}
