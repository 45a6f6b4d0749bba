//! Finds which of a map's saved files are out of date.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gigashot_image::OnProgress;

use super::{Map, files::failed};
use crate::Error;

impl Map<'_> {
    /// Bakes the map aside, and returns those of its files that are missing or differ, and the warnings.
    pub fn stale_files(
        &self,
        output: impl AsRef<Path>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(Vec<PathBuf>, Vec<String>), Error> {
        let output = output.as_ref();
        let aside = tempfile::tempdir().map_err(failed(&std::env::temp_dir()))?;
        let (maps, named) = (aside.path().join("maps"), self.named_files());
        let twin = |index: usize| {
            aside.path().join(index.to_string()).with_extension(named[index].extension().unwrap_or_default())
        };
        fs::create_dir(&maps).map_err(failed(&maps))?;
        let folder = output.parent().unwrap_or(Path::new(""));
        let mut place = |path: &Path| {
            if let Some(index) = named.iter().position(|named| named == path) {
                return Ok(twin(index));
            }
            let place = maps.join(path.strip_prefix(folder).unwrap_or(Path::new(path.file_name().unwrap_or_default())));
            // Joining an empty part keeps the slash that tells a folder.
            Ok(if path.as_os_str().as_encoded_bytes().ends_with(b"/") { place.join("") } else { place })
        };
        let (warnings, mut stale) = (self.write(output, &mut place, on_progress)?, Vec::new());
        compare(&maps, folder, &mut stale).map_err(failed(&maps))?;
        for (index, committed) in named.iter().enumerate() {
            compare(&twin(index), committed, &mut stale).map_err(failed(committed))?;
        }
        Ok((stale, warnings))
    }
}

/// Lists each file at or under `fresh` whose twin at `committed` is missing or differs.
fn compare(fresh: &Path, committed: &Path, stale: &mut Vec<PathBuf>) -> io::Result<()> {
    if !fresh.is_dir() {
        stale.extend((!is_same(fresh, committed).unwrap_or(false)).then(|| committed.into()));
        return Ok(());
    }
    let mut names = fresh.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    names.iter().try_for_each(|name| compare(&fresh.join(name), &committed.join(name), stale))
}

fn is_same(fresh: &Path, committed: &Path) -> io::Result<bool> {
    if fresh
        .extension()
        .is_some_and(|extension| ["json", "html", "dzi", "pgw", "jgw", "xml"].iter().any(|&text| extension == text))
    {
        // Git may have changed the line ends.
        return Ok(fs::read_to_string(fresh)?.lines().eq(fs::read_to_string(committed)?.lines()));
    }
    let hash = |path| blake3::Hasher::new().update_reader(fs::File::open(path)?).map(|hasher| hasher.finalize());
    Ok(hash(fresh)? == hash(committed)?)
}
