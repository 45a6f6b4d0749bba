//! Where the renderer, which pushes tiles, meets the output, which pulls rectangles.
//!
//! Tiles are handed out in order while fewer than a window of them are held, and also whenever the output is waiting
//! for one, so neither side can stall the other for good. A tile is freed once each of its pixels has been read.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use gigashot_image::{Painter, PixelsMut, Region, Size, Source, SourceError};

use crate::grid::{Cell, Grid};

pub struct Exchange {
    pub grid: Grid,
    has_alpha: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    /// Submitted tiles, and how many of their pixels are still to be read.
    ready: HashMap<Cell, (Arc<Vec<u8>>, u64)>,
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

    /// Whether `cell` may be handed out while `out` others are with the renderer.
    pub fn has_room(&self, state: &State, cell: Cell, out: usize) -> bool {
        state.ready.len() + out < self.grid.window || self.grid.index(cell) <= state.wanted
    }

    pub fn buffer(&self) -> Vec<u8> {
        self.lock().idle.pop().unwrap_or_default()
    }

    pub fn put(&self, cell: Cell, pixels: Vec<u8>) {
        self.lock().ready.insert(cell, (Arc::new(pixels), self.grid.region(cell).size().area()));
        self.changed.notify_all();
    }

    pub fn end(&self) {
        self.lock().is_over = true;
        self.changed.notify_all();
    }

    fn fetch(&self, cell: Cell) -> Result<Arc<Vec<u8>>, SourceError> {
        let (index, mut state) = (self.grid.index(cell), self.lock());
        while !state.is_over {
            if let Some((pixels, _)) = state.ready.get(&cell) {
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

    fn mark_read(&self, cell: Cell, count: u64) {
        let mut state = self.lock();
        let Some((_, unread)) = state.ready.get_mut(&cell) else { return };
        *unread -= count;
        if *unread == 0 {
            let freed = state.ready.remove(&cell).and_then(|(pixels, _)| Arc::into_inner(pixels));
            state.idle.extend(freed);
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
            let (pixels, tile) = (self.fetch(cell)?, self.grid.region(cell));
            let (left, right) = (region.x.max(tile.x), (region.x + region.width).min(tile.x + tile.width));
            let (top, bottom) = (region.y.max(tile.y), (region.y + region.height).min(tile.y + tile.height));
            let length = (right - left) as usize * depth;
            for y in top..bottom {
                let from = ((y - tile.y) as usize * tile.width as usize + (left - tile.x) as usize) * depth;
                let row = target.row((y - region.y) as usize);
                row[(left - region.x) as usize * depth..][..length].copy_from_slice(&pixels[from..][..length]);
            }
            drop(pixels);
            self.mark_read(cell, u64::from(right - left) * u64::from(bottom - top));
        }
        Ok(())
    }
}
