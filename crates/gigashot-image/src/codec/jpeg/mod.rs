//! Baseline JPEG (ITU-T T.81) with fixed Huffman tables, so that separately encoded strips can be joined.

mod entropy;
mod tables;
mod transform;

use gigashot_lanes::{F, LANES, Simd, dispatch, prefetch};
use transform::{Coefficients, LANE_BYTES};

use super::{Scratch, icc};
use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{Dpi, Quality, Size, light};

/// Strips of this many rows are whole rows of coding units.
pub const STRIP_ROWS: u32 = 16;
pub const END: [u8; 2] = [0xff, 0xd9];

/// The marker that goes before strip `number`, which is at least 1.
pub fn restart(number: u32) -> [u8; 2] {
    [0xff, 0xd0 + ((number - 1) % 8) as u8]
}

#[derive(Clone, Copy)]
pub struct Jpeg {
    pub quality: Quality,
    /// 4:2:0, rather than 4:4:4.
    pub halves_colour: bool,
}

fn segment(marker: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&[0xff, marker][..], &(body.len() as u16 + 2).to_be_bytes(), &body].concat()
}

impl Jpeg {
    /// Appends a whole file, with no more in it than a tile needs.
    pub fn tile(self, pixels: Pixels<'_>, scratch: &mut Scratch, out: &mut Buffer) {
        out.push(&self.header(pixels.size, None, &[]));
        self.scan(pixels, scratch, out);
        out.push(&END);
    }

    /// What goes before the strips of a picture that is tagged as sRGB.
    pub fn header_for_strips(self, size: Size, dpi: Option<Dpi>) -> Vec<u8> {
        let units = (size.width.div_ceil(self.unit()) * (STRIP_ROWS / self.unit())) as u16;
        let profile = segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", &icc::srgb()]);
        self.header(size, dpi, &[profile, segment(0xdd, &[&units.to_be_bytes()])].concat())
    }

    /// The side of a coding unit.
    fn unit(self) -> u32 {
        if self.halves_colour { 16 } else { 8 }
    }

    fn header(self, size: Size, dpi: Option<Dpi>, more: &[u8]) -> Vec<u8> {
        let density = dpi.map_or(1, |dpi| dpi.get().round() as u16).to_be_bytes();
        let [luma, chroma] = tables::steps(self.quality);
        let sides = [size.height, size.width].map(|side| (side as u16).to_be_bytes());
        let components = [3, 1, if self.halves_colour { 0x22 } else { 0x11 }, 0, 2, 0x11, 1, 3, 0x11, 1];
        let [[a, b], [c, d]] = tables::HUFFMAN.each_ref().map(|pair| pair.each_ref().map(|code| &code.definition[..]));
        [
            vec![0xff, 0xd8],
            segment(0xe0, &[b"JFIF\0\x01\x02", &[dpi.is_some().into()], &density, &density, &[0, 0]]),
            more.into(),
            segment(0xdb, &[&[0], &luma, &[1], &chroma]),
            segment(0xc0, &[&[8], sides.as_flattened(), &components]),
            segment(0xc4, &[&[0x00], a, &[0x10], b, &[0x01], c, &[0x11], d]),
            segment(0xda, &[&[3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0]]),
        ]
        .concat()
    }

    /// Appends the coded pixels, as from a restart. Transparent ones are laid over white.
    pub fn scan(self, pixels: Pixels<'_>, scratch: &mut Scratch, out: &mut Buffer) {
        let pixels = if pixels.format.has_alpha() { light::flatten(pixels, &mut scratch.filtered) } else { pixels };
        dispatch!(scratch.isa, simd => self.scan_on(simd, pixels, out));
    }

