//! Pixels that several threads paint at once.
#![allow(unsafe_code, reason = "threads paint side by side in the same rows, which borrows cannot express")]

use std::sync::{Mutex, RwLock};

use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{PixelFormat, PixelsMut, Region, Size};

/// A rectangle of the source, handed out for painting one piece at a time and then read whole.
pub struct Canvas {
    region: Region,
    format: PixelFormat,
    buffer: Buffer,
    start: *mut u8,
    /// Pieces not yet handed out, last first. No two overlap, and each is handed out once.
    pieces: Mutex<Vec<Region>>,
    /// Shared by everyone who is painting.
    painting: RwLock<()>,
}

// SAFETY: `start` points into the heap memory of `buffer`, and `paint_next` and `pixels` keep its users apart.
unsafe impl Send for Canvas {}
// SAFETY: as above.
unsafe impl Sync for Canvas {}

impl Canvas {
    pub fn new(mut buffer: Buffer, region: Region, format: PixelFormat, piece: Size) -> Self {
        let start = buffer.reset(region.size().area() as usize * format.bytes()).as_mut_ptr();
        let mut pieces: Vec<Region> = region.cells(piece).collect();
        pieces.reverse();
        Self { region, format, buffer, start, pieces: Mutex::new(pieces), painting: RwLock::new(()) }
    }

    pub fn pieces_left(&self) -> usize {
        self.pieces.lock().expect("nothing panics under this lock").len()
    }

    /// Lends the next piece to `paint`. There must be one left.
    pub fn paint_next<R>(&self, paint: impl FnOnce(Region, &mut PixelsMut<'_>) -> R) -> R {
        let _painting = self.painting.read();
        let piece = self.pieces.lock().ok().and_then(|mut pieces| pieces.pop()).expect("a piece is left");
        let (left, top) = ((piece.x - self.region.x) as usize, (piece.y - self.region.y) as usize);
        let rows = (top..top + piece.height as usize).map(|y| {
            let offset = (y * self.region.width as usize + left) * self.format.bytes();
            // SAFETY: the piece lies within the region, overlaps no other and is lent only this once.
            unsafe {
                std::slice::from_raw_parts_mut(self.start.add(offset), piece.width as usize * self.format.bytes())
            }
        });
        paint(piece, &mut PixelsMut::new(self.format, rows))
    }

    /// All the pixels. Every piece must have been handed out.
    pub fn pixels(&self) -> Pixels<'_> {
        assert_eq!(self.pieces_left(), 0);
        // Once those still painting have left, nobody can write again.
        drop(self.painting.write());
        Pixels { format: self.format, size: self.region.size(), bytes: &self.buffer }
    }

    pub fn into_buffer(self) -> Buffer {
        self.buffer
    }
}
