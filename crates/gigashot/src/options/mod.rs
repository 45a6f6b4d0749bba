//! Every option, defined once for the library, the command line and settings files.
//!
//! A field's name is its flag (`tone_map` is `--tone-map`), and its value parses from the same text.

mod camera;
mod light;
mod look;
mod overlay;
mod selection;
mod strokes;
pub(crate) mod text;

pub use camera::{CameraOptions, Point, Side, Up};
pub use gigashot_image::{
    BitDepth, ByteSize, Compression, Dpi, ImageSize, OutputOptions, Quality, Shard, TextureFormat, TileFormat, TileSize,
};
pub use gigashot_scene::Loading;
pub use light::{Environment, Exposure, Occlusion, Sunlight, TimeOfDay, ToneMap};
pub use look::{Background, LookOptions, Pass, Samples, Style, Switch};
pub use overlay::OverlayOptions;
pub use selection::{Recolouring, Selection};
use serde::Deserialize;
pub use strokes::{StrokeOptions, Width};
pub use text::{Angles, Colour, Spacing};

use crate::Error;

/// Everything that can be said about a picture. The defaults give a framed, lit, anti-aliased one with shadows.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct Options {
    /// 1920x1080; 4096 for the longer side; or a print size: A0, 2000x1400mm, 24x36in (2048 unless given)
    #[arg(long, value_name = "SIZE", help_heading = "Output")]
    pub size: Option<ImageSize>,

    /// The file, and how the work is divided.
    #[command(flatten, next_help_heading = "Output")]
    #[serde(flatten)]
    pub output: OutputOptions,

    /// Where the picture is taken from.
    #[command(flatten, next_help_heading = "Camera (the file's first, or else a three-quarter view, unless given)")]
    #[serde(flatten)]
    pub camera: CameraOptions,

    /// Light and image quality.
    #[command(flatten, next_help_heading = "Light and quality")]
    #[serde(flatten)]
    pub look: LookOptions,

    /// Write depths, normals or node ids, from each pixel's centre, in place of colours
    #[arg(long, value_name = "PASS", help_heading = "Output")]
    pub pass: Option<Pass>,

    /// An SVG and a caption.
    #[command(flatten, next_help_heading = "Drawn over the picture")]
    #[serde(flatten)]
    pub overlay: OverlayOptions,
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

    /// Hide what is above this height, to look into a building
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true, help_heading = "Scene")]
    pub cut: Option<f64>,

    /// Fail on a warning, such as a missing texture or an unsupported extension
    #[arg(long, help_heading = "Scene")]
    pub strict: bool,
}

impl Options {
    /// Finds values that are out of range and options that contradict each other.
    pub fn check(&self) -> Result<(), Error> {
        self.camera.check()?;
        require(self.cut.is_none_or(|height| height.abs() <= 1e30), "--cut must be finite")?;
        self.overlay.check()?;
        require(
            self.pass.is_none() || self.look == LookOptions::default() && self.overlay == OverlayOptions::default(),
            "--pass writes no colours; leave out the options on light, quality and overlays",
        )?;
        require(
            self.pass.is_none() || self.strokes.outline.is_none(),
            "--pass writes no colours; leave out --outline",
        )?;
        self.strokes.check()?;
        self.look.check()
    }

    /// Whether the picture needs an alpha channel.
    pub(crate) fn has_alpha(&self) -> bool {
        self.pass.is_some() || self.look.background.is_some_and(Background::has_alpha)
    }

    pub(crate) fn image_size(&self) -> ImageSize {
        self.size.unwrap_or(ImageSize::LongerSide(2048))
    }
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Usage(otherwise.into())) }
}
