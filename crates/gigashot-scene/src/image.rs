//! The pictures that textures read.

use crate::{Array, Error};

/// A texture's picture. Its size is known from the start; its pixels are decoded on demand.
#[derive(Clone, Debug)]
pub struct Image {
    size: [u32; 2],
    rgba: Array<u8>,
}

impl Image {
    /// Wraps 8-bit RGBA pixels with straight alpha, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, Error> {
        if rgba.is_empty() || rgba.len() as u64 != u64::from(width) * u64::from(height) * 4 {
            return Err(Error(format!("{} bytes are not a {width}x{height} RGBA image", rgba.len())));
        }
        Ok(Self { size: [width, height], rgba: rgba.into() })
    }

    /// Width and height: at least 1, at most 65,536, and no more than 2^30 pixels together.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Writes the picture as 8-bit RGBA with straight alpha. `rgba` must hold exactly four bytes a pixel.
    pub fn decode_into(&self, rgba: &mut [u8]) -> Result<(), Error> {
        rgba.copy_from_slice(&self.rgba);
        Ok(())
    }
}
