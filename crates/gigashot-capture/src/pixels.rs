//! Pixels as a renderer reads them back.

use gigashot_image::{OutputError, Size};

/// The pixels of a render target. Channels are named in the order of their bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetFormat {
    /// 8 bits a channel, as they would be shown: an sRGB target, or a plain one whose shader encodes.
    Rgba8,
    /// Likewise.
    Bgra8,
    /// Likewise, opaque.
    Rgb8,
    /// Likewise, opaque.
    Bgr8,
    /// Linear light in half floats. Every output but EXR clamps it to 1.
    Rgba16Float,
    /// Linear light in floats. Every output but EXR clamps it to 1.
    Rgba32Float,
}

impl TargetFormat {
    /// Bytes a pixel.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Rgb8 | Self::Bgr8 => 3,
            Self::Rgba8 | Self::Bgra8 => 4,
            Self::Rgba16Float => 8,
            Self::Rgba32Float => 16,
        }
    }
}

/// Which row of the picture comes first in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RowOrder {
    /// As from Vulkan, Direct3D, Metal and wgpu.
    #[default]
    TopFirst,
    /// As from `glReadPixels`.
    BottomFirst,
}

/// A whole drawn tile, margins included. Nothing needs to be aligned.
#[derive(Clone, Copy, Debug)]
pub struct Pixels<'a> {
    /// The rows. The last needs no padding.
    pub bytes: &'a [u8],
    /// Bytes from the start of one row to the start of the next.
    pub stride: usize,
    /// The form of each pixel.
    pub format: TargetFormat,
    /// Which row comes first.
    pub order: RowOrder,
}

impl<'a> Pixels<'a> {
    /// Rows from the top down.
    pub fn new(bytes: &'a [u8], stride: usize, format: TargetFormat) -> Self {
        Self { bytes, stride, format, order: RowOrder::TopFirst }
    }

    pub(crate) fn check(&self, size: Size) -> Result<(), OutputError> {
        let Self { bytes, stride, format, .. } = *self;
        let row = size.width as usize * format.bytes();
        let length = stride.saturating_mul(size.height as usize - 1).saturating_add(row);
        Err(OutputError::Usage(if stride < row {
            format!("a row of a {size} tile in {format:?} takes {row} bytes, but the stride is {stride}")
        } else if bytes.len() < length {
            format!("a {size} tile with a stride of {stride} takes {length} bytes, but there are {}", bytes.len())
        } else {
            return Ok(());
        }))
    }

    /// `count` pixels from `x`, `y` of a tile with `height` rows, counted from the top left.
    pub(crate) fn run(&self, [x, y]: [u32; 2], count: u32, height: u32) -> &'a [u8] {
        let row = if self.order == RowOrder::TopFirst { y } else { height - 1 - y };
        let depth = self.format.bytes();
        &self.bytes[row as usize * self.stride + x as usize * depth..][..count as usize * depth]
    }
}
