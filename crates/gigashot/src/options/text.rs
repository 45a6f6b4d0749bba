//! Reading values that several options share.

use std::str::FromStr;

use gigashot_image::deserialize_text;
use serde::{Deserialize, Deserializer};

use super::{Background, Environment, Point, Samples, Sunlight, TimeOfDay};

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

/// Exactly `N` numbers with commas between them.
pub(super) fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

macro_rules! from_text {
    ($($name:ty),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                deserialize_text(from)
            }
        }
    )*};
}

from_text!(Angles, Background, Environment, Point, Samples, Sunlight, TimeOfDay);
