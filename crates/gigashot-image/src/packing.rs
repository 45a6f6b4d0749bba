//! Packing RGBA8 pixels into the layouts that graphics APIs take, and unpacking them.

use gigashot_lanes::{I, Isa, LANES, Simd, dispatch};

use crate::OutputError;

/// An uncompressed texture layout. All but [`Self::Rgba8`] are named as in Direct3D 9: the channels of a little-endian
/// word, from its top bit down. Unused (`X`) bits are written as ones and ignored when read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackedFormat {
    /// The bytes blue, green, red.
    R8G8B8,
    /// The bytes blue, green, red, alpha.
    A8R8G8B8,
    /// The bytes blue, green, red, 255.
    X8R8G8B8,
    /// The bytes red, green, blue, alpha.
    Rgba8,
    /// 16 bits, opaque.
    R5G6B5,
    /// 16 bits, opaque.
    X1R5G5B5,
    /// 16 bits, with alpha that is on or off.
    A1R5G5B5,
    /// 16 bits, with alpha.
    A4R4G4B4,
}

impl PackedFormat {
    /// Every layout.
    pub const ALL: [Self; 8] = {
        use PackedFormat::*;
        [R8G8B8, A8R8G8B8, X8R8G8B8, Rgba8, R5G6B5, X1R5G5B5, A1R5G5B5, A4R4G4B4]
    };

    /// Bytes a pixel.
    pub const fn bytes(self) -> usize {
        match self {
            Self::A8R8G8B8 | Self::X8R8G8B8 | Self::Rgba8 => 4,
            Self::R8G8B8 => 3,
            _ => 2,
        }
    }

    /// Whether it keeps alpha.
    pub const fn has_alpha(self) -> bool {
        self.masks()[3] != 0
    }

    /// The bits of red, green, blue and alpha in a pixel's little-endian word.
    pub const fn masks(self) -> [u32; 4] {
        match self {
            Self::R8G8B8 | Self::X8R8G8B8 => [0xff_0000, 0xff00, 0xff, 0],
            Self::A8R8G8B8 => [0xff_0000, 0xff00, 0xff, 0xff00_0000],
            Self::Rgba8 => [0xff, 0xff00, 0xff_0000, 0xff00_0000],
            Self::R5G6B5 => [0xf800, 0x7e0, 0x1f, 0],
            Self::X1R5G5B5 => [0x7c00, 0x3e0, 0x1f, 0],
            Self::A1R5G5B5 => [0x7c00, 0x3e0, 0x1f, 0x8000],
            Self::A4R4G4B4 => [0xf00, 0xf0, 0xf, 0xf000],
        }
    }
}

/// Converts runs of pixels between RGBA8 and one [`PackedFormat`]. Nothing needs to be aligned.
#[derive(Clone, Copy, Debug)]
pub struct Packer {
    pub(crate) format: PackedFormat,
    pub(crate) dither: bool,
    pub(crate) isa: Isa,
}

/// Compiles a kernel once for each format, so that its shifts and factors are constants.
macro_rules! for_format {
    ($packer:expr, $kernel:ident($($argument:expr),*)) => {
        for_format!($packer, $kernel, ($($argument),*),
            R8G8B8 A8R8G8B8 X8R8G8B8 Rgba8 R5G6B5 X1R5G5B5 A1R5G5B5 A4R4G4B4)
    };
    ($packer:expr, $kernel:ident, $arguments:tt, $($name:ident)*) => {
        match $packer.format {
            $(PackedFormat::$name => dispatch!($packer.isa, simd => {
                $kernel::<_, { PackedFormat::$name.bytes() }>(simd, PackedFormat::$name, $arguments)
            }),)*
        }
    };
}

impl Packer {
    /// Rounds each channel to the nearest level or, with `dither`, spreads colour (never alpha) over the two nearest.
    /// Fails only if `GIGASHOT_SIMD` names an instruction set that this CPU lacks.
    pub fn new(format: PackedFormat, dither: bool) -> Result<Self, OutputError> {
        Ok(Self { format, dither, isa: Isa::selected().map_err(|error| OutputError::Usage(error.to_string()))? })
    }

    /// The same packer, with or without dithering.
    pub fn with_dither(self, dither: bool) -> Self {
        Self { dither, ..self }
    }

    /// Packs part of a row. `at`, its first pixel's column and row in the whole image, places the dither pattern.
    /// A format without alpha drops it. Panics unless both slices hold the same number of pixels.
    pub fn pack(&self, rgba: &[u8], at: [u32; 2], packed: &mut [u8]) {
        self.check(rgba, packed);
        let thresholds = match self.dither {
            true => THRESHOLDS[at[1] as usize % 16][at[0] as usize % 16..].first_chunk().expect("rows repeat"),
            false => &[NEAREST; RUN],
        };
        for_format!(self, pack(rgba, thresholds, packed));
    }

