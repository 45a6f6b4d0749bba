//! A decoded texture.
//!
//! A texel is one `i32`, with 10 bits a channel. Colour is kept as the square root of linear light, which holds every
//! 8-bit sRGB value and decodes with one multiplication instead of a table.

use std::sync::Arc;

use gigashot_lanes::{F, I, LANES, Simd, prefetch};

use super::{AlphaMap, store::Store};

/// The bits of each channel.
pub(super) const MASKS: [i32; 3] = [0x3FF, 0x3FF << 10, 0x3FF << 20];

/// What an image's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// Linear numbers. Coarser levels are plain means, so a normal map's normals get shorter as they differ more.
    Data,
    /// Alpha alone, which is then read like data from any channel.
    Alpha,
    /// sRGB colour.
    Colour,
    /// sRGB colour with an alpha that cuts the surface. The top two bits weigh the texel in coarser levels, so that
    /// the colour of what is cut away does not bleed in.
    Cutout,
}

/// The square root of each sRGB code's linear value, of 1023, within 0.6.
#[inline(always)]
fn roots<S: Simd>(pixels: I<S>) -> I<S> {
    /// Codes under this are on the curve's straight part.
    const TOE: f32 = 10.5;
    let codes = each!(channel in 3 => (pixels >> (8 * channel as u32) & 255).to_float());
    let curve = [28.651_71, 2.661_422, 1.016_294e-2, -4.130_808e-5, 1.147_619e-7, -1.349_773e-10];
    let mut roots: [F<S>; 3] = each!(channel in 3 => codes[channel].polynomial(curve));
    if codes[0].min(codes[1]).min(codes[2]).lt(TOE).any() {
        roots = each!(channel in 3 => codes[channel].lt(TOE).select(codes[channel].sqrt() * 17.822_74, roots[channel]));
    }
    // Adding 2^23 rounds, and leaves the integer in the low bits.
    let [red, green, blue] = each!(channel in 3 => (roots[channel] + 8_388_608.0).to_bits());
    red & MASKS[0] | green << 10 | blue << 20
}

impl Content {
    /// Whether channels are kept as square roots.
    #[inline(always)]
    pub(super) fn is_colour(self) -> bool {
        matches!(self, Self::Colour | Self::Cutout)
    }

    /// What brings each channel's masked bits, squared if they are colour, to 0..=1.
    #[inline(always)]
    pub(super) fn units(self) -> [f32; 3] {
        const COLOUR: f32 = 1.0 / (1023.0 * 1023.0);
        const DATA: f32 = 1.0 / 1020.0;
        const STEP: f32 = 1.0 / 1024.0;
        if self.is_colour() {
            [COLOUR, COLOUR * STEP * STEP, COLOUR * STEP * STEP * STEP * STEP]
        } else {
            [DATA, DATA * STEP, DATA * STEP * STEP]
        }
    }

    /// Makes texels of RGBA pixels. There must be room for a whole number of vectors. Meanwhile brings as
    /// much of `ahead` into the cache.
    #[inline(always)]
    pub(super) fn convert<S: Simd>(self, simd: S, pixels: &[[u8; 4]], texels: &mut [i32], ahead: &[i32]) {
        #[inline(always)]
        fn each<S: Simd>(
            simd: S,
            pixels: &[[u8; 4]],
            texels: &mut [i32],
            ahead: &[i32],
            convert: impl Fn(I<S>) -> I<S>,
        ) {
            let ((whole, rest), texels) = (pixels.as_chunks::<LANES>(), texels.as_chunks_mut::<LANES>().0);
            for (at, (pixels, texels)) in whole.iter().zip(&mut *texels).enumerate() {
                prefetch(ahead, (LANES * at).min(ahead.len()));
                *texels = convert(I::new(simd, bytemuck::cast(*pixels))).array();
            }
            if !rest.is_empty() {
                let mut last = [[0; 4]; LANES];
                last[..rest.len()].copy_from_slice(rest);
                texels[whole.len()] = convert(I::new(simd, bytemuck::cast(last))).array();
            }
        }
        macro_rules! each_pixel {
            ($from:ident => $texel:expr) => {
                each(
                    simd,
                    pixels,
                    texels,
                    ahead,
                    #[inline(always)]
                    |$from| $texel,
                )
            };
        }
        match self {
            Self::Data => each_pixel!(from => (from & 0xFF) << 2 | (from & 0xFF00) << 4 | (from & 0xFF_0000) << 6),
            Self::Alpha => each_pixel!(from => from.shr_unsigned(24) * (4 | 4 << 10 | 4 << 20)),
            Self::Colour => each_pixel!(from => roots(from)),
            Self::Cutout => each_pixel!(from => roots(from) | from & 3 << 30),
        }
    }
}

/// A texture as one picture reads it.
#[derive(Clone)]
pub struct Texels {
    pub(super) store: Arc<Store>,
    pub(super) content: Content,
    /// The finest level that the picture reads. The store may hold finer ones for other pictures.
    pub(super) finest: usize,
    /// Where that level ends in the store.
    pub(super) end: usize,
    /// Of the full-size level.
    pub size: [i32; 2],
    /// For a cutout that is not opaque all over.
    pub alpha: Option<AlphaMap>,
}

impl Texels {
    /// Whether the same place and sampler lead to the same indices in both.
    #[inline(always)]
    pub fn is_laid_out_like(&self, other: &Self) -> bool {
        (self.size, self.finest, self.store.layout.is_tiled) == (other.size, other.finest, other.store.layout.is_tiled)
    }
}

#[cfg(test)]
mod tests {
    use gigashot_lanes::{Isa, dispatch, srgb};

    use super::Content;

    #[test]
    fn colours_become_the_roots_of_their_light() {
        let pixels = Vec::from_iter((0..=255).map(|code: u8| [code, !code, code.wrapping_mul(7), 255]));
        for isa in Isa::available() {
            let mut texels = [0; 256];
            dispatch!(isa, simd => Content::Colour.convert(simd, &pixels, &mut texels, &[]));
            for (pixel, texel) in pixels.iter().zip(texels) {
                assert_eq!(texel >> 30, 0);
                for (channel, &code) in pixel[..3].iter().enumerate() {
                    let exact = 1023.0 * srgb::decode_exact(f64::from(code) / 255.0).sqrt();
                    assert!((f64::from(texel >> (10 * channel) & 1023) - exact).abs() < 0.6, "{code}");
                }
            }
        }
    }
}
