//! Everything that can be said about a map.

use std::{path::PathBuf, str::FromStr};

use serde::Deserialize;

use crate::{
    Error,
    options::{
        Background, ImageSize, Loading, LookOptions, OutputOptions, OverlayOptions, Selection, Spacing, Up, require,
        text::{from_text, list, numbers},
    },
};

/// Floors past this many are refused.
pub(super) const MOST_FLOORS: usize = 256;

/// The defaults give a 512 px map of the whole level, north up, at noon, transparent outside.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct MapOptions {
    /// 1024 for the longer side; 1024x768; or a print size (512 unless given)
    #[arg(long, value_name = "SIZE", help_heading = "Frame")]
    pub size: Option<ImageSize>,

    /// World units a pixel, in place of --size
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true, help_heading = "Frame")]
    pub resolution: Option<f64>,

    /// Frame this rectangle, whatever the level holds: X and Z where Y is up, X and Y where Z is
    #[arg(long, value_name = "A0,B0,A1,B1", allow_hyphen_values = true, help_heading = "Frame")]
    pub bounds: Option<Rectangle>,

    /// The scene's upward axis (the file's unless given, or else y)
    #[arg(long, value_name = "AXIS", ignore_case = true, help_heading = "Frame")]
    pub up: Option<Up>,

    /// Where north, the top of the map, lies: degrees clockwise from -Z where Y is up, from +Y where Z is
    #[arg(long, value_name = "DEG", default_value = "0", allow_negative_numbers = true, help_heading = "Frame")]
    pub north: f64,

    /// Hide what is above this height
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true, help_heading = "Interiors")]
    pub cut: Option<f64>,

    /// One image a floor, given the floors' heights
    #[arg(long, value_name = "auto|H1,H2,...", allow_hyphen_values = true, help_heading = "Interiors")]
    pub floors: Option<Floors>,

    /// How far above each floor it is cut, and how tall a person is in the scene's units (2 m unless given)
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true, help_heading = "Interiors")]
    pub head_height: Option<f64>,

    /// How lower floors show beneath each floor (dim unless given)
    #[arg(long, value_name = "HOW", help_heading = "Interiors")]
    pub below: Option<Below>,

    /// Mark and label the nodes whose names match, or the points in a JSON file; repeatable
    #[arg(long, value_name = "GLOB|FILE.json", help_heading = "Drawn over the map")]
    pub markers: Vec<String>,

    /// A grid of world coordinates
    #[arg(long, value_name = "UNITS|auto|off", help_heading = "Drawn over the map")]
    pub grid: Option<Spacing>,

    /// A scale bar
    #[arg(long, help_heading = "Drawn over the map")]
    pub scale_bar: bool,

    /// What the scale bar calls a world unit (the file's unless given, or else m)
    #[arg(long, value_name = "NAME", help_heading = "Drawn over the map")]
    pub unit: Option<String>,

    /// A north arrow
    #[arg(long, help_heading = "Drawn over the map")]
    pub north_arrow: bool,

    /// An SVG and a caption.
    #[command(flatten, next_help_heading = "Drawn over the map")]
    #[serde(flatten)]
    pub overlay: OverlayOptions,

    /// Also write a copy of the level that holds the map
    #[arg(long, value_name = "OUT.glb", help_heading = "Output")]
    pub embed: Option<PathBuf>,

    /// The files, and how the work is divided.
    #[command(flatten, next_help_heading = "Output")]
    #[serde(flatten)]
    pub output: OutputOptions,

    /// Style, light and image quality.
    #[command(flatten, next_help_heading = "Style and light")]
    #[serde(flatten)]
    pub look: LookOptions,

    /// How the scene's files are read.
    #[command(flatten, next_help_heading = "Scene")]
    #[serde(flatten)]
    pub loading: Loading,

    /// Which nodes are drawn.
    #[command(flatten, next_help_heading = "Scene")]
    #[serde(flatten)]
    pub selection: Selection,

    /// Fail on a warning, such as a missing texture or a pattern that matches nothing
    #[arg(long, help_heading = "Scene")]
    pub strict: bool,
}

impl MapOptions {
    /// Finds values that are out of range and options that contradict each other.
    pub fn check(&self) -> Result<(), Error> {
        let is_length = |length: f64| (1e-30..1e30).contains(&length);
        let is_place = |place: &f64| place.abs() < 1e30;
        require(
            self.size.is_none() || self.resolution.is_none(),
            "--size and --resolution each set the size; give only one",
        )?;
        require(self.resolution.is_none_or(is_length), "--resolution must be above 0")?;
        require(self.head_height.is_none_or(is_length), "--head-height must be above 0")?;
        let has_area = |Rectangle([a0, b0, a1, b1])| is_length((a1 - a0).abs()) && is_length((b1 - b0).abs());
        require(self.bounds.is_none_or(has_area), "--bounds must be two opposite corners of a rectangle with an area")?;
        require(is_place(&self.north) && self.cut.iter().all(is_place), "--north and --cut must be finite")?;
        require(self.cut.is_none() || self.floors.is_none(), "--cut and --floors each cut the level; give only one")?;
        if let Some(Floors::At(heights)) = &self.floors {
            let is_usable = (1..=MOST_FLOORS).contains(&heights.len()) && heights.iter().all(is_place);
            require(is_usable, &format!("--floors takes from 1 to {MOST_FLOORS} finite heights"))?;
        }
        require(
            self.below.is_none() || self.floors.is_some(),
            "--below says how lower floors show; give --floors too",
        )?;
        require(self.grid.is_none_or(Spacing::is_valid), "--grid must be above 0")?;
        require(self.unit.is_none() || self.scale_bar, "--unit names the scale bar's unit; give --scale-bar too")?;
        self.overlay.check()?;
        self.look.check()
    }

    /// These options, with what they leave open taken from the scene's axes and unit.
    pub(super) fn for_scene(&self, scene: &gigashot_scene::Scene) -> Self {
        let unit = scene.unit().map(|_| scene.unit_name().unwrap_or("units").into()).filter(|_| self.scale_bar);
        Self {
            up: Some(Up::of(self.up, scene)),
            head_height: self.head_height.or(scene.unit().map(|metres| self.head() / metres)),
            unit: self.unit.clone().or(unit),
            ..self.clone()
        }
    }

    pub(super) fn up(&self) -> Up {
        self.up.unwrap_or_default()
    }

    pub(super) fn head(&self) -> f64 {
        self.head_height.unwrap_or(2.0)
    }

    pub(super) fn image_size(&self) -> ImageSize {
        self.size.unwrap_or(ImageSize::LongerSide(512))
    }

    pub(super) fn background(&self) -> Background {
        self.look.background.unwrap_or(Background::TRANSPARENT)
    }
}

/// Two opposite corners on the ground: `A0,B0,A1,B1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle(pub [f64; 4]);

impl FromStr for Rectangle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(Self).ok_or("expected A0,B0,A1,B1, such as -50,-40,50,40".into())
    }
}

/// The storeys of a level.
#[derive(Clone, Debug, PartialEq)]
pub enum Floors {
    /// Found from how much walkable area there is at each height.
    Auto,
    /// The heights of their floors, in any order.
    At(Vec<f64>),
}

impl FromStr for Floors {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "auto" => Ok(Self::Auto),
            _ => list(text).map(Self::At).ok_or("expected `auto`, or the floors' heights, such as 0,4,8".into()),
        }
    }
}

from_text!(Floors, Rectangle);

/// How lower floors show beneath a floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Below {
    /// Darker and greyer
    #[default]
    Dim,
    /// Not at all
    Hide,
    /// As they are
    Show,
}
