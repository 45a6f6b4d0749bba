//! The kinds of image file, decoded into the caller's buffer.

use std::{io::Cursor, sync::Arc};

use image::{
    ImageDecoder,
    codecs::{bmp::BmpDecoder, tga::TgaDecoder},
};
use image_webp::WebPDecoder;
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::{Image, Recipe, cursor, exr, tiff};

pub(super) type Fault = Box<dyn std::error::Error>;
type Jpeg<'a> = JpegDecoder<cursor::Cursor<'a>>;

#[derive(Clone, Debug)]
pub(super) enum Codec {
    Png,
    Jpeg,
    WebP,
    Ktx2,
    Bmp,
    Tga,
    /// Floats are linear, and are put on the sRGB curve if they are a colour.
    Tiff {
        is_colour: bool,
    },
    /// Likewise.
    Exr {
        is_colour: bool,
    },
    /// From other images.
    Made(Arc<Recipe<Image>>),
}

impl Codec {
    /// Goes by the bytes, because exporters often give the wrong MIME type or extension.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, ..] => Some(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::WebP),
            [0xab, b'K', b'T', b'X', b' ', b'2', ..] => Some(Self::Ktx2),
            [b'B', b'M', ..] => Some(Self::Bmp),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff { is_colour: true }),
            [0x76, 0x2f, 0x31, 1, ..] => Some(Self::Exr { is_colour: true }),
            // TGA has no signature, so this goes by its kinds of colour map and of image, and its bits a pixel.
            [_, 0 | 1, 1..=3 | 9..=11, rest @ ..] if matches!(rest.get(13), Some(8 | 15 | 16 | 24 | 32)) => {
                Some(Self::Tga)
            }
            _ => None,
        }
    }

    pub(super) fn size(&self, bytes: &[u8]) -> Result<[u32; 2], Fault> {
        Ok(match self {
            Self::Png => png_decoder(bytes).read_header_info()?.size().into(),
            Self::Jpeg => {
                let (width, height) = jpeg_decoder(bytes, ColorSpace::RGBA)?.dimensions().ok_or("it has no size")?;
                [width as u32, height as u32]
            }
            Self::WebP => WebPDecoder::new(Cursor::new(bytes))?.dimensions().into(),
            Self::Ktx2 => super::ktx::size(bytes)?,
            Self::Bmp => BmpDecoder::new(Cursor::new(bytes))?.dimensions().into(),
            Self::Tga => TgaDecoder::new(Cursor::new(bytes))?.dimensions().into(),
            Self::Tiff { .. } => tiff::size(bytes)?,
            Self::Exr { .. } => exr::size(bytes)?,
            // It has the bytes of its largest picture.
            Self::Made(_) => Self::of(bytes).ok_or("it has no size")?.size(bytes)?,
        })
    }

    pub(super) fn decode(&self, bytes: &[u8], rgba: &mut [u8]) -> Result<(), Fault> {
        let pixels = rgba.len() / 4;
        let channels = match self {
            Self::Ktx2 => return super::ktx::decode(bytes, rgba),
            Self::Bmp => decode_plain(BmpDecoder::new(Cursor::new(bytes))?, rgba)?,
            Self::Tga => decode_plain(TgaDecoder::new(Cursor::new(bytes))?, rgba)?,
            Self::Tiff { is_colour } => {
                let mut rest = &mut *rgba;
                tiff::rows(bytes, *is_colour, &mut |rows| _ = std::io::Write::write(&mut rest, rows))?;
                4
            }
            Self::Exr { is_colour } => exr::decode(bytes, *is_colour, rgba.as_chunks_mut().0).map(|()| 4)?,
            Self::Made(recipe) => recipe.make(self.size(bytes)?, rgba.as_chunks_mut().0).map(|()| 4)?,
            Self::Png => {
                let mut reader = png_decoder(bytes).read_info()?;
                let frame = reader.next_frame(rgba)?;
                frame.color_type.samples()
            }
            Self::Jpeg => {
                let (mut decoder, channels) = jpeg_rgba_decoder(bytes)?;
                decoder.decode_into(&mut rgba[..pixels * channels])?;
                channels
            }
            Self::WebP => {
                let mut decoder = WebPDecoder::new(Cursor::new(bytes))?;
                let channels = if decoder.has_alpha() { 4 } else { 3 };
                decoder.read_image(&mut rgba[..pixels * channels])?;
                channels
            }
        };
        to_rgba(rgba, channels);
        Ok(())
    }
}

