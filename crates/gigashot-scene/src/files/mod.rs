//! Reading a scene's files. A scene may be an upload, so it reaches only the files that belong to it.

mod search;

use std::{
    cell::OnceCell,
    fs, io,
    path::{Component, Path, PathBuf},
};

use self::search::Listing;
use crate::{
    Array, Error,
    error::{Result, require},
    mapped::Mapped,
};

/// Smaller files are copied, which is as quick and takes none of the process's limited mappings.
const LEAST_MAPPED: u64 = 256 << 10;

/// Folders next to the scene's own that it may read, in any letter case.
const TEXTURE_FOLDERS: [&str; 3] = ["textures", "texture", "tex"];

/// The bytes of an ordinary file.
pub(crate) fn read(path: &Path) -> io::Result<Array<u8>> {
    // Asked before opening, because opening a pipe blocks.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
    }
    if metadata.len() < LEAST_MAPPED {
        return fs::read(path).map(Array::from);
    }
    Mapped::open(path).map(Array::owned_by)
}

/// Why the scene's own file could not be read.
pub(crate) fn unreadable(error: io::Error) -> Error {
    Error(format!("cannot read the file: {error}; check its name and permissions"))
}

/// The buffers and images that a scene names.
#[derive(Default)]
pub(crate) struct SideFiles {
    /// The scene's own file. A scene from memory has none.
    scene: Option<PathBuf>,
    /// Its folder, with links resolved.
    folder: PathBuf,
    /// The folders that the user allows, as given and with links resolved.
    allowed: Vec<[PathBuf; 2]>,
    listing: OnceCell<Listing>,
    /// Each file read so far, in order.
    contents: Vec<Array<u8>>,
    known: std::collections::BTreeMap<PathBuf, Array<u8>>,
}

impl SideFiles {
    pub(crate) fn beside(scene: &Path, allowed: &[PathBuf]) -> Result<Self> {
        let scene = std::path::absolute(scene).map_err(unreadable)?;
        let folder = scene.parent().unwrap_or(&scene).canonicalize().map_err(unreadable)?;
        let allowed = allowed.iter().map(|folder| {
            let both =
                || Some([std::path::absolute(folder).ok()?, folder.canonicalize().ok().filter(|real| real.is_dir())?]);
            both().ok_or_else(|| Error(format!("--allow {}: there is no such folder", folder.display())))
        });
        Ok(Self { scene: Some(scene), folder, allowed: allowed.collect::<Result<_>>()?, ..Self::default() })
    }

    /// The scene's file name, without its extension.
    pub(crate) fn scene_name(&self) -> String {
        self.scene.as_deref().and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into()
    }

    /// Reads the file that the scene calls `name`.
    pub(crate) fn read(&mut self, name: &str) -> Result<Array<u8>> {
        require!(self.scene.is_some(), "a scene in memory cannot read {name:?}; open it from a file, or use a .glb");
        let unreadable = |error| Error(format!("cannot read {name:?}: {error}; check its permissions"));
        // The check in `locate` keeps a scene from probing other folders or network shares; this one sees through links.
        let path = self.locate(name)?.canonicalize().map_err(unreadable)?;
        if !self.is_allowed(&path) {
            return Err(outside(name));
        }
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

    /// Where the scene says, or else the best fit in the folders that it may read.
    fn locate(&self, name: &str) -> Result<PathBuf> {
        let written = name.replace('\\', "/");
        let path = without_dots(&self.folder.join(&written));
        if self.is_allowed(&path) && path.exists() {
            return Ok(path);
        }
        // Every model's buffer may be `scene.bin`, so another folder's is no stand-in.
        let is_picture =
            !path.extension().is_some_and(|end| ["bin", "mtl"].iter().any(|own| end.eq_ignore_ascii_case(own)));
        let is_foreign = written.starts_with('/') || written.contains(':');
        let found =
            self.listing.get_or_init(|| Listing::new(&self.folders())).find(&written, !is_picture && !is_foreign);
        let shown =
            |path: &Path| path.strip_prefix(self.folder.parent().unwrap_or(&self.folder)).unwrap_or(path).to_owned();
        match found[..] {
            [] if self.is_allowed(&path) => {
                Err(Error(format!("{name:?} cannot be found; put it beside the scene, or give its folder to --allow")))
            }
            [] => Err(outside(name)),
            [first, ..] => match found[1..].iter().find(|other| !self.are_alike(first, other)) {
                None => Ok(first.into()),
                Some(other) => Err(Error(format!(
                    "{name:?} could be {:?} or {:?}; put the right one beside the scene",
                    shown(first),
                    shown(other)
                ))),
            },
        }
    }

    /// Whether two files that the scene may read hold the same bytes.
    fn are_alike(&self, first: &Path, second: &Path) -> bool {
        let bytes = |path: &Path| read(&path.canonicalize().ok().filter(|real| self.is_allowed(real))?).ok();
        bytes(first).zip(bytes(second)).is_some_and(|(first, second)| *first == *second)
    }

    /// The folders that the scene may read, nearest first.
    fn folders(&self) -> Vec<PathBuf> {
        let siblings =
            self.folder.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten().flatten();
        let siblings = siblings
            .filter(|entry| is_texture_folder(&entry.file_name()) && entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut folders: Vec<PathBuf> = siblings.map(|entry| entry.path()).collect();
        folders.sort();
        folders.insert(0, self.folder.clone());
        folders.extend(self.allowed.iter().map(|[_, real]| real.clone()));
        folders
    }

    fn is_allowed(&self, path: &Path) -> bool {
        let sibling = self.folder.parent().and_then(|parent| path.strip_prefix(parent).ok()?.parent()?.iter().next());
        let mut folders = [&self.folder].into_iter().chain(self.allowed.as_flattened());
        folders.any(|folder| path.starts_with(folder)) || sibling.is_some_and(is_texture_folder)
    }
}

fn outside(name: &str) -> Error {
    Error(format!("{name:?} lies outside the scene's folder; put it beside the scene, or give its folder to --allow"))
}

fn is_texture_folder(name: &std::ffi::OsStr) -> bool {
    TEXTURE_FOLDERS.iter().any(|folder| name.eq_ignore_ascii_case(folder))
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
