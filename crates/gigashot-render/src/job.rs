//! What the stages of a bin read.

use crate::{
    Background, Environment, Settings, Stage, fragments::Fragments, grid::Pattern, material::Program,
    projection::Projection, sky::Sky, texture::Textures, visibility::Visibility,
};

/// What is the same for every bin of a picture.
pub struct Job<'a> {
    pub stage: &'a Stage,
    pub settings: Settings,
    pub projection: Projection,
    pub pattern: Pattern,
    pub programs: Vec<Program>,
    pub textures: Textures,
    pub suns: Vec<Sunlight>,
    pub sky: Sky,
}

impl Job<'_> {
    /// Whether the background is one colour all over.
    pub fn has_plain_background(&self) -> bool {
        let Settings { background, environment, .. } = self.settings;
        background != Background::Environment || environment != Environment::Sky || !self.projection.is_perspective
    }
}

/// A sun as lanes use it, exposure included.
pub struct Sunlight {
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
