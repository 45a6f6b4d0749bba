//! Buffer views: the file's bytes, unpacked where they are compressed.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{
    meshopt,
    schema::{BufferView, Document},
    uri,
};
use crate::{
    Array, Error,
    error::{Result, require},
    files::SideFiles,
    limits,
};

/// Bounds the geometry that a small file can ask for through compression, shared views and sparse zeros.
pub struct Budget {
    limit: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(file_bytes: u64) -> Self {
        Self { limit: limits::UNPACKED_BYTES + file_bytes * limits::UNPACKED_PER_BYTE, spent: AtomicU64::new(0) }
    }

    /// Call before making or reading `count` items of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64).min(self.limit + 1);
        require!(
            self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.limit,
            "the geometry unpacks to over {} MiB, the limit for a file of this size; export it without compression",
            self.limit >> 20
        );
        Ok(())
    }
}

/// Each buffer's bytes. A missing one is a fault only once it is used: compressed files name buffers that they lack.
pub fn buffers(document: &Document, binary: Option<Array<u8>>, files: &mut SideFiles) -> Vec<Result<Array<u8>>> {
    let buffers = document.buffers.iter().enumerate().map(|(index, buffer)| match (&buffer.uri, &binary) {
        (Some(uri), _) => uri::read(uri, files),
        (None, Some(binary)) if index == 0 => Ok(binary.clone()),
        (None, _) => Err(Error::damaged(format_args!("buffer {index} has no data"))),
    });
    buffers.collect()
}

/// Each view's bytes, or why they cannot be had.
pub fn views(document: &Document, buffers: &[Result<Array<u8>>], budget: &Budget) -> Vec<Result<Array<u8>>> {
    let view = |view: &BufferView| match &view.extensions.meshopt {
        Some(meshopt) => meshopt::decode(meshopt, &bytes(&meshopt.packed, buffers)?, budget),
        None => bytes(view, buffers).map(Array::counted_apart),
    };
    document.buffer_views.par_iter().with_max_len(256).map(view).collect()
}

fn bytes(span: &BufferView, buffers: &[Result<Array<u8>>]) -> Result<Array<u8>> {
    let buffer = span.buffer.of("buffer", buffers)?.as_ref().map_err(Error::clone)?;
    let (start, length) = (span.byte_offset.0, span.byte_length.0);
    buffer.slice(start, length).ok_or_else(|| {
        let (index, has, needs) = (span.buffer.0, buffer.len(), start + length);
        Error(format!("buffer {index} is cut off (it has {has} bytes and needs {needs}); copy or export it again"))
    })
}
