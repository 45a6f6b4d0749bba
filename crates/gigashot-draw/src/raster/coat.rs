//! Collects a cell's shapes as premultiplied linear light, so that the picture under them is rounded only once.

use std::ops::Range;
use std::sync::LazyLock;

use gigashot_image::PixelFormat;
use gigashot_lanes::{F, LANES, Simd, srgb};

use super::CELL;

const RUNS: usize = CELL / LANES;

/// Red, green, blue and alpha of [`LANES`] adjacent pixels.
type Run = [[f32; LANES]; 4];

pub struct Coat {
    runs: Box<[[Run; RUNS]; CELL]>,
    /// The other runs are clear, whatever they hold.
    is_used: [[bool; RUNS]; CELL],
}

impl Coat {
    pub fn new() -> Self {
        Self { runs: bytemuck::zeroed_box(), is_used: [[false; RUNS]; CELL] }
    }

    /// Lays `light` over the given share of each pixel in row `y`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, y: usize, shares: &[f32; CELL], light: [f32; 4]) {
        for (index, run) in self.runs[y].iter_mut().enumerate() {
            let share = F::load(simd, shares, index * LANES);
            if share.gt(0.0).any() {
                if !std::mem::replace(&mut self.is_used[y][index], true) {
                    *run = [[0.0; LANES]; 4];
                }
                let kept = -(share * light[3]) + 1.0;
                for (channel, light) in run.iter_mut().zip(light) {
                    *channel = (F::new(simd, *channel) * kept + share * light).array();
                }
            }
        }
    }

    /// Lays these columns of row `y` over `pixels`, and clears the row.
    #[inline(always)]
    pub fn transfer<S: Simd>(
        &mut self,
        simd: S,
        y: usize,
        columns: Range<usize>,
        format: PixelFormat,
        pixels: &mut [u8],
    ) {
        for (index, is_used) in std::mem::take(&mut self.is_used[y]).into_iter().enumerate() {
            let (from, to) = (columns.start.max(index * LANES), columns.end.min((index + 1) * LANES));
            if is_used && from < to {
                let pixels = &mut pixels[(from - columns.start) * format.bytes()..][..(to - from) * format.bytes()];
                let (run, first) = (&self.runs[y][index], from % LANES);
                match format {
                    PixelFormat::Rgb8 => over_codes::<S, 3, 1>(simd, run, first, pixels),
                    PixelFormat::Rgba8 => over_codes::<S, 4, 1>(simd, run, first, pixels),
                    PixelFormat::Rgb16 => over_codes::<S, 3, 2>(simd, run, first, pixels),
                    PixelFormat::Rgba16 => over_codes::<S, 4, 2>(simd, run, first, pixels),
                    PixelFormat::LinearRgbaF32 => over_floats(run, first, pixels),
                }
            }
        }
    }
}

fn decoding_table<const CODES: usize>() -> Vec<f32> {
    (0..CODES).map(|code| srgb::decode_exact(code as f64 / (CODES - 1) as f64) as f32).collect()
}

/// Lays the run, from lane `first` on, over sRGB pixels with straight alpha or none.
#[inline(always)]
fn over_codes<S: Simd, const CHANNELS: usize, const DEPTH: usize>(simd: S, run: &Run, first: usize, pixels: &mut [u8]) {
    static LINEAR: [LazyLock<Vec<f32>>; 2] =
        [LazyLock::new(decoding_table::<256>), LazyLock::new(decoding_table::<65536>)];
    let pixels = pixels.as_chunks_mut::<DEPTH>().0.as_chunks_mut::<CHANNELS>().0;
    let full = ((1 << (8 * DEPTH)) - 1) as f32;
    let cover = F::new(simd, run[3]);
    let mut under = [[0.0; LANES]; 4];
    if cover.lt(1.0).any() {
        let linear = &LINEAR[DEPTH - 1][..1 << (8 * DEPTH)];
        for (lane, pixel) in (first..LANES).zip(&*pixels) {
            for (channel, bytes) in pixel.iter().enumerate() {
                let code = if DEPTH == 1 { bytes[0].into() } else { u16::from_ne_bytes([bytes[0], bytes[DEPTH - 1]]) };
                under[channel][lane] = if channel < 3 { linear[usize::from(code)] } else { code.into() };
            }
        }
    }
    let kept = if CHANNELS == 4 { (-cover + 1.0) * F::new(simd, under[3]) * (1.0 / full) } else { -cover + 1.0 };
    let per_alpha = (cover + kept).recip();
    let mut codes = [((cover + kept).min(1.0) * full + 0.5).to_int(); 4];
    for channel in 0..3 {
        let light = F::new(simd, run[channel]) + F::new(simd, under[channel]) * kept;
        let light = if CHANNELS == 4 { light * per_alpha } else { light };
        codes[channel] = if DEPTH == 1 { srgb::encode_8(light) } else { srgb::encode_16(light) }.to_int();
    }
    let touched = (cover.gt(0.0) & codes[3].gt(0)).bits();
    let packed = (codes[0] | codes[1] << 8 | codes[2] << 16 | codes[3] << 24).array();
    let codes = [codes[0].array(), codes[1].array(), codes[2].array(), codes[3].array()];
    for (lane, pixel) in (first..LANES).zip(pixels).filter(|(lane, _)| touched >> lane & 1 == 1) {
        if DEPTH == 1 {
            pixel.as_flattened_mut().copy_from_slice(&packed[lane].to_le_bytes()[..CHANNELS]);
        } else {
            for (bytes, codes) in pixel.iter_mut().zip(&codes) {
                bytes.copy_from_slice(&(codes[lane] as u16).to_ne_bytes());
            }
        }
    }
}

fn over_floats(run: &Run, first: usize, pixels: &mut [u8]) {
    for (lane, pixel) in (first..LANES).zip(pixels.as_chunks_mut::<4>().0.as_chunks_mut::<4>().0) {
        let cover = run[3][lane];
        if cover > 0.0 {
            for (bytes, light) in pixel.iter_mut().zip(run) {
                // An opaque coat hides even infinite light.
                let kept = if cover < 1.0 { f32::from_ne_bytes(*bytes) * (1.0 - cover) } else { 0.0 };
                *bytes = (light[lane] + kept).to_ne_bytes();
            }
        }
    }
}