pub(super) fn png_decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    // glTF says to ignore colour profiles.
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_ignore_text_chunk(true);
    decoder
}

pub(super) fn jpeg_decoder(bytes: &[u8], output: ColorSpace) -> Result<Jpeg<'_>, Fault> {
    let options = DecoderOptions::new_fast().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let options = options.jpeg_set_out_colorspace(output);
    let mut decoder = JpegDecoder::new_with_options(cursor::Cursor(ZCursor::new(bytes)), options);
    decoder.decode_headers()?;
    // Untidy headers are common and harmless, but a lenient decoder fills cut-off pixels with grey and says nothing.
    decoder.set_options(options.set_strict_mode(true));
    Ok(decoder)
}

/// A decoder whose pixels are as near to RGBA as it can make them, and how many channels they have.
pub(super) fn jpeg_rgba_decoder(bytes: &[u8]) -> Result<(Jpeg<'_>, usize), Fault> {
    let mut decoder = jpeg_decoder(bytes, ColorSpace::RGBA)?;
    // Only for these does the decoder fill in alpha.
    if !matches!(decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma)) {
        decoder = jpeg_decoder(bytes, ColorSpace::RGB)?;
    }
    let channels = decoder.output_colorspace().map_or(4, |space| space.num_components());
    Ok((decoder, channels))
}

/// Makes RGBA of pixels with this many channels, packed at the start of `rgba`.
pub(super) fn to_rgba(rgba: &mut [u8], channels: usize) {
    match channels {
        1 => widen(rgba, |[grey]| [grey, grey, grey, 255]),
        2 => widen(rgba, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(rgba, |[red, green, blue]| [red, green, blue, 255]),
        _ => {}
    }
}

/// Spreads pixels of `N` bytes, packed at the start of `rgba`, over all of it.
fn widen<const N: usize>(rgba: &mut [u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) {
    const RUN: usize = 1024;
    let mut narrow = [[0; N]; RUN];
    // From the end backward, so that no pixel is overwritten before it is read.
    for start in (0..rgba.len() / 4).step_by(RUN).rev() {
        let narrow = &mut narrow[..RUN.min(rgba.len() / 4 - start)];
        narrow.copy_from_slice(&rgba.as_chunks().0[start..start + narrow.len()]);
        for (wide, pixel) in rgba.as_chunks_mut().0[start..].iter_mut().zip(narrow) {
            *wide = to_rgba(*pixel);
        }
    }
}

/// Decodes to the start of `rgba`, and returns the bytes a pixel.
fn decode_plain(decoder: impl ImageDecoder, rgba: &mut [u8]) -> Result<usize, Fault> {
    let (channels, length) = (decoder.color_type().bytes_per_pixel().into(), decoder.total_bytes() as usize);
    decoder.read_image(rgba.get_mut(..length).ok_or("its pixels are too deep")?)?;
    // Many programs write 32 bits a pixel and leave the last 8 at zero.
    if channels == 4 && rgba.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 0) {
        rgba.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(channels)
}

/// Numbers from 0 to 1 as bytes with straight alpha, on the sRGB curve if they are `to_be_curved`.
pub(super) fn linear_pixel([red, green, blue, alpha]: [f32; 4], is_premultiplied: bool, to_be_curved: bool) -> [u8; 4] {
    let (byte, share) =
        (|value: f32| (value * 255.0 + 0.5) as u8, if is_premultiplied && alpha > 0.0 { alpha } else { 1.0 });
    let [red, green, blue] = [red, green, blue]
        .map(|value| if to_be_curved { crate::srgb::to_byte(value / share) } else { byte(value / share) });
    [red, green, blue, byte(alpha)]
}