    /// Unpacks to the nearest 8-bit values. Panics unless both slices hold the same number of pixels.
    pub fn unpack(&self, packed: &[u8], rgba: &mut [u8]) {
        self.check(rgba, packed);
        for_format!(self, unpack(packed, rgba));
    }

    fn check(&self, rgba: &[u8], packed: &[u8]) {
        let is_paired = rgba.len().is_multiple_of(4) && packed.len() == rgba.len() / 4 * self.format.bytes();
        assert!(is_paired, "{} bytes of RGBA8 are not {} of {:?}", rgba.len(), packed.len(), self.format);
    }
}

/// Pixels that are packed to 16 bits at once: twice the side of the dither pattern.
const RUN: usize = 2 * LANES;

/// The threshold that rounds to the nearest level.
const NEAREST: u16 = 127;

/// Bayer's 16x16 matrix, repeated across. It ends at 254, so that black and white never move.
static THRESHOLDS: [[u16; RUN + 16]; 16] = {
    let (mut rows, mut cell) = ([[0; RUN + 16]; 16], 0);
    while cell < 16 * (RUN + 16) {
        let (x, y, mut rank, mut bit) = (cell / 16, cell % 16, 0, 0);
        while bit < 4 {
            rank = rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1;
            bit += 1;
        }
        rows[y][x] = ((2 * rank + 1) * 255 / 512) as u16;
        cell += 1;
    }
    rows
};

#[inline(always)]
fn pack<S: Simd, const N: usize>(
    simd: S,
    format: PackedFormat,
    (rgba, thresholds, packed): (&[u8], &[u16; RUN], &mut [u8]),
) {
    if N > 2 {
        for (&pixel, out) in rgba.as_chunks::<4>().0.iter().zip(packed.as_chunks_mut::<N>().0) {
            // Three bytes are shuffled as vectors only if they are named one by one.
            let bytes = if N == 3 { [pixel[2], pixel[1], pixel[0], 0] } else { reorder(format, pixel) };
            out.copy_from_slice(&bytes[..N]);
        }
        return;
    }
    let thresholds = I::new(simd, bytemuck::cast(*thresholds));
    let ((runs, rest), (packed_runs, packed_rest)) = (rgba.as_chunks(), packed.as_chunks_mut());
    for (run, out) in runs.iter().zip(packed_runs) {
        *out = narrow(format, run, thresholds);
    }
    if !rest.is_empty() {
        let mut run = [0; 4 * RUN];
        run[..rest.len()].copy_from_slice(rest);
        packed_rest.copy_from_slice(&narrow(format, &run, thresholds)[..rest.len() / 2]);
    }
}

/// Between RGBA8 and a format of four bytes, either way.
#[inline(always)]
fn reorder(format: PackedFormat, pixel: [u8; 4]) -> [u8; 4] {
    let word = u32::from_le_bytes(pixel);
    let word = if format == PackedFormat::Rgba8 { word } else { word.swap_bytes().rotate_right(8) };
    (if format.has_alpha() { word } else { word | 0xff00_0000 }).to_le_bytes()
}

/// Packs to 16 bits, with a pixel in each half of a lane.
#[inline(always)]
fn narrow<S: Simd>(format: PackedFormat, run: &[u8; 4 * RUN], thresholds: I<S>) -> [u8; 2 * RUN] {
    const { assert!(cfg!(target_endian = "little")) };
    const EACH: i32 = 0x1_0001;
    /// `(value * greatest level + threshold) / 255` of each half's low byte, moved to the mask's place.
    #[inline(always)]
    fn channel<S: Simd>(values: I<S>, mask: u32, thresholds: I<S>) -> I<S> {
        let (values, place) = (values & (0xff * EACH), mask.trailing_zeros());
        let sum = (values << mask.count_ones()) - values + (thresholds + EACH);
        let upper_byte = sum + (sum >> 8 & (0xff * EACH));
        (if place < 8 { upper_byte >> (8 - place) } else { upper_byte << (place - 8) }) & EACH.wrapping_mul(mask as i32)
    }
    let (simd, [first, second]) = (thresholds.simd(), bytemuck::cast::<_, [[i32; LANES]; 2]>(*run));
    let [even, odd] = I::new(simd, first).deinterleave(I::new(simd, second));
    let (red_green, blue_alpha) = (even & 0xffff | odd << 16, even.shr_unsigned(16) | odd & !0xffff);
    let [red, green, blue, alpha] = format.masks();
    let top = match alpha {
        0 => I::splat(simd, EACH.wrapping_mul(0xffff ^ (red | green | blue) as i32)),
        0x8000 => blue_alpha & EACH.wrapping_mul(0x8000),
        _ => channel(blue_alpha >> 8, alpha, I::splat(simd, i32::from(NEAREST) * EACH)),
    };
    let colour = channel(red_green, red, thresholds)
        | channel(red_green >> 8, green, thresholds)
        | channel(blue_alpha, blue, thresholds);
    bytemuck::cast((colour | top).array())
}

