//! Light and image quality.

use std::str::FromStr;

use serde::Deserialize;

use super::{Colour, Environment, Exposure, Occlusion, Spacing, Sunlight, TimeOfDay, ToneMap, require};
use crate::Error;

/// How the scene is lit, and how light becomes pixels.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct LookOptions {
    /// What surfaces look like
    #[arg(long, value_name = "STYLE", default_value = "shaded")]
    pub style: Style,

    /// The height between contour lines in the `height` style (auto unless given)
    #[arg(long, value_name = "UNITS|auto|off")]
    pub contours: Option<Spacing>,

    /// Degrees clockwise from north and above the horizon; `scene` for the file's lights alone; or `off` (unless given:
    /// the file's lights, or else a sun over the camera's shoulder; none with `studio` or a picture; on a map, noon)
    #[arg(long, value_name = "AZ,EL|scene|off", allow_hyphen_values = true)]
    pub sun: Option<Sunlight>,

    /// Light the scene with the sun or moon of this hour
    #[arg(long, value_name = "HH:MM")]
    pub time_of_day: Option<TimeOfDay>,

    /// Soften the sun's shadows: the angle across it. The real one is 0.53
    #[arg(long, value_name = "DEGREES")]
    pub sun_size: Option<f64>,

    /// Whether the file's point and spot lights shine (unless given: with the file's suns, and at night)
    #[arg(long, value_name = "on|off", hide_possible_values = true)]
    pub lamps: Option<Switch>,

    /// Whether suns and lamps cast shadows
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    pub shadows: Switch,

    /// Whether things shelter each other from the environment, or within what distance
    #[arg(long, value_name = "on|off|UNITS", default_value = "on", allow_negative_numbers = true)]
    pub occlusion: Occlusion,

    /// Light from all around: `sky`, `studio`, a panorama, or even white light in which white matte shows NUMBER (sky
    /// unless given)
    #[arg(long, value_name = "NUMBER|sky|studio|FILE.hdr|FILE.exr", allow_negative_numbers = true)]
    pub environment: Option<Environment>,

    /// Turn `studio` or a panorama clockwise, seen from above
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pub environment_rotation: Option<f64>,

    /// The factor on the environment's light
    #[arg(long, value_name = "FACTOR")]
    pub environment_strength: Option<f32>,

    /// Stand the scene on a ground that shows only its shadows, on any background
    #[arg(long)]
    pub ground: bool,

    /// The distance at which things have half faded into the background
    #[arg(long, value_name = "UNITS")]
    pub fog: Option<f64>,

    /// How light becomes colour (neutral unless given; EXR then holds plain light)
    #[arg(long, value_name = "CURVE")]
    pub tone_map: Option<ToneMap>,

    /// Each stop doubles the light (unless given: auto for the file's lights and a panorama, under a tone map)
    #[arg(long, value_name = "STOPS|auto", allow_negative_numbers = true)]
    pub exposure: Option<Exposure>,

    /// A CSS colour, `transparent` or `environment` (environment unless given; on a map, transparent)
    #[arg(long, value_name = "COLOUR")]
    pub background: Option<Background>,

    /// Samples a pixel, against jagged edges (4 unless given; on a small map, 16)
    #[arg(long, value_name = "1|4|8|16")]
    pub samples: Option<Samples>,
}

impl LookOptions {
    /// The panorama's file, if there is one.
    pub(crate) fn environment_file(&self) -> Option<&std::path::Path> {
        if let Some(Environment::File(path)) = &self.environment { Some(path) } else { None }
    }

    /// Whether the environment is a picture, which brings all the light that it needs.
    pub(crate) fn has_panorama(&self) -> bool {
        matches!(self.environment, Some(Environment::Studio | Environment::File(_)))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require(
            self.sun.is_none() || self.time_of_day.is_none(),
            "--sun and --time-of-day each place the sun; give only one",
        )?;
        if let Some(Sunlight::At(angles)) = self.sun {
            require(angles.is_valid(), "--sun needs finite angles, the second from -90 to 90")?;
        }
        if let Some(Environment::Uniform(radiance)) = self.environment {
            require((0.0..=1e9).contains(&radiance), "--environment must be from 0 to 1e9")?;
        }
        require(self.contours.is_none() || self.style == Style::Height, "--contours belongs to --style height")?;
        require(self.contours.is_none_or(Spacing::is_valid), "--contours must be above 0")?;
        let is_length = |units: f64| (1e-30..=1e30).contains(&units);
        require(
            !matches!(self.occlusion, Occlusion::Within(units) if !is_length(units)),
            "--occlusion must be above 0",
        )?;
        require(self.fog.is_none_or(is_length), "--fog must be above 0")?;
        require(
            self.sun_size.is_none_or(|size| (0.0..=30.0).contains(&size)),
            "--sun-size must be from 0 to 30 degrees",
        )?;
        require(self.sun_size.is_none() || self.shadows == Switch::On, "--sun-size needs --shadows on")?;
        require(self.environment_rotation.is_none_or(f64::is_finite), "--environment-rotation must be finite")?;
        require(
            self.environment_rotation.is_none() || self.has_panorama(),
            "--environment-rotation needs --environment studio, or a panorama",
        )?;
        require(
            self.environment_strength.is_none_or(|factor| (0.0..=1e9).contains(&factor)),
            "--environment-strength must be from 0 to 1e9",
        )?;
        match self.exposure {
            Some(Exposure::Stops(stops)) => require(stops.abs() <= 32.0, "--exposure must be from -32 to 32 stops"),
            Some(Exposure::Auto) => {
                require(self.tone_map != Some(ToneMap::None), "--tone-map none has no automatic exposure")
            }
            None => Ok(()),
        }
    }
}

/// What surfaces look like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Their materials, lit
    #[default]
    Shaded,
    /// Their base colours, exactly
    Unlit,
    /// Plain, pale and matte
    Clay,
    /// Walkable floor tinted by height; on a map, with outlines
    Plan,
    /// A colour ramp with hill shading and contours
    Height,
}

/// On or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "clap would print a line for each")]
pub enum Switch {
    #[default]
    On,
    Off,
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    /// The environment, exposed and tone-mapped like the scene.
    #[default]
    Environment,
    /// An sRGB colour with straight alpha, written exactly.
    Colour([u8; 4]),
}

impl Background {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::Colour([0; 4]);

    /// Whether the picture needs an alpha channel.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Colour([.., alpha]) if alpha < u8::MAX)
    }
}

impl FromStr for Background {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "environment" => Ok(Self::Environment),
            _ => text
                .parse()
                .map(|Colour(rgba)| Self::Colour(rgba))
                .map_err(|error| error + ", `transparent` or `environment`"),
        }
    }
}

/// Samples a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    /// No anti-aliasing.
    One,
    /// Enough for most pictures.
    #[default]
    Four,
    /// For thin lines.
    Eight,
    /// For lines far thinner than a pixel.
    Sixteen,
}

impl FromStr for Samples {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "1" => Ok(Self::One),
            "4" => Ok(Self::Four),
            "8" => Ok(Self::Eight),
            "16" => Ok(Self::Sixteen),
            _ => Err("expected 1, 4, 8 or 16".into()),
        }
    }
}

/// What the pixels hold in place of colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// Distance along the view: in world units in .exr and .tif, else from black to white across the scene
    Depth,
    /// The unit normal in the scene's axes; outside .exr, -1 to 1 becomes 0 to 1
    Normal,
    /// Each node's `id_colour`, as `info --json` lists it
    Id,
}
