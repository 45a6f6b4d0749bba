//! Where the renderer, which pushes tiles, meets the output, which pulls rectangles.
//!
//! Tiles are handed out in order while the pixels that are held fit a window, and also whenever the output is waiting
//! for one, so neither side can stall the other for good. A tile is held in strips, each freed once its pixels have
//! been read: so the next row of tiles can be drawn into the memory that the encoder leaves, band by band.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use gigashot_image::{Painter, PixelsMut, Region, Size, Source, SourceError};

use crate::Tile;
use crate::grid::{Cell, Grid};

const STRIP_ROWS: u32 = 64;

pub struct Exchange {
    pub grid: Grid,
    has_alpha: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    /// The strips of submitted tiles, and how many of their pixels are still to be read.
    ready: HashMap<Region, (Arc<Vec<u8>>, u64)>,
    /// Pixels in those strips.
    held: u64,
    idle: Vec<Vec<u8>>,
    /// The highest index that the output has asked for.
    wanted: u64,
    /// Whether either side has left.
    pub is_over: bool,
}

impl Exchange {
    pub fn new(grid: Grid, has_alpha: bool) -> Self {
        Self { grid, has_alpha, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a tile may be handed out while `out` others are with the renderer.
    pub fn has_room(&self, state: &State, tile: &Tile, out: usize) -> bool {
        let each = self.grid.region([0, 0]).size().area();
        state.held + (out as u64 + 1) * each <= self.grid.window || tile.index <= state.wanted
    }

    /// Stores a tile's kept pixels, which `fill` puts into a used buffer, a strip at a time.
    pub fn put(&self, tile: &Tile, mut fill: impl FnMut(Region, &mut Vec<u8>)) {
        for strip in strips(tile.region) {
            let mut pixels = self.lock().idle.pop().unwrap_or_default();
            fill(strip, &mut pixels);
            let mut state = self.lock();
            state.held += strip.size().area();
            state.ready.insert(strip, (Arc::new(pixels), strip.size().area()));
        }
        self.changed.notify_all();
    }

    pub fn end(&self) {
        self.lock().is_over = true;
        self.changed.notify_all();
    }

    fn fetch(&self, cell: Cell, strip: Region) -> Result<Arc<Vec<u8>>, SourceError> {
        let (index, mut state) = (self.grid.index(cell), self.lock());
        while !state.is_over {
            if let Some((pixels, _)) = state.ready.get(&strip) {
                return Ok(pixels.clone());
            }
            if index > state.wanted {
                state.wanted = index;
                self.changed.notify_all();
            }
            state = self.wait(state);
        }
        Err("the capture was cancelled".into())
    }

    fn mark_read(&self, strip: Region, count: u64) {
        let mut state = self.lock();
        let Some((_, unread)) = state.ready.get_mut(&strip) else { return };
        *unread -= count;
        if *unread == 0 {
            let freed = state.ready.remove(&strip).and_then(|(pixels, _)| Arc::into_inner(pixels));
            state.idle.extend(freed);
            state.held -= strip.size().area();
            self.changed.notify_all();
        }
    }
}

impl Source for Exchange {
    fn size(&self) -> Size {
        self.grid.image()
    }

    fn has_alpha(&self) -> bool {
        self.has_alpha
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(self)
    }
}

impl Painter for &Exchange {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let depth = target.format().bytes();
        for cell in self.grid.touching(region) {
            for strip in strips(self.grid.region(cell)) {
                let (left, right) = (region.x.max(strip.x), (region.x + region.width).min(strip.x + strip.width));
                let (top, bottom) = (region.y.max(strip.y), (region.y + region.height).min(strip.y + strip.height));
                if top >= bottom {
                    continue;
                }
                let (pixels, length) = (self.fetch(cell, strip)?, (right - left) as usize * depth);
                for y in top..bottom {
                    let from = ((y - strip.y) as usize * strip.width as usize + (left - strip.x) as usize) * depth;
                    let row = target.row((y - region.y) as usize);
                    row[(left - region.x) as usize * depth..][..length].copy_from_slice(&pixels[from..][..length]);
                }
                drop(pixels);
                self.mark_read(strip, u64::from(right - left) * u64::from(bottom - top));
            }
        }
        Ok(())
    }
}

fn strips(tile: Region) -> impl Iterator<Item = Region> {
    let tops = (0..tile.height).step_by(STRIP_ROWS as usize);
    tops.map(move |top| Region { y: tile.y + top, height: STRIP_ROWS.min(tile.height - top), ..tile })
}
