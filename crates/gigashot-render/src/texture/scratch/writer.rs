//! Gathers rows into bands, and writes each band's tiles once it is whole.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use gigashot_lanes::dispatch;

use super::{
    Coding, Scratch, Tiles,
    packing::{LEAD, Tile, pack},
};
use crate::texture::layout::{BORDER, Layout, TILE_CELLS, TILE_SIDE, tiles_along};

pub struct TileWriter {
    tiles: Tiles,
    layout: Layout,
    /// By level and row of tiles. A level's first band waits for the last rows, if the texture repeats.
    bands: BTreeMap<(usize, usize), Band>,
    /// The last full-size band's memory.
    spare: Vec<Tile>,
    packed: Vec<i32>,
}

struct Band {
    tiles: Vec<Tile>,
    missing_rows: usize,
}

impl TileWriter {
    pub fn new(scratch: Arc<Scratch>, coding: Coding, layout: Layout, finest: usize) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let (id, places) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), vec![(0, 0); layout.end(finest)]);
        let tiles = Tiles { scratch, coding, id, places, first_of_full_size: layout.starts[0] as usize };
        Self { tiles, layout, bands: BTreeMap::new(), spare: Vec::new(), packed: Vec::new() }
    }

    /// `y` and `row` include the border.
    pub fn put(&mut self, level: usize, y: usize, row: &[i32]) {
        let [width, height] = self.layout.sizes[level];
        let (first, last) = ((y + 1).saturating_sub(TILE_SIDE).div_ceil(TILE_CELLS), y / TILE_CELLS);
        for number in first..=last.min(tiles_along(height) - 1) {
            let band = self.bands.entry((level, number)).or_insert_with(|| {
                let mut tiles = if level == 0 { std::mem::take(&mut self.spare) } else { Vec::new() };
                tiles.resize(tiles_along(width), bytemuck::Zeroable::zeroed());
                Band { tiles, missing_rows: TILE_SIDE.min(height + 2 * BORDER - number * TILE_CELLS) }
            });
            for (tile, left) in band.tiles.iter_mut().zip((0..).step_by(TILE_CELLS)) {
                let piece = &row[left..row.len().min(left + TILE_SIDE)];
                tile[LEAD + (y - number * TILE_CELLS) * TILE_SIDE..][..piece.len()].copy_from_slice(piece);
            }
            band.missing_rows -= 1;
            if band.missing_rows == 0 {
                self.write(level, number);
            }
        }
    }

    fn write(&mut self, level: usize, number: usize) {
        let Some(Band { tiles, .. }) = self.bands.remove(&(level, number)) else { return };
        let first = self.layout.starts[level] as usize + number * tiles.len();
        let places = &mut self.tiles.places[first..][..tiles.len()];
        self.packed.clear();
        for (tile, place) in tiles.iter().zip(&mut *places) {
            let start = self.packed.len();
            dispatch!(self.tiles.coding.isa, simd => pack(simd, tile, Coding::bits(level), &mut self.packed));
            *place = (4 * start as u64, 4 * (self.packed.len() - start) as u32);
        }
        let offset = self.tiles.scratch.append(bytemuck::cast_slice(&self.packed));
        places.iter_mut().for_each(|place| place.0 += offset);
        if level == 0 {
            self.spare = tiles;
        }
    }

    pub fn finish(self) -> Tiles {
        self.tiles
    }
}
