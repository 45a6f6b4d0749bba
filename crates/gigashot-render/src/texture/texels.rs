//! A texture in memory.
//!
//! A texel is one `i32`. Colour is kept as the square root of linear light in 10 bits a channel, which holds every
//! 8-bit sRGB value and decodes with one multiplication instead of a table. Each level has a border of one texel,
//! filled as the sampler wraps, so that a bilinear footprint is always two adjacent pairs.

use std::sync::LazyLock;

use gigashot_lanes::{Isa, srgb};
use gigashot_scene::{Error, Image};

use super::{AlphaMap, mips};

/// What an image's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// Linear numbers, which keep their 8 bits.
    Data,
    /// Alpha alone, which is then read like data from any channel.
    Alpha,
    /// sRGB colour.
    Colour,
    /// sRGB colour with an alpha that cuts the surface. The top two bits weigh the texel in coarser levels, so that
    /// the colour of what is cut away does not bleed in.
    Cutout,
}

impl Content {
    /// The bits of each channel.
    pub(super) fn masks(self) -> [i32; 3] {
        if self == Self::Data { [0xFF, 0xFF << 8, 0xFF << 16] } else { [0x3FF, 0x3FF << 10, 0x3FF << 20] }
    }
}

/// Where a level lies among a texture's texels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Level {
    pub start: usize,
    pub width: usize,
    pub height: usize,
}

impl Level {
    /// The index of the first texel of a row, inside the border.
    pub fn row(&self, y: usize) -> usize {
        self.start + (y + 1) * (self.width + 2) + 1
    }

    pub fn end(&self) -> usize {
        self.start + (self.width + 2) * (self.height + 2)
    }

    pub fn fill_border<T: Copy>(&self, texels: &mut [T], repeats: [bool; 2]) {
        let (width, pitch) = (self.width, self.width + 2);
        let sources = |last: usize, repeat: bool| if repeat { [last, 0] } else { [0, last] };
        let [left, right] = sources(width - 1, repeats[0]);
        for row in (0..self.height).map(|y| self.row(y)) {
            (texels[row - 1], texels[row + width]) = (texels[row + left], texels[row + right]);
        }
        for (from, to) in sources(self.height - 1, repeats[1]).into_iter().zip([self.start, self.end() - pitch]) {
            texels.copy_within(self.row(from) - 1..self.row(from) - 1 + pitch, to);
        }
    }
}

pub struct Texels {
    pub(super) words: Vec<i32>,
    pub(super) content: Content,
    /// Each level's first index, border included.
    pub(super) starts: Vec<i32>,
    pub size: [i32; 2],
    /// For a cutout that is not opaque all over.
    pub alpha: Option<AlphaMap>,
}

/// The square root of each sRGB code's linear value, in 10 bits.
static ROOTS: LazyLock<[i32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| (srgb::decode_exact(code as f64 / 255.0).sqrt() * 1023.0 + 0.5) as i32)
});

impl Texels {
    pub fn decode(image: &Image, content: Content, repeats: [bool; 2], isa: Isa) -> Result<Self, Error> {
        let [width, height] = image.size().map(|side| side as usize);
        let halve = |level: &Level| {
            let [width, height] = [level.width, level.height].map(|side| (side / 2).max(1));
            (level.width * level.height > 1).then(|| Level { start: level.end(), width, height })
        };
        let levels: Vec<_> = std::iter::successors(Some(Level { start: 0, width, height }), halve).collect();

        // Decoding into the far end and moving rows forward needs no second buffer.
        let mut words = vec![0; levels[levels.len() - 1].end() + mips::SLACK];
        let decoded = words.len() - width * height;
        image.decode_into(bytemuck::cast_slice_mut(&mut words[decoded..]))?;
        if content == Content::Alpha {
            words[decoded..].iter_mut().for_each(|word| *word = (*word >> 24 & 0xFF) * 0x01_0101);
        }
        let content = if content == Content::Alpha { Content::Data } else { content };
        let alpha = (content == Content::Cutout).then(|| AlphaMap::new(&words[decoded..], levels[0], repeats));
        let (roots, mut row) = (&*ROOTS, vec![0; width]);
        for y in 0..height {
            row.copy_from_slice(&words[decoded + y * width..][..width]);
            let target = &mut words[levels[0].row(y)..][..width];
            if content == Content::Data {
                target.copy_from_slice(&row);
                continue;
            }
            for (target, &[red, green, blue, alpha]) in target.iter_mut().zip(bytemuck::cast_slice::<_, [u8; 4]>(&row))
            {
                let [red, green, blue] = [red, green, blue].map(|code| roots[usize::from(code)]);
                *target = red | green << 10 | blue << 20 | i32::from(alpha >> 6) << 30;
            }
        }
        for pair in levels.windows(2) {
            mips::reduce(isa, &mut words, pair[0], pair[1], content);
        }
        levels.iter().for_each(|level| level.fill_border(&mut words, repeats));
        let starts = levels.iter().map(|level| level.start as i32).collect();
        Ok(Self { words, content, starts, size: [width as i32, height as i32], alpha: alpha.flatten() })
    }
}
