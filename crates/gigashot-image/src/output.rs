//! A job that has been checked and is ready to run.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::destination::{Destination, check_file, is_stream};
use crate::flat::{self, Bands};
use crate::schedule::{Job, Schedule};
use crate::{
    BitDepth, ByteSize, Fingerprint, Format, OnProgress, OutputError, OutputOptions, PixelFormat, Size, Source,
};

/// An image file or pyramid to be written. Its [`Display`](fmt::Display) form says what the job will take.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    format: Format,
    source_size: Size,
    has_alpha: bool,
    options: OutputOptions,
    bands: Bands,
    schedule: Schedule,
}

impl Output {
    /// Finds what can be found before the picture's size is known: an unknown format, options that it cannot honour,
    /// a place that cannot be written. Leaves nothing behind.
    pub fn check(path: impl AsRef<Path>, _options: &OutputOptions) -> Result<Format, OutputError> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        if !is_stream(path) {
            check_file(path).map_err(|error| OutputError::from(error).at(path))?;
        }
        Ok(format)
    }

    /// Plans to write a source of this size, and checks the format's limits. Writes nothing.
    pub fn plan(
        path: impl AsRef<Path>,
        size: Size,
        has_alpha: bool,
        options: &OutputOptions,
    ) -> Result<Self, OutputError> {
        let path = path.as_ref().to_owned();
        let format = Format::of(&path)?;
        let region = options.region_of(size)?;
        let pixel_format = match (options.bit_depth.unwrap_or_default(), has_alpha) {
            (BitDepth::Eight, false) => PixelFormat::Rgb8,
            (BitDepth::Eight, true) => PixelFormat::Rgba8,
            (BitDepth::Sixteen, false) => PixelFormat::Rgb16,
            (BitDepth::Sixteen, true) => PixelFormat::Rgba16,
        };
        let bands = Bands::free(region, pixel_format);
        let schedule = bands.schedule(pixel_format, options);
        Ok(Self { path, format, source_size: size, has_alpha, options: options.clone(), bands, schedule })
    }

    /// The kind of output.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size of what is written: the region's, if there is one.
    pub fn size(&self) -> Size {
        self.schedule.region.size()
    }

    /// The most memory that pixels on their way to the file take. The source's own comes on top.
    pub fn memory(&self) -> ByteSize {
        ByteSize(self.schedule.memory())
    }

    /// Whether an interrupted run can be resumed. If not, [`Self::save`] does not read its fingerprint.
    pub fn is_resumable(&self) -> bool {
        false
    }

    /// What the user should know before the job starts: why it cannot resume, or who will not read the file.
    pub fn notes(&self, _fingerprint: &Fingerprint) -> Vec<String> {
        let Size { width, height } = self.size();
        let past_libpng = self.format == Format::Png && width.max(height) > 1_000_000;
        Vec::from_iter(past_libpng.then(|| "most programs refuse a PNG with a side past 1,000,000 pixels".into()))
    }

    /// Paints the source and writes it. The output appears only when it is whole; until then, and after any failure,
    /// an older one is untouched.
    pub fn save(
        &self,
        source: &dyn Source,
        _fingerprint: &Fingerprint,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), OutputError> {
        if (source.size(), source.has_alpha()) != (self.source_size, self.has_alpha) {
            return Err(OutputError::Usage("the source's size or alpha is not what was planned".into()));
        }
        self.write(&mut Job { schedule: self.schedule, source, on_progress }).map_err(|error| error.at(&self.path))
    }

    fn write(&self, job: &mut Job<'_, '_>) -> Result<(), OutputError> {
        let mut file = Destination::create(&self.path)?;
        flat::png::write(self.bands, job, &self.options, &mut file)?;
        Ok(file.finish()?)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.size();
        writeln!(out, "output   {}", self.path.display())?;
        writeln!(out, "pixels   {size} ({:.1} megapixels)", size.area() as f64 / 1e6)?;
        writeln!(out, "tiles    {} bands", self.bands.regions().count())?;
        write!(out, "memory   up to {} on {} threads, besides the scene", self.memory(), self.schedule.threads)
    }
}
