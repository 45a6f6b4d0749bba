//! The order in which tiles are made and stored: every tile straight after its children.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::Pyramid;
use super::grid::Tile;
use super::journal::{Kept, Record};
use crate::Source;
use crate::buffer::Buffer;
use crate::schedule::{Block, Tag};

/// A tile above level 0, which its children fill.
pub struct Parent {
    pub tile: Tile,
    pub pixels: Mutex<Option<Buffer>>,
    pub children_missing: AtomicUsize,
}

pub enum Work {
    /// Paint a tile of level 0.
    Paint,
    /// Take the pixels that the children left.
    Merge(Arc<Parent>),
    /// Take the tile from the shards that are being merged.
    Load,
    /// The tile and all below it are background.
    Blank,
    /// The tile and all below it survive from an earlier run.
    Keep(Record),
}

pub struct Step {
    pub tile: Tile,
    pub work: Work,
    pub parent: Option<Arc<Parent>>,
}

impl Tag for Step {
    fn is_ready(&self) -> bool {
        !matches!(&self.work, Work::Merge(own) if own.children_missing.load(Ordering::Acquire) > 0)
    }
}

pub fn steps(
    pyramid: &Pyramid,
    roots: &[Tile],
    source: &dyn Source,
    kept: &Kept,
) -> impl Iterator<Item = Block<Step>> + Send {
    // Tiles still to come, last first. One whose children have been listed has its `Work`.
    let mut stack: Vec<(Tile, Option<Work>, Option<Arc<Parent>>)> =
        roots.iter().rev().map(|&root| (root, None, None)).collect();
    std::iter::from_fn(move || {
        loop {
            let (tile, work, parent) = stack.pop()?;
            let region = pyramid.source_region(tile);
            let (work, paint, skip) = match (work, kept.get(&tile)) {
                (Some(work), _) => (work, None, None),
                (_, Some(&record)) => (Work::Keep(record), None, Some(region)),
                // The root is always stored, since an archive may not be empty.
                _ if tile.level < pyramid.grid.top && source.is_blank(region) => (Work::Blank, None, Some(region)),
                _ if source.encoded().is_some_and(|shards| shards.has_level(tile.level)) => {
                    if tile.level > 0 {
                        stack.push((tile, Some(Work::Load), parent));
                        stack.extend(pyramid.grid.children(tile).into_iter().rev().map(|child| (child, None, None)));
                        continue;
                    }
                    (Work::Load, None, Some(region))
                }
                _ if tile.level == 0 => (Work::Paint, Some(region), None),
                _ => {
                    let children = pyramid.grid.children(tile);
                    let own =
                        Arc::new(Parent { tile, pixels: Mutex::new(None), children_missing: children.len().into() });
                    stack.push((tile, Some(Work::Merge(own.clone())), parent));
                    stack.extend(children.into_iter().rev().map(|child| (child, None, Some(own.clone()))));
                    continue;
                }
            };
            return Some(Block { paint, skip, parts: 1, tag: Step { tile, work, parent } });
        }
    })
}
