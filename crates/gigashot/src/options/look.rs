//! Light and image quality.

use std::str::FromStr;

use serde::Deserialize;

use super::{Angles, Colour, Spacing, require};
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

    /// Degrees clockwise from north and above the horizon; `scene` for the file's suns alone; or `off` (unless given:
    /// the file's suns, or else one over the camera's shoulder; on a map, noon)
    #[arg(long, value_name = "AZ,EL|scene|off", allow_hyphen_values = true)]
    pub sun: Option<Sunlight>,

    /// Light the scene with the sun or moon of this hour
    #[arg(long, value_name = "HH:MM")]
    pub time_of_day: Option<TimeOfDay>,

    /// Whether suns cast shadows
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    pub shadows: Switch,

    /// Ambient occlusion
    #[arg(long, value_name = "off", default_value = "off", hide_possible_values = true)]
    pub occlusion: Occlusion,

    /// Light from all around: `sky`, or even white light in which white matte shows NUMBER (sky unless given)
    #[arg(long, value_name = "NUMBER|sky", allow_negative_numbers = true)]
    pub environment: Option<Environment>,

    /// How light becomes colour (neutral unless given; EXR then holds plain light)
    #[arg(long, value_name = "CURVE")]
    pub tone_map: Option<ToneMap>,

    /// Brighten or darken: each stop doubles the light
    #[arg(long, value_name = "STOPS", default_value = "0", allow_negative_numbers = true)]
    pub exposure: f32,

    /// A CSS colour, `transparent` or `environment` (environment unless given; on a map, transparent)
    #[arg(long, value_name = "COLOUR")]
    pub background: Option<Background>,

    /// Samples a pixel, against jagged edges (4 unless given; on a small map, 16)
    #[arg(long, value_name = "1|4|8|16")]
    pub samples: Option<Samples>,
}

impl LookOptions {
    /// Whether the picture needs an alpha channel.
    pub(crate) fn has_alpha(&self) -> bool {
        self.background.is_some_and(Background::has_alpha)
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
        require(self.exposure.abs() <= 32.0, "--exposure must be from -32 to 32 stops")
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

/// Which suns shine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sunlight {
    /// One white sun of intensity 3, at a bearing clockwise from north.
    At(Angles),
    /// The file's suns, even if it has none.
    Scene,
    /// None.
    Off,
}

impl FromStr for Sunlight {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "scene" => Ok(Self::Scene),
            "off" => Ok(Self::Off),
            _ => text.parse().map(Self::At).map_err(|error| format!("{error}; or `scene`, or `off`")),
        }
    }
}

/// A time on the 24-hour clock, by the sun: `HH:MM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeOfDay(u16);

impl TimeOfDay {
    /// From 00:00 to 24:00.
    pub fn new(hour: u8, minute: u8) -> Option<Self> {
        let minutes = u16::from(hour) * 60 + u16::from(minute);
        (minute < 60 && minutes <= 24 * 60).then_some(Self(minutes))
    }

    /// Minutes since midnight.
    pub fn minutes(self) -> u16 {
        self.0
    }
}

impl FromStr for TimeOfDay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (text.split_once(':'))
            .and_then(|(hour, minute)| Self::new(hour.parse().ok()?, minute.parse().ok()?))
            .ok_or("expected HH:MM on the 24-hour clock, such as 17:30".into())
    }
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

/// Ambient occlusion, besides what materials bring in their own maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Occlusion {
    /// Environment light reaches everywhere
    #[default]
    Off,
}

/// Light from all around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Environment {
    /// White light of this radiance from every direction: a white matte surface shows this value.
    Uniform(f32),
    /// A clear sky over neutral ground.
    Sky,
}

impl FromStr for Environment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "sky" => Ok(Self::Sky),
            _ => text.parse().map(Self::Uniform).map_err(|_| "expected a number such as 0.3, or `sky`".into()),
        }
    }
}

/// How light becomes display colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    /// Khronos PBR Neutral: keeps hues and rolls highlights off; suns in lux are dimmed to suit
    Neutral,
    /// Cuts off at white, and takes the file's suns as they are
    None,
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
