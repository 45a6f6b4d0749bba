//! A file that is read where it lies, and can tell when it has been written over.

use std::{
    fs::{File, Metadata},
    io,
    ops::Deref,
    path::{Path, PathBuf},
};

pub(crate) struct Mapped {
    pub map: memmap2::Mmap,
    /// With links resolved.
    pub path: PathBuf,
    /// As it was when it was opened.
    metadata: Metadata,
}

impl Mapped {
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, path) = (File::open(path)?, path.canonicalize()?);
        // SAFETY: the map is read-only. No program can stop another from changing the file, so each picture asks first.
        Ok(Self { metadata: file.metadata()?, map: unsafe { memmap2::Mmap::map(&file) }?, path })
    }

    /// A file that was removed, or replaced by another, lives on unchanged.
    pub fn is_overwritten(&self) -> bool {
        let state = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        self.path.metadata().is_ok_and(|now| is_same_file(&now, &self.metadata) && state(&now) != state(&self.metadata))
    }
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.created().ok() == other.created().ok()
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}
