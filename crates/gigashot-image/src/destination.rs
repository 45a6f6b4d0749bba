//! Where a file is written: under a temporary name that is renamed when whole, or straight into a stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Whether `path` is standard output, a device or a pipe: something to write into, never to replace.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Where a chain of symbolic links ends, whether or not anything is there. A rename would replace the link.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path: PathBuf = std::path::absolute(path)?.components().collect();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target).components().collect(),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Fails if a file could not be put at `path`. Leaves nothing behind.
pub fn check_file(path: &Path) -> io::Result<()> {
    let path = follow_links(path)?;
    match fs::metadata(&path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        // A rename would go ahead whatever the file's own permissions say.
        Ok(_) => drop(File::options().write(true).open(&path)?),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(_) => {}
    }
    check_folder(folder_of(&path))
}

/// Fails if files could not be made in `folder`, which need not exist yet. Leaves nothing behind.
pub fn check_folder(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder)).map(drop)
}

/// Renames `whole` to `path`. An older file there passes on its permissions.
pub fn replace(whole: &Path, path: &Path) -> io::Result<()> {
    if let Ok(older) = fs::metadata(path) {
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(whole, older.permissions());
    }
    fs::rename(whole, path)
}

/// An output file being written. Dropping it before [`Self::finish`] leaves nothing behind.
pub struct Destination(BufWriter<Target>);

enum Target {
    Stream(Box<dyn Write + Send>),
    Staged { file: NamedTempFile, path: PathBuf },
}

impl Destination {
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = if path == Path::new("-") {
            Target::Stream(Box::new(io::stdout()))
        } else if is_stream(path) {
            Target::Stream(Box::new(File::options().write(true).open(path)?))
        } else {
            let path = follow_links(path)?;
            fs::create_dir_all(folder_of(&path))?;
            // Opened the plain way, so that the umask decides its permissions.
            let mut name = tempfile::Builder::new();
            let file = name.prefix(".gigashot-").suffix(".tmp").make_in(folder_of(&path), |at| File::create_new(at))?;
            Target::Staged { file, path }
        };
        Ok(Self(BufWriter::with_capacity(1 << 15, target)))
    }

    /// A nameless file for the writer's own use, on the same disk.
    pub fn spool(&self) -> io::Result<File> {
        match self.0.get_ref() {
            Target::Stream(_) => tempfile::tempfile(),
            Target::Staged { path, .. } => tempfile::tempfile_in(folder_of(path)),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        if let Target::Staged { file, path } = self.0.into_inner()? {
            let mut whole = file.into_temp_path();
            replace(&whole, &path)?;
            whole.disable_cleanup(true);
        }
        Ok(())
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for Destination {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        match self.0.get_mut() {
            Target::Stream(_) => Err(io::ErrorKind::NotSeekable.into()),
            Target::Staged { file, .. } => file.as_file_mut().seek(to),
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(bytes),
            Self::Staged { file, .. } => file.as_file_mut().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Stream(stream) => stream.flush(),
            Self::Staged { .. } => Ok(()),
        }
    }
}
