//! What the application says to the plugin, and hears from it.

use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use gigashot_capture::{CaptureOptions, OutputError, Report, Size};

/// Captures a camera. Each is answered by one [`CaptureEnded`]; several are taken in turn.
#[derive(Message, Clone, Debug)]
pub struct CaptureCamera {
    /// The camera. If it is active, so are the others that draw to the same viewport of the same target.
    pub camera: Entity,
    /// The output, whose extension picks the format.
    pub path: PathBuf,
    /// The image's size in pixels.
    pub size: Size,
    /// Tiles, margins, settle frames and the output's options. `clip_y` must stay as it is.
    pub options: CaptureOptions,
    /// Assets to wait for besides those that reflection finds. If one fails to load, so does the capture.
    pub wait_for: Vec<UntypedHandle>,
    /// How long to wait for assets, or for a tile's pipelines or pixels, before giving up.
    pub patience: Duration,
}

impl CaptureCamera {
    /// A capture with the default options, but for one settle frame: without it, motion blur would take the jump
    /// from the last tile for motion.
    pub fn new(camera: Entity, path: impl Into<PathBuf>, width: u32, height: u32) -> Self {
        Self {
            camera,
            path: path.into(),
            size: Size { width, height },
            options: CaptureOptions { settle_frames: 1, ..default() },
            wait_for: Vec::new(),
            patience: Duration::from_secs(300),
        }
    }
}

/// Cancels the captures that were asked for in earlier frames. One whose last tile is in is finished instead.
#[derive(Message, Clone, Copy, Debug, Default)]
pub struct CancelCapture;

/// A capture is over, and cameras and time are as they were before it.
#[derive(Message, Debug)]
pub struct CaptureEnded {
    /// The camera that was asked for.
    pub camera: Entity,
    /// The output that was asked for.
    pub path: PathBuf,
    /// After an error nothing has been written, and an older file is untouched.
    pub result: Result<Report, CaptureError>,
}

/// Exists while the world is frozen for a capture. Stop systems that move things without reading `Time` with
/// `.run_if(not(resource_exists::<CaptureProgress>))`.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CaptureProgress {
    /// Tiles that have been read back.
    pub done: u64,
    /// Tiles in all.
    pub total: u64,
}

/// Why a capture wrote nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// [`CancelCapture`] was sent.
    #[error("cancelled")]
    Cancelled,
    /// The entity is not a camera, or was despawned on the way.
    #[error("{0} is not a camera, or no longer is")]
    NoCamera(Entity),
    /// The app has no `RenderPlugin`, or that has no graphics back end.
    #[error("the app does not render")]
    NoRenderer,
    /// An asset in [`CaptureCamera::wait_for`] failed to load.
    #[error("{0}")]
    Asset(String),
    /// [`CaptureCamera::patience`] ran out while waiting for what it names.
    #[error("gave up waiting for {0}")]
    TimedOut(String),
    /// Bevy draws each glyph into a texture, and one would not fit.
    #[error(
        "text would be {size:.0} pixels high, but Bevy can draw it up to {limit}; capture a smaller image, \
         or despawn the text first"
    )]
    TextTooLarge {
        /// The largest font size, in drawn pixels.
        size: f32,
        /// The most that it may be.
        limit: u32,
    },
    /// The options are wrong, or the output could not be written.
    #[error(transparent)]
    Output(#[from] OutputError),
}
