//! A decoded texture.
//!
//! A texel is one `i32`, with 10 bits a channel. Colour is kept as the square root of linear light, which holds every
//! 8-bit sRGB value and decodes with one multiplication instead of a table.

use std::sync::{Arc, LazyLock};

use gigashot_lanes::srgb;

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

/// For each channel, the square root of each sRGB code's linear value, in the channel's bits.
static ROOTS: LazyLock<[[i32; 256]; 3]> = LazyLock::new(|| {
    let root = |code: usize| (srgb::decode_exact(code as f64 / 255.0).sqrt() * 1023.0 + 0.5) as i32;
    [0, 10, 20].map(|shift| std::array::from_fn(|code| root(code) << shift))
});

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

    /// Makes texels of RGBA pixels.
    #[inline(always)]
    pub(super) fn convert(self, pixels: &[[u8; 4]], texels: &mut [i32]) {
        let [reds, greens, blues] = &*ROOTS;
        let roots = |pixel: i32| {
            reds[pixel as usize & 255] | greens[(pixel >> 8) as usize & 255] | blues[(pixel >> 16) as usize & 255]
        };
        let pairs = texels.iter_mut().zip(pixels.iter().map(|&pixel| i32::from_le_bytes(pixel)));
        match self {
            Self::Data => pairs.for_each(|(to, from)| {
                *to = (from & 0xFF) << 2 | (from & 0xFF00) << 4 | (from & 0xFF_0000) << 6;
            }),
            Self::Alpha => pairs.for_each(|(to, from)| *to = (from >> 24 & 0xFF) * (4 | 4 << 10 | 4 << 20)),
            Self::Colour => pairs.for_each(|(to, from)| *to = roots(from)),
            Self::Cutout => pairs.for_each(|(to, from)| *to = roots(from) | from & 3 << 30),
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
