//! Textures: decoded once into a form that lanes filter quickly, in linear light.
//!
//! The [`Library`] finds the finest level that a picture needs (`demand`), and streams each image (`decode`, `relay`,
//! `mips`) into memory or a scratch file (`store`). The [`Reader`] turns each pixel's [`Spot`] into bilinear cells, or
//! a smooth patch, and sums them.

mod alpha;
mod decode;
mod demand;
mod even;
mod layout;
mod library;
mod mips;
mod reader;
mod relay;
mod scratch;
mod smooth;
mod spot;
mod store;
mod texels;
mod words;

pub use alpha::AlphaMap;
pub use library::{Library, Textures};
pub use reader::Reader;
pub use scratch::ScratchError;
pub use spot::Spot;
pub use texels::{Content, Texels};
