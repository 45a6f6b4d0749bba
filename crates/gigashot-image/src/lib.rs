//! Streams images of any size from any [`Source`] of pixels into files. Knows nothing of 3D.
//!
//! [`Output::plan`] checks a job and [`Output::save`] runs it; [`Image::paint`] paints into memory instead. One pool
//! of threads paints and encodes, and the bytes written never depend on how the work was divided.

mod budget;
mod buffer;
mod codec;
mod destination;
mod encode;
mod error;
mod fingerprint;
mod flat;
mod format;
mod georeference;
mod held;
mod image;
mod light;
mod options;
mod output;
mod packing;
mod pixels;
mod progress;
mod pyramid;
mod region;
mod schedule;
mod source;
mod staging;
mod texture;

pub use destination::is_stream;
pub use encode::encode;
pub use error::OutputError;
pub use fingerprint::Fingerprint;
pub use format::Format;
pub use georeference::{Crs, Georeference};
pub use image::{Image, StoreRow, paint_rows};
pub use options::*;
pub use output::{NO_DATA, Output};
pub use packing::{PackedFormat, Packer};
pub use pixels::{PixelFormat, PixelsMut};
pub use progress::{OnProgress, Progress, no_progress};
pub use pyramid::{BakedPyramid, MANIFEST_NAME, Merge, Page, Shards, VIEWER_SCRIPT};
pub use region::{MAX_SIDE, Region, Size};
pub use source::{Painter, Source, SourceError};
pub use staging::Staging;
pub use texture::TextureFormat;
