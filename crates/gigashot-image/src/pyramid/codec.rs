//! Encoding one tile.

use std::io;

use crate::buffer::Buffer;
use crate::codec::jpeg::Jpeg;
use crate::codec::{Scratch, png, subtract, webp};
use crate::pixels::Pixels;
use crate::{Compression, PixelFormat, Quality, Size, TileFormat};

#[derive(Clone, Copy, Debug)]
pub struct TileCodec {
    /// `None` for TIFF's own.
    pub format: Option<TileFormat>,
    /// The side to which tiles at the edges are padded, if they are.
    pub square: Option<u32>,
    pub quality: Quality,
    pub effort: Compression,
}

impl TileCodec {
    pub fn keeps_alpha(self, pixels: PixelFormat) -> bool {
        pixels.has_alpha() && self.format != Some(TileFormat::Jpg)
    }

    pub fn encode(self, pixels: Pixels<'_>, scratch: &mut Scratch, out: &mut Buffer) -> io::Result<()> {
        let size = self.square.map_or(pixels.size, |side| Size { width: side, height: side });
        let Some(format) = self.format else {
            predict_from_left(pixels, size, &mut scratch.filtered);
            scratch.deflater.zlib(&scratch.filtered, self.effort, out);
            return Ok(());
        };
        let mut padded = std::mem::take(&mut scratch.resized);
        let pixels = if size == pixels.size { pixels } else { pad(pixels, size, &mut padded) };
        match format {
            TileFormat::Jpg => Jpeg { quality: self.quality, halves_colour: true }.tile(pixels, scratch, out),
            TileFormat::Png => png::encode(pixels, self.effort, scratch, out)?,
            TileFormat::Webp => webp::encode(pixels, Some(self.quality), self.effort, out)?,
        }
        scratch.resized = padded;
        Ok(())
    }
}

/// Extends eight-bit pixels to the right and down with transparent ones.
fn pad<'a>(pixels: Pixels<'_>, size: Size, out: &'a mut Buffer) -> Pixels<'a> {
    let padded = out.reset(4 * size.area() as usize);
    padded.fill(0);
    for (y, row) in (0..pixels.size.height).zip(padded.chunks_exact_mut(4 * size.width as usize)) {
        for (pixel, out) in pixels.row(y).chunks_exact(pixels.format.bytes()).zip(row.as_chunks_mut().0) {
            *out = [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(255)];
        }
    }
    Pixels { format: PixelFormat::Rgba8, size, bytes: padded }
}

/// TIFF's horizontal differencing, little-endian, padded to `size` with zeros.
fn predict_from_left(pixels: Pixels<'_>, size: Size, out: &mut Buffer) {
    let step = pixels.format.bytes();
    let stride = size.width as usize * step;
    let (rows, below) = out.reset(stride * size.height as usize).split_at_mut(stride * pixels.size.height as usize);
    below.fill(0);
    for (y, line) in (0..).zip(rows.chunks_exact_mut(stride)) {
        let row = pixels.row(y);
        line[row.len()..].fill(0);
        if pixels.format.depth() == 1 {
            line[..step].copy_from_slice(&row[..step]);
            subtract(&row[step..], row, &mut line[step..]);
        } else {
            let samples = || row.as_chunks().0.iter().map(|&sample| u16::from_ne_bytes(sample));
            let (first, rest) = line.as_chunks_mut().0.split_at_mut(step / 2);
            first.iter_mut().zip(samples()).for_each(|(out, sample)| *out = sample.to_le_bytes());
            for ((out, sample), left) in rest.iter_mut().zip(samples().skip(step / 2)).zip(samples()) {
                *out = sample.wrapping_sub(left).to_le_bytes();
            }
        }
    }
}
