//! TIFF and BigTIFF: the first image, a row of strips or tiles at a time.

use std::{
    io::Cursor,
    panic::{AssertUnwindSafe, catch_unwind},
};

use tiff::{
    ColorType,
    decoder::{Decoder, DecodingSampleType, Limits, TiffCodingUnit},
    tags::Tag,
};

use super::codec::{Fault, linear_pixel};

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

/// The value of `ExtraSamples` for premultiplied alpha.
const ASSOCIATED: u16 = 1;

/// Bytes of one strip or tile: the largest image in RGBA.
const LARGEST_UNIT: u64 = 4 * crate::limits::IMAGE_PIXELS;

/// CMYK and alpha.
const MOST_CHANNELS: usize = 5;

/// How a pixel's samples are to be read.
struct Samples {
    colour: ColorType,
    kind: DecodingSampleType,
    is_premultiplied: bool,
    is_colour: bool,
}

pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    Ok(open(bytes, true)?.0.dimensions()?.into())
}

/// Roughly the bytes that [`rows`] holds: one strip, or a row of tiles.
pub(super) fn memory(bytes: &[u8]) -> Result<u64, Fault> {
    let mut decoder = open(bytes, true)?.0;
    let ((width, _), (unit_width, rows)) = (decoder.dimensions()?, decoder.chunk_data_dimensions(0));
    let band = if unit_width < width { 4 * u64::from(width) * u64::from(rows) } else { 0 };
    Ok(decoder.image_coding_unit_layout(TiffCodingUnit(0))?.complete_len as u64 + band)
}

/// Gives `take` whole rows of RGBA, from the top.
pub(super) fn rows(bytes: &[u8], is_colour: bool, take: &mut dyn FnMut(&[u8])) -> Result<(), Fault> {
    let (mut decoder, samples) = open(bytes, is_colour)?;
    let ((width, height), (unit_width, unit_height)) = (decoder.dimensions()?, decoder.chunk_dimensions());
    let across = width.div_ceil(unit_width.max(1));
    let units = across * height.div_ceil(unit_height.max(1));
    // Each plane's bytes, and the length of its rows.
    let mut planes =
        vec![(Vec::new(), 0); decoder.image_coding_unit_layout(TiffCodingUnit(0))?.planes.min(MOST_CHANNELS)];
    let mut band = Vec::new();
    for unit in 0..units {
        // One at a time, because the decoder mistakes the height of later planes' last tiles when it reads all at once.
        for (chunk, (bytes, stride)) in (unit..=u32::MAX).step_by(units as usize).zip(&mut planes) {
            let layout = decoder.image_chunk_buffer_layout(chunk)?;
            if layout.len as u64 > LARGEST_UNIT {
                return Err("a strip or tile is over 4 GiB".into());
            } else if bytes.len() != layout.len {
                // Fresh zeros take no memory until they are written, which a false header never comes to.
                *bytes = vec![0; layout.len];
            }
            // It asserts what it should check.
            let read = catch_unwind(AssertUnwindSafe(|| decoder.read_chunk_bytes(chunk, bytes)));
            read.map_err(|_| "its tags contradict each other")??;
            *stride = layout.row_stride.map_or(0, usize::from);
        }
        let ((columns, rows), left) = (decoder.chunk_data_dimensions(unit), (unit % across * unit_width) as usize);
        // Strips need no band.
        let band_rows = if across == 1 { 1 } else { rows as usize };
        band.resize(width as usize * band_rows, [0; 4]);
        for row in 0..rows as usize {
            let pixels = &mut band[row % band_rows * width as usize + left..][..columns as usize];
            let row: Vec<&[u8]> =
                planes.iter().map(|(bytes, stride)| bytes.get(row * stride..).unwrap_or(&[])).collect();
            samples.convert(&row, pixels).ok_or("a row is cut off")?;
            if across == 1 {
                take(band.as_flattened());
            }
        }
        if across > 1 && unit % across == across - 1 {
            take(band.as_flattened());
        }
    }
    Ok(())
}

