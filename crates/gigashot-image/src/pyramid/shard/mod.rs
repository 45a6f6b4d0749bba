//! One picture made on many machines.
//!
//! The pyramid is cut at one level into subtrees, the *lots*, which are dealt out to the shards. A shard holds every
//! tile of its lots, encoded as the final output will want it. The top tile of a lot is always lossless, so that the
//! merge can make the levels above from exact pixels. So are tiles at the picture's edges, which formats pad
//! differently.

mod file;
mod merge;
mod reader;
mod set;
mod writer;

pub use merge::Merge;
pub use set::Shards;
pub use writer::Writer;
use xxhash_rust::xxh3::xxh3_64;

use super::Pyramid;
use super::grid::{Grid, Tile};
use crate::{Shard, Source};

/// The part of a pyramid that one shard makes.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub shard: Shard,
    /// The level of the lots' top tiles.
    pub level: u32,
}

impl Share {
    pub fn new(shard: Shard, grid: Grid) -> Self {
        // More lots even out the shards' work; fewer leave less to the merge.
        const LOTS_EACH: u64 = 16;
        let is_enough = |level: &u32| grid.tiles(*level).area() >= LOTS_EACH * u64::from(shard.count());
        Self { shard, level: (0..=grid.top).rev().find(is_enough).unwrap_or(0) }
    }

    /// One of every N lots, row by row. Which one is scrambled, so that no shard gets a whole costly column.
    fn lots(self, grid: Grid) -> impl Iterator<Item = Tile> {
        let (tiles, count) = (grid.tiles(self.level), u64::from(self.shard.count()));
        let turn = move |deal: u64| (xxh3_64(&deal.to_le_bytes()) % count + u64::from(self.shard.number())) % count;
        let places = (0..tiles.area().div_ceil(count)).map(move |deal| deal * count + turn(deal));
        places.filter(move |&place| place < tiles.area()).map(move |place| {
            let across = u64::from(tiles.width);
            Tile { level: self.level, x: (place % across) as u32, y: (place / across) as u32 }
        })
    }
}

/// The subtrees that one run is to make.
pub struct Duty {
    pub roots: Vec<Tile>,
    /// Of the lots that are blank, the highest blank tile above each: the one that a single run would stop at.
    blanks: Vec<Tile>,
}

impl Duty {
    pub fn new(pyramid: &Pyramid, source: &dyn Source) -> Self {
        let grid = pyramid.grid;
        let Some(share) = pyramid.share else { return Self { roots: vec![grid.root()], blanks: Vec::new() } };
        let mut duty = Self { roots: Vec::new(), blanks: Vec::new() };
        for lot in share.lots(grid) {
            let mut line = (lot.level..grid.top).rev().map(|level| ancestor(lot, level));
            match line.find(|&tile| source.is_blank(pyramid.source_region(tile))) {
                Some(blank) => duty.blanks.push(blank),
                None => duty.roots.push(lot),
            }
        }
        duty
    }

    /// The pixels under the roots.
    pub fn area(&self, grid: Grid) -> u64 {
        self.roots.iter().map(|&root| grid.under(root).size().area()).sum()
    }
}

/// Whether a shard whose lots are of `level` keeps this tile lossless, whatever its tile format.
pub fn is_lossless(tile: Tile, level: u32, grid: Grid) -> bool {
    tile.level == level || grid.size_of(tile).area() < u64::from(grid.side).pow(2)
}

fn ancestor(tile: Tile, level: u32) -> Tile {
    Tile { level, x: tile.x >> (level - tile.level), y: tile.y >> (level - tile.level) }
}
