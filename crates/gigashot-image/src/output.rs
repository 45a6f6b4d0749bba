//! A job that has been checked and is ready to run.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::destination::{Destination, check_file, is_stream};
use crate::flat::{self, Bands};
use crate::pyramid::{self, Page, Pyramid};
use crate::schedule::{Job, Schedule};
use crate::texture::Texture;
use crate::{ByteSize, Fingerprint, Format, OnProgress, OutputError, OutputOptions, PixelFormat, Size, Source, budget};

/// What a TIFF of [values](Output::plan_values) holds where there is none.
pub const NO_DATA: f32 = f32::MIN;

/// An image file or pyramid to be written. Its [`Display`](fmt::Display) form says what the job will take.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    format: Format,
    source_size: Size,
    has_alpha: bool,
    options: OutputOptions,
    layout: Layout,
    schedule: Schedule,
    page: Page,
}

#[derive(Clone, Debug)]
enum Layout {
    Flat(Bands),
    Tiled(Pyramid),
    Texture(Bands, Texture),
    /// The best file within so many bytes.
    Budgeted(Bands, ByteSize),
}

impl Output {
    /// Finds what can be found before the picture's size is known: an unknown format, options that it cannot honour,
    /// a place that cannot be written. Leaves nothing behind.
    pub fn check(path: impl AsRef<Path>, options: &OutputOptions) -> Result<Format, OutputError> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        format.check_options(options, options.tile_format)?;
        check_place(path, format).map_err(|error| OutputError::from(error).at(path))?;
        Ok(format)
    }

    /// Plans to write a source of this size, and checks the format's limits. Writes nothing.
    pub fn plan(
        path: impl AsRef<Path>,
        size: Size,
        has_alpha: bool,
        options: &OutputOptions,
    ) -> Result<Self, OutputError> {
        let format = Format::of(path.as_ref())?;
        Self::plan_as(path.as_ref(), format, size, (format.pixel_format(has_alpha, options), has_alpha), options)
    }

    /// Plans a TIFF with one 32-bit float a pixel, such as a height or a depth. The source must have alpha, and paints
    /// [`PixelFormat::LinearRgbaF32`]: red over alpha is the value, and an alpha of 0 gives [`NO_DATA`].
    pub fn plan_values(path: impl AsRef<Path>, size: Size, options: &OutputOptions) -> Result<Self, OutputError> {
        if Format::of(path.as_ref())? != Format::Tiff || options.bit_depth.is_some() {
            return Err(OutputError::Usage("measurements are 32-bit floats; write .tif, with no --bit-depth".into()));
        }
        Self::plan_as(path.as_ref(), Format::Tiff, size, (PixelFormat::LinearRgbaF32, true), options)
    }

    fn plan_as(
        path: &Path,
        format: Format,
        size: Size,
        (pixels, has_alpha): (PixelFormat, bool),
        options: &OutputOptions,
    ) -> Result<Self, OutputError> {
        format.check_options(options, Some(pyramid::tile_format(has_alpha, options)))?;
        let region = options.region_of(size)?;
        format.check_size(region.size(), pixels)?;
        let (layout, schedule) = if format.is_tiled() {
            let pyramid = Pyramid::new(format, region, pixels, options);
            (Layout::Tiled(pyramid), pyramid.schedule(options))
        } else {
            let bands = flat::bands(format, region, pixels);
            let layout = match options.max_bytes {
                _ if format.is_texture() => {
                    Layout::Texture(bands, Texture::plan(format, region.size(), has_alpha, options)?)
                }
                Some(most) => budget::check_size(region.size()).map(|()| Layout::Budgeted(bands, most))?,
                None => Layout::Flat(bands),
            };
            (layout, bands.schedule(pixels, options))
        };
        Ok(Self {
            path: path.into(),
            format,
            source_size: size,
            has_alpha,
            options: options.clone(),
            layout,
            schedule,
            page: Page::default(),
        })
    }

    /// Adds to the page of an XYZ folder. A shard keeps the page's data for the merge; other formats have no page.
    #[must_use]
    pub fn with_page(self, page: Page) -> Self {
        Self { page, ..self }
    }

    /// The kind of output.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size of what is written: the region's, if there is one.
    pub fn size(&self) -> Size {
        self.schedule.region.size()
    }

    /// The form in which the source is asked to paint. Each pixel is asked for once at most.
    pub fn pixel_format(&self) -> PixelFormat {
        self.schedule.format
    }

    /// Grows in the order in which the source's pixels are asked for: from the top down or, if the format
    /// [is tiled](Format::is_tiled), finishing each aligned square of a power of two before the next.
    pub fn turn_of(&self, [x, y]: [u32; 2]) -> u64 {
        match &self.layout {
            Layout::Tiled(pyramid) => pyramid.turn_of([x, y]),
            _ => y.into(),
        }
    }

    /// The side of its tiles and, unless they are TIFF's lossless ones, their format: what shards need to be copied in.
    pub fn tiles(&self) -> Option<(u32, Option<crate::TileFormat>)> {
        if let Layout::Tiled(pyramid) = &self.layout { Some(pyramid.tiles()) } else { None }
    }

    /// The most memory that pixels on their way to the file take. The source's own comes on top.
    pub fn memory(&self) -> ByteSize {
        let held = match &self.layout {
            Layout::Tiled(pyramid) => pyramid.memory(),
            Layout::Flat(_) if self.format == Format::WebP => flat::webp::memory(self.size(), &self.options),
            Layout::Flat(_) => 0,
            Layout::Texture(_, texture) => texture.memory(),
            Layout::Budgeted(..) => budget::memory(self.format, self.size()),
        };
        ByteSize(self.schedule.memory() + held)
    }

    /// Whether an interrupted run can be resumed. If not, [`Self::save`] does not read its fingerprint.
    pub fn is_resumable(&self) -> bool {
        self.format.is_tiled()
    }

    /// What the user should know before the job starts: why it cannot resume, or who will not read the file.
    pub fn notes(&self, fingerprint: &Fingerprint) -> Vec<String> {
        let Size { width, height } = self.size();
        Vec::from_iter(match &self.layout {
            Layout::Tiled(pyramid) if self.options.resume => pyramid.why_afresh(&self.path, fingerprint),
            Layout::Texture(_, texture) => texture.note(),
            _ if self.format == Format::Png && width.max(height) > 1_000_000 => {
                Some("most programs refuse a PNG with a side past 1,000,000 pixels; they read .tif".into())
            }
            _ => None,
        })
    }

    /// Paints the source and writes it. The output appears only when it is whole; until then, and after any failure,
    /// an older one is untouched.
    pub fn save(
        &self,
        source: &dyn Source,
        fingerprint: &Fingerprint,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), OutputError> {
        self.run(source, Some(fingerprint), on_progress)
    }

    /// Like [`Self::save`], for a source that cannot be had again: a failure leaves no work behind to be resumed.
    pub fn save_once(&self, source: &dyn Source, on_progress: &mut OnProgress<'_>) -> Result<(), OutputError> {
        if self.options.resume || self.options.shard.is_some() {
            return Err(OutputError::Usage("this picture cannot be resumed or made in shards".into()));
        }
        self.run(source, None, on_progress)
    }

    fn run(
        &self,
        source: &dyn Source,
        fingerprint: Option<&Fingerprint>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), OutputError> {
        if (source.size(), source.has_alpha()) != (self.source_size, self.has_alpha) {
            return Err(OutputError::Usage("the source's size or alpha is not what was planned".into()));
        }
        let mut job = Job { schedule: self.schedule, source, on_progress };
        self.write(&mut job, fingerprint).map_err(|error| error.at(&self.path))
    }

    fn write(&self, job: &mut Job<'_, '_>, fingerprint: Option<&Fingerprint>) -> Result<(), OutputError> {
        check_place(&self.path, self.format)?;
        let Self { path, format, options, .. } = self;
        match self.layout {
            Layout::Tiled(pyramid) => pyramid.write(path, job, (options, &self.page), fingerprint),
            Layout::Flat(bands) => self.write_file(|file| flat::write(*format, bands, job, options, file)),
            Layout::Texture(bands, texture) => self.write_file(|file| texture.write(bands, job, file)),
            Layout::Budgeted(bands, most) => {
                let bytes = budget::best_file(*format, most, bands, job, options)?;
                self.write_file(|file| Ok(file.write_all(&bytes)?))
            }
        }
    }

    fn write_file(&self, write: impl FnOnce(&mut Destination) -> Result<(), OutputError>) -> Result<(), OutputError> {
        let mut file = Destination::create(&self.path)?;
        write(&mut file)?;
        Ok(file.finish()?)
    }
}