#[inline(always)]
fn unpack<S: Simd, const N: usize>(_: S, format: PackedFormat, (packed, rgba): (&[u8], &mut [u8])) {
    #[inline(always)]
    fn widen(word: u16, mask: u32) -> u8 {
        let Some(most) = (mask as u16).checked_shr(mask.trailing_zeros()) else { return 255 };
        (((word >> mask.trailing_zeros() & most) * 255 + most / 2) / most) as u8
    }
    let [red, green, blue, alpha] = format.masks();
    for (pixel, out) in packed.as_chunks::<N>().0.iter().zip(rgba.as_chunks_mut().0) {
        let mut bytes = [0; 4];
        bytes[..N].copy_from_slice(pixel);
        let word = u16::from_le_bytes([bytes[0], bytes[1]]);
        *out = match N {
            2 => [widen(word, red), widen(word, green), widen(word, blue), widen(word, alpha)],
            3 => [bytes[2], bytes[1], bytes[0], 255],
            _ => reorder(format, bytes),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packers(dither: bool) -> impl Iterator<Item = Packer> {
        Isa::available().into_iter().flat_map(move |isa| PackedFormat::ALL.map(|format| Packer { format, dither, isa }))
    }

    fn packed(packer: Packer, rgba: &[u8], at: [u32; 2]) -> Vec<u8> {
        let mut packed = vec![0; rgba.len() / 4 * packer.format.bytes()];
        packer.pack(rgba, at, &mut packed);
        packed
    }

    /// Each channel from 0 to 1, by the masks alone.
    fn channels(format: PackedFormat, pixel: &[u8]) -> [f64; 4] {
        let word = pixel.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        format.masks().map(|mask| if mask == 0 { 1.0 } else { f64::from(word & mask) / f64::from(mask) })
    }

    #[test]
    fn packing_and_unpacking_give_the_nearest_level() {
        let rgba =
            Vec::from_iter((0..261_u32).flat_map(|at| [at, at * 3 + 1, at * 5 + 2, at * 7].map(|value| value as u8)));
        for packer in packers(false) {
            let (format, packed, mut back) = (packer.format, packed(packer, &rgba, [0, 0]), rgba.clone());
            packer.unpack(&packed, &mut back);
            for ((pixel, before), after) in packed.chunks(format.bytes()).zip(rgba.chunks(4)).zip(back.chunks(4)) {
                for (channel, value) in channels(format, pixel).into_iter().enumerate() {
                    let most = f64::from((1 << format.masks()[channel].count_ones()) - 1);
                    assert_eq!((value * most).round(), (f64::from(before[channel]) / 255.0 * most).round());
                    assert_eq!(f64::from(after[channel]), (value * 255.0).round(), "{packer:?}");
                }
            }
        }
    }

    #[test]
    fn every_16_bit_value_survives() {
        for packer in packers(false).filter(|packer| packer.format.bytes() == 2) {
            let unused = !packer.format.masks().iter().sum::<u32>() as u16;
            let mut rgba = vec![0; 4 << 16];
            packer.unpack(&Vec::from_iter((0..=u16::MAX).flat_map(u16::to_le_bytes)), &mut rgba);
            let expected = (0..=u16::MAX).flat_map(|word| (word | unused).to_le_bytes());
            assert!(packed(packer, &rgba, [0, 0]).into_iter().eq(expected), "{packer:?}");
        }
    }

    #[test]
    fn dithering_keeps_the_mean_and_leaves_white_and_black() {
        for (packer, value) in packers(true).flat_map(|packer| [0, 1, 77, 130, 254, 255].map(|value| (packer, value))) {
            let square = Vec::from_iter((0..16).flat_map(|y| packed(packer, &[value; 64], [3, y])));
            for channel in 0..3 {
                let values = square.chunks(packer.format.bytes()).map(|pixel| channels(packer.format, pixel)[channel]);
                let error = (values.sum::<f64>() / 256.0 * 255.0 - f64::from(value)).abs();
                assert!(error <= if value % 255 == 0 { 0.0 } else { 0.1 }, "{packer:?} {value}");
            }
        }
    }

    #[test]
    fn the_dither_pattern_belongs_to_the_image() {
        let rgba = Vec::from_iter((0..400).map(|at| (at * 37) as u8));
        for packer in packers(true) {
            let whole = packed(packer, &rgba, [0, 5]);
            for x in 0..40 {
                assert_eq!(packed(packer, &rgba[4 * x..], [x as u32, 5]), whole[x * packer.format.bytes()..]);
            }
        }
    }
}
