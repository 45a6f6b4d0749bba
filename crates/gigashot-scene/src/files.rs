//! Reading a scene's files. A scene may be an upload, so it reaches only the files that belong to it.

use std::{
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
};

use crate::{
    Array, Error,
    error::{Result, require},
};

/// Smaller files are copied, which is as quick and takes none of the process's limited mappings.
const LEAST_MAPPED: u64 = 256 << 10;

/// Folders next to the scene's own that it may read, in any letter case.
const TEXTURE_FOLDERS: [&str; 2] = ["textures", "texture"];

/// The bytes of an ordinary file.
#[allow(unsafe_code)]
pub(crate) fn read(path: &Path) -> io::Result<Array<u8>> {
    // Asked before opening, because opening a pipe blocks.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
    }
    if metadata.len() < LEAST_MAPPED {
        return fs::read(path).map(Array::from);
    }
    // SAFETY: the map is read-only. No program can stop another from changing the file; `Scene::open` says not to.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }.map(Array::owned_by)
}

/// Why the scene's own file could not be read.
pub(crate) fn unreadable(error: io::Error) -> Error {
    Error(format!("cannot read the file: {error}; check its name and permissions"))
}

/// The buffers and images that a scene names.
#[derive(Default)]
pub(crate) struct SideFiles {
    /// With links resolved. A scene from memory has none.
    folder: Option<PathBuf>,
    /// Each file read so far, in order.
    contents: Vec<Array<u8>>,
    known: std::collections::BTreeMap<PathBuf, Array<u8>>,
}

impl SideFiles {
    pub(crate) fn beside(scene: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(scene)?.parent().map(Path::canonicalize).transpose()?;
        Ok(Self { folder, ..Self::default() })
    }

    /// Reads the file that the scene calls `name`.
    pub(crate) fn read(&mut self, name: &str) -> Result<Array<u8>> {
        let Some(folder) = &self.folder else {
            return Err(Error(format!("a scene in memory cannot read {name:?}; open it from a file, or use a .glb")));
        };
        let unreadable = |error| Error(format!("cannot read {name:?}: {error}; put the file beside the scene"));
        let confined = |path: PathBuf| {
            require!(
                is_allowed(folder, &path),
                "{name:?} lies outside the scene's folder; move it there, or into a textures folder next to that"
            );
            Ok(path)
        };
        // The first check keeps a scene from probing other folders or network shares; the second sees through links.
        let path = confined(without_dots(&folder.join(name.replace('\\', "/"))))?;
        let path = confined(path.canonicalize().map_err(unreadable)?)?;
        if let Some(bytes) = self.known.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = read(&path).map_err(unreadable)?;
        self.known.insert(path, bytes.clone());
        self.contents.push(bytes.clone());
        Ok(bytes)
    }

    /// The paths of the files read so far, with links resolved.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.known.keys().cloned()
    }

    pub(crate) fn contents(&self) -> &[Array<u8>] {
        &self.contents
    }
}

fn is_allowed(folder: &Path, path: &Path) -> bool {
    let sibling = folder.parent().and_then(|parent| path.strip_prefix(parent).ok()?.parent()?.iter().next());
    path.starts_with(folder) || sibling.is_some_and(|name| TEXTURE_FOLDERS.iter().any(|n| name.eq_ignore_ascii_case(n)))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
