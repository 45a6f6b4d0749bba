//! Decoding a row at a time, so that a large picture is never whole in memory.

use zune_jpeg::{ScanlineReadStatus, ScanlineStatus, zune_core::colorspace::ColorSpace};

use super::{
    Image,
    codec::{Codec, Fault, jpeg_decoder, jpeg_rgba_decoder, png_decoder, to_rgba},
    undecodable,
};
use crate::Error;

/// Pixels decoded before the file's pages are handed back.
const PIXELS_PER_RELEASE: usize = 1 << 24;

/// More than a JPEG decoder yields at a time, so that it writes to our rows directly.
const JPEG_ROWS: usize = 36;

impl Image {
    /// Gives each row to `take`, from the top, as 8-bit RGBA with straight alpha.
    ///
    /// Fails, with a message that names the image, if its data is damaged beyond the header.
    pub fn decode_rows(&self, take: &mut dyn FnMut(&[[u8; 4]])) -> Result<(), Error> {
        let [width, height] = self.size.map(|side| side as usize);
        let mut pixels = 0;
        let mut take = |rows: &[u8]| {
            rows.as_chunks().0.chunks(width).for_each(&mut *take);
            pixels += rows.len() / 4;
            if pixels > PIXELS_PER_RELEASE {
                self.bytes.release();
                pixels = 0;
            }
        };
        let decoded = match self.codec {
            None => {
                take(&self.bytes);
                Ok(())
            }
            Some(Codec::Jpeg) => jpeg_rows(&self.bytes, width, &mut take),
            Some(Codec::Png) if self.decoding_memory() == 0 => png_rows(&self.bytes, width, &mut take),
            Some(Codec::Tiff { is_colour }) => super::tiff::rows(&self.bytes, is_colour, &mut take),
            Some(_) => {
                let mut rgba = vec![0; 4 * width * height];
                self.decode_into(&mut rgba)?;
                take(&rgba);
                Ok(())
            }
        };
        self.bytes.release();
        decoded.map_err(|fault| undecodable(&self.name, &fault))
    }

    /// Roughly how long [`Self::decode_rows`] takes, in no unit.
    pub fn decoding_work(&self) -> u64 {
        self.pixels() + 3 * self.bytes.len() as u64
    }

    /// Roughly the bytes that [`Self::decode_rows`] holds, besides a few rows: none for plain JPEG and PNG.
    pub fn decoding_memory(&self) -> u64 {
        let is_whole = match self.codec {
            None => false,
            Some(Codec::Jpeg) => jpeg_decoder(&self.bytes, ColorSpace::RGB)
                .is_ok_and(|decoder| decoder.buffers_all_coefficients() == Some(true)),
            Some(Codec::Png) => png_decoder(&self.bytes).read_header_info().is_ok_and(|info| info.interlaced),
            Some(Codec::Tiff { .. }) => return super::tiff::memory(&self.bytes).unwrap_or(0),
            // These hold a second picture as well.
            Some(Codec::Exr { .. } | Codec::Made(_)) => return 10 * self.pixels(),
            Some(_) => true,
        };
        if is_whole { 6 * u64::from(self.size[0]) * u64::from(self.size[1]) } else { 0 }
    }
}

fn png_rows(bytes: &[u8], width: usize, take: &mut dyn FnMut(&[u8])) -> Result<(), Fault> {
    let mut reader = png_decoder(bytes).read_info()?;
    let (channels, mut row) = (reader.output_color_type().0.samples(), vec![0; 4 * width]);
    let mut rows = reader.info().height;
    while reader.read_row(&mut row[..channels * width])?.is_some() {
        to_rgba(&mut row, channels);
        take(&row);
        rows -= 1;
    }
    if rows == 0 { Ok(()) } else { Err("its first frame is smaller than the image".into()) }
}

fn jpeg_rows(bytes: &[u8], width: usize, take: &mut dyn FnMut(&[u8])) -> Result<(), Fault> {
    const CUT_SHORT: &str = "its data ends early";
    let (mut decoder, channels) = jpeg_rgba_decoder(bytes)?;
    let (mut session, mut band) = (decoder.scanline_output(), vec![0; 4 * width * JPEG_ROWS]);
    loop {
        match session.read_scanlines(&mut band[..channels * width * JPEG_ROWS], channels * width)? {
            ScanlineReadStatus::RowsProcessed { rows } => {
                to_rgba(&mut band[..4 * width * rows], channels);
                take(&band[..4 * width * rows]);
            }
            ScanlineReadStatus::Complete => break,
            _ => return Err(CUT_SHORT.into()),
        }
    }
    if session.finish()? == ScanlineStatus::Complete { Ok(()) } else { Err(CUT_SHORT.into()) }
}
