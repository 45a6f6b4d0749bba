//! A whole file in memory, to be sent somewhere instead of saved.

use crate::schedule::Job;
use crate::{Format, OnProgress, OutputError, OutputOptions, Source, flat};

/// Paints the source, or the region that `options` names, as the bytes of a PNG or JPEG file.
pub fn encode(
    source: &dyn Source,
    format: Format,
    options: &OutputOptions,
    on_progress: &mut OnProgress<'_>,
) -> Result<Vec<u8>, OutputError> {
    let write = match format {
        Format::Png => flat::png::write,
        Format::Jpeg => flat::jpeg::write,
        _ => return Err(OutputError::Usage(format!("{format} can be written only to a file"))),
    };
    let (region, pixels) = (options.region_of(source.size())?, format.pixel_format(source.has_alpha(), options));
    format.check_size(region.size(), pixels)?;
    let (bands, mut file) = (flat::bands(format, region, pixels), Vec::new());
    write(bands, &mut Job { schedule: bands.schedule(pixels, options), source, on_progress }, options, &mut file)?;
    Ok(file)
}
