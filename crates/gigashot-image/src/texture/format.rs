//! How a texture's pixels are stored.

use std::fmt;

use clap::ValueEnum;

use crate::{PackedFormat, Size};

/// The pixel format of a DDS or KTX2 file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TextureFormat {
    /// 4 bits a pixel; alpha is on or off
    #[value(alias = "dxt1")]
    Bc1,
    /// 8 bits a pixel, with alpha
    Bc7,
    /// 32 bits, lossless
    #[value(alias = "rgba8", alias = "8888")]
    Rgba8888,
    /// 32 bits, lossless, blue first in memory
    #[value(alias = "a8r8g8b8", alias = "bgra8")]
    Argb8888,
    /// 32 bits, opaque
    #[value(alias = "x8r8g8b8")]
    Xrgb8888,
    /// 24 bits, opaque
    #[value(alias = "r8g8b8", alias = "888")]
    Rgb888,
    /// 16 bits, opaque
    #[value(alias = "r5g6b5", alias = "565")]
    Rgb565,
    /// 16 bits, opaque
    #[value(alias = "x1r5g5b5", alias = "rgb555")]
    Xrgb1555,
    /// 16 bits; alpha is on or off
    #[value(alias = "a1r5g5b5", alias = "1555")]
    Argb1555,
    /// 16 bits, with alpha
    #[value(alias = "a4r4g4b4", alias = "4444")]
    Argb4444,
}

impl TextureFormat {
    /// The layout of a pixel, unless the format is compressed in blocks.
    pub fn packed(self) -> Option<PackedFormat> {
        Some(match self {
            Self::Bc1 | Self::Bc7 => return None,
            Self::Rgba8888 => PackedFormat::Rgba8,
            Self::Argb8888 => PackedFormat::A8R8G8B8,
            Self::Xrgb8888 => PackedFormat::X8R8G8B8,
            Self::Rgb888 => PackedFormat::R8G8B8,
            Self::Rgb565 => PackedFormat::R5G6B5,
            Self::Xrgb1555 => PackedFormat::X1R5G5B5,
            Self::Argb1555 => PackedFormat::A1R5G5B5,
            Self::Argb4444 => PackedFormat::A4R4G4B4,
        })
    }

    /// The bytes of one level, in whole blocks of 4x4 pixels if it is compressed.
    pub(crate) fn length(self, size: Size) -> u64 {
        let blocks = u64::from(size.width.div_ceil(4)) * u64::from(size.height.div_ceil(4));
        match self.packed() {
            Some(packed) => size.area() * packed.bytes() as u64,
            None => blocks * if self == Self::Bc1 { 8 } else { 16 },
        }
    }
}

impl fmt::Display for TextureFormat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.to_possible_value().expect("every format has a name").get_name())
    }
}
