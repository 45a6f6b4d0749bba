//! True-scale maps, orthophotos and sections, with the transform that puts world points on them.

mod field;
mod files;
mod frame;
mod heights;
mod markers;
mod merged;
mod options;
mod outlines;
mod project;
mod roofs;
mod section;
mod sheet;
mod slab;
mod speck;
mod stale;
mod storeys;
mod survey;
mod triangles;
mod vantage;
mod world_file;

use std::{path::Path, sync::Arc};

pub(crate) use files::floor_folder;
use gigashot_draw::Overlay;
pub use gigashot_image::{Crs, Georeference};
use gigashot_image::{Format, Image, ImageSize, OnProgress, PixelFormat, Size, Source};
pub use gigashot_map::{Floor, MapInfo};
use glam::DVec3;
pub(crate) use merged::MergedMap;
pub use options::{Below, Floors, MapOptions, Rectangle};
pub use project::{Level, read_project};
pub use storeys::Storey;
pub use survey::{CutLine, Depths, Offset, Plane, Scale};

use self::{frame::Frame, markers::Marker, sheet::Sheet};
use crate::{
    Error, Surface, World,
    compass::Compass,
    error::tolerate,
    options::{Up, require},
    overlay::Artwork,
    render::check_output,
    scene,
    subject::Subject,
    threads::on_threads,
};

/// A map whose frame and floors are settled. Made by [`World::map`].
pub struct Map<'a> {
    world: &'a World,
    subject: Arc<Subject>,
    options: MapOptions,
    frame: Frame,
    storeys: Vec<Storey>,
    markers: Vec<Marker>,
    artwork: Artwork,
    warnings: Vec<String>,
}

/// A map in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakedMap {
    /// Its transform and floors.
    pub info: MapInfo,
    /// One for each floor.
    pub images: Vec<Image>,
    /// What does not show as the scene or the options meant.
    pub warnings: Vec<String>,
}

