//! From shards to an image file in one call.

use std::path::{Path, PathBuf};

use gigashot_image::{OnProgress, OutputOptions, Shards, Size};

use crate::{Error, map::MergedMap};

/// What [`merge()`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The picture and, for a map, its JSON and any world file.
    pub outputs: Vec<PathBuf>,
    /// Of the picture.
    pub size: Size,
    /// Whether the shards' tiles were copied, not encoded again.
    pub copied: bool,
    /// What the user should know of the output.
    pub warnings: Vec<String>,
}

/// Joins the `.shard` files of one picture or map, or folders of them. It needs no scene. A missing, repeated, damaged
/// or foreign shard is an error.
pub fn merge(
    shards: impl IntoIterator<Item = impl AsRef<Path>>,
    output: impl AsRef<Path>,
    options: &OutputOptions,
    on_progress: &mut OnProgress<'_>,
) -> Result<Merged, Error> {
    let (shards, output) = (Shards::open(shards)?, output.as_ref());
    let map = MergedMap::new(shards.data(), output, options)?;
    let mut merge = shards.plan(output, map.as_ref().map_or(options, |map| &map.options))?;
    if let Some(map) = &map {
        merge = merge.with_page(map.page());
    }
    merge.run(on_progress)?;
    let outputs =
        [output.into()].into_iter().chain(map.map(MergedMap::save).transpose()?.into_iter().flatten()).collect();
    Ok(Merged { outputs, size: merge.output().size(), copied: merge.copies(), warnings: merge.notes() })
}
