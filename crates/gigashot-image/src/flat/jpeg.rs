//! A JPEG file, joined from strips at restart markers.

use std::io::Write;

use super::Bands;
use crate::codec::jpeg::{self, Jpeg};
use crate::schedule::Job;
use crate::{OutputError, OutputOptions, Quality};

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut (impl Write + Send),
) -> Result<(), OutputError> {
    let quality = options.quality.unwrap_or_default();
    // Halved colour shows on a render's sharp edges, so only a small file is worth it.
    let jpeg = Jpeg { quality, halves_colour: quality < Quality::default() };
    file.write_all(&jpeg.header_for_strips(job.schedule.region.size(), options.dpi))?;
    let mut strips = 0;
    bands.run(
        job,
        |chunk| {
            jpeg.scan(chunk.pixels(), chunk.scratch, chunk.out);
            Ok(())
        },
        |(), strip| {
            if strips > 0 {
                file.write_all(&jpeg::restart(strips))?;
            }
            strips += 1;
            Ok(file.write_all(strip)?)
        },
    )?;
    Ok(file.write_all(&jpeg::END)?)
}
