//! How a renderer is tiled.

use gigashot_image::{OutputOptions, Size};

/// How a renderer is tiled.
#[derive(Clone, Debug)]
pub struct CaptureOptions {
    /// The largest target that the renderer is to draw, margins and supersampling included. Tiles may be smaller, so
    /// that they waste less or fit the memory.
    pub tile: Size,
    /// Image pixels that are drawn past each inner edge of a tile and thrown away: the reach of screen-space effects.
    pub margin: u32,
    /// How many times each tile is drawn and thrown away before the frame that is kept, for temporal effects.
    pub settle_frames: u32,
    /// Each image pixel is the mean, in linear light, of this many drawn pixels across and down: from 1 to 16.
    pub supersample: u32,
    /// Whether neighbouring tiles are compared where they overlap. It widens a margin of 0 to 1.
    pub check_seams: bool,
    /// Which way Y points in the renderer's clip space.
    pub clip_y: ClipY,
    /// What the target's fourth channel holds.
    pub alpha: Alpha,
    /// How the image is written. Its `memory` is shared between waiting tiles and the encoder.
    pub output: OutputOptions,
}

impl Default for CaptureOptions {
    fn default() -> Self {
        Self {
            tile: Size { width: 2048, height: 2048 },
            margin: 0,
            settle_frames: 0,
            supersample: 1,
            check_seams: true,
            clip_y: ClipY::Up,
            alpha: Alpha::Opaque,
            output: OutputOptions::default(),
        }
    }
}

/// Where clip-space Y = +1 lies in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClipY {
    /// At the top: OpenGL, Direct3D, Metal, wgpu, and Vulkan with a flipped viewport.
    #[default]
    Up,
    /// At the bottom: Vulkan.
    Down,
}

/// What a target's fourth channel holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
