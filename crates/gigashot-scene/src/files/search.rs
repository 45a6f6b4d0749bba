//! Finds a side file that is not where its scene says: it has another machine's path, or other letter case.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use unicode_normalization::UnicodeNormalization;

use crate::limits;

/// The files in some folders and their subfolders, by folded name.
pub(super) struct Listing(HashMap<String, Vec<Listed>>);

struct Listed {
    path: PathBuf,
    /// The folder's place among those given, and how far below it the file lies.
    remoteness: (usize, usize),
}

impl Listing {
    /// Lists the shallowest files first, in an order that is the same on every machine. Links to folders are not
    /// followed, and hidden folders are not entered.
    pub fn new(folders: &[PathBuf]) -> Self {
        let mut queue: VecDeque<_> =
            folders.iter().enumerate().map(|(root, folder)| (folder.clone(), (root, 0))).collect();
        let (mut files, mut seen, mut room) = (HashMap::<_, Vec<_>>::new(), HashSet::new(), limits::SEARCHED_FILES);
        while let Some((folder, remoteness)) = queue.pop_front().filter(|_| room > 0) {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            room = room.saturating_sub(entries.len());
            for entry in entries {
                let name = folded(&entry.file_name().to_string_lossy());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.entry(name).or_default().push(Listed { path: entry.path(), remoteness });
                } else if !name.starts_with('.') {
                    queue.push_back((entry.path(), (remoteness.0, remoteness.1 + 1)));
                }
            }
        }
        Self(files)
    }

    /// The files that fit `name` best: those whose paths end in the most of it, and of them the nearest. With `strictly`,
    /// only those that lie directly in a folder, or as deep as `name` says.
    pub fn find(&self, name: &str, strictly: bool) -> Vec<&Path> {
        let wanted: Vec<String> = name.rsplit('/').filter(|part| !matches!(*part, "" | ".")).map(folded).collect();
        let ranked = wanted.first().and_then(|file| self.0.get(file)).into_iter().flatten().filter_map(|listed| {
            let (_, depth) = listed.remoteness;
            let parts = listed.path.iter().rev().map(|part| folded(&part.to_string_lossy()));
            let shared = parts.zip(&wanted).take(depth + 2).take_while(|(part, wanted)| part == *wanted).count();
            let is_exact = listed.path.file_name().is_some_and(|file| name.rsplit('/').next() == file.to_str());
            (!strictly || shared > depth)
                .then_some(((usize::MAX - shared, listed.remoteness, !is_exact), &*listed.path))
        });
        let ranked: Vec<_> = ranked.collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, path)| path).collect()
    }
}

/// Windows ignores letter case, and macOS saves accents apart from their letters.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}
