//! A pyramid that is never baked: each tile is drawn when the viewer asks for it.
//!
//! The finest level is the final image, pixel for pixel. Each level above is the same view at half the size.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use gigashot_image::{Format, Region, Size, no_progress};
use serde_json::{Value, json};

use crate::{Error, Shot};

const TILE: u32 = 256;

/// A level, a region of it, and where to send its PNG.
type Order = (usize, Region, Sender<Result<Vec<u8>, Error>>);

/// Its thread keeps a renderer for each level, and ends when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Zoom {
    /// From the coarsest, which is one tile.
    levels: Vec<Size>,
    is_transparent: bool,
    orders: Sender<Order>,
}

impl Zoom {
    pub fn new(shot: &Shot<'static>) -> Result<Self, Error> {
        let halve = |&Size { width, height }: &Size| {
            (width.max(height) > TILE).then(|| Size { width: width.div_ceil(2), height: height.div_ceil(2) })
        };
        let mut levels: Vec<_> = std::iter::successors(Some(shot.size()), halve).collect();
        levels.reverse();
        let level = |&size: &Size| if size == shot.size() { Ok(shot.clone()) } else { shot.resized(size) };
        let shots = levels.iter().map(level).collect::<Result<Vec<_>, _>>()?;
        let (orders, inbox) = mpsc::channel();
        let worker = thread::Builder::new().stack_size(8 << 20).spawn(move || draw_tiles(&shots, inbox));
        worker.map_err(|error| Error::Threads(error.to_string()))?;
        Ok(Self { levels, is_transparent: shot.has_alpha(), orders })
    }

    /// As a baked pyramid's `gigashot.json` would have it.
    pub fn manifest(&self) -> Value {
        let max_zoom = self.levels.len() - 1;
        let Size { width, height } = self.levels[max_zoom];
        json!({
            "width": width, "height": height, "tile_size": TILE, "max_zoom": max_zoom,
            "format": "png", "transparent": self.is_transparent, "empty": [],
        })
    }

    pub fn tile(&self, [z, x, y]: [u32; 3]) -> Result<Option<Vec<u8>>, Error> {
        let Some(region) = self.levels.get(z as usize).and_then(|&size| region_of(size, x, y)) else { return Ok(None) };
        let (reply, answer) = mpsc::channel();
        _ = self.orders.send((z as usize, region, reply));
        answer.recv().unwrap_or(Err(Error::Cancelled)).map(Some)
    }
}

fn region_of(size: Size, column: u32, row: u32) -> Option<Region> {
    let span = |at: u32, side: u32| {
        at.checked_mul(TILE).filter(|&start| start < side).map(|start| (start, TILE.min(side - start)))
    };
    let ((x, width), (y, height)) = (span(column, size.width)?, span(row, size.height)?);
    Some(Region { x, y, width, height })
}

fn draw_tiles(shots: &[Shot<'_>], inbox: Receiver<Order>) {
    let mut screens = HashMap::new();
    for (level, region, reply) in inbox {
        let screen = match screens.entry(level) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(place) => shots[level].screen().map(|screen| place.insert(screen)),
        };
        _ = reply.send(screen.and_then(|screen| screen.encode(Format::Png, Some(region), &mut no_progress)));
    }
}
