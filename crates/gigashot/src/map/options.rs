//! Everything that can be said about a map.

use std::{path::PathBuf, str::FromStr};

use gigashot_image::{Crs, Dpi};
use gigashot_scene::{Scene, unit_length};
use serde::Deserialize;

use super::{CutLine, Depths, Offset, Plane, Scale};
use crate::{
    Error,
    compass::Compass,
    options::{
        Background, ImageSize, Loading, LookOptions, OutputOptions, OverlayOptions, Selection, Side, Spacing,
        StrokeOptions, Style, Up, require,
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

    /// A scale in print, at --dpi (300 unless given), in place of --size
    #[arg(long, value_name = "1:N", help_heading = "Frame")]
    pub scale: Option<Scale>,

    /// Frame this rectangle, whatever the level holds. From above: X and Z where Y is up, X and Y where Z is
    #[arg(long, value_name = "A0,B0,A1,B1", allow_hyphen_values = true, help_heading = "Frame")]
    pub bounds: Option<Rectangle>,

    /// The scene's upward axis (the file's unless given, or else y)
    #[arg(long, value_name = "AXIS", ignore_case = true, help_heading = "Frame")]
    pub up: Option<Up>,

    /// Where north, the top of the map, lies: degrees clockwise from -Z where Y is up, from +Y where Z is
    #[arg(long, value_name = "DEG", default_value = "0", allow_negative_numbers = true, help_heading = "Frame")]
    pub north: f64,

    /// Look from this side (top unless given)
    #[arg(long, value_name = "SIDE", help_heading = "Walls and sections")]
    pub view: Option<Side>,

    /// Face the plane through three points, with the first left of the second
    #[arg(long, value_name = "X,Y,Z:X,Y,Z:X,Y,Z", allow_hyphen_values = true, help_heading = "Walls and sections")]
    pub plane: Option<Plane>,

    /// Show only this much in front of the --plane or --cut, and behind it (all behind unless given)
    #[arg(long, value_name = "FRONT[,BEHIND]", allow_hyphen_values = true, help_heading = "Walls and sections")]
    pub slab: Option<Depths>,

    /// The colour of what the cut passes through (near black unless given)
    #[arg(long, value_name = "COLOUR|off", help_heading = "Walls and sections")]
    pub cut_line: Option<CutLine>,

    /// The easting, northing and height of the scene's origin. All other coordinates are then the survey's
    #[arg(long, value_name = "E,N,H", allow_hyphen_values = true, help_heading = "Survey")]
    pub offset: Option<Offset>,

    /// The projected system that the coordinates are in; EPSG:N+M names that of the heights too
    #[arg(long, value_name = "EPSG:N", help_heading = "Survey")]
    pub crs: Option<Crs>,

    /// Also write each pixel's height, or distance from the --plane, as a float GeoTIFF
    #[arg(long, value_name = "FILE.tif", help_heading = "Survey")]
    pub heights: Option<PathBuf>,

    /// Hide what is above this height; from a side, what is nearer than this coordinate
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

    /// The scene's unit of length, for --scale and the scale bar (the file's unless given, or else m)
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

    /// Lines, points and outlines.
    #[command(flatten, next_help_heading = "Lines and points")]
    #[serde(flatten)]
    pub strokes: StrokeOptions,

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
            [self.size.is_some(), self.resolution.is_some(), self.scale.is_some()].into_iter().filter(|&is| is).count()
                < 2,
            "--size, --resolution and --scale each set the size; give only one",
        )?;
        require(
            self.scale.is_none_or(|Scale(ratio)| (1e-9..1e12).contains(&ratio)),
            "--scale must be from 1e9:1 to 1:1e12",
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
        require(
            self.unit.is_none() || self.scale_bar || self.scale.is_some(),
            "--unit is for --scale and --scale-bar; give one of them too",
        )?;
        require(
            self.scale.is_none() || self.unit.as_deref().is_none_or(|unit| unit_length(unit).is_some()),
            "with --scale, --unit is one of µm, mm, cm, dm, m, km, in, ft and yd",
        )?;
        require(self.offset.is_none_or(|Offset(origin)| origin.iter().all(is_place)), "--offset must be finite")?;
        require(
            self.offset.is_none() || self.embed.is_none(),
            "an embedded map must be in its level's own coordinates; leave out --offset or --embed",
        )?;
        self.check_view()?;
        self.overlay.check()?;
        self.strokes.check()?;
        self.look.check()
    }

    fn check_view(&self) -> Result<(), Error> {
        require(self.view.is_none() || self.plane.is_none(), "--view and --plane each set the view; give only one")?;
        let is_plane =
            |plane: Plane| plane.0.as_flattened().iter().all(|at| at.abs() < 1e30) && plane.normal().length() > 0.0;
        require(self.plane.is_none_or(is_plane), "--plane needs three finite points that are not in a line")?;
        require(self.plane.is_none() || self.cut.is_none(), "--plane is cut with --slab, not --cut; try --slab 0")?;
        let from_above = [
            ("--floors", self.floors.is_some()),
            ("--north-arrow", self.north_arrow),
            ("--style plan", self.look.style == Style::Plan),
        ];
        if let Some((flag, _)) = from_above.into_iter().find(|&(_, is_given)| is_given && !self.is_from_above()) {
            return Err(Error::Usage(format!("{flag} is for maps from above; leave it out, or --view and --plane")));
        }
        if let Some(Depths { front, behind }) = self.slab {
            require(
                self.plane.is_some() || self.cut.is_some(),
                "--slab lies about a plane; give --plane or --cut too",
            )?;
            let is_depth = |depth: f64| (0.0..1e30).contains(&depth);
            require(is_depth(front) && behind.is_none_or(is_depth), "--slab takes distances of 0 or more")?;
        }
        require(
            self.cut_line.is_none() || self.cut.is_some() || self.floors.is_some() || self.slab.is_some(),
            "--cut-line is drawn where there is a cut; give --cut, --floors or --slab too",
        )
    }

    /// These options, with what they leave open taken from the scene's axes and unit, and a scale's resolution.
    pub(super) fn for_scene(&self, scene: &Scene) -> Self {
        let metres = self.unit.as_deref().and_then(unit_length).or(scene.unit());
        let unit = scene.unit().map(|_| scene.unit_name().unwrap_or("units").into()).filter(|_| self.scale_bar);
        let mut output = self.output.clone();
        let printed =
            |Scale(ratio)| ratio * 0.0254 / output.dpi.get_or_insert(Dpi::PRINT).get() / metres.unwrap_or(1.0);
        Self {
            resolution: self.resolution.or(self.scale.map(printed)),
            up: Some(if self.offset.is_some() { Up::Z } else { Up::of(self.up, scene) }),
            head_height: self.head_height.or(metres.map(|metres| self.head() / metres)),
            unit: self.unit.clone().or(unit),
            output,
            ..self.clone()
        }
    }

    pub(super) fn is_from_above(&self) -> bool {
        self.plane.is_none() && self.view.is_none_or(|side| side == Side::Top)
    }

    /// Whether a cut is a survey's section, and not the floor plan of a level.
    pub(super) fn is_section(&self) -> bool {
        self.slab.is_some() || !self.is_from_above()
    }

    /// Whether the size follows from the scene's.
    pub(super) fn has_resolution(&self) -> bool {
        self.resolution.is_some() || self.scale.is_some()
    }

    pub(super) fn wants_world_file(&self) -> bool {
        self.has_resolution()
            || self.crs.is_some()
            || self.offset.is_some()
            || self.heights.is_some()
            || self.is_section()
    }

    /// The scene's directions, with north where the options put it.
    pub(super) fn compass(&self) -> Compass {
        Compass::new(self.up()).turned(self.north)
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
