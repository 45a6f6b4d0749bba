//! Streams images of any size from any [`Source`] of pixels into files. Knows nothing of 3D.

mod pixels;
mod region;
mod source;

pub use pixels::{PixelFormat, PixelsMut};
pub use region::{Region, Size};
pub use source::{Painter, Source, SourceError};
