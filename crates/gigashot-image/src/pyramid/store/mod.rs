//! Where encoded tiles go.

mod archive;
mod baked;
mod cog;
mod folder;
mod manifest;
mod pmtiles;
mod tiff;

use std::io;
use std::path::Path;

pub use baked::BakedPyramid;
pub use folder::check_folder_place;
pub use manifest::NAME as MANIFEST_NAME;

use super::grid::Tile;
use super::journal::Entry;
use super::{Page, Pyramid};
use crate::{Format, OutputOptions};

/// Takes each level's tiles in the order of the Hilbert curve.
pub trait Store: Send {
    /// Returns the tile's offset, where that has a meaning.
    fn put(&mut self, tile: Tile, bytes: &[u8]) -> io::Result<u64>;

    /// Stores the same bytes as every tile of `level` under `top`.
    fn put_blank(&mut self, top: Tile, level: u32, bytes: &[u8]) -> io::Result<()>;

    /// Leaves out a transparent subtree, if this format allows it.
    fn omit(&mut self, _top: Tile) -> bool {
        false
    }

    /// Reads back what an earlier run stored.
    fn read(&mut self, entry: Entry, bytes: &mut [u8]) -> io::Result<()>;

    /// Counts in a tile that an earlier run stored.
    fn keep(&mut self, entry: Entry) -> io::Result<()>;

    /// Completes the output and moves it into place.
    fn publish(self: Box<Self>) -> io::Result<()>;
}

/// A store that builds in `data` what is to become `output`.
pub fn open(
    pyramid: &Pyramid,
    data: &Path,
    output: &Path,
    options: &OutputOptions,
    page: &Page,
) -> io::Result<Box<dyn Store>> {
    Ok(match pyramid.format {
        Format::Tiff => Box::new(archive::Archive::open(tiff::Tiff::new(pyramid, options), data, output)?),
        Format::PmTiles => Box::new(archive::Archive::open(pmtiles::PmTiles::new(pyramid), data, output)?),
        _ => Box::new(folder::Folder::open(pyramid, data, output, page.clone())?),
    })
}

pub fn in_the_way(path: &Path) -> io::Error {
    let path = path.display();
    io::Error::other(format!("{path} is in the way, and is not as gigashot wrote it; move it, or choose another name"))
}

/// The tiles of `level` under `top`, row by row, were the image large enough for them all.
fn tiles_under(top: Tile, level: u32) -> impl Iterator<Item = Tile> {
    let span = move |at: u32| at << (top.level - level)..(at + 1) << (top.level - level);
    span(top.y).flat_map(move |y| span(top.x).map(move |x| Tile { level, x, y }))
}
