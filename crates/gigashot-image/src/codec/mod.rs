//! Turning pixels into bytes. Nothing here knows of threads or files.

pub mod deflate;
pub mod png;

use crate::buffer::Buffer;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    pub deflater: deflate::Deflater,
    /// Pixels as they are just before compression.
    pub filtered: Buffer,
}
