//! The tree of tiles over an image.

use crate::{Region, Size};

/// A place in the tree. Level 0 is the full resolution, and each level above has half of the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub level: u32,
    pub x: u32,
    pub y: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: Size,
    /// Of a tile, in pixels.
    pub side: u32,
    /// The highest level, which has one tile.
    pub top: u32,
}

impl Grid {
    /// With levels up to the first whose sides are at most `smallest` pixels.
    pub fn new(size: Size, side: u32, smallest: u32) -> Self {
        Self { size, side, top: size.width.max(size.height).div_ceil(smallest).next_power_of_two().ilog2() }
    }

    pub fn root(self) -> Tile {
        Tile { level: self.top, x: 0, y: 0 }
    }

    /// A level's size in pixels.
    pub fn pixels(self, level: u32) -> Size {
        Size { width: self.size.width.div_ceil(1 << level), height: self.size.height.div_ceil(1 << level) }
    }

    /// A level's size in tiles.
    pub fn tiles(self, level: u32) -> Size {
        let Size { width, height } = self.pixels(level);
        Size { width: width.div_ceil(self.side), height: height.div_ceil(self.side) }
    }

    pub fn tile_count(self) -> u64 {
        (0..=self.top).map(|level| self.tiles(level).area()).sum()
    }

    pub fn contains(self, Tile { level, x, y }: Tile) -> bool {
        level <= self.top && x < self.tiles(level).width && y < self.tiles(level).height
    }

    /// A tile's size in pixels: less than a square at the right and bottom edges.
    pub fn size_of(self, tile: Tile) -> Size {
        let Size { width, height } = self.pixels(tile.level);
        Size {
            width: (width - tile.x * self.side).min(self.side),
            height: (height - tile.y * self.side).min(self.side),
        }
    }

    /// The full-resolution pixels under a tile.
    pub fn under(self, tile: Tile) -> Region {
        let span = self.side.saturating_mul(1 << tile.level);
        let (x, y) = (tile.x * span, tile.y * span);
        Region { x, y, width: (self.size.width - x).min(span), height: (self.size.height - y).min(span) }
    }

    /// The tiles one level down, along the Hilbert curve.
    pub fn children(self, tile: Tile) -> Vec<Tile> {
        let Some(level) = tile.level.checked_sub(1) else { return Vec::new() };
        let quad = (0..4).map(|corner| Tile { level, x: 2 * tile.x + corner % 2, y: 2 * tile.y + corner / 2 });
        let mut children = Vec::from_iter(quad.filter(|&child| self.contains(child)));
        children.sort_by_key(|&child| self.hilbert(child));
        children
    }

    /// How far along its level's Hilbert curve a tile lies. Its children follow on from four times that.
    pub fn hilbert(self, Tile { level, mut x, mut y }: Tile) -> u64 {
        let mut distance = 0;
        for bit in (0..self.top - level).rev() {
            let (right, down) = (x >> bit & 1, y >> bit & 1);
            distance = 4 * distance + u64::from((3 * right) ^ down);
            if down == 0 {
                (x, y) = if right == 1 { (!y, !x) } else { (y, x) };
            }
        }
        distance
    }
}
