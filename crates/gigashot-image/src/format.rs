//! Which kind of file a name asks for, and what each kind can hold.

use std::fmt;
use std::path::{Path, is_separator};

use crate::destination::is_stream;
use crate::flat::bmp;
use crate::{BitDepth, OutputError, OutputOptions, PixelFormat, Size, TextureFormat, TileFormat, held};

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.png`; also `-` (standard output), and a device or pipe with no extension.
    Png,
    /// `.jpg`, `.jpeg`.
    Jpeg,
    /// `.tif`, `.tiff`: lossless tiles with overviews.
    Tiff,
    /// `.bmp`.
    Bmp,
    /// `.webp`.
    WebP,
    /// `.exr`: linear half floats.
    Exr,
    /// `.dds`: a texture with mip levels, for Direct3D and most engines.
    Dds,
    /// `.ktx2`: a texture with mip levels, in Khronos's container.
    Ktx2,
    /// `.dzi`, with its tiles in a folder beside it.
    DeepZoom,
    /// `.pmtiles`.
    PmTiles,
    /// `FOLDER/`: tiles named `z/x/y`, and a page that shows them.
    Xyz,
    /// `.shard`: one machine's part of a picture, for [`Shards`](crate::Shards) to join.
    Shard,
}

impl Format {
    /// The format that a name asks for.
    pub fn of(path: &Path) -> Result<Self, OutputError> {
        if path.to_string_lossy().ends_with(is_separator) {
            return Ok(Self::Xyz);
        }
        Ok(match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") => Self::Png,
            Some("jpg" | "jpeg") => Self::Jpeg,
            Some("tif" | "tiff") => Self::Tiff,
            Some("bmp") => Self::Bmp,
            Some("webp") => Self::WebP,
            Some("exr") => Self::Exr,
            Some("dds") => Self::Dds,
            Some("ktx2") => Self::Ktx2,
            Some("dzi") => Self::DeepZoom,
            Some("pmtiles") => Self::PmTiles,
            Some("shard") => Self::Shard,
            None if is_stream(path) => Self::Png,
            _ => {
                return Err(OutputError::Usage(format!(
                    "cannot tell the format of {}; end it in .png, .jpg, .tif, .bmp, .webp, .exr, .dds, .ktx2, \
                     .dzi or .pmtiles, or in / for a folder of tiles",
                    path.display()
                )));
            }
        })
    }

    /// Whether it holds linear light in floating point, where values past 1 survive.
    pub fn is_float(self) -> bool {
        self == Self::Exr
    }

    /// Whether it is a game texture, with mip levels.
    pub fn is_texture(self) -> bool {
        matches!(self, Self::Dds | Self::Ktx2)
    }

    /// Whether it is a pyramid of JPEG, PNG or WebP tiles.
    pub fn is_pyramid(self) -> bool {
        matches!(self, Self::DeepZoom | Self::PmTiles | Self::Xyz)
    }

    /// Whether it is stored in tiles, at several scales, and can be resumed.
    pub fn is_tiled(self) -> bool {
        self.is_pyramid() || matches!(self, Self::Tiff | Self::Shard)
    }

    /// Whether it is written from front to back, so that a pipe will do.
    pub(crate) fn streams(self) -> bool {
        !self.is_tiled() && self != Self::Exr
    }

    pub(crate) fn pixel_format(self, has_alpha: bool, options: &OutputOptions) -> PixelFormat {
        match (options.bit_depth.unwrap_or_default(), has_alpha) {
            _ if self.is_float() => PixelFormat::LinearRgbaF32,
            _ if self.is_texture() => PixelFormat::Rgba8,
            (BitDepth::Eight, false) => PixelFormat::Rgb8,
            (BitDepth::Eight, true) => PixelFormat::Rgba8,
            (BitDepth::Sixteen, false) => PixelFormat::Rgb16,
            (BitDepth::Sixteen, true) => PixelFormat::Rgba16,
        }
    }

    /// Refuses an option that this format would have to ignore. `tiles` is the format of a pyramid's tiles, if known.
    pub(crate) fn check_options(self, options: &OutputOptions, tiles: Option<TileFormat>) -> Result<(), OutputError> {
        if (self == Self::Shard) != options.shard.is_some() {
            return Err(OutputError::Usage("--shard I/N and an output named NAME.shard go together".into()));
        }
        if self == Self::Shard {
            // Its tiles are those of a TIFF or of a pyramid.
            let like = if options.tile_format.is_some() { Self::DeepZoom } else { Self::Tiff };
            return like
                .check_options(&OutputOptions { shard: None, ..options.clone() }, options.tile_format)
                .map_err(|fault| OutputError::Usage(format!("a shard takes the options of {like}, and {fault}")));
        }
        let tiles_other_than = |format| self.is_pyramid() && tiles != Some(format);
        let lossy = matches!(self, Self::Jpeg | Self::WebP) || tiles_other_than(TileFormat::Png);
        let adjustable = matches!(self, Self::Png | Self::Tiff | Self::Exr)
            || (self == Self::WebP && (options.quality.is_some() || options.max_bytes.is_some()))
            || tiles_other_than(TileFormat::Jpg);
        let holds_depth = match options.bit_depth {
            Some(BitDepth::Sixteen) => matches!(self, Self::Png | Self::Tiff | Self::Exr),
            _ => self != Self::Exr,
        };
        let can_fit = matches!(self, Self::Png | Self::Jpeg | Self::WebP) || self.is_texture();
        let is_coarse = options.pixel_format.and_then(TextureFormat::packed).is_some_and(|packed| packed.bytes() == 2);
        if options.max_bytes.is_some() && options.bit_depth == Some(BitDepth::Sixteen) {
            return Err(OutputError::Usage("--max-bytes gives at most 8 bits a channel; leave out --bit-depth".into()));
        }
        if options.dither && self.is_texture() && !is_coarse {
            return Err(OutputError::Usage(
                "--dither needs a --pixel-format of 16 bits, such as rgb565 or argb4444".into(),
            ));
        }
        let rules = [
            (options.max_bytes.is_some() && !can_fit, "--max-bytes", ".png, .jpg, .webp, .dds or .ktx2"),
            (options.pixel_format.is_some() && !self.is_texture(), "--pixel-format", ".dds or .ktx2"),
            (options.dither && !self.is_texture(), "--dither", ".dds or .ktx2"),
            (options.bit_depth.is_some() && !holds_depth, "this --bit-depth", ".png or .tif"),
            (options.quality.is_some() && !lossy, "--quality", ".jpg, .webp, or jpg or webp tiles"),
            (options.compression.is_some() && !adjustable, "--compression", ".png, .tif, .exr, or png or webp tiles"),
            (options.tile_format.is_some() && !self.is_pyramid(), "--tile-format", ".dzi, .pmtiles or FOLDER/"),
            (options.tile_size.is_some() && !self.is_tiled(), "--tile-size", ".tif, .dzi, .pmtiles or FOLDER/"),
            (options.georeference.is_some() && self != Self::Tiff, "a georeference", ".tif"),
            (options.resume && !self.is_tiled(), "--resume", ".tif, .dzi, .pmtiles or FOLDER/"),
        ];
        let Some((_, option, formats)) = rules.iter().find(|rule| rule.0) else { return Ok(()) };
        let of_tiles = tiles.filter(|_| self.is_pyramid()).map(|tiles| format!(" with {} tiles", tiles.extension()));
        let of_tiles = of_tiles.unwrap_or_default();
        Err(OutputError::Usage(format!(
            "{option} does not apply to {self}{of_tiles}; leave it out, or write {formats}"
        )))
    }

    pub(crate) fn check_size(self, size: Size, pixels: PixelFormat) -> Result<(), OutputError> {
        let longer = size.width.max(size.height);
        let limit = match self {
            // The format goes to 65,535, but libjpeg, which nearly every reader uses, does not.
            Self::Jpeg if longer > 65_500 => "65,500 pixels a side",
            Self::WebP if longer > 16_383 => "16,383 pixels a side",
            Self::Dds | Self::Ktx2 if longer > held::MAX_SIDE => "16,384 pixels a side, as most GPUs do",
            Self::Bmp if bmp::file_length(size, pixels) > u32::MAX.into() => "4 GiB",
            _ => return Ok(()),
        };
        Err(OutputError::Limit(format!(
            "{size} is too large for {self}, which ends at {limit}; write .tif, .png or .dzi"
        )))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::Bmp => "BMP",
            Self::WebP => "WebP",
            Self::Exr => "OpenEXR",
            Self::Dds => "DDS",
            Self::Ktx2 => "KTX2",
            Self::DeepZoom => "Deep Zoom",
            Self::PmTiles => "PMTiles",
            Self::Xyz => "XYZ",
            Self::Shard => "a shard",
        })
    }
}
