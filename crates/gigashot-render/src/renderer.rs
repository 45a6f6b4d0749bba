//! One picture of a stage, as a source of pixels.

use gigashot_image::{Painter, PixelFormat, PixelsMut, Region, Size, Source, SourceError};
use gigashot_lanes::{Isa, Simd, dispatch};
use gigashot_scene::{AlphaMode, Lens};
use glam::DVec3;

use crate::{
    Background, ScratchError, Settings, Stage, View,
    fragments::Fragments,
    grid::{BIN, Pattern},
    job::{Bin, Job, Sunlight},
    material,
    projection::Projection,
    resolve::Film,
    shade::Shader,
    shadow::{Darkness, Shadows},
    sky::Sky,
    visibility::{Visibility, Walk},
};

/// A picture that cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A side is zero or too long.
    #[error("a {}x{} image cannot be rendered; each side must be from 1 to {}", .0.width, .0.height, View::MAX_SIDE)]
    Size(Size),
    /// The camera's place or lens makes no picture.
    #[error("the camera sees nothing: its place must be finite, its extent above zero, and near less than far")]
    Camera,
    /// There is no room for the textures, in memory or on disk.
    #[error(transparent)]
    Scratch(#[from] ScratchError),
}

/// One picture of a [`Stage`]. Its pixels are made when a sink asks for them.
pub struct Renderer<'a> {
    job: Job<'a>,
    size: Size,
    isa: Isa,
    warnings: Vec<String>,
}

impl<'a> Renderer<'a> {
    /// Decodes, on the current rayon pool, those textures in view that the stage does not hold yet.
    pub fn new(stage: &'a Stage, view: View, mut settings: Settings, isa: Isa) -> Result<Self, Error> {
        check(&view)?;
        settings.suns.retain(|sun| sun.irradiance != [0.0; 3] && DVec3::from(sun.toward).try_normalize().is_some());
        settings.suns.iter_mut().for_each(|sun| sun.toward = DVec3::from(sun.toward).normalize().into());
        let projection = Projection::new(&view, stage.extent, &settings.keep);
        let mut seen = vec![false; stage.scene().materials().len()];
        let mut walk = Walk::new(stage, &projection);
        // Bins at the edges are drawn whole, but what lies past the image is cropped, with or without its maps.
        walk.start([0; 2], [view.size.width, view.size.height]);
        dispatch!(isa, simd => while let Some((placed, _)) = walk.next_instance(simd) {
            seen[placed.mesh.material] = true;
        });
        let (programs, textures) = material::compile(stage, &projection, &settings.style, &seen, isa)?;
        let mut warnings = textures.warnings.clone();
        let is_blended = |(program, &seen): (&material::Program, &bool)| {
            seen && program.is_cut_out && program.material.alpha == AlphaMode::Blend
        };
        if programs.iter().zip(&seen).any(is_blended) {
            warnings
                .push("blended materials are approximated by coverage, in as many steps as there are samples".into());
        }
        let sunlight = |sun: &gigashot_scene::Sun| Sunlight {
            toward: sun.toward.map(|component| component as f32),
            irradiance: sun.irradiance.map(|value| value * settings.exposure),
        };
        let (suns, sky) = (settings.suns.iter().map(sunlight).collect(), Sky::new(&settings, isa));
        let job =
            Job { stage, pattern: Pattern::new(settings.samples), settings, projection, programs, textures, suns, sky };
        Ok(Self { job, size: view.size, isa, warnings })
    }

    /// Textures that could not be decoded, and materials that are not drawn as meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn check(view: &View) -> Result<(), Error> {
    if ![view.size.width, view.size.height].iter().all(|side| (1..=View::MAX_SIDE).contains(side)) {
        return Err(Error::Size(view.size));
    }
    let has_extent = match view.lens {
        Lens::Perspective { y_fov, near, far } => {
            y_fov > 0.0 && y_fov < std::f64::consts::PI && near > 0.0 && near < far
        }
        Lens::Orthographic { half_height, near, far } => half_height > 0.0 && half_height.is_finite() && near < far,
    };
    if has_extent && view.world_from_camera.is_finite() { Ok(()) } else { Err(Error::Camera) }
}

impl Source for Renderer<'_> {
    fn size(&self) -> Size {
        self.size
    }

    fn has_alpha(&self) -> bool {
        matches!(self.job.settings.background, Background::Colour([.., alpha]) if alpha < 255)
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        let job = &self.job;
        let shadows = if job.settings.shadows { job.suns.len() } else { 0 };

        Box::new(BinPainter {
            job,
            isa: self.isa,
            visibility: Visibility::new(job.stage, &job.projection, job.pattern),
            fragments: Fragments::new(&job.programs, shadows > 0),
            shadows: Shadows::default(),
            darkness: vec![Darkness::default(); shadows],
            shader: Shader::default(),
            film: Film::new(self.has_alpha()),
            holds_blank: None,
        })
    }

    fn is_blank(&self, region: Region) -> bool {
        let mut walk = Walk::new(self.job.stage, &self.job.projection);
        walk.start([region.x, region.y], [region.width, region.height]);
        self.job.has_plain_background()
            && dispatch!(self.isa, simd => {
                while walk.next_instance(simd).is_some() {
                    if walk.next_leaf(simd).is_some() {
                        return false;
                    }
                }
                true
            })
    }
}

/// One thread's scratch memory for every stage of a bin.
struct BinPainter<'a> {
    job: &'a Job<'a>,
    isa: Isa,
    visibility: Visibility<'a>,
    fragments: Fragments<'a>,
    shadows: Shadows<'a>,
    /// For each sun that casts shadows.
    darkness: Vec<Darkness>,
    shader: Shader,
    film: Film,
    /// The format in which the film holds nothing but the background colour.
    holds_blank: Option<PixelFormat>,
}

impl BinPainter<'_> {
    /// The way of a pixel through the renderer.
    fn render<S: Simd>(&mut self, simd: S, corner: [u32; 2], format: PixelFormat) {
        let job = self.job;
        self.visibility.draw(simd, &job.programs, corner);
        let is_blank = self.visibility.drawn.is_empty() && job.has_plain_background();
        if std::mem::replace(&mut self.holds_blank, is_blank.then_some(format)) == Some(format) && is_blank {
            return;
        }
        self.fragments.collect(simd, &self.visibility);
        let bin = Bin { job, corner, visibility: &self.visibility, fragments: &self.fragments };
        for (sun, darkness) in job.settings.suns.iter().zip(&mut self.darkness) {
            self.shadows.cast(simd, bin, sun.toward.into(), darkness);
        }
        self.shader.shade(simd, bin, &self.darkness, &mut self.film);
        self.film.develop(simd, format);
    }
}

impl Painter for BinPainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let (format, right, bottom) = (target.format(), region.x + region.width, region.y + region.height);
        for top in (region.y / BIN * BIN..bottom).step_by(BIN as usize) {
            for left in (region.x / BIN * BIN..right).step_by(BIN as usize) {
                dispatch!(self.isa, simd => self.render(simd, [left, top], format));
                let (first, end) = (left.max(region.x), (left + BIN).min(right));
                let bytes =
                    |from: u32| (first - from) as usize * format.bytes()..(end - from) as usize * format.bytes();
                for y in top.max(region.y)..(top + BIN).min(bottom) {
                    let row = &self.film.row((y - top) as usize)[bytes(left)];
                    target.row((y - region.y) as usize)[bytes(region.x)].copy_from_slice(row);
                }
            }
        }
        Ok(self.job.textures.check()?)
    }
}
