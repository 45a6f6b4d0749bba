//! Turns a 3D scene into a seamless image of any size, on any machine, in bounded memory.
//!
//! ```no_run
//! let options = gigashot::Options { size: Some("16384x9216".parse()?), ..Default::default() };
//! for warning in gigashot::render(["demo:city"], "city.png", &options)? {
//!     eprintln!("{warning}");
//! }
//! # Ok::<(), gigashot::Error>(())
//! ```
//!
//! [`render()`] goes from files to a file. For more control, load a [`World`] from files or from a [`scene::Scene`]
//! built in code, set up a [`Shot`] of it with [`Options`], and draw that into a file or into memory, with a callback
//! that sees each finished tile and can cancel. [`World::map`] bakes true-scale maps in the same way. Nothing is printed: warnings are returned.

pub mod batch;
pub mod command;
mod compass;
mod environment;
mod error;
mod framing;
pub mod info;
mod light;
pub mod map;
mod merge;
pub mod options;
mod overlay;
mod pattern;
mod render;
mod shot;
mod style;
mod subject;
mod threads;
mod view;
mod world;

pub use batch::{Batch, BatchOptions};
pub use error::Error;
pub use gigashot_image::{
    Image, OnProgress, Output, OutputError, PixelFormat, PixelsMut, Progress, Region, Size, no_progress,
};
pub use gigashot_scene as scene;
pub use gigashot_surface::{PackedFormat, Surface};
pub use info::Info;
pub use map::{Map, MapOptions};
pub use merge::{Merged, merge};
pub use options::Options;
pub use render::render;
pub use shot::{Job, Picture, Shot};
pub use world::World;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct ManualExamples;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/maps.md")]
struct MapExamples;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/batch.md")]
struct BatchExamples;
