//! Mixing sRGB pixels, which is only right in linear light with premultiplied alpha.

pub mod mip;

use std::sync::LazyLock;

use fearless_simd::{prelude::*, u8x64};
use gigashot_lanes::{F, I, Isa, LANES, dispatch, srgb};

use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{PixelFormat, Size};

/// White in the tables' linear units: fine enough for 20 steps between the darkest codes.
const WHITE: u32 = 65535;

/// Eight-bit codes to linear light and back. Two lookups cost less here than the two polynomials in eight lanes.
struct Tables {
    linear: [u32; 256],
    /// By linear light over four.
    code: [u8; 1 << 14],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let decode = |code: f64| srgb::decode_exact(code / 255.0) * f64::from(WHITE);
    let borders: [f64; 255] = std::array::from_fn(|code| decode(code as f64 + 0.5));
    Tables {
        linear: std::array::from_fn(|code| decode(code as f64).round() as u32),
        code: std::array::from_fn(|step| borders.partition_point(|&border| border < step as f64 * 4.0 + 2.0) as u8),
    }
});

impl Tables {
    #[inline(always)]
    fn encode(&self, linear: u32) -> u8 {
        self.code[linear as u16 as usize >> 2]
    }
}

/// Lays RGBA8 pixels over white paper, giving RGB8.
pub fn flatten<'a>(pixels: Pixels<'_>, out: &'a mut Buffer) -> Pixels<'a> {
    let (tables, rgba, rgb) = (&*TABLES, pixels.bytes, out.reset(pixels.bytes.len() / 4 * 3));
    for (&[red, green, blue, alpha], out) in rgba.as_chunks().0.iter().zip(rgb.as_chunks_mut().0) {
        *out = match u32::from(alpha) {
            255 => [red, green, blue],
            0 => [255; 3],
            alpha => [red, green, blue]
                .map(|code| tables.encode((tables.linear[usize::from(code)] * alpha + WHITE * (255 - alpha)) / 255)),
        };
    }
    Pixels { format: PixelFormat::Rgb8, size: pixels.size, bytes: out }
}

/// The size of a picture once halved.
pub fn half_of(size: Size) -> Size {
    Size { width: size.width.div_ceil(2), height: size.height.div_ceil(2) }
}

/// Averages each 2x2 pixels into one. An odd last row or column stands for two.
pub fn halve<'a>(isa: Isa, pixels: Pixels<'_>, out: &'a mut Buffer) -> Pixels<'a> {
    let (size, format) = (half_of(pixels.size), pixels.format);
    let stride = size.width as usize * format.bytes();
    let mut linear = Vec::new();
    for (y, row) in (0..).zip(out.reset(stride * size.height as usize).chunks_exact_mut(stride)) {
        let rows = [pixels.row(2 * y), pixels.row((2 * y + 1).min(pixels.size.height - 1))];
        match format {
            PixelFormat::Rgb8 => dispatch!(isa, simd => halve_8::<_, 3>(simd, rows, row)),
            PixelFormat::Rgba8 => dispatch!(isa, simd => halve_8::<_, 4>(simd, rows, row)),
            PixelFormat::Rgb16 => dispatch!(isa, simd => halve_16::<_, 6>(simd, rows, &mut linear, row)),
            PixelFormat::Rgba16 => dispatch!(isa, simd => halve_16::<_, 8>(simd, rows, &mut linear, row)),
            PixelFormat::LinearRgbaF32 => halve_floats(rows, row),
        }
    }
    Pixels { format, size, bytes: out }
}

/// Calls `mix` with each four pixels of `N` bytes, and the place for their mean.
#[inline(always)]
fn for_quads<const N: usize, T>(rows: [&[u8]; 2], out: &mut [T], mut mix: impl FnMut([&[u8; N]; 4], &mut T)) {
    let [(upper, upper_odd), (lower, lower_odd)] = rows.map(|row| row.as_chunks::<N>().0.as_chunks::<2>());
    for (([a, b], [c, d]), out) in upper.iter().zip(lower).zip(&mut *out) {
        mix([a, b, c, d], out);
    }
    if let ([a], [c]) = (upper_odd, lower_odd) {
        mix([a, a, c, c], &mut out[upper.len()]);
    }
}

fn halve_floats(rows: [&[u8]; 2], out: &mut [u8]) {
    for_quads::<16, [u8; 16]>(
        rows,
        out.as_chunks_mut().0,
        #[inline(always)]
        |[a, b, c, d], out| {
            for (channel, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
                let quarter = |pixel: &[u8; 16]| f32::from_ne_bytes(pixel.as_chunks().0[channel]) * 0.25;
                *out = ((quarter(a) + quarter(b)) + (quarter(c) + quarter(d))).to_ne_bytes();
            }
        },
    );
}

