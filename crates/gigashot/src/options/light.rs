//! The values of the options on light.

use std::{path::PathBuf, str::FromStr};

use serde::Deserialize;

use super::Angles;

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

/// How far things shelter each other from the environment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Occlusion {
    /// Without limit; but in a picture of the inside of something, by a share of the image.
    #[default]
    On,
    /// Not at all, beyond what materials bring in their own maps.
    Off,
    /// Within this distance.
    Within(f64),
}

impl FromStr for Occlusion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "on" => Ok(Self::On),
            "off" => Ok(Self::Off),
            _ => text.parse().map(Self::Within).map_err(|_| "expected `on`, `off` or a distance in world units".into()),
        }
    }
}

/// Light from all around.
#[derive(Clone, Debug, PartialEq)]
pub enum Environment {
    /// White light of this radiance from every direction: a white matte surface shows this value.
    Uniform(f32),
    /// A clear sky over neutral ground.
    Sky,
    /// A grey room with three soft boxes.
    Studio,
    /// An equirectangular `.hdr` or `.exr` picture.
    File(PathBuf),
}

impl FromStr for Environment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_picture =
            |ending: &std::ffi::OsStr| ["hdr", "exr"].iter().any(|known| ending.eq_ignore_ascii_case(known));
        match text {
            "sky" => Ok(Self::Sky),
            "studio" => Ok(Self::Studio),
            _ if PathBuf::from(text).extension().is_some_and(is_picture) => Ok(Self::File(text.into())),
            _ => text
                .parse()
                .map(Self::Uniform)
                .map_err(|_| "expected a number such as 0.3, `sky`, `studio`, or a .hdr or .exr file".into()),
        }
    }
}

/// How light becomes display colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToneMap {
    /// Khronos PBR Neutral: keeps hues and rolls highlights off
    Neutral,
    /// Filmic contrast, as in most glTF viewers
    Aces,
    /// Soft, and bright colours fade to white, as in Blender
    Agx,
    /// Cuts off at white, with no automatic exposure
    None,
}

/// How bright the picture is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// Whatever makes it neither black nor white.
    Auto,
    /// Light as it is given, doubled this many times.
    Stops(f32),
}

impl FromStr for Exposure {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "auto" => Ok(Self::Auto),
            _ => text.parse().map(Self::Stops).map_err(|_| "expected a number of stops, or `auto`".into()),
        }
    }
}
