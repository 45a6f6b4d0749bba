//! Reading values that several options share.

use std::str::FromStr;

use super::{Background, Environment, Exposure, Occlusion, Point, Recolouring, Samples, Sunlight, TimeOfDay};

/// A direction in degrees: `AZ,EL`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angles {
    /// The turn about the vertical.
    pub azimuth: f64,
    /// The height above the horizon, from -90 to 90.
    pub elevation: f64,
}

impl Angles {
    pub(super) fn is_valid(self) -> bool {
        self.azimuth.is_finite() && self.elevation.abs() <= 90.0
    }
}

impl FromStr for Angles {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [azimuth, elevation] = numbers(text).ok_or("expected AZIMUTH,ELEVATION in degrees, such as 135,30")?;
        Ok(Self { azimuth, elevation })
    }
}

/// A CSS colour, as sRGB with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xFF).to_be_bytes())
    }

    pub(crate) fn linear(self) -> [f32; 3] {
        [0, 1, 2].map(|channel| gigashot_lanes::srgb::decode_exact(f64::from(self.0[channel]) / 255.0) as f32)
    }
}

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let colour =
            csscolorparser::parse(text).map_err(|_| "expected a CSS colour (white, '#1e90ff', 'rgb(0 0 0 / 50%)')")?;
        Ok(Self(colour.to_rgba8()))
    }
}

/// The distance between lines: `auto`, `off` or a number of world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    /// A round number that suits the picture.
    Auto,
    /// No lines.
    Off,
    /// Above zero.
    Every(f64),
}

impl Spacing {
    pub(crate) fn is_valid(self) -> bool {
        !matches!(self, Self::Every(units) if !(units > 0.0 && units.is_finite()))
    }
}

impl FromStr for Spacing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "auto" => Ok(Self::Auto),
            "off" => Ok(Self::Off),
            _ => {
                text.parse().map(Self::Every).map_err(|_| "expected a distance in world units, `auto` or `off`".into())
            }
        }
    }
}

/// Numbers with commas between them.
pub(crate) fn list(text: &str) -> Option<Vec<f64>> {
    text.split(',').map(|part| part.trim().parse().ok()).collect()
}

/// Exactly `N` numbers with commas between them.
pub(crate) fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    list(text)?.try_into().ok()
}

macro_rules! from_text {
    ($($name:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                gigashot_image::deserialize_text(from)
            }
        }
    )*};
}

pub(crate) use from_text;

from_text!(
    Angles,
    Background,
    Colour,
    Environment,
    Exposure,
    Occlusion,
    Point,
    Recolouring,
    Samples,
    Spacing,
    Sunlight,
    TimeOfDay
);
