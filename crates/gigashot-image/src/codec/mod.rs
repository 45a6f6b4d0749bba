//! Turning pixels into bytes. Nothing here knows of threads or files.

pub mod bc1;
pub mod bc7;
pub mod deflate;
pub mod icc;
pub mod jpeg;
pub mod png;
pub mod prefix;
pub mod webp;

use gigashot_lanes::Isa;

use crate::OutputError;
use crate::buffer::Buffer;

/// One thread's working memory.
pub struct Scratch {
    pub isa: Isa,
    pub deflater: deflate::Deflater,
    /// Pixels as they are just before compression.
    pub filtered: Buffer,
    /// A tile that has been padded or halved.
    pub resized: Buffer,
}

impl Scratch {
    /// For the instruction set that `GIGASHOT_SIMD` names, or else the fastest.
    pub fn for_this_cpu() -> Result<Self, OutputError> {
        Isa::selected().map(Self::new).map_err(|error| OutputError::Usage(error.to_string()))
    }

    pub fn new(isa: Isa) -> Self {
        Self { isa, deflater: deflate::Deflater::new(isa), filtered: Buffer::default(), resized: Buffer::default() }
    }
}

/// What is left of each byte after its prediction, for as many as all three have.
pub fn subtract(values: &[u8], predictions: &[u8], out: &mut [u8]) {
    for ((out, value), prediction) in out.iter_mut().zip(values).zip(predictions) {
        *out = value.wrapping_sub(*prediction);
    }
}
