//! Formats that hold one picture, row by row.

mod bands;
pub mod bmp;
mod exr;
pub mod jpeg;
pub mod png;
pub mod webp;

pub use bands::Bands;

use crate::destination::Destination;
use crate::schedule::Job;
use crate::{Format, OutputError, OutputOptions, PixelFormat, Region};

pub fn bands(format: Format, region: Region, pixels: PixelFormat) -> Bands {
    match format {
        Format::Jpeg => Bands::fixed(region, crate::codec::jpeg::STRIP_ROWS),
        Format::Exr => Bands::fixed(region, exr::BLOCK_ROWS),
        Format::WebP => Bands::fixed(region, webp::GROUP_ROWS),
        _ => Bands::free(region, pixels),
    }
}

pub fn write(
    format: Format,
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut Destination,
) -> Result<(), OutputError> {
    let write = match format {
        Format::Png => png::write,
        Format::Jpeg => jpeg::write,
        Format::Bmp => bmp::write,
        Format::WebP => webp::write,
        Format::Exr => exr::write,
        Format::Tiff | Format::DeepZoom | Format::PmTiles | Format::Xyz | Format::Shard => {
            unreachable!("{format} is tiled")
        }
        Format::Dds | Format::Ktx2 => unreachable!("{format} is a texture"),
    };
    write(bands, job, options, file)
}
