//! Where each texel of each level lies.
//!
//! A level has a border of two texels, filled as the sampler wraps, so that the 4x4 window around any bilinear cell is
//! four runs of adjacent texels. Coarse levels come first, so leaving out fine ones moves nothing.

use std::ops::{Add, BitAnd, Mul, Shl, Shr};

use gigashot_lanes::{I, Simd};

/// Texels around a level, on each side.
pub const BORDER: usize = 2;

/// Cells along a tile's side.
pub const TILE_CELLS: usize = 64;
/// Texels along a tile's side: tiles overlap, so that a window never spans two.
pub const TILE_SIDE: usize = TILE_CELLS + 3;
/// An index into tiled levels is a tile's number, and below it this many bits for the place within the tile.
pub const TILE_BITS: u32 = 13;

/// An integer, or lanes of them.
pub trait Number:
    Copy
    + Add<Output = Self>
    + Add<i32, Output = Self>
    + Mul<Output = Self>
    + Mul<i32, Output = Self>
    + BitAnd<i32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

impl Number for i32 {}
impl<S: Simd> Number for I<S> {}

#[derive(Clone)]
pub struct Layout {
    /// Each level's width and height, without the border.
    pub sizes: Vec<[usize; 2]>,
    /// Each level's first index, or its first tile.
    pub starts: Vec<i32>,
    pub is_tiled: bool,
}

/// The width and height of each level, down to one texel.
pub fn level_sizes(size: [u32; 2]) -> impl Iterator<Item = [usize; 2]> {
    let halve = |size: &[usize; 2]| (*size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)));
    std::iter::successors(Some(size.map(|side| side as usize)), halve)
}

/// Tiles along a side of a level, which has one more cell than texels.
pub fn tiles_along(side: usize) -> usize {
    side / TILE_CELLS + 1
}

impl Layout {
    pub fn new(sizes: Vec<[usize; 2]>, is_tiled: bool) -> Self {
        let mut layout = Self { starts: vec![0; sizes.len()], sizes, is_tiled };
        for level in (1..layout.sizes.len()).rev() {
            layout.starts[level - 1] = layout.end(level) as i32;
        }
        layout
    }

    /// How many texels, or tiles, this level and all coarser ones take.
    pub fn end(&self, level: usize) -> usize {
        let [across, down] =
            self.sizes[level].map(|side| if self.is_tiled { tiles_along(side) } else { side + 2 * BORDER });
        self.starts[level] as usize + across * down
    }

    /// The step from a texel to the one below, in a level this wide.
    #[inline(always)]
    pub fn pitch<S: Simd>(&self, width: I<S>) -> I<S> {
        if self.is_tiled { I::splat(width.simd(), TILE_SIDE as i32) } else { width + 2 * BORDER as i32 }
    }

    /// [`Self::index`] for one cell of a level.
    #[inline(always)]
    pub fn index_in(&self, level: usize, cell: [i32; 2]) -> i32 {
        self.index(self.starts[level], self.sizes[level][0] as i32, cell)
    }

    /// The top-left texel of a cell. Cell zero lies between the border and the level's first texel.
    #[inline(always)]
    pub fn index<T: Number>(&self, start: T, width: T, [x, y]: [T; 2]) -> T {
        if !self.is_tiled {
            return start + 1 + x + (y + 1) * (width + 2 * BORDER as i32);
        }
        let (shift, within) = (TILE_CELLS.ilog2(), TILE_CELLS as i32 - 1);
        let tile = start + (y >> shift) * ((width >> shift) + 1) + (x >> shift);
        (tile << TILE_BITS) + ((y & within) + 1) * TILE_SIDE as i32 + (x & within) + 1
    }
}