impl World {
    /// Frames a map and finds its floors. Nothing is drawn yet.
    pub fn map(&self, options: &MapOptions) -> Result<Map<'_>, Error> {
        self.map_in_blocks(options, options.output.pixel_format.is_some())
    }

    /// Like [`World::map`], for an output that is known: a texture's sides are then multiples of 4, as GPUs want.
    pub fn map_for(&self, output: impl AsRef<Path>, options: &MapOptions) -> Result<Map<'_>, Error> {
        self.map_in_blocks(options, Format::of(output.as_ref())?.is_texture())
    }

    /// Like [`World::open`], but first finds all that is wrong with a map's options and its output.
    pub fn open_for_map(
        scenes: impl IntoIterator<Item = impl AsRef<Path>>,
        output: impl AsRef<Path>,
        options: &MapOptions,
    ) -> Result<Self, Error> {
        options.check()?;
        files::check_names(output.as_ref(), options)?;
        let largest = ImageSize::LongerSide(gigashot_image::MAX_SIDE);
        match check_output(
            output.as_ref(),
            if options.has_resolution() { largest } else { options.image_size() },
            options.background().has_alpha(),
            &options.output,
        ) {
            // With a resolution, only the level can tell whether the size will do.
            Err(Error::Output(gigashot_image::OutputError::Limit(_))) if options.has_resolution() => {}
            outcome => outcome?,
        }
        Self::open_with(scenes, &options.loading, &options.output)
    }

    fn map_in_blocks(&self, options: &MapOptions, is_texture: bool) -> Result<Map<'_>, Error> {
        options.check()?;
        self.check_loading(&options.loading)?;
        on_threads(&options.output, || {
            let (subject, options) = (self.surveyed(options)?, &options.for_scene(self.scene()));
            let mut output = options.output.clone();
            let frame = Frame::new(&subject, options, &mut output, if is_texture { 4 } else { 1 })?;
            require(
                options.crs.is_none() || frame.is_level(options),
                "--crs places an image on the ground, where a wall or a section does not lie; leave it out",
            )?;
            let storeys = storeys::storeys(&subject, &frame, options);
            let (markers, idle) = markers::gather(subject.scene(), &options.markers)?;
            let (name, mut warnings) = (subject.name(), subject.warnings().to_vec());
            warnings.extend(
                (options.bounds.is_none() && !options.is_section())
                    .then(|| speck::warning(&subject, options.up()))
                    .flatten(),
            );
            warnings.extend(idle.iter().map(|pattern| format!("{name}: --markers `{pattern}` matches no node")));
            let front = options.slab.unwrap_or_default().front;
            if let Some(cut) = storeys[0]
                .cut
                .filter(|&cut| frame.vantage.nearness(cut) + front < frame.heights[0] - 1e-3 * frame.resolution)
            {
                let (first, last) = frame.vantage.span(frame.heights);
                let what = if options.is_from_above() { "the level's heights run" } else { "along the view it runs" };
                let remedy = format!("{what} from {first} to {last}");
                return Err(Error::Missing(format!("{name}: a cut at {cut} leaves nothing to draw; {remedy}")));
            }
            let hint = if options.offset.is_some() { ", which with --offset are eastings and northings" } else { "" };
            warnings.extend(
                (!frame.shows(subject.hull())).then(|| format!("{name}: none of the level lies within --bounds{hint}")),
            );
            let artwork = Artwork::new(&options.overlay, frame.size)?;
            warnings.extend_from_slice(&artwork.warnings);
            let (warnings, options) = (tolerate(warnings, options.strict)?, MapOptions { output, ..options.clone() });
            Ok(Map { world: self, subject, options, frame, storeys, markers, artwork, warnings })
        })?
    }

    /// What a map draws, in the coordinates that its options speak of.
    fn surveyed(&self, options: &MapOptions) -> Result<Arc<Subject>, Error> {
        let subject = self.subject(&options.selection)?;
        let Some(Offset(origin)) = options.offset else { return Ok(subject) };
        let mut scene = self.scene().clone();
        let up = if Up::of(options.up, &scene) == Up::Y { scene::Up::Y } else { scene::Up::Z };
        scene.place_in_survey(up, origin)?;
        Ok(Arc::new(Subject::new(subject.name(), &Arc::new(scene), &options.selection)?))
    }
}

