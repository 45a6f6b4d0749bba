//! Textures: decoded once into a form that lanes filter quickly, in linear light.

mod alpha;
mod library;
mod mips;
mod sample;
mod texels;

pub use alpha::AlphaMap;
pub use library::{Key, Library};
pub use sample::{Footprint, Spot};
pub use texels::{Content, Texels};