    /// A lane takes 16 pixels across and a unit down: one unit of six blocks, or two of three.
    #[inline(always)]
    fn scan_on<S: Simd>(self, simd: S, pixels: Pixels<'_>, out: &mut Buffer) {
        let [luma, chroma] = tables::steps(self.quality);
        let share = if self.halves_colour { 0.25 } else { 1.0 };
        let factors = [(&luma, 1.0), (&chroma, share / 1.772), (&chroma, share / 1.402)]
            .map(|(steps, scale)| transform::factors(steps, scale));
        let components = if self.halves_colour { [0, 0, 0, 0, 1, 2] } else { [0, 1, 2, 0, 1, 2] };
        let blocks_across = pixels.size.width.div_ceil(self.unit()) as usize * if self.halves_colour { 6 } else { 3 };

        let mut samples = [[F::splat(simd, 0.0); 64]; 6];
        let mut blocks = [Coefficients::ZERO; 6];
        let mut padded = [0; LANE_BYTES * LANES];
        let mut coder = entropy::Coder::default();
        for top in (0..pixels.size.height).step_by(self.unit() as usize) {
            for first_lane in (0..pixels.size.width.div_ceil(16) as usize).step_by(LANES) {
                for y in 0..self.unit() as usize {
                    let mut row = &pixels.row((top + y as u32).min(pixels.size.height - 1))[LANE_BYTES * first_lane..];
                    if row.len() < LANE_BYTES * LANES {
                        padded.as_chunks_mut().0.fill(*row.last_chunk::<3>().expect("a pixel"));
                        padded[..row.len()].copy_from_slice(row);
                        row = &padded;
                    }
                    // The same place in the next row of units.
                    let below =
                        (top + self.unit()) as usize * pixels.stride() + y * pixels.stride() + LANE_BYTES * first_lane;
                    (0..LANE_BYTES * LANES).step_by(64).for_each(|at| prefetch(pixels.bytes, below + at));
                    self.load_row(simd, row, y, &mut samples);
                }
                for ((samples, block), component) in samples.iter_mut().zip(&mut blocks).zip(components) {
                    transform::quantise(
                        simd,
                        samples,
                        if component == 0 { 128.0 } else { 0.0 },
                        &factors[component],
                        block,
                    );
                }
                coder.put(&blocks, components, (blocks_across - 6 * first_lane).min(6 * LANES), out);
            }
        }
        coder.finish(out);
    }

    #[inline(always)]
    fn load_row<S: Simd>(self, simd: S, row: &[u8], y: usize, samples: &mut [transform::Samples<S>; 6]) {
        let y = y % 16;
        if !self.halves_colour {
            return transform::convert_row(
                simd,
                row,
                #[inline(always)]
                |x, values| {
                    for (component, value) in values.into_iter().enumerate() {
                        samples[x / 8 * 3 + component][y % 8 * 8 + x % 8] = value;
                    }
                },
            );
        }
        if y.is_multiple_of(2) {
            samples[4][y / 2 * 8..][..8].fill(F::splat(simd, 0.0));
            samples[5][y / 2 * 8..][..8].fill(F::splat(simd, 0.0));
        }
        transform::convert_row(
            simd,
            row,
            #[inline(always)]
            |x, [luma, blue, red]| {
                let at = y / 2 * 8 + x / 2;
                samples[y / 8 * 2 + x / 8][y % 8 * 8 + x % 8] = luma;
                (samples[4][at], samples[5][at]) = (samples[4][at] + blue, samples[5][at] + red);
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PixelFormat;

    #[test]
    fn every_instruction_set_gives_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..40 {
            let size = Size { width: random.u32(1..600), height: random.u32(1..40) };
            let bytes = Vec::from_iter((0..3 * size.area()).map(|_| 255 * random.u8(..2)));
            let jpeg = Jpeg { quality: Quality::new(random.u8(1..=100)).unwrap(), halves_colour: random.bool() };
            let files = Vec::from_iter(gigashot_lanes::Isa::available().into_iter().map(|isa| {
                let mut out = Buffer::default();
                jpeg.tile(Pixels { format: PixelFormat::Rgb8, size, bytes: &bytes }, &mut Scratch::new(isa), &mut out);
                out.to_vec()
            }));
            assert!(files.iter().all(|file| *file == files[0]));
        }
    }
}
