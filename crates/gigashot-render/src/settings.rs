//! What a picture depends on besides the scene.

use std::sync::Arc;

use gigashot_image::Size;
use gigashot_scene::{Lamp, Lens, Sun};
use glam::{DAffine3, DMat3, DVec3};

use crate::Panorama;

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
    /// The point and spot lights; likewise.
    pub lamps: Vec<Lamp>,
    /// Whether suns and lamps cast shadows.
    pub shadows: bool,
    /// The angle across each sun, in radians. Above zero, its shadows are soft.
    pub sun_size: f64,
    /// How far things shelter each other from the environment.
    pub occlusion: Occlusion,
    /// The light from all around.
    pub environment: Environment,
    /// The unit direction of the zenith.
    pub up: DVec3,
    /// The factor on all light before tone mapping.
    pub exposure: f32,
    /// Lights that are scaled together until a small trial picture is neither black nor white.
    pub metered: Metered,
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
    /// The height of a level ground that shows nothing but the shadows on it.
    pub ground: Option<f64>,
    /// The distance at which things have half faded into the background: from the eye, or in a parallel view from the
    /// scene's near side.
    pub fog: Option<f64>,
    /// What the pixels hold.
    pub pass: Pass,
    /// The widths of lines and points, and outlines.
    pub strokes: crate::Strokes,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            samples: Samples::Four,
            suns: Vec::new(),
            lamps: Vec::new(),
            shadows: true,
            sun_size: 0.0,
            occlusion: Occlusion::Off,
            metered: Metered::default(),
            environment: Environment::Sky(1.0),
            up: DVec3::Y,
            exposure: 1.0,
            tone_map: ToneMap::Neutral,
            background: Background::Environment,
            keep: Vec::new(),
            style: Style::Shaded,
            dim_below: None,
            ground: None,
            fog: None,
            pass: Pass::Colour,
            strokes: crate::Strokes::default(),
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
#[derive(Clone, Debug)]
pub enum Environment {
    /// White light of this radiance from every direction.
    Uniform(f32),
    /// A clear sky over neutral ground, times this. At 1 it is balanced for a sun of intensity 3.
    Sky(f32),
    /// A picture. If it has a dominant sun, that shines and casts shadows like any other.
    Picture {
        /// The picture.
        panorama: Arc<Panorama>,
        /// Its X, Y and Z in the world: a rotation.
        axes: DMat3,
        /// The factor on its light.
        strength: f32,
    },
}

/// How light becomes display colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMap {
    /// Khronos PBR Neutral: keeps hues, and rolls highlights off to white.
    Neutral,
    /// The filmic curve of ACES: contrast, and saturated darks.
    Aces,
    /// Bright colours fade to white without changing hue.
    Agx,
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

/// How far things shelter each other from the environment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occlusion {
    /// Not at all.
    Off,
    /// Without limit; but in a picture of the inside of something, by a share of the image.
    Fitted,
    /// This distance in the world.
    Within(f64),
}

/// Which lights automatic exposure scales.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Metered {
    /// The suns of the settings.
    pub suns: bool,
    /// The lamps.
    pub lamps: bool,
    /// The environment, with its sun.
    pub environment: bool,
}

/// What the pixels hold. All but colour are of the nearest surface at each pixel's centre, and transparent where there
/// is none. They are written as plain numbers, never sRGB. A blended surface counts where its alpha is a half or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    /// The picture.
    Colour,
    /// Distance along the direction of view, in all three channels.
    Depth {
        /// The distances that become 0 and 1. Floats go on past both.
        range: [f64; 2],
    },
    /// The unit normal in the world, normal map included.
    Normal {
        /// Whether -1 to 1 becomes 0 to 1.
        is_packed: bool,
    },
    /// The [`Pass::node_colour`] of the node that placed the surface. Even 16-bit floats hold that exactly.
    Node,
}

impl Pass {
    /// A colour that is not black, and that no other of the first 2^24 - 1 nodes has.
    pub fn node_colour(node: usize) -> [u8; 3] {
        let [_, colour @ ..] = (node as u32).wrapping_add(1).wrapping_mul(0x9E_3779).to_be_bytes();
        colour
    }
}

impl Settings {
    /// Whether suns cast shadows with sharp edges.
    pub(crate) fn has_hard_shadows(&self) -> bool {
        self.shadows && self.sun_size == 0.0
    }

    /// The unit direction and the irradiance of each sun that gives light, the environment's included.
    pub(crate) fn shining_suns(&self) -> impl Iterator<Item = (DVec3, [f32; 3])> {
        let suns = self.suns.iter().cloned().chain(self.environment.sun()).filter(|sun| sun.irradiance != [0.0; 3]);
        suns.filter_map(|sun| Some((DVec3::from(sun.toward).try_normalize()?, sun.irradiance)))
    }

    /// Two unit axes across a direction, and that. With the first level, the ground and upright things keep tight boxes.
    pub(crate) fn axes_towards(&self, direction: DVec3) -> glam::DMat3 {
        let across = self.up.cross(direction).try_normalize().unwrap_or_else(|| direction.any_orthonormal_vector());
        glam::DMat3::from_cols(across, direction.cross(across), direction)
    }
}