fn check_place(path: &Path, format: Format) -> io::Result<()> {
    match format {
        _ if is_stream(path) && format.streams() => Ok(()),
        _ if is_stream(path) => Err(io::Error::other(format!("{format} needs a real file, not a pipe or device"))),
        Format::Xyz | Format::DeepZoom => pyramid::check_folder_place(path, format),
        _ => check_file(path),
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, pixels) = (self.size(), self.schedule.format);
        let stored = match (pixels, self.format.is_float()) {
            (PixelFormat::LinearRgbaF32, true) => 8,
            (PixelFormat::LinearRgbaF32, false) => 4,
            _ => pixels.bytes() as u64,
        };
        let raw = ByteSize(size.area() * stored);
        writeln!(out, "output   {} ({})", self.path.display(), self.format)?;
        writeln!(out, "pixels   {size} ({:.1} megapixels, {raw} before compression)", size.area() as f64 / 1e6)?;
        if let Some(dpi) = self.options.dpi.map(crate::Dpi::get) {
            let [width, height] = [size.width, size.height].map(|side| f64::from(side) / dpi);
            let millimetres = format!("{:.0}x{:.0} mm", width * 25.4, height * 25.4);
            writeln!(out, "print    {millimetres} ({width:.1}x{height:.1} in) at {dpi} dpi")?;
        }
        match &self.layout {
            Layout::Texture(_, texture) => writeln!(out, "texture  {texture}")?,
            Layout::Budgeted(_, most) => writeln!(out, "file     the best within {most}")?,
            Layout::Flat(bands) => writeln!(out, "tiles    {} bands of full width", bands.regions().count())?,
            Layout::Tiled(pyramid) => writeln!(out, "tiles    {pyramid}")?,
        }
        write!(out, "memory   up to {} on {} threads, besides the scene", self.memory(), self.schedule.threads)
    }
}
