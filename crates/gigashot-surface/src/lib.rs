//! Draws on the CPU, straight into a texture. Knows no graphics API.
//!
//! A [`Surface`] is memory that the caller owns, such as a locked rectangle or a mapped buffer. Fill it from a
//! [`PixelFunction`] or from any [`Source`]. A [`Procedural`] saves the same function as a file of any size.

mod function;
mod surface;

pub use function::{PixelFunction, Procedural};
pub use gigashot_image::{OutputError, OutputOptions, PackedFormat, Region, Size, Source, no_progress};
pub use gigashot_lanes::{self as lanes, F, Simd};
pub use surface::Surface;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/surfaces.md")]
struct ManualExamples;
