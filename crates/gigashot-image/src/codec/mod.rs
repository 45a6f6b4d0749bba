//! Turning pixels into bytes. Nothing here knows of threads or files.

pub mod deflate;
pub mod icc;
pub mod jpeg;
pub mod png;
pub mod prefix;
pub mod webp;

use crate::buffer::Buffer;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    pub deflater: deflate::Deflater,
    /// Pixels as they are just before compression.
    pub filtered: Buffer,
    /// A tile that has been padded or halved.
    pub resized: Buffer,
}

/// What is left of each byte after its prediction, for as many as all three have.
pub fn subtract(values: &[u8], predictions: &[u8], out: &mut [u8]) {
    for ((out, value), prediction) in out.iter_mut().zip(values).zip(predictions) {
        *out = value.wrapping_sub(*prediction);
    }
}
