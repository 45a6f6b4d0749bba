//! Images made from others when they are decoded, for formats that keep each channel in a file of its own.

use super::{Image, codec::Codec};
use crate::error::Result;

/// From black to white, a height map rises by this share of its width.
const RELIEF: f32 = 1.0 / 128.0;

type Pixels = [[u8; 4]];

/// How an image follows from pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Recipe<P> {
    Colour(P),
    /// Numbers, which the sRGB curve must not touch.
    Data(P),
    /// A colour, or white, whose alpha is another picture's alpha, or else its grey.
    Cutout {
        colour: Option<P>,
        opacity: P,
    },
    /// Roughness in green and metal in blue. One of them is given.
    Finish {
        roughness: Option<P>,
        is_glossiness: bool,
        metallic: Option<P>,
    },
    /// A normal map. MTL and FBX files put both normals and heights in the same slot, so a grey one holds heights.
    Relief(P),
}

impl<P> Recipe<P> {
    pub fn map<Q>(&self, change: impl Fn(&P) -> Q + Copy) -> Recipe<Q> {
        match self {
            Self::Colour(picture) => Recipe::Colour(change(picture)),
            Self::Data(picture) => Recipe::Data(change(picture)),
            Self::Relief(picture) => Recipe::Relief(change(picture)),
            Self::Cutout { colour, opacity } => {
                Recipe::Cutout { colour: colour.as_ref().map(change), opacity: change(opacity) }
            }
            &Self::Finish { ref roughness, is_glossiness, ref metallic } => Recipe::Finish {
                roughness: roughness.as_ref().map(change),
                is_glossiness,
                metallic: metallic.as_ref().map(change),
            },
        }
    }
}

impl Image {
    /// It has the name and size of its largest picture.
    pub(crate) fn made(recipe: Recipe<Self>) -> Self {
        let pictures = match &recipe {
            Recipe::Colour(picture) => return picture.clone(),
            Recipe::Data(picture) => return picture.as_data(),
            Recipe::Relief(picture) => [Some(picture), None],
            Recipe::Cutout { colour, opacity } => [Some(opacity), colour.as_ref()],
            Recipe::Finish { roughness, metallic, .. } => [roughness.as_ref(), metallic.as_ref()],
        };
        let largest = pictures.into_iter().flatten().max_by_key(|picture| picture.pixels());
        let largest = largest.expect("a recipe has a picture").clone();
        Self { codec: Some(Codec::Made(recipe.into())), ..largest }
    }

    fn as_data(&self) -> Self {
        let mut image = self.clone();
        if let Some(Codec::Tiff { is_colour } | Codec::Exr { is_colour }) = &mut image.codec {
            *is_colour = false;
        }
        image
    }

    fn decoded(&self) -> Result<Vec<[u8; 4]>> {
        let mut pixels = vec![[0; 4]; self.pixels() as usize];
        self.decode_into(pixels.as_flattened_mut())?;
        Ok(pixels)
    }
}

impl Recipe<Image> {
    pub(super) fn make(&self, size: [u32; 2], pixels: &mut Pixels) -> Result<()> {
        pixels.fill([255; 4]);
        match self {
            Self::Colour(picture) | Self::Data(picture) => picture.decode_into(pixels.as_flattened_mut())?,
            Self::Cutout { colour, opacity } => {
                if let Some(colour) = colour {
                    stretch(&colour.decoded()?, colour.size, pixels, size, |to, from| *to = from);
                }
                let source = opacity.as_data().decoded()?;
                let channel = if source.iter().any(|pixel| pixel[3] < 255) { 3 } else { 1 };
                stretch(&source, opacity.size, pixels, size, |to, from| to[3] = from[channel]);
            }
            Self::Finish { roughness, is_glossiness, metallic } => {
                // Grey is in every channel, and a file that glTF packed has each in its place.
                for (picture, channel, is_inverted) in [(roughness, 1, *is_glossiness), (metallic, 2, false)] {
                    let (Some(picture), flip) = (picture, if is_inverted { 255 } else { 0 }) else { continue };
                    let source = picture.as_data().decoded()?;
                    stretch(&source, picture.size, pixels, size, |to, from| to[channel] = from[channel] ^ flip);
                }
            }
            Self::Relief(picture) => {
                picture.as_data().decode_into(pixels.as_flattened_mut())?;
                // Normals point outward, so their blue is well above their red.
                let blueness: i64 = pixels.iter().map(|&[red, _, blue, _]| i64::from(blue) - i64::from(red)).sum();
                if blueness < 16 * pixels.len() as i64 {
                    normals_from_heights(pixels, size[0] as usize);
                }
            }
        }
        Ok(())
    }
}

/// Gives each pixel the nearest one of the source.
fn stretch(source: &Pixels, from: [u32; 2], pixels: &mut Pixels, to: [u32; 2], set: impl Fn(&mut [u8; 4], [u8; 4])) {
    let nearest = |axis: usize| {
        (0..u64::from(to[axis]))
            .map(move |at| ((2 * at + 1) * u64::from(from[axis]) / (2 * u64::from(to[axis]))) as usize)
    };
    let columns: Vec<usize> = nearest(0).collect();
    for (row, source_row) in pixels.chunks_mut(to[0] as usize).zip(nearest(1)) {
        let source = &source[source_row * from[0] as usize..];
        row.iter_mut().zip(&columns).for_each(|(pixel, &column)| set(pixel, source[column]));
    }
}

/// The heights repeat past the edges.
fn normals_from_heights(pixels: &mut Pixels, width: usize) {
    let heights: Vec<u8> = pixels.iter().map(|pixel| pixel[1]).collect();
    let (height, scale) = (pixels.len() / width, RELIEF * width as f32 / (2.0 * 255.0));
    for (y, row) in pixels.chunks_mut(width).enumerate() {
        let [above, level, below] = [y + height - 1, y, y + 1].map(|y| &heights[y % height * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let [left, right] = [x.checked_sub(1).unwrap_or(width - 1), if x + 1 < width { x + 1 } else { 0 }];
            let fall = |from: u8, to: u8| (f32::from(from) - f32::from(to)) * scale;
            let normal = glam::Vec3::new(fall(level[left], level[right]), fall(below[x], above[x]), 1.0).normalize();
            let [red, green, blue] = normal.to_array().map(|part| (part * 127.5 + 128.0) as u8);
            *pixel = [red, green, blue, 255];
        }
    }
}
