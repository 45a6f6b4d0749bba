//! How a renderer is tiled.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gigashot_image::{ImageSize, OutputOptions, Size};

/// How a renderer is tiled. C and Python give these as flags, in which `tile` is `--viewport`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct CaptureOptions {
    /// The largest target that the renderer is to draw, margins and supersampling included. Tiles may be smaller, so
    /// that they waste less or fit the memory.
    #[arg(id = "viewport", long, value_name = "WxH", value_parser = viewport, default_value = "2048")]
    pub tile: Size,
    /// Image pixels that are drawn past each inner edge of a tile and thrown away: the reach of screen-space effects.
    #[arg(long, value_name = "N", default_value = "0")]
    pub margin: u32,
    /// How many times each tile is drawn and thrown away before the frame that is kept, for temporal effects.
    #[arg(long, value_name = "N", default_value = "0")]
    pub settle_frames: u32,
    /// Each image pixel is the mean, in linear light, of this many drawn pixels across and down: from 1 to 16.
    #[arg(long, value_name = "N", default_value = "1")]
    pub supersample: u32,
    /// Whether neighbouring tiles are compared where they overlap. It widens a margin of 0 to 1.
    #[arg(long, action = clap::ArgAction::Set, default_value = "on")]
    #[arg(value_parser = PossibleValuesParser::new(["on", "off"]).map(|word| word == "on"))]
    pub check_seams: bool,
    /// Which way Y points in the renderer's clip space.
    #[arg(long, default_value = "up")]
    pub clip_y: ClipY,
    /// What the target's fourth channel holds.
    #[arg(long, default_value = "opaque")]
    pub alpha: Alpha,
    /// How the image is written. Its `memory` is shared between waiting tiles and the encoder.
    #[command(flatten)]
    pub output: OutputOptions,
}

fn viewport(text: &str) -> Result<Size, String> {
    let size = text.parse::<ImageSize>()?.resolve(1.0, &mut OutputOptions::default());
    size.map_err(|error| error.to_string())
}

impl Default for CaptureOptions {
    fn default() -> Self {
        gigashot_image::parse_flags([""; 0]).expect("every option has a default")
    }
}

/// Where clip-space Y = +1 lies in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ClipY {
    /// At the top: OpenGL, Direct3D, Metal, wgpu, and Vulkan with a flipped viewport.
    #[default]
    Up,
    /// At the bottom: Vulkan.
    Down,
}

/// What a target's fourth channel holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Alpha {
    /// Nothing that the picture needs, as in most windows. The image is opaque.
    #[default]
    Opaque,
    /// Opacity, by which the colour has not been multiplied.
    Straight,
    /// Opacity, by which the colour has been multiplied in linear light: what blending or multisampling over a
    /// transparent black sRGB or float target gives.
    Premultiplied,
}
