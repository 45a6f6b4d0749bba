//! Sums fragments into pixels, in linear light, and writes those in the target's format.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x16};
use gigashot_image::PixelFormat;
use gigashot_lanes::{F, I, outlined, srgb};

use crate::{
    fragments::{Fragments, Layout, Packet},
    grid::{BIN, STAMPS, Sixteen, stamp_at, stamp_corner},
};

/// A stamp's premultiplied red, green, blue and alpha.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Stamp([Sixteen<f32>; 4]);

/// A stamp's pixels in eight bits, row by row.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Codes([[u8; 16]; 4]);

/// A bin's pixels.
pub struct Film {
    stamps: Vec<Stamp>,
    codes: Box<[Codes; STAMPS]>,
    /// For each stamp, whether it has its codes already.
    is_encoded: [bool; STAMPS],
    has_alpha: bool,
    /// Whether its numbers are no colours, and so are not encoded as sRGB.
    is_data: bool,
    /// The rows, in a deeper format.
    bytes: Vec<u8>,
    pitch: usize,
}

impl Film {
    pub fn new(has_alpha: bool, is_data: bool) -> Self {
        let (stamps, is_encoded) = (vec![Stamp::default(); STAMPS], [false; STAMPS]);
        let codes = Box::new([Codes::default(); STAMPS]);
        Self { stamps, codes, is_encoded, has_alpha, is_data, bytes: Vec::new(), pitch: 0 }
    }

    /// Clears the stamps that will be summed rather than overwritten.
    #[inline(always)]
    pub fn clear(&mut self, fragments: &Fragments<'_>) -> &mut Self {
        for &stamp in &fragments.mixed_stamps {
            self.stamps[usize::from(stamp)] = Stamp::default();
        }
        self
    }

