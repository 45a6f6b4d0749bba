//! True-scale maps from above, with the transform that puts world points on them.

mod field;
mod files;
mod frame;
mod markers;
mod merged;
mod options;
mod outlines;
mod project;
mod section;
mod sheet;
mod speck;
mod storeys;
mod triangles;

use std::{path::Path, sync::Arc};

use gigashot_draw::Overlay;
use gigashot_image::{Format, Image, ImageSize, OnProgress, PixelFormat, Size, Source};
pub use gigashot_map::{Floor, MapInfo};
pub(crate) use merged::MergedMap;
pub use options::{Below, Floors, MapOptions, Rectangle};
pub use project::{Level, read_project};
pub use storeys::Storey;

use self::{frame::Frame, markers::Marker, sheet::Sheet};
use crate::{
    Error, Surface, World, error::tolerate, overlay::Artwork, render::check_output, subject::Subject,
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
            options.resolution.map_or(options.image_size(), |_| largest),
            options.background().has_alpha(),
            &options.output,
        ) {
            // With a resolution, only the level can tell whether the size will do.
            Err(Error::Output(gigashot_image::OutputError::Limit(_))) if options.resolution.is_some() => {}
            outcome => outcome?,
        }
        Self::open_with(scenes, &options.loading, &options.output)
    }

    fn map_in_blocks(&self, options: &MapOptions, is_texture: bool) -> Result<Map<'_>, Error> {
        options.check()?;
        self.check_loading(&options.loading)?;
        let options = &options.for_scene(self.scene());
        on_threads(&options.output, || {
            let (subject, mut output) = (self.subject(&options.selection)?, options.output.clone());
            let frame = Frame::new(&subject, options, &mut output, if is_texture { 4 } else { 1 })?;
            let storeys = storeys::storeys(&subject, &frame, options);
            let (markers, idle) = markers::gather(subject.scene(), &options.markers)?;
            let (name, [bottom, top], mut warnings) = (subject.name(), frame.heights, subject.warnings().to_vec());
            warnings.extend(options.bounds.is_none().then(|| speck::warning(&subject, options.up())).flatten());
            warnings.extend(idle.iter().map(|pattern| format!("{name}: --markers `{pattern}` matches no node")));
            if let Some(cut) = storeys[0].cut.filter(|&cut| cut < bottom) {
                let remedy = format!("the level's heights run from {bottom} to {top}");
                return Err(Error::Missing(format!("{name}: a cut at {cut} leaves nothing to draw; {remedy}")));
            }
            warnings.extend(
                (!frame.shows(subject.hull())).then(|| format!("{name}: none of the level lies within --bounds")),
            );
            let artwork = Artwork::new(&options.overlay, frame.size)?;
            warnings.extend_from_slice(&artwork.warnings);
            let (warnings, options) = (tolerate(warnings, options.strict)?, MapOptions { output, ..options.clone() });
            Ok(Map { world: self, subject, options, frame, storeys, markers, artwork, warnings })
        })?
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

    /// Draws every floor into memory.
    pub fn bake(&self, format: PixelFormat, on_progress: &mut OnProgress<'_>) -> Result<BakedMap, Error> {
        let (mut images, mut warnings) = (Vec::new(), self.warnings.clone());
        for index in 0..self.storeys.len() {
            let sheet = self.prepare(index, format == PixelFormat::LinearRgbaF32, true)?;
            images.push(self.draw(sheet, &mut warnings, |source| {
                Ok(Image::paint(source, format, &self.options.output, &mut self.as_part(index, on_progress))?)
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

    /// Reports one floor's progress as part of the whole map's.
    fn as_part<'p>(&self, index: usize, on_progress: &'p mut OnProgress<'_>) -> Box<OnProgress<'p>> {
        let (index, count) = (index as u64, self.storeys.len() as u64);
        Box::new(move |mut progress| {
            (progress.done, progress.total) = (index * progress.total + progress.done, count * progress.total);
            on_progress(progress)
        })
    }
}

/// A text file, less the byte-order mark that some editors put first.
fn read_text(path: &Path) -> Result<String, Error> {
    let fault =
        |error| Error::File { path: path.into(), fault: format!("cannot read it: {error}; it should be UTF-8 text") };
    Ok(std::fs::read_to_string(path).map_err(fault)?.trim_start_matches('\u{feff}').into())
}
