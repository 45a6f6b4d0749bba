//! The best PNG, JPEG or WebP file within a number of bytes. The picture is painted once and encoded several times.

mod palette;

use std::fmt::Display;
use std::io::Write;
use std::ops::RangeInclusive;

use palette::Colours;

use crate::buffer::Buffer;
use crate::codec::png::{self, Stream};
use crate::codec::{Scratch, webp};
use crate::flat::{self, Bands};
use crate::pixels::Pixels;
use crate::schedule::Job;
use crate::{ByteSize, Compression, Format, OutputError, OutputOptions, Quality, Size, held};

/// What the search holds: the picture, the best file so far, the one being tried, and libwebp's own memory.
pub fn memory(format: Format, size: Size) -> u64 {
    size.area() * if format == Format::WebP { 40 } else { 12 }
}

pub fn check_size(size: Size) -> Result<(), OutputError> {
    if size.width.max(size.height) <= held::MAX_SIDE {
        return Ok(());
    }
    Err(OutputError::Limit(format!("{size} is too large for --max-bytes, which ends at 16,384 pixels a side")))
}

pub fn too_large(most: ByteSize, least: u64, form: impl Display) -> OutputError {
    OutputError::Limit(format!(
        "the picture does not fit in {most}: the least that it takes as {form} is {least} bytes ({}); \
         raise --max-bytes, or lower --size",
        ByteSize(least)
    ))
}

pub fn best_file(
    format: Format,
    most: ByteSize,
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
) -> Result<Vec<u8>, OutputError> {
    let options = OutputOptions { compression: options.compression.or(Some(Compression::Small)), ..options.clone() };
    held::with_picture(bands, job, |picture, job| {
        let mut search = Search { format, most, picture, job, options, least: u64::MAX };
        search.best()?.ok_or_else(|| too_large(most, search.least, format))
    })
}

struct Search<'a, 'b, 'c> {
    format: Format,
    most: ByteSize,
    picture: Pixels<'a>,
    job: &'a mut Job<'b, 'c>,
    options: OutputOptions,
    /// The length of the lossless file or of the lowest setting's, whichever is less.
    least: u64,
}

impl Search<'_, '_, '_> {
    fn best(&mut self) -> Result<Option<Vec<u8>>, OutputError> {
        let highest = self.options.quality;
        if self.format != Format::Jpeg && highest.is_none() {
            let lossless = self.encode(None)?;
            self.least = lossless.len() as u64;
            if self.least <= self.most.0 {
                return Ok(Some(lossless));
            }
        }
        if self.format == Format::Png {
            let colours = Colours::of(self.picture, Scratch::for_this_cpu()?.isa);
            return self.highest_that_fits(
                colours.counts(),
                |count| libm::log(libm::log(count + 1.0)),
                |search, count| search.indexed(&colours, count),
            );
        }
        let qualities = 1..=highest.map_or(100, Quality::get).into();
        self.highest_that_fits(
            qualities,
            |quality| -libm::log(115.0 - quality),
            |search, quality| search.encode(Quality::new(quality as u8)),
        )
    }

    /// Finds the highest setting that fits, or one that fills the budget all but a fiftieth. It ends at the lowest if
    /// none fits. The logarithm of the length should rise about evenly with `scale`, so that few tries are needed.
    fn highest_that_fits(
        &mut self,
        settings: RangeInclusive<usize>,
        scale: fn(f64) -> f64,
        encode: impl Fn(&mut Self, usize) -> Result<Vec<u8>, OutputError>,
    ) -> Result<Option<Vec<u8>>, OutputError> {
        const MOST_GUESSES: usize = 6;
        let (lowest, scale) = (*settings.start(), |setting: usize| scale(setting as f64));
        let (mut untried, mut best) = (lowest..settings.end() + 1, None);
        // Each try's scale, and the logarithm of its share of the budget.
        let mut tries: Vec<[f64; 2]> = Vec::new();
        while !untried.is_empty() {
            let aim = match tries[..] {
                [.., [x0, y0], [x1, y1]] if tries.len() < MOST_GUESSES && (y1 - y0) / (x1 - x0) > 0.0 => {
                    x1 - y1 * (x1 - x0) / (y1 - y0)
                }
                _ => scale(untried.start).midpoint(scale(untried.end - 1)),
            };
            let setting = untried.clone().rfind(|&setting| scale(setting) <= aim).unwrap_or(untried.start);
            let bytes = encode(self, setting)?;
            let (length, most) = (bytes.len() as u64, self.most.0);
            tries.push([scale(setting), libm::log(length as f64 / most.max(1) as f64)]);
            if setting == lowest {
                self.least = self.least.min(length);
            }
            match length <= most {
                true if length >= most - most / 50 => return Ok(Some(bytes)),
                true => (untried.start, best) = (setting + 1, Some(bytes)),
                false => untried.end = setting,
            }
        }
        Ok(best)
    }

    /// The file at a quality, or lossless.
    fn encode(&mut self, quality: Option<Quality>) -> Result<Vec<u8>, OutputError> {
        let (picture, options, mut file) =
            (self.picture, OutputOptions { quality, ..self.options.clone() }, Vec::new());
        let bands = flat::bands(self.format, self.job.schedule.region, picture.format);
        match self.format {
            Format::Png => flat::png::write(bands, self.job, &options, &mut file)?,
            Format::Jpeg => flat::jpeg::write(bands, self.job, &options, &mut file)?,
            _ => {
                let effort = options.compression.unwrap_or_default();
                let encode = |_, _: &mut Scratch, out: &mut Buffer| Ok(webp::encode(picture, quality, effort, out)?);
                held::for_strips(self.job, 1, 1, encode, |(), bytes| Ok(file.write_all(bytes)?))?;
            }
        }
        Ok(file)
    }

    /// A PNG with a palette. It has no dither and no filter, which both cost more bytes than they are worth.
    fn indexed(&mut self, colours: &Colours, count: usize) -> Result<Vec<u8>, OutputError> {
        // Deflate loses about 1% in pieces of this many bytes.
        const STRIP: u32 = 128 << 10;
        let (picture, palette, effort) =
            (self.picture, colours.palette(count), self.options.compression.unwrap_or_default());
        let (Size { width, height }, mut file) = (picture.size, Vec::new());
        let mut stream = Stream::begin_indexed(picture.size, palette.entries(), self.options.dpi, &mut file)?;
        let encode = |rows, scratch: &mut Scratch, out: &mut Buffer| {
            let indices = palette.indices(picture.slice(rows));
            Ok(png::encode_indices(&indices, width, palette.entries().len(), effort, scratch, out))
        };
        held::for_strips(self.job, height, STRIP.div_ceil(width), encode, |sum, bytes| {
            stream.add(sum);
            Ok(file.write_all(bytes)?)
        })?;
        stream.end(&mut file)?;
        Ok(file)
    }
}
