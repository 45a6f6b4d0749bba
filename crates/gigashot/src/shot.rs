//! One picture of a world, and the job that writes it.

mod probe;
mod screen;
mod variants;

use std::{path::Path, sync::Arc};

use gigashot_draw::{Drawing, Overlay};
use gigashot_image::{Fingerprint, Format, Image, OnProgress, Output, PixelFormat, Size};

use gigashot_render::{HalfSpace, Pass, Renderer, Settings, View};
use gigashot_scene::Lens;
use glam::DVec3;

use crate::{
    Error, Options, Surface, World,
    error::tolerate,
    framing::{Framing, frame},
    light, options,
    overlay::Artwork,
    style,
    subject::Subject,
    threads::on_threads,
};

/// A picture whose size, camera and light are settled. Made by [`World::shot`].
#[derive(Clone)]
pub struct Shot<'a> {
    world: &'a World,
    subject: Arc<Subject>,
    options: Options,
    framing: Framing,
    artwork: Arc<Artwork>,
}

/// A picture in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// The pixels.
    pub image: Image,
    /// What does not show as the scene or the options meant.
    pub warnings: Vec<String>,
}

/// A picture that is ready to be written: all that can fail early has passed. Made by [`Shot::job`].
pub struct Job<'a> {
    renderer: Renderer<'a>,
    drawing: &'a Drawing,
    output: Output,
    fingerprint: Fingerprint,
    warnings: Vec<String>,
}

impl<'a> Shot<'a> {
    pub(crate) fn new(world: &'a World, subject: Arc<Subject>, options: &Options) -> Result<Self, Error> {
        let mut options = options.clone();
        let size = options.image_size();
        let framing = frame(&subject, &options.camera, |aspect| Ok(size.resolve(aspect, &mut options.output)?))?;
        let artwork = Arc::new(Artwork::with_caption(&options.overlay, framing.view.size)?);
        let shot = Self { world, subject, options, framing, artwork };
        tolerate(shot.warnings(), shot.options.strict)?;
        Ok(shot)
    }

    /// The size of the whole image, of which the options may ask for only a region.
    pub fn size(&self) -> Size {
        self.framing.view.size
    }

    /// Whether the picture needs an alpha channel.
    pub fn has_alpha(&self) -> bool {
        self.options.has_alpha()
    }

    /// The warnings known before drawing. Decoding the textures may add more.
    pub fn warnings(&self) -> Vec<String> {
        self.subject.warnings().iter().chain(&self.framing.warning).chain(&self.artwork.warnings).cloned().collect()
    }

