//! What the stages of a bin read.

use std::sync::Arc;

use gigashot_lanes::{Isa, srgb};
use glam::DVec3;

use crate::{
    Background, Occlusion, Pass, Settings, Stage,
    aspect::Outlook,
    backdrop::Backdrop,
    environment::Surroundings,
    fragments::Fragments,
    geometry::Form,
    grid::Pattern,
    ground::Ground,
    light::{Lamps, Probes},
    material::{Clarity, Program, Swatches},
    projection::Projection,
    strokes::{self, Pens},
    texture::Textures,
    visibility::{Sight, Visibility},
};

/// The scene as all pictures made for one picture share it.
#[derive(Clone)]
pub struct Set<'a> {
    pub stage: &'a Stage,
    /// For each material, then for the ground, and for outlines if there are any.
    pub programs: Arc<Vec<Program>>,
    pub textures: Arc<Textures>,
    pub swatches: Arc<Swatches>,
    pub ground: Option<Arc<Ground>>,
    pub strokes: Arc<strokes::Plan>,
    /// The factor on light that surfaces give off.
    pub glow: f32,
    pub outlook: Arc<Outlook>,
    pub isa: Isa,
}

/// Why a picture is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Picture,
    /// To be seen through rough or thick glass.
    Backdrop,
    /// To find how much light falls on what is seen.
    Meter,
}

/// What is the same for every bin of a picture.
pub struct Job<'a> {
    pub set: Set<'a>,
    pub purpose: Purpose,
    pub settings: Settings,
    pub projection: Projection,
    pub pattern: Pattern,
    /// Its colour in premultiplied linear light, unless it is the environment.
    pub background: Option<[f32; 4]>,
    pub suns: Vec<Sunlight>,
    pub lamps: Lamps,
    pub surroundings: Surroundings,
    pub probes: Option<Probes>,
    pub backdrop: Option<Backdrop<'a>>,
    /// Whether some material lets part of the light through.
    pub has_veils: bool,
    /// Whether shading needs to know where each fragment is.
    pub needs_places: bool,
    /// Where distances along the view start: at the eye, at a parallel view's near side, or where a depth pass says.
    pub zero_distance: f64,
}

impl<'a> Job<'a> {
    /// `probe_pitch` is in this picture's pixels.
    pub fn new(set: Set<'a>, purpose: Purpose, settings: Settings, projection: Projection, probe_pitch: u32) -> Self {
        let suns = Vec::from_iter(settings.shining_suns().map(|(direction, irradiance)| {
            let irradiance = irradiance.map(|value| value * settings.exposure);
            Sunlight { direction, toward: direction.as_vec3().into(), irradiance }
        }));
        let zero_distance = match settings.pass {
            Pass::Depth { range } => range[0],
            _ if projection.is_perspective => 0.0,
            _ => projection.distance(2.0).max(reach(set.stage, &projection, projection.forward)[0]),
        };
        let lamps = Lamps::new(&settings, projection.eye + projection.forward * zero_distance);
        let surroundings = Surroundings::new(&settings, &projection, set.isa);
        let is_sheltered = settings.occlusion != Occlusion::Off && surroundings.mean() != [0.0; 3];
        let has = |least: Clarity| set.programs.iter().any(|program| program.clarity >= least);
        let has_veils = has(Clarity::Blended);
        let has_probes = is_sheltered || lamps.are_many();
        let needs_places = has_probes
            || has_veils
            || !lamps.is_empty()
            || settings.sun_size > 0.0
            || settings.fog.is_some()
            || matches!(settings.pass, Pass::Depth { .. });
        let backdrop = (purpose == Purpose::Picture && has(Clarity::Refracting))
            .then(|| Backdrop::new(&set, &settings, &projection, probe_pitch));
        let mut job = Self {
            pattern: Pattern::new(settings.samples),
            suns,
            probes: None,
            background: premultiplied(settings.background),
            set,
            purpose,
            settings,
            projection,
            lamps,
            surroundings,
            backdrop,
            has_veils,
            needs_places,
            zero_distance,
        };
        job.probes = has_probes.then(|| Probes::new(&job, probe_pitch, is_sheltered));
        job
    }

    pub fn sight(&self) -> Sight {
        match (self.purpose, self.settings.pass) {
            (Purpose::Meter, _) => Sight::Solid,
            (_, Pass::Colour) => Sight::Layers,
            _ => Sight::Nearest,
        }
    }

    /// The suns whose shadows are exact: all of them, or none.
    pub fn hard_suns(&self) -> &[Sunlight] {
        if self.settings.has_hard_shadows() { &self.suns } else { &[] }
    }

    /// Whether rays may start from the samples of each fragment's own triangle: to lamps, a soft sun or through veils.
    pub fn traces_from_samples(&self) -> bool {
        self.settings.shadows && (!self.lamps.is_empty() || self.settings.sun_size > 0.0 || self.has_veils)
    }

    pub fn pens(&'a self) -> Option<Box<Pens<'a>>> {
        match self.purpose {
            Purpose::Meter => Pens::for_light(&self.set, &self.projection),
            purpose => Pens::new(&self.set, &self.projection, purpose == Purpose::Picture),
        }
    }

    /// The point on the line of sight where distances start, from the eye.
    pub fn base(&self) -> DVec3 {
        self.projection.forward * self.zero_distance
    }

    /// How far the scene reaches in a unit direction, from the eye.
    pub fn reach(&self, direction: DVec3) -> f64 {
        reach(self.set.stage, &self.projection, direction)[1]
    }

    /// Whether the background is one colour all over.
    pub fn has_plain_background(&self) -> bool {
        self.settings.background != Background::Environment
            || matches!(self.surroundings, Surroundings::Even(_))
            || !self.projection.is_perspective
    }

    pub fn has_alpha(&self) -> bool {
        matches!(self.settings.background, Background::Colour([.., alpha]) if alpha < 255)
    }
}

fn premultiplied(background: Background) -> Option<[f32; 4]> {
    let Background::Colour(colour) = background else { return None };
    let [red, green, blue, alpha] = colour.map(|code| f64::from(code) / 255.0);
    let [red, green, blue] = [red, green, blue].map(|encoded| srgb::decode_exact(encoded) * alpha);
    Some([red, green, blue, alpha].map(|value| value as f32))
}

fn reach(stage: &Stage, projection: &Projection, direction: DVec3) -> [f64; 2] {
    Form::new(direction, 0.0).range([stage.extent[0] - projection.eye, stage.extent[1]])
}

/// A sun as lanes use it, exposure included.
pub struct Sunlight {
    pub direction: DVec3,
    pub toward: [f32; 3],
    pub irradiance: [f32; 3],
}

/// A bin whose fragments are known, on its way to being lit.
#[derive(Clone, Copy)]
pub struct Bin<'a, 'b> {
    pub job: &'a Job<'a>,
    pub corner: [u32; 2],
    pub visibility: &'b Visibility<'a>,
    pub fragments: &'b Fragments<'a>,
}
