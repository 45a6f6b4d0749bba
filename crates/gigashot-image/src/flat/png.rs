//! A PNG file, a chunk of rows at a time.

use std::io::Write;

use super::Bands;
use crate::codec::png::{self, Stream};
use crate::schedule::Job;
use crate::{OutputError, OutputOptions};

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut (impl Write + Send),
) -> Result<(), OutputError> {
    let effort = options.compression.unwrap_or_default();
    let mut stream = Stream::begin(job.schedule.region.size(), job.schedule.format, options.dpi, file)?;
    bands.run(
        job,
        |chunk| Ok(png::encode_rows(chunk.band, chunk.rows, effort, chunk.scratch, chunk.out)),
        |sum, bytes| {
            stream.add(sum);
            Ok(file.write_all(bytes)?)
        },
    )?;
    Ok(stream.end(file)?)
}