    /// Draws the picture into a file or pyramid, and returns the warnings. The output appears only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>, on_progress: &mut OnProgress<'_>) -> Result<Vec<String>, Error> {
        let job = self.job(path)?;
        job.run(on_progress)?;
        Ok(job.warnings)
    }

    /// Draws the picture into memory. [`PixelFormat::LinearRgbaF32`] holds plain light unless a tone map is named.
    pub fn image(&self, format: PixelFormat, on_progress: &mut OnProgress<'_>) -> Result<Picture, Error> {
        let (renderer, warnings) = self.renderer(self.settings(format == PixelFormat::LinearRgbaF32)?)?;
        let source = Overlay::new(&renderer, &self.artwork.drawing)?;
        Ok(Picture { image: Image::paint(&source, format, &self.options.output, on_progress)?, warnings })
    }

    /// Draws the picture into a surface of its size, and returns the warnings.
    pub fn fill(&self, surface: &mut Surface<'_>, on_progress: &mut OnProgress<'_>) -> Result<Vec<String>, Error> {
        let (renderer, warnings) = self.renderer(self.settings(false)?)?;
        surface.fill(&Overlay::new(&renderer, &self.artwork.drawing)?, &self.options.output, on_progress)?;
        Ok(warnings)
    }

    /// Checks the picture against an output, and says what the job will take. Draws and writes nothing.
    pub fn plan(&self, path: impl AsRef<Path>) -> Result<Output, Error> {
        self.world.protect_inputs(path.as_ref(), &self.options.look)?;
        self.artwork.protect_inputs(path.as_ref())?;
        Output::check(&path, &self.options.output)?;
        if self.options.pass == Some(options::Pass::Depth)
            && Output::check(&path, &self.options.output)? == Format::Tiff
            && self.options.output.bit_depth.is_none()
        {
            return Ok(Output::plan_values(path, self.size(), &self.options.output)?);
        }
        Ok(Output::plan(path, self.size(), self.options.has_alpha(), &self.options.output)?)
    }

    /// The first half of [`Self::save`], for those who want the warnings before a long run.
    pub fn job(&self, path: impl AsRef<Path>) -> Result<Job<'_>, Error> {
        let output = self.plan(path)?;
        let settings = self.settings(output.pixel_format() == PixelFormat::LinearRgbaF32)?;
        let mut fingerprint = self.subject.fingerprint(&output, &self.framing.view, &settings, &self.options.output)?;
        self.artwork.add_to(&mut fingerprint);
        let (renderer, warnings) = self.renderer(settings)?;
        Ok(Job { renderer, drawing: &self.artwork.drawing, output, fingerprint, warnings })
    }

    fn settings(&self, linear: bool) -> Result<Settings, Error> {
        self.subject.scene().check_files()?;
        let (compass, look) = (self.subject.compass(self.options.camera.up), &self.options.look);
        let light = || light::settings(&self.subject, look, compass, self.framing.key_axes, linear);
        let settings = on_threads(&self.options.output, light)??;
        let keep =
            Vec::from_iter(self.options.cut.map(|cut| HalfSpace { point: compass.up * cut, inward: -compass.up }));
        let pass = match self.options.pass {
            None => Pass::Colour,
            Some(options::Pass::Depth) => {
                Pass::Depth { range: if linear { [self.eye_depth(), self.eye_depth() + 1.0] } else { self.depths() } }
            }
            Some(options::Pass::Normal) => Pass::Normal { is_packed: !linear },
            Some(options::Pass::Id) => Pass::Node,
        };
        Ok(Settings {
            keep,
            pass,
            strokes: self.options.strokes.resolve(self.size(), self.options.output.dpi),
            style: style::resolve(look, self.size(), || self.subject.heights(compass.up)),
            ..settings
        })
    }

    /// Our cameras' near planes keep clear of the scene, but know nothing of the ground before it.
    fn view(&self) -> View {
        let mut view = self.framing.view;
        if self.options.look.ground && self.subject.scene().cameras().iter().all(|camera| camera.lens != view.lens) {
            match &mut view.lens {
                Lens::Perspective { near, .. } => *near /= 1024.0,
                Lens::Orthographic { near, .. } => *near = f64::NEG_INFINITY,
            }
        }
        view
    }

    /// How far ahead of the camera `--eye` is: a parallel one is slid up to the scene.
    fn eye_depth(&self) -> f64 {
        let camera = self.framing.view.world_from_camera;
        self.options.camera.eye.map_or(0.0, |eye| camera.matrix3.z_axis.dot(camera.translation - DVec3::from(eye.0)))
    }

    /// The least and greatest distance along the view of what lies ahead.
    fn depths(&self) -> [f64; 2] {
        let camera = self.framing.view.world_from_camera;
        let [near, far] =
            self.subject.heights(-camera.matrix3.z_axis).map(|end| end + camera.matrix3.z_axis.dot(camera.translation));
        let near = if matches!(self.framing.view.lens, Lens::Perspective { .. }) { near.max(0.0) } else { near };
        [near, if far > near { far } else { near + 1.0 }]
    }

    fn renderer(&self, settings: Settings) -> Result<(Renderer<'_>, Vec<String>), Error> {
        let (renderer, mut warnings) = self.subject.renderer(self.view(), settings, &self.options.output)?;
        warnings.splice(..0, self.warnings());
        Ok((renderer, tolerate(warnings, self.options.strict)?))
    }
}

impl Job<'_> {
    /// What will not show as the scene or the options meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What is to be written.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// What else is worth knowing, such as why an earlier run cannot be resumed.
    pub fn notes(&self) -> Vec<String> {
        self.output.notes(&self.fingerprint)
    }

    /// Draws and writes the picture.
    pub fn run(&self, on_progress: &mut OnProgress<'_>) -> Result<(), Error> {
        Ok(self.output.save(&Overlay::new(&self.renderer, self.drawing)?, &self.fingerprint, on_progress)?)
    }
}
