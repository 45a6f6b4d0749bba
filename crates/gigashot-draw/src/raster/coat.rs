//! Collects a cell's shapes as premultiplied colours, so that the picture under them is rounded only once.

use std::ops::Range;
use std::sync::LazyLock;

use gigashot_image::PixelFormat;
use gigashot_lanes::{F, LANES, Simd, srgb};
use glam::DVec2;

use super::CELL;
use crate::ink::{Colours, Ink};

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

    /// Lays `ink` over the given share of each pixel in row `y` of the cell at `corner`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, corner: DVec2, y: usize, shares: &[f32; CELL], ink: &Ink) {
        for index in 0..RUNS {
            let share = F::load(simd, shares, index * LANES);
            if share.gt(0.0).any() {
                let colours = ink.at(simd, corner + DVec2::new((index * LANES) as f64, y as f64) + 0.5);
                self.lay([y, index], colours, share, -(share * colours[3]) + 1.0);
            }
        }
    }

    #[inline(always)]
    fn lay<S: Simd>(&mut self, [y, index]: [usize; 2], colours: Colours<S>, share: F<S>, kept: F<S>) {
        let run = &mut self.runs[y][index];
        if !std::mem::replace(&mut self.is_used[y][index], true) {
            *run = [[0.0; LANES]; 4];
        }
        for (channel, colour) in run.iter_mut().zip(colours) {
            *channel = (F::new(share.simd(), *channel) * kept + share * colour).array();
        }
    }

    /// Empties a run.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, [y, index]: [usize; 2]) -> Option<Colours<S>> {
        let [red, green, blue, alpha] = &self.runs[y][index];
        let colours = [F::new(simd, *red), F::new(simd, *green), F::new(simd, *blue), F::new(simd, *alpha)];
        std::mem::take(&mut self.is_used[y][index]).then_some(colours)
    }

    /// Lays `other` on top, or adds it, and clears it.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, simd: S, other: &mut Self, opacity: f32, is_added: bool) {
        for place in places() {
            if let Some(colours) = other.take(simd, place) {
                let hidden = colours[3] * if is_added { 0.0 } else { opacity };
                self.lay(place, colours, F::splat(simd, opacity), -hidden + 1.0);
            }
        }
    }

    /// Keeps of each pixel the weighted sum of the mask's channels, and clears the mask.
    #[inline(always)]
    pub fn mask<S: Simd>(&mut self, simd: S, mask: &mut Self, weights: [f32; 4]) {
        let none = F::splat(simd, 0.0);
        for place in places() {
            if let (Some(colours), Some([red, green, blue, alpha])) = (self.take(simd, place), mask.take(simd, place)) {
                let share = red * weights[0] + green * weights[1] + blue * weights[2] + alpha * weights[3];
                self.lay(place, colours, share.min(1.0), none);
            }
        }
    }

    /// Turns sRGB codes into linear light.
    #[inline(always)]
    pub fn decode<S: Simd>(&mut self, simd: S) {
        for place in places() {
            if let Some(mut colours) = self.take(simd, place) {
                let alpha = std::mem::replace(&mut colours[3], F::splat(simd, 1.0));
                for colour in &mut colours[..3] {
                    *colour = srgb::decode((*colour / alpha).clamp(0.0, 1.0));
                }
                self.lay(place, colours, alpha.min(1.0), F::splat(simd, 0.0));
            }
        }
    }

    /// Lays these columns of row `y` over `pixels`, and clears the row. Unless the coat `is_linear` it holds sRGB
    /// codes, and is mixed with those of `pixels`.
    #[inline(always)]
    pub fn transfer<S: Simd>(
        &mut self,
        simd: S,
        y: usize,
        columns: Range<usize>,
        is_linear: bool,
        format: PixelFormat,
        pixels: &mut [u8],
    ) {
        for (index, is_used) in std::mem::take(&mut self.is_used[y]).into_iter().enumerate() {
            let (from, to) = (columns.start.max(index * LANES), columns.end.min((index + 1) * LANES));
            if is_used && from < to {
                let pixels = &mut pixels[(from - columns.start) * format.bytes()..][..(to - from) * format.bytes()];
                let (run, first) = (&self.runs[y][index], from % LANES);
                match format {
                    PixelFormat::Rgb8 => over_codes::<S, 3, 1>(simd, run, is_linear, first, pixels),
                    PixelFormat::Rgba8 => over_codes::<S, 4, 1>(simd, run, is_linear, first, pixels),
                    PixelFormat::Rgb16 => over_codes::<S, 3, 2>(simd, run, is_linear, first, pixels),
                    PixelFormat::Rgba16 => over_codes::<S, 4, 2>(simd, run, is_linear, first, pixels),
                    PixelFormat::LinearRgbaF32 => over_floats(run, first, pixels),
                }
            }
        }
    }
}

/// The row and index of each run.
fn places() -> impl Iterator<Item = [usize; 2]> {
    (0..CELL * RUNS).map(|at| [at / RUNS, at % RUNS])
}

fn decoding_table<const CODES: usize>() -> Vec<f32> {
    (0..CODES).map(|code| srgb::decode_exact(code as f64 / (CODES - 1) as f64) as f32).collect()
}

/// Lays the run, from lane `first` on, over sRGB pixels with straight alpha or none.
#[inline(always)]
fn over_codes<S: Simd, const CHANNELS: usize, const DEPTH: usize>(
    simd: S,
    run: &Run,
    is_linear: bool,
    first: usize,
    pixels: &mut [u8],
) {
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
                under[channel][lane] = if channel < 3 && is_linear { linear[usize::from(code)] } else { code.into() };
            }
        }
    }
    let kept = if CHANNELS == 4 { (-cover + 1.0) * F::new(simd, under[3]) * (1.0 / full) } else { -cover + 1.0 };
    let per_alpha = (cover + kept).recip();
    let mut codes = [((cover + kept).min(1.0) * full + 0.5).to_int(); 4];
    for channel in 0..3 {
        let light = F::new(simd, run[channel])
            + F::new(simd, under[channel]) * if is_linear { kept } else { kept * (1.0 / full) };
        let light = if CHANNELS == 4 { light * per_alpha } else { light };
        codes[channel] = match DEPTH {
            _ if !is_linear => light.clamp(0.0, 1.0) * full + 0.5,
            1 => srgb::encode_8(light),
            _ => srgb::encode_16(light),
        }
        .to_int();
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