fn open(bytes: &[u8], is_colour: bool) -> Result<(Tiff<'_>, Samples), Fault> {
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let extra: Option<Vec<u16>> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?;
    let mut decoder = decoder.with_limits(limits);
    let (colour, kind) = (decoder.colortype()?, decoder.image_chunk_buffer_layout(0)?.sample_type);
    let is_known = |kind: &DecodingSampleType| match (kind, colour.bit_depth()) {
        (DecodingSampleType::U8, 1 | 2 | 4) => matches!(colour, ColorType::Gray(_)),
        (DecodingSampleType::U8, 8) | (DecodingSampleType::U16, 16) | (DecodingSampleType::F32, 32) => true,
        _ => false,
    };
    let kind = kind
        .filter(is_known)
        .filter(|_| usize::from(colour.num_samples()) <= MOST_CHANNELS && !matches!(colour, ColorType::Lab(_)));
    let kind =
        kind.ok_or_else(|| format!("its pixels, {colour:?}, are not 8-bit, 16-bit or 32-bit float RGB or grey"))?;
    let is_premultiplied = extra.is_some_and(|extra| extra.first() == Some(&ASSOCIATED));
    Ok((decoder, Samples { colour, kind, is_premultiplied, is_colour }))
}

impl Samples {
    /// `planes` holds the row once, or once for each channel.
    fn convert(&self, planes: &[&[u8]], pixels: &mut [[u8; 4]]) -> Option<()> {
        let (channels, bits) = (usize::from(self.colour.num_samples()), usize::from(self.colour.bit_depth()));
        match (self.colour, planes) {
            (ColorType::RGB(8), [row]) => {
                let row = row.as_chunks().0.get(..pixels.len())?;
                pixels.iter_mut().zip(row).for_each(|(pixel, &[red, green, blue])| *pixel = [red, green, blue, 255]);
            }
            (ColorType::RGBA(8), [row]) if !self.is_premultiplied => {
                pixels.copy_from_slice(row.as_chunks().0.get(..pixels.len())?);
            }
            _ => {
                for (column, pixel) in pixels.iter_mut().enumerate() {
                    let mut values = [1.0; MOST_CHANNELS];
                    for (channel, value) in values[..channels].iter_mut().enumerate() {
                        let (row, bit) = match planes {
                            [row] => (row, (column * channels + channel) * bits),
                            _ => (planes.get(channel)?, column * bits),
                        };
                        let bytes = row.get(bit / 8..)?;
                        *value = match self.kind {
                            DecodingSampleType::F32 => f32::from_ne_bytes(*bytes.first_chunk()?),
                            DecodingSampleType::U16 => f32::from(u16::from_ne_bytes(*bytes.first_chunk()?)) / 65535.0,
                            _ => {
                                f32::from(*bytes.first()? << (bit % 8) >> (8 - bits)) / f32::from(255_u8 >> (8 - bits))
                            }
                        };
                    }
                    *pixel = self.pixel(values);
                }
            }
        }
        Some(())
    }

    fn pixel(&self, [a, b, c, d, e]: [f32; MOST_CHANNELS]) -> [u8; 4] {
        const MIDDLE: f32 = 128.0 / 255.0;
        let rgba = match self.colour {
            ColorType::CMYK(_) | ColorType::CMYKA(_) => {
                [(1.0 - a) * (1.0 - d), (1.0 - b) * (1.0 - d), (1.0 - c) * (1.0 - d), e]
            }
            ColorType::YCbCr(_) => {
                let [blue, red] = [b - MIDDLE, c - MIDDLE];
                [a + 1.402 * red, a - 0.344_136 * blue - 0.714_136 * red, a + 1.772 * blue, 1.0]
            }
            _ if self.colour.num_samples() <= 2 => [a, a, a, b],
            _ => [a, b, c, d],
        };
        // Whole numbers are on the sRGB curve already.
        linear_pixel(rgba, self.is_premultiplied, self.is_colour && matches!(self.kind, DecodingSampleType::F32))
    }
}
