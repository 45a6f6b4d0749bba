//! Serves a pyramid that is already on disk.

use std::path::{Path, PathBuf};

use gigashot_image::{BakedPyramid, Format};

use super::http::{Reply, Site, numbers};
use crate::Error;

/// Stands for a tile that is left out for being transparent.
const NOTHING: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>"#;

pub(crate) struct Baked {
    path: PathBuf,
    /// Each with the start of its tiles' paths. A web map has one for each floor.
    pyramids: Vec<(String, BakedPyramid)>,
}

impl Baked {
    /// Whether a path names a pyramid and not a scene.
    pub fn is_named_by(path: &Path) -> bool {
        path.is_dir() || Format::of(path).is_ok_and(Format::is_tiled)
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let first = BakedPyramid::open(path).map_err(|error| unreadable(path, &error))?;
        let upper = (2..).map(crate::map::floor_folder).map_while(|name| {
            // Not through a link, which could lead to anybody's pictures.
            let folder = path.join(name.trim_end_matches('/'));
            Some((name, BakedPyramid::open(&folder).ok().filter(|_| !folder.is_symlink())?))
        });
        Ok(Self { path: path.into(), pyramids: [(String::new(), first)].into_iter().chain(upper).collect() })
    }
}

impl Site for Baked {
    fn get(&self, path: &str) -> Result<Option<Reply>, Error> {
        let failed = |error| unreadable(&self.path, &error);
        if path.is_empty() {
            return Ok(Some(Reply::new("html", self.pyramids[0].1.page().map_err(failed)?)));
        }
        let found = self.pyramids.iter().find_map(|(start, pyramid)| {
            let place = path.strip_prefix(start)?.strip_suffix(pyramid.extension())?.strip_suffix('.')?;
            Some((pyramid, numbers(place)?))
        });
        let Some((pyramid, place)) = found else { return Ok(None) };
        let tile = pyramid.tile(place).map_err(failed)?;
        Ok(Some(tile.map_or_else(|| Reply::new("svg", NOTHING), |tile| Reply::new(pyramid.extension(), tile))))
    }

    fn scripts(&self) -> &'static str {
        // A pyramid's page is one file.
        "'unsafe-inline'"
    }
}

fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    Error::File { path: path.into(), fault: error.to_string() }
}
