//! Turns shapes into pixels, a cell of the image's own 64 px grid at a time.
//!
//! Summing the signed area of edges is exact only until parts overlap, and a stroke of loose segments is nothing but
//! overlaps. So coverage is the measure of the true union along level lines: up to 256 through each row of pixels,
//! which is within half an 8-bit code of the area, and down to 16 where dozens of parts crowd one row of a cell.

mod coat;
mod parts;
mod sweep;

use gigashot_image::{PixelsMut, Region};
use gigashot_lanes::{Simd, outlined};

pub use parts::touches;

use crate::bounds::Bounds;
use crate::drawing::Layer;

/// The side of a cell.
pub const CELL: usize = 64;

/// One thread's scratch memory.
pub struct Raster {
    parts: parts::Parts,
    sweep: sweep::Sweep,
    coat: coat::Coat,
}

impl Raster {
    pub fn new() -> Self {
        Self { parts: parts::Parts::new(), sweep: sweep::Sweep::new(), coat: coat::Coat::new() }
    }

    /// Draws the layers' share of `cell` on `target`, which holds `region`.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        layers: &mut dyn Iterator<Item = &Layer>,
        cell: Region,
        region: Region,
        target: &mut PixelsMut<'_>,
    ) {
        let shared = |cell: u32, first: u32, length: u32| {
            first.saturating_sub(cell) as usize..CELL.min((first + length - cell) as usize)
        };
        let (columns, rows) = (shared(cell.x, region.x, region.width), shared(cell.y, region.y, region.height));
        for layer in layers {
            let mut winding = self.parts.gather(layer, Bounds::of(cell));
            let mut shares = [0.0; CELL];
            for (y, row) in self.parts.rows[..rows.end].iter().enumerate() {
                if y >= rows.start && !row.is_empty() {
                    if y == rows.start || !row.repeats(&self.parts.rows[y - 1]) {
                        shares = outlined!(simd, self.sweep.cover(simd, &self.parts, y, winding));
                    }
                    self.coat.add(simd, y, &shares, layer.light);
                } else if y >= rows.start && winding != 0 {
                    self.coat.add(simd, y, &[1.0; CELL], layer.light);
                }
                winding += row.steps.iter().map(|step| step.change).sum::<i32>();
            }
        }
        let format = target.format();
        let first = (cell.x + columns.start as u32 - region.x) as usize * format.bytes();
        for y in rows {
            let pixels = &mut target.row((cell.y + y as u32 - region.y) as usize)[first..];
            self.coat.transfer(simd, y, columns.clone(), format, pixels);
        }
    }
}
