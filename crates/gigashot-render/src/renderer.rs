//! One picture of a stage, as a source of pixels.

use std::sync::Arc;

use gigashot_image::{Painter, Region, Size, Source};
use gigashot_lanes::{Isa, dispatch};
use gigashot_scene::Lens;

use crate::{
    Background, Pass, Samples, ScratchError, Settings, Stage, Strokes, Style, View,
    aspect::Outlook,
    ground::Ground,
    job::{Job, Purpose, Set},
    light::Probes,
    material::{self, Clarity, Program, Swatches},
    meter,
    painter::BinPainter,
    projection::Projection,
    strokes,
    visibility::Walk,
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
    /// A line, point or outline has no width, or too much.
    #[error("lines, points and outlines must be over 0 and at most {} pixels wide", Strokes::WIDEST)]
    Width,
    /// There is no room for the textures, in memory or on disk.
    #[error(transparent)]
    Scratch(#[from] ScratchError),
}

/// One picture of a [`Stage`]. Its pixels are made when a sink asks for them.
pub struct Renderer<'a> {
    job: Job<'a>,
    size: Size,
}

impl<'a> Renderer<'a> {
    /// Decodes, on the current rayon pool, those textures in view that the stage does not hold yet.
    pub fn new(stage: &'a Stage, view: View, mut settings: Settings, isa: Isa) -> Result<Self, Error> {
        check(&view)?;
        settings.strokes.is_valid().then_some(()).ok_or(Error::Width)?;
        if settings.pass != Pass::Colour {
            settings = for_data(settings);
        }
        let ground = settings.ground.map(|height| Arc::new(Ground::new(stage, settings.up, height)));
        let extent = ground.as_ref().map_or(stage.extent, |ground| ground.around(stage.extent));
        let projection = Projection::new(&view, extent, &settings.keep);
        let ((compiled, seen), outlook) = rayon::join(
            || {
                let seen = seen_materials(stage, &projection, settings.pass, isa);
                (material::compile(stage, &projection, &settings.style, &seen, isa), seen)
            },
            || Outlook::new(stage, &projection, &settings),
        );
        let (mut programs, textures) = compiled?;
        // Glass that is out of view needs no backdrop.
        let unseen = programs.iter_mut().zip(&seen).filter(|(_, seen)| !**seen);
        unseen.for_each(|(program, _)| program.clarity = program.clarity.min(Clarity::Clear));
        programs.push(Program::ground());
        let strokes = strokes::Plan::new(stage, &projection, &settings.strokes, &mut programs).into();
        let mut set = Set {
            stage,
            swatches: Swatches::new(stage, &programs, projection.size, isa).into(),
            programs: programs.into(),
            textures: textures.into(),
            ground,
            strokes,
            glow: settings.exposure,
            outlook: outlook.into(),
            isa,
        };
        meter::adjust(&mut set, &mut settings, &projection);
        let probe_pitch = Probes::pitch_for(projection.size);
        Ok(Self { job: Job::new(set, Purpose::Picture, settings, projection, probe_pitch), size: view.size })
    }

    /// Textures that could not be decoded.
    pub fn warnings(&self) -> &[String] {
        &self.job.set.textures.warnings
    }
}

/// For each material, whether its looks may show.
fn seen_materials(stage: &Stage, projection: &Projection, pass: Pass, isa: Isa) -> Vec<bool> {
    let mut seen = vec![false; stage.scene().materials().len()];
    let mut walk = Walk::new(stage, projection);
    // Bins at the edges are drawn whole, but what lies past the image is cropped, with or without its maps.
    walk.start([0; 2], projection.size);
    let has_looks = matches!(pass, Pass::Colour | Pass::Normal { .. });
    let mut unseen = if has_looks { seen.len() } else { 0 };
    dispatch!(isa, simd => while unseen > 0 && let Some(instance) = walk.skip_instance(simd) {
        let material = stage.scene().meshes()[stage.scene().instances()[instance].mesh].material;
        unseen -= usize::from(!std::mem::replace(&mut seen[material], true));
    });
    stage.scene().meshes().iter().for_each(|mesh| seen[mesh.material] |= has_looks && mesh.marks.is_some());
    seen
}

/// What is left of the settings in a pass that holds no colour.
fn for_data(Settings { up, keep, pass, strokes, .. }: Settings) -> Settings {
    // Clay keeps normal maps.
    let style = if matches!(pass, Pass::Normal { .. }) { Style::Clay } else { Style::Unlit };
    Settings {
        samples: Samples::One,
        background: Background::Colour([0; 4]),
        up,
        keep,
        style,
        pass,
        strokes: Strokes { outline: None, ..strokes },
        ..Settings::default()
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
        self.job.has_alpha()
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(BinPainter::new(&self.job))
    }

    fn is_blank(&self, region: Region) -> bool {
        let (Set { stage, strokes, ground, isa, .. }, projection) = (&self.job.set, &self.job.projection);
        let is_empty = |mut walk: Walk<'_>| {
            walk.start([region.x, region.y], [region.width, region.height]);
            dispatch!(*isa, simd => {
                while walk.next_instance(simd).is_some() {
                    if walk.next_leaf(simd).is_some() {
                        return false;
                    }
                }
                true
            })
        };
        self.job.has_plain_background()
            && ground.is_none()
            && is_empty(Walk::new(stage, projection).reaching(strokes.outline_reach()))
            && strokes.walk(stage, projection).is_none_or(is_empty)
    }
}
