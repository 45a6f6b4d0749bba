//! What a picture depends on besides the scene.

use gigashot_image::Size;
use gigashot_scene::{Lens, Sun};
use glam::{DAffine3, DVec3};

/// A camera and the image that it fills.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// A rotation and a translation. The camera looks along its -Z, with +Y up.
    pub world_from_camera: DAffine3,
    /// The projection.
    pub lens: Lens,
    /// From 1 to [`View::MAX_SIDE`] a side.
    pub size: Size,
}

impl View {
    /// The longest side that the subpixel grid can address.
    pub const MAX_SIDE: u32 = 1 << 20;
}

/// Light and image quality.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Anti-aliasing.
    pub samples: Samples,
    /// The directional lights. The scene's own shine only if they are listed here.
    pub suns: Vec<Sun>,
    /// Whether the suns cast shadows.
    pub shadows: bool,
    /// The light from all around.
    pub environment: Environment,
    /// The unit direction of the zenith.
    pub up: DVec3,
    /// The factor on all light before tone mapping.
    pub exposure: f32,
    /// How light becomes display colour.
    pub tone_map: ToneMap,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Only what lies in all of these is drawn or casts a shadow.
    pub keep: Vec<HalfSpace>,
    /// What surfaces look like.
    pub style: Style,
    /// What lies below this height is dimmed.
    pub dim_below: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            samples: Samples::Four,
            suns: Vec::new(),
            shadows: true,
            environment: Environment::Sky,
            up: DVec3::Y,
            exposure: 1.0,
            tone_map: ToneMap::Neutral,
            background: Background::Environment,
            keep: Vec::new(),
            style: Style::Shaded,
            dim_below: None,
        }
    }
}

/// What surfaces look like. A material's flat colour shows in every style.
#[derive(Clone, Debug, PartialEq)]
pub enum Style {
    /// As their materials say.
    Shaded,
    /// Their base colours, exactly.
    Unlit,
    /// Plain, pale and matte.
    Clay,
    /// Coloured by height.
    Relief(Relief),
}

/// Colours by height, which is measured along the zenith from the world's origin.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    /// The heights of the ramp's first and last colour.
    pub range: [f64; 2],
    /// At least one linear colour, evenly spaced.
    pub ramp: Vec<[f32; 3]>,
    /// Whether light falls on it.
    pub is_lit: bool,
    /// The colour of what is too steep to walk on.
    pub steep: Option<[f32; 3]>,
    /// The height between contour lines, and their width in pixels.
    pub contours: Option<(f64, f32)>,
    /// Whether the ramp covers materials with a flat colour too.
    pub hides_flat_colours: bool,
}

/// One side of a plane, with the plane itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// A point on the plane.
    pub point: DVec3,
    /// Points into the half-space.
    pub inward: DVec3,
}

/// Samples a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    /// The pixel's centre.
    One = 1,
    /// A rotated grid.
    Four = 4,
    /// Eight, no two in a row or column.
    Eight = 8,
    /// Sixteen, no two in a row or column.
    Sixteen = 16,
}

/// Light from all around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Environment {
    /// White light of this radiance from every direction.
    Uniform(f32),
    /// A clear sky over neutral ground, balanced for a sun of intensity 3.
    Sky,
}

/// How light becomes display colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMap {
    /// Khronos PBR Neutral: keeps hues, and rolls highlights off to white.
    Neutral,
    /// Cuts off at 1.
    Clamp,
    /// Leaves light as it is, for floating-point files.
    Linear,
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    /// An sRGB colour with straight alpha, written exactly.
    Colour([u8; 4]),
    /// The environment, exposed and tone-mapped like the scene.
    Environment,
}
