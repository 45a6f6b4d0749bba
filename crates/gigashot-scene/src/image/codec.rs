//! PNG, JPEG and WebP, decoded into the caller's buffer.

use std::io::Cursor;

use image_webp::WebPDecoder;
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

pub(super) type Fault = Box<dyn std::error::Error>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Codec {
    Png,
    Jpeg,
    WebP,
    Ktx2,
}

impl Codec {
    /// Goes by the bytes, because exporters often give the wrong MIME type or extension.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, ..] => Some(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::WebP),
            [0xab, b'K', b'T', b'X', b' ', b'2', ..] => Some(Self::Ktx2),
            _ => None,
        }
    }

    pub(super) fn size(self, bytes: &[u8]) -> Result<[u32; 2], Fault> {
        Ok(match self {
            Self::Png => png_decoder(bytes).read_header_info()?.size().into(),
            Self::Jpeg => {
                let (width, height) = jpeg_decoder(bytes, ColorSpace::RGBA)?.dimensions().ok_or("it has no size")?;
                [width as u32, height as u32]
            }
            Self::WebP => WebPDecoder::new(Cursor::new(bytes))?.dimensions().into(),
            Self::Ktx2 => super::ktx::size(bytes)?,
        })
    }

    pub(super) fn decode(self, bytes: &[u8], rgba: &mut [u8]) -> Result<(), Fault> {
        let pixels = rgba.len() / 4;
        let channels = match self {
            Self::Ktx2 => return super::ktx::decode(bytes, rgba),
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

pub(super) fn jpeg_decoder(bytes: &[u8], output: ColorSpace) -> Result<JpegDecoder<ZCursor<&[u8]>>, Fault> {
    let options = DecoderOptions::new_fast().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let options = options.jpeg_set_out_colorspace(output);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    // Untidy headers are common and harmless, but a lenient decoder fills cut-off pixels with grey and says nothing.
    decoder.set_options(options.set_strict_mode(true));
    Ok(decoder)
}

/// A decoder whose pixels are as near to RGBA as it can make them, and how many channels they have.
pub(super) fn jpeg_rgba_decoder(bytes: &[u8]) -> Result<(JpegDecoder<ZCursor<&[u8]>>, usize), Fault> {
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
