//! `*.glb` for shells that pass it on as it is, as those of Windows do.

use std::path::PathBuf;

/// Replaces each path that holds `*` or `?`, and does not exist, with those that it matches, if there are any.
pub fn expand(paths: &mut Vec<PathBuf>) {
    let options =
        glob::MatchOptions { case_sensitive: !cfg!(windows), require_literal_leading_dot: true, ..Default::default() };
    let matches = |path: &PathBuf| {
        let text = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())?;
        // Brackets are common in names.
        let found = Vec::from_iter(glob::glob_with(&text.replace('[', "[[]"), options).ok()?.flatten());
        (!found.is_empty()).then_some(found)
    };
    *paths = paths.drain(..).flat_map(|path| matches(&path).unwrap_or_else(|| vec![path])).collect();
}
