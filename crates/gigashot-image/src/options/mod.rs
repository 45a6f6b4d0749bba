//! The options of an output, each defined once for the command line, settings files and the library.

mod flags;
mod shard;
mod size;
mod values;

use std::num::NonZero;

pub use flags::parse_flags;
use serde::Deserialize;
pub use shard::Shard;
pub use size::ImageSize;
pub use values::*;

use crate::{Georeference, MAX_SIDE, OutputError, Region, Size, TextureFormat};

const WORK: &str = "Dividing the work";

/// How an image is written. Every field may be left out.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct OutputOptions {
    /// Only these pixels of the whole image
    #[arg(long, value_name = "X,Y,W,H")]
    pub region: Option<Region>,

    /// Pixels an inch in print; written into the file (300 if the size is a print size)
    #[arg(long, value_name = "N")]
    pub dpi: Option<Dpi>,

    /// Bits a channel in PNG and TIFF (8 unless given)
    #[arg(long, value_name = "8|16")]
    pub bit_depth: Option<BitDepth>,

    /// Trades time for file size in PNG, TIFF, EXR and lossy WebP (fast unless given)
    #[arg(long, value_name = "EFFORT")]
    pub compression: Option<Compression>,

    /// Quality of JPEG and lossy WebP, from 1 to 100 (90 unless given); a .webp file is lossless without it
    #[arg(long, value_name = "N")]
    pub quality: Option<Quality>,

    /// Write the best PNG, JPEG, WebP, DDS or KTX2 file that is no larger than this, such as 60KiB
    #[arg(long, value_name = "SIZE")]
    pub max_bytes: Option<ByteSize>,

    /// Pixels of a DDS or KTX2 texture (bc7 unless given, or rgba8888 if a side is not a multiple of 4)
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub pixel_format: Option<TextureFormat>,

    /// Hide the bands of a 16-bit pixel format with a fine pattern
    #[arg(long)]
    pub dither: bool,

    /// Format of a pyramid's tiles (jpg unless given, or png if the picture is transparent)
    #[arg(long, value_name = "FORMAT")]
    pub tile_format: Option<TileFormat>,

    /// Side in pixels of the tiles in a pyramid or TIFF: a power of two from 64 to 4096
    #[arg(long, value_name = "N")]
    pub tile_size: Option<TileSize>,

    /// Finish the pyramid or TIFF that an interrupted run began
    #[arg(long, help_heading = WORK)]
    pub resume: bool,

    /// Make only the Ith of N parts, into NAME.shard; `gigashot merge` joins them
    #[arg(long, value_name = "I/N", help_heading = WORK)]
    pub shard: Option<Shard>,

    /// Threads to work on (every core unless given); never changes the output
    #[arg(long, value_name = "N", help_heading = WORK)]
    pub threads: Option<NonZero<usize>>,

    /// Side in pixels of the pieces that threads paint, rounded up to 64; never changes the output
    #[arg(long, value_name = "N", help_heading = WORK)]
    pub tile: Option<NonZero<u32>>,

    /// Memory for textures and for pixels on their way to the file, such as 512MiB; never changes the output
    #[arg(long, value_name = "SIZE", help_heading = WORK)]
    pub memory: Option<ByteSize>,

    /// Makes a TIFF a cloud-optimised GeoTIFF. It has no flag: a map works it out.
    #[arg(skip)]
    #[serde(skip)]
    pub georeference: Option<Georeference>,
}

impl OutputOptions {
    /// How many threads to work on.
    pub fn thread_count(&self) -> usize {
        const MOST: usize = 1024;
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get).min(MOST)
    }

    /// The pixels wanted of an image of `size`.
    pub fn region_of(&self, size: Size) -> Result<Region, OutputError> {
        check_sides(size.width.into(), size.height.into())?;
        let region = self.region.unwrap_or(Region::whole(size));
        if region.size().area() == 0 {
            return Err(OutputError::Usage(format!("the region {region} is empty; its sides must be at least 1")));
        }
        if region.x.saturating_add(region.width) > size.width || region.y.saturating_add(region.height) > size.height {
            return Err(OutputError::Usage(format!("the region {region} does not lie within the {size} image")));
        }
        Ok(region)
    }
}

fn check_sides(width: f64, height: f64) -> Result<(), OutputError> {
    if [width, height].iter().all(|side| (1.0..=MAX_SIDE.into()).contains(side)) {
        return Ok(());
    }
    Err(OutputError::Usage(format!("the size is {width}x{height} pixels, but each side must be from 1 to {MAX_SIDE}")))
}
