//! Stamps in which several triangles of an unlit mesh show one unbroken picture, so each pixel needs only one of them.
//!
//! That is so where they are of one instance, none of them is on a border or seam, and no pixel holds a step in depth.

use gigashot_lanes::{F, I, Simd};

use crate::{
    grid::{STAMPS, stamp_at},
    material::Program,
    projection::Projection,
    visibility::{Drawn, Row, Visibility},
};

/// The samples of a pixel may lie this many pixels apart in depth.
const STEP: f64 = 3.0;

pub struct Sheets {
    /// For each stamp, whether a triangle on a border or seam may show in it.
    has_seam: [bool; STAMPS],
    /// For each slot, the first of its instance's if that is a sheet, or else zero.
    sheets: Vec<i32>,
    /// A step in depth is more than this share of it, plus this much.
    step: [f32; 2],
}

impl Sheets {
    pub fn new(projection: &Projection) -> Self {
        let step = projection.depth_a_pixel().map(|part| (STEP * part) as f32);
        Self { has_seam: [false; STAMPS], sheets: Vec::new(), step }
    }

    #[inline(always)]
    pub fn find(&mut self, visibility: &Visibility<'_>, programs: &[Program]) {
        self.sheets.clear();
        let is_sheet = |drawn: &Drawn<'_>| drawn.stroke.is_none() && programs[drawn.placed.mesh.material].is_sheet;
        if visibility.shows_layer || !visibility.drawn.iter().any(is_sheet) {
            return;
        }
        self.has_seam = [false; STAMPS];
        self.sheets.push(0);
        for slots in visibility.buffer.slots[1..].chunk_by(|a, b| a.drawn == b.drawn) {
            let (drawn, first) = (&visibility.drawn[slots[0].drawn as usize], self.sheets.len() as i32);
            self.sheets.resize(self.sheets.len() + slots.len(), if is_sheet(drawn) { first } else { 0 });
            if !is_sheet(drawn) {
                continue;
            }
            let seams = drawn.placed.shape.seams(drawn.placed.mesh);
            for slot in slots.iter().filter(|slot| slot.fourth.is_some() || seams.touch(slot.source.1)) {
                let ([left, top], [right, bottom]) = (slot.depth.anchor, slot.last);
                for row in top >> 2..(i32::from(bottom) >> 2) + 1 {
                    (left >> 2..(i32::from(right) >> 2) + 1)
                        .for_each(|column| self.has_seam[stamp_at(column, row)] = true);
                }
            }
        }
    }

    /// Whether a split stamp with these samples shows one sheet.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, stamp: usize, rows: &[Row]) -> bool {
        if self.sheets.is_empty() || self.has_seam[stamp] {
            return false;
        }
        let (first, depth) = (I::new(simd, rows[0].slots), I::new(simd, rows[0].depths).as_float());
        let (mut least, mut greatest, mut step) = (first, first, F::splat(simd, 0.0));
        for row in &rows[1..] {
            (least, greatest) = (least.min(I::new(simd, row.slots)), greatest.max(I::new(simd, row.slots)));
            step = step.max((I::new(simd, row.depths).as_float() - depth).abs());
        }
        // An instance's slots are adjacent. In a vast image, a pixel is less than the rounding of depths.
        let sheet = self.sheets[least.least() as usize];
        (sheet > 0)
            & (sheet == self.sheets[greatest.greatest() as usize])
            & step.le(depth.mul_add(self.step[0] + 1e-6, self.step[1])).all()
    }
}