impl Map<'_> {
    /// The size of each whole image, of which the options may ask for only a region.
    pub fn size(&self) -> Size {
        self.frame.size
    }

    /// Whether the images need an alpha channel.
    pub fn has_alpha(&self) -> bool {
        self.options.background().has_alpha()
    }

    /// One for each image, sorted upward.
    pub fn storeys(&self) -> &[Storey] {
        &self.storeys
    }

    /// The warnings known before drawing, which may add more.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The transform and floors of the whole map. The images have no names yet.
    pub fn info(&self) -> MapInfo {
        let floors = self.storeys.iter().map(|&Storey { min, max, .. }| Floor { image: String::new(), min, max });
        let Size { width, height } = self.frame.size;
        MapInfo { width, height, world_to_pixel: self.frame.world_to_pixel(), floors: floors.collect() }
    }

    /// The same for the pixels that are written, which may be a region.
    fn written_info(&self) -> MapInfo {
        let mut info = self.info();
        if let Some(region) = self.options.output.region {
            (info.width, info.height) = (region.width, region.height);
            info.world_to_pixel[0][3] -= f64::from(region.x);
            info.world_to_pixel[1][3] -= f64::from(region.y);
        }
        info
    }

    /// Where the pixels that are written lie: at an easting and a northing if the view is straight down or up, and
    /// otherwise so far to the right and so far up.
    pub fn georeference(&self) -> Georeference {
        let (vantage, ground) = (&self.frame.vantage, Compass::new(self.options.up()));
        let (axes, origin) = match self.frame.is_level(&self.options) {
            true => (ground, DVec3::ZERO),
            false => (vantage.sheet, vantage.point(DVec3::ZERO)),
        };
        let pixel_to_ground = [axes.east, axes.north].map(|axis| self.written_along(axis, -axis.dot(origin)));
        Georeference { pixel_to_ground, crs: self.options.crs }
    }

    /// Like [`Frame::measured_along`], for the pixels that are written.
    fn written_along(&self, direction: DVec3, offset: f64) -> [f64; 3] {
        let [a, b, c] = self.frame.measured_along(direction, offset);
        let [x, y] = self.options.output.region.map_or([0; 2], |region| [region.x, region.y]).map(f64::from);
        [a, b, c + a * x + b * y]
    }

    /// Draws every floor into memory.
    pub fn bake(&self, format: PixelFormat, on_progress: &mut OnProgress<'_>) -> Result<BakedMap, Error> {
        let (mut images, mut warnings) = (Vec::new(), self.warnings.clone());
        for index in 0..self.storeys.len() {
            let sheet = self.prepare(index, format == PixelFormat::LinearRgbaF32, true)?;
            images.push(self.draw(sheet, &mut warnings, |source| {
                Ok(Image::paint(
                    source,
                    format,
                    &self.options.output,
                    &mut as_part(index, self.storeys.len(), on_progress),
                )?)
            })?);
        }
        Ok(BakedMap { info: self.written_info(), images, warnings })
    }

    /// Draws one floor into a surface of the map's size, and returns the warnings. Panics if there is no such floor.
    pub fn fill(
        &self,
        floor: usize,
        surface: &mut Surface<'_>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<String>, Error> {
        let (filled, warnings) =
            self.with_source(floor, |source| surface.fill(source, &self.options.output, on_progress))?;
        filled?;
        Ok(warnings)
    }

    /// Hands `consume` one floor as a source of pixels, for sinks of one's own. Returns its result and the warnings.
    /// Panics if there is no such floor.
    pub fn with_source<T>(
        &self,
        floor: usize,
        consume: impl FnOnce(&dyn Source) -> T,
    ) -> Result<(T, Vec<String>), Error> {
        let mut warnings = self.warnings.clone();
        Ok((self.draw(self.prepare(floor, false, true)?, &mut warnings, |source| Ok(consume(source)))?, warnings))
    }

    fn prepare(&self, index: usize, linear: bool, has_markers: bool) -> Result<Sheet, Error> {
        self.subject.scene().check_files()?;
        on_threads(&self.options.output, || self.sheet(index, linear, has_markers))?
    }

    /// Adds to `warnings` those that are new.
    fn draw<T>(
        &self,
        sheet: Sheet,
        warnings: &mut Vec<String>,
        consume: impl FnOnce(&dyn Source) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (renderer, more) = self.subject.renderer(self.frame.view(), sheet.settings, &self.options.output)?;
        for warning in tolerate([more, sheet.warnings].concat(), self.options.strict)? {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        consume(&Overlay::new(&renderer, &sheet.drawing)?)
    }
}

/// Reports the progress of one of `count` images as part of the whole map's.
fn as_part<'p>(index: usize, count: usize, on_progress: &'p mut OnProgress<'_>) -> Box<OnProgress<'p>> {
    let (index, count) = (index as u64, count as u64);
    Box::new(move |mut progress| {
        (progress.done, progress.total) = (index * progress.total + progress.done, count * progress.total);
        on_progress(progress)
    })
}

/// A text file, less the byte-order mark that some editors put first.
fn read_text(path: &Path) -> Result<String, Error> {
    let fault =
        |error| Error::File { path: path.into(), fault: format!("cannot read it: {error}; it should be UTF-8 text") };
    Ok(std::fs::read_to_string(path).map_err(fault)?.trim_start_matches('\u{feff}').into())
}
