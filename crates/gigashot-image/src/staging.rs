//! Several files that belong together, and so appear together.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::OutputError;
use crate::destination::{check_file, folder_of, follow_links, replace};

/// Files that are written under temporary names. Dropping it before [`Self::commit`] leaves nothing behind.
#[derive(Default)]
pub struct Staging(Vec<(TempDir, PathBuf, PathBuf)>);

impl Staging {
    /// Fails if a file could not be put at `path`.
    pub fn check(path: &Path) -> Result<(), OutputError> {
        check_file(path).map_err(|error| OutputError::from(error).at(path))
    }

    /// Where to write what is to become `path`: a file of the same name, on the same disk.
    pub fn place_for(&mut self, path: &Path) -> Result<PathBuf, OutputError> {
        let mut stage = || {
            check_file(path)?;
            let target = follow_links(path)?;
            fs::create_dir_all(folder_of(&target))?;
            let folder = tempfile::Builder::new().prefix(".gigashot-").tempdir_in(folder_of(&target))?;
            let staged = folder.path().join(path.file_name().unwrap_or_default());
            self.0.push((folder, staged.clone(), target));
            Ok(staged)
        };
        stage().map_err(|error: std::io::Error| OutputError::from(error).at(path))
    }

    /// What the file at `place` is to become, or else `place` itself.
    pub fn target_of<'a>(&'a self, place: &'a Path) -> &'a Path {
        self.0.iter().find(|(_, staged, _)| staged == place).map_or(place, |(.., target)| target)
    }

    /// Moves each file to its place, in the order in which they were begun.
    pub fn commit(self) -> Result<(), OutputError> {
        (self.0.iter()).try_for_each(|(_, staged, target)| {
            replace(staged, target).map_err(|error| OutputError::from(error).at(target))
        })
    }
}