    /// Overwrites a stamp.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, stamp: usize, colour: [F<S>; 4]) {
        self.stamps[stamp] = Stamp(each!(channel in 4 => colour[channel].array()));
    }

    /// Overwrites a stamp with opaque sRGB codes, ready to be truncated. The film must be developed in eight bits.
    #[inline(always)]
    pub fn set_codes<S: Simd>(&mut self, stamp: usize, codes: [F<S>; 3]) {
        let [red, green, blue] = each!(channel in 3 => codes[channel].clamp(0.0, 255.0).to_int());
        self.codes[stamp % STAMPS] = Codes(bytemuck::cast((red | green << 8 | blue << 16 | 255 << 24).array()));
        self.is_encoded[stamp % STAMPS] = true;
    }

    /// Adds a vector of a packet's fragments, each with its share of its pixel.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, packet: &Packet, colour: [F<S>; 4], share: F<S>) {
        if packet.layout != Layout::Loose {
            let Stamp(planes) = &mut self.stamps[packet.stamp()];
            for (plane, colour) in planes.iter_mut().zip(colour).take(if self.has_alpha { 4 } else { 3 }) {
                let sum = if packet.layout == Layout::Whole {
                    colour
                } else {
                    colour.mul_add(share, F::new(share.simd(), *plane))
                };
                *plane = sum.array();
            }
            return;
        }
        let (weighted, stamps) = (each!(channel in 4 => (colour[channel] * share).array()), &mut self.stamps[..STAMPS]);
        for (lane, &pixel) in packet.pixels.iter().enumerate() {
            let (Stamp(planes), cell) = (&mut stamps[(pixel as usize >> 4) % STAMPS], pixel as usize & 15);
            for channel in 0..3 {
                planes[channel][cell] += weighted[channel][lane];
            }
            if self.has_alpha {
                planes[3][cell] += weighted[3][lane];
            }
        }
    }

    /// Copies these bytes of a row of the developed bin.
    #[inline(always)]
    pub fn copy_row<S: Simd>(&self, simd: S, format: PixelFormat, (y, bytes): (usize, Range<usize>), out: &mut [u8]) {
        let mut row;
        let whole = match format {
            PixelFormat::Rgb8 | PixelFormat::Rgba8 if out.len() == BIN as usize * format.bytes() => {
                return self.row_8(simd, y, out);
            }
            PixelFormat::Rgb8 | PixelFormat::Rgba8 => {
                row = [0; 4 * BIN as usize];
                self.row_8(simd, y, &mut row[..BIN as usize * format.bytes()]);
                &row
            }
            _ => &self.bytes[y * self.pitch..],
        };
        out.copy_from_slice(&whole[bytes]);
    }

    /// Fills a whole row of three or four channels.
    #[inline(always)]
    fn row_8<S: Simd>(&self, simd: S, y: usize, out: &mut [u8]) {
        let first = stamp_at(0, y as i32 / 4);
        let four = |column: usize| self.codes[(first + column / 4 * 16 + column % 4) % STAMPS].0[y % 4];
        let Ok(out) = <&mut [u8; 3 * BIN as usize]>::try_from(&mut *out) else {
            return (0..16).zip(out.as_chunks_mut().0).for_each(|(column, out)| *out = four(column));
        };
        for column in 0..16 {
            let pixels = u8x16::load_array(simd, four(column));
            let pixels = pixels.swizzle_dyn_within_blocks([0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
            // Each store mends the tail of the last.
            let length = if column < 15 { 16 } else { 12 };
            out[12 * column..][..length].copy_from_slice(&pixels.to_array()[..length]);
        }
    }

    /// A row of a bin that was developed as floats.
    pub fn floats(&self, y: u32) -> impl Iterator<Item = [f32; 4]> {
        self.bytes[y as usize * self.pitch..].chunks(16).take(BIN as usize).map(bytemuck::pod_read_unaligned)
    }

    /// Encodes the bin.
    #[inline(never)]
    pub fn develop<S: Simd>(&mut self, simd: S, format: PixelFormat) {
        outlined!(simd, {
            if format.depth() == 1 {
                self.develop_8(simd);
            } else {
                self.develop_deep(simd, format);
            }
        })
    }

    #[inline(always)]
    fn develop_8<S: Simd>(&mut self, simd: S) {
        for (index, stamp) in self.stamps[..STAMPS].iter().enumerate() {
            if std::mem::take(&mut self.is_encoded[index]) {
                continue;
            }
            let [red, green, blue, alpha] = stamp.straight(simd, self.has_alpha);
            let [red, green, blue] = each!(channel in 3 => {
                let value = [red, green, blue][channel];
                if self.is_data { value.clamp(0.0, 1.0).mul_add(255.0, 0.5) } else { srgb::encode_8(value) }.to_int()
            });
            let alpha = if self.has_alpha { alpha.mul_add(255.0, 0.5).to_int() } else { I::splat(simd, 255) };
            self.codes[index] = Codes(bytemuck::cast((red | green << 8 | blue << 16 | alpha << 24).array()));
        }
    }

    #[inline(always)]
    fn develop_deep<S: Simd>(&mut self, simd: S, format: PixelFormat) {
        // Pixels are stored 16 bytes at a time, each store mending the tail of the last.
        let size = format.bytes();
        self.pitch = BIN as usize * size + 16;
        self.bytes.resize(BIN as usize * self.pitch, 0);
        for (index, stamp) in self.stamps.iter().enumerate() {
            // Each pixel as up to four words.
            let words = if format == PixelFormat::LinearRgbaF32 {
                let colour = stamp.premultiplied(simd, self.has_alpha);
                each!(channel in 4 => colour[channel].to_bits())
            } else {
                let [red, green, blue, alpha] = stamp.straight(simd, self.has_alpha);
                let [red, green, blue] = each!(channel in 3 => {
                    let value = [red, green, blue][channel];
                    if self.is_data { value.clamp(0.0, 1.0).mul_add(65535.0, 0.5) } else { srgb::encode_16(value) }.to_int()
                });
                [red | green << 16, blue | alpha.mul_add(65535.0, 0.5).to_int() << 16, red, red]
            };
            let pixels = F::to_quads(each!(word in 4 => words[word].as_float()));
            let [x, y] = stamp_corner(index).map(|pixel| pixel as usize);
            for (cell, pixel) in pixels.iter().enumerate() {
                let start = (y + cell / 4) * self.pitch + (x + cell % 4) * size;
                self.bytes[start..start + 16].copy_from_slice(bytemuck::bytes_of(pixel));
            }
        }
    }
}

impl Stamp {
    #[inline(always)]
    fn premultiplied<S: Simd>(&self, simd: S, has_alpha: bool) -> [F<S>; 4] {
        let [red, green, blue] = each!(channel in 3 => F::new(simd, self.0[channel]));
        [red, green, blue, if has_alpha { F::new(simd, self.0[3]).min(1.0) } else { F::splat(simd, 1.0) }]
    }

    #[inline(always)]
    fn straight<S: Simd>(&self, simd: S, has_alpha: bool) -> [F<S>; 4] {
        let [red, green, blue, alpha] = self.premultiplied(simd, has_alpha);
        if !has_alpha {
            return [red, green, blue, alpha];
        }
        let scale = alpha.max(1e-6).recip();
        [red * scale, green * scale, blue * scale, alpha]
    }
}
