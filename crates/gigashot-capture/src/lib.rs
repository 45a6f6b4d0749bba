//! Tiles somebody else's renderer into an image of any size. Knows no graphics API.
//!
//! Draw each [`Tile`] with its matrix in front of your projection, and hand back its [`Pixels`]. Background threads
//! encode them meanwhile. [`Capture::run`] does that with a closure; [`Capture::next_tile`] and [`Capture::submit`]
//! do it step by step, for a frame loop whose tiles come back late or out of order.

mod capture;
mod convert;
mod exchange;
mod grid;
mod options;
mod pixels;
mod seams;
mod tile;

pub use capture::{Capture, Report, Step};
pub use gigashot_image::{
    ByteSize, Image, ImageSize, OutputError, OutputOptions, PixelFormat, Region, Size, SourceError,
};
pub use options::{Alpha, CaptureOptions, ClipY};
pub use pixels::{Pixels, RowOrder, TargetFormat};
pub use seams::{Seam, Seams};
pub use tile::{Matrix, ScreenTransform, Tile};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/own-renderer.md")]
struct ManualExamples;
