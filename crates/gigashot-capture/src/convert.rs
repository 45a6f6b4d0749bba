//! From a drawn tile's pixels to the output's.

use std::sync::LazyLock;

use gigashot_image::{OutputError, PackedFormat, Packer, PixelFormat, Region};
use gigashot_lanes::{F, Isa, LANES, Simd, dispatch, srgb};
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::{Alpha, Pixels, TargetFormat, Tile};

type Light = [f32; 4];

pub struct Converter {
    alpha: Alpha,
    isa: Isa,
    /// Turns RGBA into BGR, and so BGRA into RGB.
    reverse: Packer,
    halves: Vec<f16>,
    /// One drawn row and one image row, as premultiplied linear light.
    drawn: Vec<Light>,
    mean: Vec<Light>,
}

impl Converter {
    pub fn new(alpha: Alpha) -> Result<Self, OutputError> {
        let isa = Isa::selected().map_err(|error| OutputError::Usage(error.to_string()))?;
        let reverse = Packer::new(PackedFormat::R8G8B8, false)?;
        Ok(Self { alpha, isa, reverse, halves: Vec::new(), drawn: Vec::new(), mean: Vec::new() })
    }

    /// Fills `out` with the image pixels of `region`, which lies in the tile's view.
    pub fn convert(&mut self, tile: &Tile, pixels: Pixels<'_>, region: Region, format: PixelFormat, out: &mut [u8]) {
        let factor = tile.supersample;
        for (y, out) in (region.y..).zip(out.chunks_exact_mut(region.width as usize * format.bytes())) {
            let [left, top] = [region.x - tile.view.x, y - tile.view.y].map(|at| at * factor);
            let row = |below| pixels.run([left, top + below], region.width * factor, tile.size.height);
            if factor == 1 && self.shuffle(row(0), pixels.format, format, out) {
                continue;
            }
            self.mean.clear();
            self.mean.resize((region.width as usize).next_multiple_of(LANES), [0.0; 4]);
            for below in 0..factor {
                self.decode(row(below), pixels.format);
                for (sum, samples) in self.mean.iter_mut().zip(self.drawn.chunks_exact(factor as usize)) {
                    *sum = samples.iter().fold(*sum, |sum, sample| [0, 1, 2, 3].map(|at| sum[at] + sample[at]));
                }
            }
            dispatch!(self.isa, simd => encode(simd, &self.mean, (factor * factor) as f32, format, out));
        }
    }

    /// Converts by moving bytes alone, if that is right.
    fn shuffle(&self, row: &[u8], from: TargetFormat, to: PixelFormat, out: &mut [u8]) -> bool {
        #[inline(always)]
        fn pick<const FROM: usize, const TO: usize>(row: &[u8], out: &mut [u8], order: [usize; TO]) {
            for (pixel, out) in row.as_chunks::<FROM>().0.iter().zip(out.as_chunks_mut::<TO>().0) {
                for (out, channel) in out.iter_mut().zip(order) {
                    *out = pixel[channel];
                }
            }
        }
        use {PixelFormat as To, TargetFormat as From};
        match (from, to, self.alpha) {
            (From::Rgb8, To::Rgb8, _) | (From::Rgba8, To::Rgba8, Alpha::Straight) => out.copy_from_slice(row),
            (From::Bgra8, To::Rgb8, _) => self.reverse.pack(row, [0, 0], out),
            (From::Rgba8, To::Rgb8, _) => dispatch!(self.isa, _simd => pick::<4, 3>(row, out, [0, 1, 2])),
            (From::Bgr8, To::Rgb8, _) => pick::<3, 3>(row, out, [2, 1, 0]),
            (From::Bgra8, To::Rgba8, Alpha::Straight) => pick::<4, 4>(row, out, [2, 1, 0, 3]),
            _ => return false,
        }
        true
    }

    /// Leaves the row in `drawn`.
    fn decode(&mut self, row: &[u8], format: TargetFormat) {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|code| srgb::decode_exact(code as f64 / 255.0) as f32));
        let linear = &*LINEAR;
        let light = |red: u8, green: u8, blue: u8, alpha: u8| {
            [linear[red as usize], linear[green as usize], linear[blue as usize], f32::from(alpha) / 255.0]
        };
        let drawn = &mut self.drawn;
        drawn.clear();
        match format {
            TargetFormat::Rgba8 => drawn.extend(row.as_chunks().0.iter().map(|&[r, g, b, a]| light(r, g, b, a))),
            TargetFormat::Bgra8 => drawn.extend(row.as_chunks().0.iter().map(|&[b, g, r, a]| light(r, g, b, a))),
            TargetFormat::Rgb8 => drawn.extend(row.as_chunks().0.iter().map(|&[r, g, b]| light(r, g, b, 255))),
            TargetFormat::Bgr8 => drawn.extend(row.as_chunks().0.iter().map(|&[b, g, r]| light(r, g, b, 255))),
            TargetFormat::Rgba16Float => {
                self.halves.clear();
                self.halves.extend(row.as_chunks().0.iter().map(|&bytes| f16::from_ne_bytes(bytes)));
                drawn.resize(row.len() / format.bytes(), [0.0; 4]);
                self.halves.convert_to_f32_slice(drawn.as_flattened_mut());
            }
            TargetFormat::Rgba32Float => {
                drawn.extend(row.as_chunks::<16>().0.iter().map(|&bytes| bytemuck::cast::<_, Light>(bytes)));
            }
        }
        match self.alpha {
            Alpha::Opaque => drawn.iter_mut().for_each(|light| light[3] = 1.0),
            Alpha::Straight => drawn.iter_mut().for_each(|light| {
                let [red, green, blue, alpha] = *light;
                *light = [red * alpha, green * alpha, blue * alpha, alpha];
            }),
            Alpha::Premultiplied => {}
        }
    }
}

/// Writes the means of `count` samples each, given their sums.
#[inline(always)]
fn encode<S: Simd>(simd: S, sums: &[Light], count: f32, format: PixelFormat, out: &mut [u8]) {
    for (sums, out) in sums.as_chunks::<LANES>().0.iter().zip(out.chunks_mut(LANES * format.bytes())) {
        let [red, green, blue, alpha] = F::from_quads(
            simd,
            #[inline(always)]
            |lane| sums[lane],
        );
        let opacity = (alpha / count).clamp(0.0, 1.0);
        if format == PixelFormat::LinearRgbaF32 {
            format.store([red / count, green / count, blue / count, opacity], out);
            continue;
        }
        let weight = alpha.gt(0.0).select((opacity * count).recip(), F::splat(simd, 0.0));
        let mut codes = [red * weight, green * weight, blue * weight, opacity];
        for code in &mut codes[..3] {
            *code = if format.depth() == 1 { srgb::encode_8(*code) } else { srgb::encode_16(*code) };
        }
        codes[3] = opacity * if format.depth() == 1 { 255.0 } else { 65535.0 } + 0.5;
        format.store(codes, out);
    }
}