#[inline(always)]
fn halve_8<S: Simd, const N: usize>(simd: S, [mut upper, mut lower]: [&[u8]; 2], mut out: &mut [u8]) {
    let pixels = RUN / (2 * N);
    while upper.len() >= RUN + N {
        let mut far = halve_close::<S, N>(simd, [upper, lower], out);
        if far.count_ones() > 12 {
            halve_any::<N>([&upper[..2 * N * pixels], &lower[..2 * N * pixels]], out);
            far = 0;
        }
        while far != 0 {
            let pixel = far.trailing_zeros() as usize / (2 * N);
            halve_any::<N>(
                [&upper[2 * N * pixel..][..2 * N], &lower[2 * N * pixel..][..2 * N]],
                &mut out[N * pixel..][..N],
            );
            far &= !(255 >> (8 - 2 * N) << (2 * N * pixel));
        }
        (upper, lower, out) = (&upper[2 * N * pixels..], &lower[2 * N * pixels..], &mut out[N * pixels..]);
    }
    halve_any::<N>([upper, lower], out);
}

/// Bytes of a row that are halved together.
const RUN: usize = 64;

/// Where codes are close, the mean of their light is less than a quarter of a code above their own mean, and rounds as
/// that does. Gives a bit for each byte of the upper left pixels where that does not hold.
#[inline(always)]
fn halve_close<S: Simd, const N: usize>(simd: S, rows: [&[u8]; 2], out: &mut [u8]) -> u64 {
    let [a, b, c, d] = [&rows[0][..RUN], &rows[0][N..N + RUN], &rows[1][..RUN], &rows[1][N..N + RUN]];
    let (mut means, mut excess) = ([0; RUN], [0; RUN]);
    for at in 0..RUN {
        let (least, greatest) = (a[at].min(b[at]).min(c[at].min(d[at])), a[at].max(b[at]).max(c[at].max(d[at])));
        means[at] = ((u16::from(a[at]) + u16::from(b[at]) + u16::from(c[at]) + u16::from(d[at]) + 2) / 4) as u8;
        excess[at] = (greatest - least).saturating_sub(if N == 4 && at % 4 == 3 { 0 } else { 5 + least / 16 });
    }
    let out = &mut out[..RUN / 2 + 1];
    for pixel in 0..RUN / (2 * N) {
        let mean = *means[2 * N * pixel..].first_chunk::<4>().expect("it is within the run");
        out[N * pixel..][..4].copy_from_slice(&if N == 4 && mean[3] == 0 { [0; 4] } else { mean });
    }
    let lefts = (0..RUN / (2 * N)).fold(0, |bits, pixel| bits | ((1 << N) - 1) << (2 * N * pixel));
    !u8x64::load_array(simd, excess).simd_eq(0).to_bitmask() & lefts
}

#[inline(always)]
fn halve_any<const N: usize>(rows: [&[u8]; 2], out: &mut [u8]) {
    let tables = &*TABLES;
    for_quads::<N, [u8; N]>(
        rows,
        out.as_chunks_mut().0,
        #[inline(always)]
        |quad, out| {
            let linear = |pixel: usize, channel: usize| tables.linear[usize::from(quad[pixel][channel])];
            let alphas = quad.map(|pixel| if N == 4 { u32::from(pixel[N - 1]) } else { 255 });
            let cover: u32 = alphas.iter().sum();
            for (channel, out) in out[..3].iter_mut().enumerate() {
                *out = tables.encode(match cover {
                    1020 => (0..4).map(|pixel| linear(pixel, channel)).sum::<u32>() / 4,
                    _ => (0..4).map(|pixel| linear(pixel, channel) * alphas[pixel]).sum::<u32>() / cover.max(1),
                });
            }
            if N == 4 {
                out[N - 1] = ((cover + 2) / 4) as u8;
            }
        },
    );
}

