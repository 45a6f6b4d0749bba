//! Textures that do not fit in memory: packed tiles in one file, of which each thread keeps the few that it is using.

mod cache;
mod file;
mod packing;
mod writer;

use std::sync::Arc;

pub use file::{Scratch, ScratchError};
use gigashot_lanes::Isa;
pub use writer::TileWriter;

use super::Content;

/// What a texture's tiles hold.
#[derive(Clone, Copy)]
pub struct Coding {
    /// The full-size level is four bytes a texel, which pack more tightly than texels. They are RGBA pixels to be
    /// converted for this content, or else are used as they are.
    pub content: Option<Content>,
    pub isa: Isa,
}

impl Coding {
    /// The bits of a channel in a level.
    fn bits(level: usize) -> u32 {
        if level == 0 { 8 } else { 10 }
    }
}

/// One texture in the scratch file.
pub struct Tiles {
    scratch: Arc<Scratch>,
    coding: Coding,
    /// Unlike that of any other texture that the process has had.
    id: u32,
    /// Each tile's offset and length in the file.
    places: Vec<(u64, u32)>,
    first_of_full_size: usize,
}
