//! Where a picture is taken from.

use std::str::FromStr;

use serde::Deserialize;

use super::{Angles, require, text::numbers};
use crate::Error;

/// A camera from the file (`camera`), by hand (`eye`), or fitted to the scene (`view` or `orbit`).
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct CameraOptions {
    /// A camera in the file: its name, its node's name, or its number in `gigashot info`
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,

    /// Fit the scene as seen from this side
    #[arg(long, value_name = "SIDE")]
    pub view: Option<Side>,

    /// Fit the scene as seen from these angles: degrees from the front toward the right, and up
    #[arg(long, value_name = "AZ,EL", allow_hyphen_values = true)]
    pub orbit: Option<Angles>,

    /// Put the camera at this point
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub eye: Option<Point>,

    /// The point that --eye looks at (the middle of the scene unless given)
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub target: Option<Point>,

    /// Vertical field of view in degrees
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    pub fov: Option<f64>,

    /// Parallel projection, with no perspective
    #[arg(long)]
    pub ortho: bool,

    /// The scene's upward axis, for the camera, the sun and the sky (the file's unless given, or else y)
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    pub up: Option<Up>,
}

impl CameraOptions {
    pub(super) fn check(&self) -> Result<(), Error> {
        let given = [
            ("--camera", self.camera.is_some()),
            ("--view", self.view.is_some()),
            ("--orbit", self.orbit.is_some()),
            ("--eye", self.eye.is_some()),
        ];
        let places: Vec<_> = given.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect();
        require(places.len() < 2, &format!("{} each place the camera; give only one", places.join(" and ")))?;
        require(self.target.is_none() || self.eye.is_some(), "--target says where --eye looks; give --eye too")?;
        require(
            self.camera.is_none() || (self.fov.is_none() && !self.ortho),
            "--camera brings its own lens; leave out --fov and --ortho",
        )?;
        require(
            self.fov.is_none() || !self.ortho || self.eye.is_some(),
            "a fitted --ortho camera has no field of view; leave out --fov",
        )?;
        require(self.fov.is_none_or(|fov| (1e-9..180.0).contains(&fov)), "--fov must be above 0 and below 180")?;
        require(self.orbit.is_none_or(Angles::is_valid), "--orbit needs finite angles, the second from -90 to 90")?;
        let mut coordinates = [self.eye, self.target].into_iter().flatten().flat_map(|point| point.0);
        require(coordinates.all(|value| value.abs() <= 1e30), "--eye and --target must lie within 1e30 of the origin")?;
        require(self.eye.is_none() || self.eye != self.target, "--eye and --target are the same point; move one")
    }
}

/// A place in the scene's own coordinates: `X,Y,Z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point(pub [f64; 3]);

impl FromStr for Point {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(Self).ok_or("expected X,Y,Z, such as -4,1.5,10".into())
    }
}

/// A side to look from. The front is the south: +Z, or -Y where Z is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// From above, with north up
    Top,
    /// From below
    Bottom,
    /// From the south
    Front,
    /// From the north
    Back,
    /// From -X
    Left,
    /// From +X
    Right,
    /// From the front, the right and above, equally
    Iso,
}

impl Side {
    /// The same view as an orbit.
    pub fn orbit(self) -> Angles {
        let (azimuth, elevation) = match self {
            Self::Top => (0.0, 90.0),
            Self::Bottom => (0.0, -90.0),
            Self::Front => (0.0, 0.0),
            Self::Back => (180.0, 0.0),
            Self::Left => (-90.0, 0.0),
            Self::Right => (90.0, 0.0),
            Self::Iso => (45.0, libm::atan(std::f64::consts::FRAC_1_SQRT_2).to_degrees()),
        };
        Angles { azimuth, elevation }
    }
}

/// The upward axis. East is +X either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    /// As in glTF; north is -Z
    #[default]
    Y,
    /// As in surveying and CAD; north is +Y
    Z,
}

impl Up {
    /// The axis that was given, or else the scene's own.
    pub(crate) fn of(given: Option<Self>, scene: &gigashot_scene::Scene) -> Self {
        given.unwrap_or(if scene.up() == Some(gigashot_scene::Up::Z) { Self::Z } else { Self::Y })
    }

    /// The index of the axis that spans the ground with X.
    pub(crate) fn ground_axis(self) -> usize {
        if self == Self::Y { 2 } else { 1 }
    }
}