#[inline(always)]
fn halve_16<S: Simd, const N: usize>(simd: S, rows: [&[u8]; 2], linear: &mut Vec<f32>, out: &mut [u8]) {
    static LINEAR: LazyLock<Vec<f32>> =
        LazyLock::new(|| (0..=65535).map(|code| srgb::decode_exact(f64::from(code) / 65535.0) as f32).collect());
    let table = &LINEAR[..65536];
    linear.resize((out.len() / N * 4).next_multiple_of(LANES), 0.0);
    for_quads::<N, [f32; 4]>(rows, linear.as_chunks_mut().0, |quad, mean| {
        let code = |pixel: usize, channel: usize| u16::from_ne_bytes(quad[pixel].as_chunks().0[channel]);
        let alphas = [0, 1, 2, 3].map(|pixel| if N == 8 { f32::from(code(pixel, 3)) } else { 1.0 });
        let cover: f32 = alphas.iter().sum();
        for (channel, mean) in mean[..3].iter_mut().enumerate() {
            let sum: f32 = (0..4).map(|pixel| table[usize::from(code(pixel, channel))] * alphas[pixel]).sum();
            *mean = sum / cover.max(1.0);
        }
        mean[3] = cover * 0.25 + 0.5;
    });
    let is_alpha = I::load(simd, &[0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], 0).eq(1);
    for at in (0..linear.len()).step_by(LANES) {
        let values = F::load(simd, linear, at);
        is_alpha.select(values, srgb::encode_16(values)).store(linear, at);
    }
    for (out, codes) in out.as_chunks_mut::<N>().0.iter_mut().zip(linear.as_chunks::<4>().0) {
        for (out, code) in out.as_chunks_mut().0.iter_mut().zip(codes) {
            *out = (*code as u16).to_ne_bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_is_the_mean_of_premultiplied_light_on_every_instruction_set() {
        let mut random = fastrand::Rng::with_seed(3);
        for format in [PixelFormat::Rgb8, PixelFormat::Rgba8, PixelFormat::Rgb16, PixelFormat::Rgba16] {
            let size = Size { width: 77, height: 31 };
            let mut bytes = vec![0; 77 * 31 * format.bytes()];
            for (y, row) in bytes.chunks_mut(77 * format.bytes()).enumerate() {
                // Rough rows, smooth ones and dark ones.
                let (base, spread) = [(0, 255), (random.u8(..240), 9), (0, 14), (random.u8(..200), 40)][y / 2 % 4];
                row.fill_with(|| base + random.u8(..=spread));
            }
            let pixels = Pixels { format, size, bytes: &bytes };
            let full = f64::from((1 << (8 * format.depth())) - 1);
            let value = |pixels: Pixels<'_>, x: u32, y: u32, channel: usize| {
                let row = pixels.row(y.min(pixels.size.height - 1));
                let at = x.min(pixels.size.width - 1) as usize * format.bytes() + channel * format.depth();
                match format.depth() {
                    _ if channel == format.channels() => 1.0,
                    1 => f64::from(row[at]) / full,
                    _ => f64::from(u16::from_ne_bytes([row[at], row[at + 1]])) / full,
                }
            };
            let halves = Vec::from_iter(
                Isa::available().into_iter().map(|isa| halve(isa, pixels, &mut Buffer::default()).bytes.to_vec()),
            );
            assert!(halves.iter().all(|half| *half == halves[0]));
            let half = Pixels { format, size: half_of(size), bytes: &halves[0] };
            for (x, y) in (0..39).flat_map(|x| (0..16).map(move |y| (x, y))) {
                let quad = |channel| {
                    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| value(pixels, 2 * x + i, 2 * y + j, channel))
                };
                let cover: f64 = quad(3).iter().sum();
                assert!((value(half, x, y, 3) - cover / 4.0).abs() <= 0.51 / full);
                for channel in (0..3).filter(|_| cover > 0.0) {
                    let light = quad(channel)
                        .iter()
                        .zip(quad(3))
                        .map(|(&code, alpha)| srgb::decode_exact(code) * alpha)
                        .sum::<f64>();
                    let [low, high] =
                        [-1.0, 1.0].map(|off| srgb::decode_exact(value(half, x, y, channel) + off / full));
                    assert!((low..=high).contains(&(light / cover)), "{format:?} at {x},{y}");
                }
            }
        }
    }

    #[test]
    fn floats_are_halved_by_their_mean() {
        let floats = Vec::from_iter((0..24_u8).map(f32::from));
        let (format, size) = (PixelFormat::LinearRgbaF32, Size { width: 3, height: 2 });
        let (pixels, mut out) = (Pixels { format, size, bytes: bytemuck::cast_slice(&floats) }, Buffer::default());
        let half: Vec<f32> = bytemuck::pod_collect_to_vec(halve(Isa::selected().unwrap(), pixels, &mut out).bytes);
        assert_eq!(half, [8.0, 9.0, 10.0, 11.0, 14.0, 15.0, 16.0, 17.0]);
    }

    #[test]
    fn a_flat_colour_stays_as_it_is() {
        for code in 0..=255 {
            let flat = Pixels { format: PixelFormat::Rgb8, size: Size { width: 64, height: 2 }, bytes: &[code; 384] };
            assert_eq!(halve(Isa::selected().unwrap(), flat, &mut Buffer::default()).bytes, [code; 96]);
        }
    }
}
