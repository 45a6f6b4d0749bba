//! The scratch file. It has no name, or on Windows is deleted on closing, so it goes however the process ends.

use std::{
    env,
    fs::File,
    io,
    path::PathBuf,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

/// Textures that do not fit in memory could not be kept on disk either.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "cannot keep textures in a scratch file in {}: {fault}; make room there, set {} to another folder, or raise --memory",
    folder.display(),
    if cfg!(windows) { "TMP" } else { "TMPDIR" }
)]
pub struct ScratchError {
    folder: PathBuf,
    fault: String,
}

pub struct Scratch {
    file: File,
    folder: PathBuf,
    length: AtomicU64,
    /// The first fault. Lanes cannot fail, so those who read and write carry on, and ask afterwards.
    fault: OnceLock<String>,
}

impl Scratch {
    pub fn new() -> Result<Self, ScratchError> {
        // `/tmp` is often in memory, and `/var/tmp` is by convention not.
        let on_disk = (cfg!(unix) && env::var_os("TMPDIR").is_none()).then(|| PathBuf::from("/var/tmp"));
        let open = |folder: PathBuf| match tempfile::tempfile_in(&folder) {
            Ok(file) => Ok(Self { file, folder, length: AtomicU64::new(0), fault: OnceLock::new() }),
            Err(error) => Err(ScratchError { folder, fault: error.kind().to_string() }),
        };
        on_disk.and_then(|folder| open(folder).ok()).map_or_else(|| open(env::temp_dir()), Ok)
    }

    /// Fails if any read or write has.
    pub fn check(&self) -> Result<(), ScratchError> {
        self.fault.get().map_or(Ok(()), |fault| Err(ScratchError { folder: self.folder.clone(), fault: fault.clone() }))
    }

    /// Returns the offset.
    pub(super) fn append(&self, bytes: &[u8]) -> u64 {
        let offset = self.length.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.transfer(bytes.len(), |done| write_at(&self.file, &bytes[done..], offset + done as u64));
        offset
    }

    /// Returns whether all was read.
    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) -> bool {
        self.transfer(bytes.len(), |done| read_at(&self.file, &mut bytes[done..], offset + done as u64))
    }

    fn transfer(&self, length: usize, mut step: impl FnMut(usize) -> io::Result<usize>) -> bool {
        let mut done = 0;
        while done < length && self.fault.get().is_none() {
            match step(done) {
                Ok(0) => _ = self.fault.set("it ends early".into()),
                Ok(count) => done += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => _ = self.fault.set(error.to_string()),
            }
        }
        done == length
    }
}

fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, bytes, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, bytes, offset);
}

fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_at(file, bytes, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_write(file, bytes, offset);
}
