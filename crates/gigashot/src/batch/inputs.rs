//! Finds the scene files in the folders that a batch is given.

use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Component, Path, PathBuf},
};

use gigashot_scene::EXTENSIONS;
use walkdir::{DirEntry, WalkDir};

use crate::world::stem;

pub(super) struct Input {
    pub path: PathBuf,
    /// Its folder, from the deepest one that holds all the batch's arguments.
    pub folder: PathBuf,
    /// The file's length.
    pub bytes: u64,
    /// Why it could not be listed.
    pub fault: Option<String>,
}

impl Input {
    pub fn stem(&self) -> &OsStr {
        stem(&self.path)
    }
}

/// In the order of the arguments, and by name within a folder. A file that is reached twice counts once.
pub(super) fn find(arguments: &[PathBuf]) -> Vec<Input> {
    let folder_of = |path: &Path| plain(path).parent().map(Path::to_owned).unwrap_or_default();
    let holders = arguments.iter().map(|path| if path.is_dir() { plain(path) } else { folder_of(path) });
    let common = holders
        .reduce(|a, b| a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect())
        .unwrap_or_default();
    let mut seen = HashSet::new();
    (arguments.iter())
        .flat_map(|path| if path.is_dir() { walk(path) } else { vec![(path.clone(), None)] })
        .filter(|(path, _)| seen.insert(plain(path)))
        .map(|(path, fault)| {
            // Only names: on Windows, files on two drives have no folder in common.
            let below = folder_of(&path);
            let below = below.components().skip(common.components().count());
            let folder = below.filter(|part| matches!(part, Component::Normal(_))).collect();
            Input { folder, bytes: path.metadata().map_or(0, |found| found.len()), path, fault }
        })
        .collect()
}

fn walk(folder: &Path) -> Vec<(PathBuf, Option<String>)> {
    // Such as `.git`, and the `._model.glb` that macOS leaves on foreign disks.
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_scene =
        |path: &Path| path.extension().is_some_and(|end| EXTENSIONS.iter().any(|e| end.eq_ignore_ascii_case(e)));
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    (entries.filter_entry(|entry| !is_hidden(entry)))
        .filter_map(|entry| match entry {
            Ok(entry) => (!entry.file_type().is_dir() && is_scene(entry.path())).then(|| (entry.into_path(), None)),
            Err(error) => {
                // A link to a folder above adds no file, and neither does a broken one that names no scene.
                let (path, cause) = (error.path().unwrap_or(folder), error.io_error()?);
                (is_scene(path) || path.is_dir()).then(|| (path.into(), Some(format!("cannot read it: {cause}"))))
            }
        })
        .collect()
}

/// Absolute and without `..`, with links left as they are.
pub(super) fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
