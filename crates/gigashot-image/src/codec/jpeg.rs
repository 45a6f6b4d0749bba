//! Baseline JPEG with the standard Huffman tables, so that separately encoded strips can be joined.

use std::io;

pub use jpeg_rusturbo::ChromaSubsampling as Chroma;
use jpeg_rusturbo::JpegEncoder;

use super::Scratch;
use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{Quality, light};

/// Appends a whole file. Transparent pixels are laid over white.
pub fn encode(
    pixels: Pixels<'_>,
    quality: Quality,
    chroma: Chroma,
    scratch: &mut Scratch,
    out: &mut Buffer,
) -> io::Result<()> {
    let mut rgb = pixels.bytes;
    if pixels.format.has_alpha() {
        light::flatten(pixels.bytes, scratch.filtered.reset(pixels.bytes.len() / 4 * 3));
        rgb = &scratch.filtered;
    }
    let mut encoder = JpegEncoder::new_with_quality(out, quality.get());
    encoder.set_threads(1);
    encoder.set_subsampling(chroma);
    encoder.encode_rgb(rgb, pixels.size.width, pixels.size.height)
}
