//! Encoding one tile.

use std::io;

use crate::buffer::Buffer;
use crate::codec::jpeg::Jpeg;
use crate::codec::{Scratch, png, subtract, webp};
use crate::pixels::Pixels;
use crate::{Compression, NO_DATA, PixelFormat, Quality, Size, TileFormat};

#[derive(Clone, Copy, Debug, PartialEq)]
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
            let predict = if pixels.format == PixelFormat::LinearRgbaF32 { predict_values } else { predict_from_left };
            predict(pixels, size, &mut scratch.filtered);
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

/// One float a pixel, padded to `size` with zeros, under TIFF's floating-point predictor: a row's bytes are sorted by
/// significance, highest first, and then differenced.
fn predict_values(pixels: Pixels<'_>, size: Size, out: &mut Buffer) {
    let width = size.width as usize;
    let (mut words, mut planes) = (vec![0_u32; width], vec![0; 4 * width]);
    let out = out.reset(4 * size.area() as usize);
    out[4 * width * pixels.size.height as usize..].fill(0);
    for (y, line) in (0..pixels.size.height).zip(out.chunks_exact_mut(4 * width)) {
        for (word, pixel) in words.iter_mut().zip(pixels.row(y).as_chunks::<16>().0) {
            let [red, _, _, alpha]: [f32; 4] = bytemuck::cast(*pixel);
            *word = if alpha > 0.0 { red / alpha } else { NO_DATA }.to_bits();
        }
        for (plane, shift) in planes.chunks_exact_mut(width).zip([24, 16, 8, 0]) {
            plane.iter_mut().zip(&words).for_each(|(byte, word)| *byte = (word >> shift) as u8);
        }
        line[0] = planes[0];
        subtract(&planes[1..], &planes, &mut line[1..]);
    }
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

/// The top-left `size` pixels of a TIFF tile of this `side`.
pub fn decode_lossless(bytes: &[u8], format: PixelFormat, side: u32, size: Size) -> Option<Vec<u8>> {
    fn add_up<T: bytemuck::Pod, const N: usize>(row: &mut [u8], add: impl Fn(T, T) -> T) {
        let mut sum = [T::zeroed(); N];
        for pixel in row.chunks_exact_mut(size_of_val(&sum)) {
            let step: [T; N] = bytemuck::pod_read_unaligned(pixel);
            sum = std::array::from_fn(|channel| add(sum[channel], step[channel]));
            pixel.copy_from_slice(bytemuck::bytes_of(&sum));
        }
    }
    let [stride, kept] = [side, size.width].map(|count| count as usize * format.bytes());
    let length = stride * side as usize;
    let mut pixels =
        sirocco::decompress(sirocco::Format::Zlib, bytes, length).ok().filter(|all| all.len() == length)?;
    for y in 0..size.height as usize {
        if kept < stride {
            pixels.copy_within(y * stride..y * stride + kept, y * kept);
        }
        let row = &mut pixels[y * kept..][..kept];
        match format {
            PixelFormat::Rgb8 => add_up::<_, 3>(row, u8::wrapping_add),
            PixelFormat::Rgba8 => add_up::<_, 4>(row, u8::wrapping_add),
            PixelFormat::Rgb16 => add_up::<_, 3>(row, u16::wrapping_add),
            PixelFormat::Rgba16 => add_up::<_, 4>(row, u16::wrapping_add),
            _ => return None,
        }
    }
    pixels.truncate(kept * size.height as usize);
    Some(pixels)
}
