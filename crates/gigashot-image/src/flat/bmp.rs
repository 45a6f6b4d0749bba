//! An uncompressed BMP file, top row first.

use std::io::Write;

use super::Bands;
use crate::destination::Destination;
use crate::schedule::Job;
use crate::{Dpi, OutputError, OutputOptions, PixelFormat, Size};

/// Only version 5 can speak of alpha and sRGB, but GDAL 3.6 and many engines read only the short header. Without a
/// tag, sRGB is what readers assume.
fn header_length(format: PixelFormat) -> u32 {
    if format.has_alpha() { 124 } else { 40 }
}

fn stride(size: Size, format: PixelFormat) -> usize {
    (size.width as usize * format.bytes()).next_multiple_of(4)
}

pub fn file_length(size: Size, format: PixelFormat) -> u64 {
    u64::from(14 + header_length(format)) + stride(size, format) as u64 * u64::from(size.height)
}

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut Destination,
) -> Result<(), OutputError> {
    const BIT_FIELDS: u32 = 3;
    const PERCEPTUAL: u32 = 4;
    let (size, format) = (job.schedule.region.size(), job.schedule.format);
    let (length, per_metre) = (file_length(size, format) as u32, options.dpi.map_or(0, Dpi::per_metre));
    let (method, start) = (if format.has_alpha() { BIT_FIELDS } else { 0 }, 14 + header_length(format));
    let fields = [
        &[length, 0, start][..],
        &[header_length(format), size.width, size.height.wrapping_neg(), 1 | (8 * format.bytes() as u32) << 16],
        &[method, length - start, per_metre, per_metre, 0, 0],
        &[0xff << 16, 0xff << 8, 0xff, 0xff << 24],
        &[u32::from_be_bytes(*b"sRGB")],
        &[0; 12],
        &[PERCEPTUAL, 0, 0, 0],
    ];
    file.write_all(b"BM")?;
    fields.concat()[..start as usize / 4].iter().try_for_each(|field| file.write_all(&field.to_le_bytes()))?;
    bands.run(
        job,
        |chunk| {
            for y in chunk.rows {
                let (row, padding) = chunk.out.grow(stride(size, format)).split_at_mut(chunk.band.stride());
                padding.fill(0);
                if format.has_alpha() {
                    blue_first::<4>(chunk.band.row(y), row)
                } else {
                    blue_first::<3>(chunk.band.row(y), row)
                }
            }
            Ok(())
        },
        |(), rows| Ok(file.write_all(rows)?),
    )
}

fn blue_first<const N: usize>(row: &[u8], out: &mut [u8]) {
    for (pixel, out) in row.as_chunks::<N>().0.iter().zip(out.as_chunks_mut::<N>().0) {
        *out = *pixel;
        out.swap(0, 2);
    }
}
