//! Turns shapes into pixels, a cell of the image's own 64 px grid at a time.
//!
//! Summing the signed area of edges is exact only until parts overlap, and a stroke of loose segments is nothing but
//! overlaps. So coverage is the measure of the true union along level lines: up to 256 through each row of pixels,
//! which is within half an 8-bit code of the area, and down to 16 where dozens of parts crowd one row of a cell.

mod coat;
mod parts;
mod sweep;

use std::ops::Range;

use gigashot_image::{PixelFormat, PixelsMut, Region};
use gigashot_lanes::{Isa, Simd, dispatch, outlined};

use self::coat::Coat;
use crate::bounds::Bounds;
use crate::layers::{Group, Index, Item, Layer};

/// The side of a cell.
pub const CELL: usize = 64;

/// Whether any of the items may colour some of `area`.
pub fn any_touches(items: &[Item], index: &Index, area: Bounds) -> bool {
    index.any(area, |&at| touches(&items[at], area))
}

fn touches(item: &Item, area: Bounds) -> bool {
    let shows = |group: &Group| any_touches(&group.items, &group.index, area);
    match item {
        Item::Layer(layer) => parts::inks(layer, area),
        Item::Group(group) => shows(group) && group.masks.iter().all(|mask| shows(&mask.group)),
    }
}

/// The places of those items that may colour some of `area`, lowest first.
pub fn touching(items: &[Item], index: &Index, area: Bounds) -> Vec<usize> {
    let mut near = Vec::new();
    index.visit(area, |&at| near.extend(touches(&items[at], area).then_some(at)));
    near.sort_unstable();
    near
}

/// One thread's scratch memory.
pub struct Raster {
    isa: Isa,
    parts: parts::Parts,
    sweep: sweep::Sweep,
    /// All clear.
    idle: Vec<Coat>,
}

/// A cell, and its share of a region.
struct Window {
    cell: Region,
    region: Region,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Raster {
    pub fn new(isa: Isa) -> Self {
        Self { isa, parts: parts::Parts::new(), sweep: sweep::Sweep::new(), idle: Vec::new() }
    }

    /// Draws the items' share of `cell` on `target`, which holds `region`.
    pub fn draw(
        &mut self,
        items: &mut dyn Iterator<Item = &Item>,
        cell: Region,
        region: Region,
        target: &mut PixelsMut<'_>,
    ) {
        let shared = |cell: u32, first: u32, length: u32| {
            first.saturating_sub(cell) as usize..CELL.min((first + length - cell) as usize)
        };
        let (columns, rows) = (shared(cell.x, region.x, region.width), shared(cell.y, region.y, region.height));
        let (window, mut coat) = (Window { cell, region, columns, rows }, self.coat());
        for item in items {
            match item {
                Item::Layer(layer) => self.paint_layer(layer, &window, &mut coat),
                Item::Group(group) => {
                    self.transfer(&mut coat, true, &window, target);
                    self.paint_group(group, &window, &mut coat);
                    let is_float = target.format() == PixelFormat::LinearRgbaF32;
                    if is_float {
                        dispatch!(self.isa, simd => coat.decode(simd));
                    }
                    self.transfer(&mut coat, is_float, &window, target);
                }
            }
        }
        self.transfer(&mut coat, true, &window, target);
        self.idle.push(coat);
    }

    fn coat(&mut self) -> Coat {
        self.idle.pop().unwrap_or_else(Coat::new)
    }

    /// Paints the group's items on a clear coat, and masks them.
    fn paint_group(&mut self, group: &Group, window: &Window, coat: &mut Coat) {
        for at in touching(&group.items, &group.index, Bounds::of(window.cell)) {
            match &group.items[at] {
                Item::Layer(layer) => self.paint_layer(layer, window, coat),
                Item::Group(inner) => {
                    let mut own = self.coat();
                    self.paint_group(inner, window, &mut own);
                    dispatch!(self.isa, simd => coat.merge(simd, &mut own, inner.opacity, inner.is_added));
                    self.idle.push(own);
                }
            }
        }
        for mask in &group.masks {
            let mut own = self.coat();
            self.paint_group(&mask.group, window, &mut own);
            dispatch!(self.isa, simd => coat.mask(simd, &mut own, mask.weights));
            self.idle.push(own);
        }
    }

    fn paint_layer(&mut self, layer: &Layer, window: &Window, coat: &mut Coat) {
        dispatch!(self.isa, simd => self.paint_rows(simd, layer, window, coat));
    }

    #[inline(always)]
    fn paint_rows<S: Simd>(&mut self, simd: S, layer: &Layer, Window { cell, rows, .. }: &Window, coat: &mut Coat) {
        let area = Bounds::of(*cell);
        let (mut winding, mut shares) = (self.parts.gather(layer, area), [0.0; CELL]);
        for (y, row) in self.parts.rows[..rows.end].iter().enumerate() {
            if y >= rows.start && !(row.is_empty() && winding & layer.rule == 0) {
                if row.is_empty() {
                    shares = [1.0; CELL];
                } else if y == rows.start || !row.repeats(&self.parts.rows[y - 1]) {
                    shares = outlined!(simd, self.sweep.cover(simd, &self.parts, y, winding, layer.rule));
                }
                coat.add(simd, area.min, y, &shares, &layer.ink);
            }
            winding += row.steps.iter().map(|step| step.change).sum::<i32>();
        }
    }

    /// Lays the coat over the target, and clears it.
    fn transfer(&self, coat: &mut Coat, is_linear: bool, window: &Window, target: &mut PixelsMut<'_>) {
        let (Window { cell, region, columns, rows }, format) = (window, target.format());
        let first = (cell.x + columns.start as u32 - region.x) as usize * format.bytes();
        dispatch!(self.isa, simd => for y in rows.clone() {
            let pixels = &mut target.row((cell.y + y as u32 - region.y) as usize)[first..];
            coat.transfer(simd, y, columns.clone(), is_linear, format, pixels);
        });
    }
}
