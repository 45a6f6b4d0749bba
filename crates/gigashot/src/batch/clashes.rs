//! Outputs that would replace each other, or a file of one of the scenes.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::{Item, inputs::plain};
use crate::Error;

/// Fails if two pictures would be one file, here or on a disk that ignores letter case.
pub(super) fn check_distinct(items: &[Item]) -> Result<(), Error> {
    let mut makers = HashMap::new();
    for (item, output) in items.iter().flat_map(|item| item.outputs.iter().map(move |output| (item, output))) {
        let Some(other) = makers.insert(resolved(output).as_os_str().to_ascii_lowercase(), &item.input) else {
            continue;
        };
        let (first, second, output) = (other.path.display(), item.input.path.display(), output.display());
        let remedy = match (other.folder != item.input.folder, other.path.extension() != item.input.path.extension()) {
            _ if other.path == item.input.path => {
                return Err(Error::Usage(format!(
                    "two pictures of {first} would be written to {output}; list each view once"
                )));
            }
            _ if !other.stem().eq_ignore_ascii_case(item.input.stem()) => "put {stem} in OUT",
            (true, _) => "put {dir} in OUT",
            (_, true) => "put {ext} in OUT",
            _ => "rename one, since many disks ignore letter case",
        };
        return Err(Error::Usage(format!("{first} and {second} would both be written to {output}; {remedy}")));
    }
    Ok(())
}

/// Files that a batch is about to replace, and that could be some scene's textures.
pub(super) struct Endangered {
    files: HashSet<PathBuf>,
    /// The folders from which a scene could reach one of them.
    folders: HashSet<PathBuf>,
    /// Those that hold one in a folder of textures, which scenes in the folders beside it reach too.
    parents: HashSet<PathBuf>,
}

impl Endangered {
    pub fn new<'a>(outputs: impl Iterator<Item = &'a PathBuf>) -> Self {
        let files: HashSet<_> = outputs.filter_map(|output| output.canonicalize().ok()).collect();
        let folders: HashSet<PathBuf> =
            files.iter().flat_map(|file| file.ancestors().skip(1)).map(Path::to_owned).collect();
        let holds_textures = |folder: &&PathBuf| {
            folder.file_name().is_some_and(|name| name.to_ascii_lowercase().as_encoded_bytes().starts_with(b"tex"))
        };
        let parents =
            folders.iter().filter(holds_textures).filter_map(|folder| Some(folder.parent()?.into())).collect();
        Self { files, folders, parents }
    }

    /// Whether only reading the scene can tell that it uses none of them.
    pub fn may_belong_to(&self, scene: &Path) -> bool {
        let Some(folder) = plain(scene).parent().map(resolved) else { return false };
        scene.is_file()
            && (self.folders.contains(&folder) || folder.parent().is_some_and(|up| self.parents.contains(up)))
    }

    /// Fails if one of a scene's files, with links resolved, is among them.
    pub fn check(&self, scene: &Path, files: &[PathBuf]) -> Result<(), Error> {
        let Some(file) = files.iter().find(|file| self.files.contains(*file)) else { return Ok(()) };
        Err(Error::Usage(format!("{} is part of {}; choose another output", file.display(), scene.display())))
    }
}

/// With the links resolved in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let found = path.ancestors().find_map(|part| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?)));
    plain(&found.unwrap_or(path))
}
