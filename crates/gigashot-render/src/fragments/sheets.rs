//! Stamps in which several triangles of a mesh show one unbroken picture, so each pixel needs only one of them.
//!
//! That is so where they are of one instance, none of them is on a border or seam, and no pixel holds a step in depth.
//! Lit ones must be [`Gentle`] too.

use gigashot_lanes::{F, I, Simd};

use super::gentle::{self, Bearing, Gentle, ROUGH};
use crate::{
    geometry::may_make_sheets,
    grid::{STAMPS, stamp_at},
    material::Program,
    projection::Projection,
    visibility::{Drawn, Row, Slot, Visibility},
};

/// The samples of a pixel may lie this many pixels apart in depth.
const STEP: f64 = 3.0;

/// A sample of a lit instance is this many runs of so many slots, which mostly lie together.
const RUNS: usize = 6;
const RUN: usize = 8;

pub struct Sheets {
    /// `None` if lit meshes make no sheets.
    pub gentle: Option<Gentle>,
    /// For each stamp, whether an unlit triangle on a border or seam may show in it.
    has_seam: [bool; STAMPS],
    /// For each slot, the first of its instance's if that is a sheet, negated if it is lit; or else zero.
    sheets: Vec<i32>,
    /// For each slot up to the last of a lit sheet.
    bearings: Vec<Bearing>,
    /// A step in depth is more than this share of it, plus this much.
    step: [f32; 2],
}

impl Sheets {
    pub fn new(projection: &Projection) -> Self {
        let step = projection.depth_a_pixel().map(|part| (STEP * part) as f32);
        Self { gentle: None, has_seam: [false; STAMPS], sheets: Vec::new(), bearings: Vec::new(), step }
    }

    #[inline(always)]
    pub fn find(&mut self, visibility: &Visibility<'_>, programs: &[Program]) {
        self.sheets.clear();
        self.bearings.clear();
        let may_be_lit = self.gentle.is_some();
        let is_sheet = |Drawn { placed, stroke, .. }: &Drawn<'_>| {
            let Program { is_unbroken, material, .. } = &programs[placed.mesh.material];
            let is_lit = !material.unlit;
            stroke.is_none() && *is_unbroken && (may_be_lit || !is_lit) && may_make_sheets(placed.mesh, is_lit)
        };
        if visibility.shows_layer || !visibility.drawn.iter().any(is_sheet) {
            return;
        }
        self.has_seam = [false; STAMPS];
        self.sheets.push(0);
        for slots in visibility.buffer.slots[1..].chunk_by(|a, b| a.drawn == b.drawn) {
            let (drawn, first) = (&visibility.drawn[slots[0].drawn as usize], self.sheets.len());
            let sheet = match programs[drawn.placed.mesh.material].material.unlit {
                _ if !is_sheet(drawn) => 0,
                true => {
                    self.mark_seams(drawn, slots);
                    first as i32
                }
                false if self.find_bearings(drawn, slots, first) => -(first as i32),
                false => 0,
            };
            self.sheets.resize(first + slots.len(), sheet);
        }
    }

    #[inline(always)]
    fn mark_seams(&mut self, drawn: &Drawn<'_>, slots: &[Slot]) {
        let seams = drawn.placed.shape.seams(drawn.placed.mesh);
        for slot in slots.iter().filter(|slot| slot.fourth.is_some() || seams.touch(slot.source.1)) {
            let ([left, top], [right, bottom]) = (slot.depth.anchor, slot.last);
            for row in top >> 2..(i32::from(bottom) >> 2) + 1 {
                (left >> 2..(i32::from(right) >> 2) + 1).for_each(|column| self.has_seam[stamp_at(column, row)] = true);
            }
        }
    }

    /// For an instance's slots, which start at `first`; unless a sample shows that few stamps would be gentle all over.
    #[inline(always)]
    fn find_bearings(&mut self, drawn: &Drawn<'_>, slots: &[Slot], first: usize) -> bool {
        let (mesh, Some(gentle)) = (drawn.placed.mesh, &mut self.gentle) else { return false };
        if slots.len() < RUN || !gentle.enter(drawn) {
            return false;
        }
        let mut runs = (0..RUNS).map(|run| &slots[run * (slots.len() - RUN) / (RUNS - 1)..][..RUN]);
        let is_promising = runs.any(|run| run.iter().all(|slot| gentle.bearing(mesh, slot) != ROUGH));
        if is_promising {
            let seams = drawn.placed.shape.seams(mesh);
            self.bearings.resize(first, ROUGH);
            for slot in slots {
                self.bearings.push(if seams.touch(slot.source.1) { ROUGH } else { gentle.bearing(mesh, slot) });
            }
        }
        is_promising
    }

    /// If a split stamp with these samples shows one sheet, whether that takes shadows.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, stamp: usize, rows: &[Row]) -> Option<bool> {
        if self.sheets.is_empty() || self.has_seam[stamp] {
            return None;
        }
        let (first, depth) = (I::new(simd, rows[0].slots), I::new(simd, rows[0].depths).as_float());
        let (mut least, mut greatest, mut step) = (first, first, F::splat(simd, 0.0));
        for row in &rows[1..] {
            (least, greatest) = (least.min(I::new(simd, row.slots)), greatest.max(I::new(simd, row.slots)));
            step = step.max((I::new(simd, row.depths).as_float() - depth).abs());
        }
        // An instance's slots are adjacent. In a vast image, a pixel is less than the rounding of depths.
        let sheet = self.sheets[least.least() as usize];
        let is_one = (sheet != 0)
            & (sheet == self.sheets[greatest.greatest() as usize])
            & step.le(depth.mul_add(self.step[0] + 1e-6, self.step[1])).all();
        match sheet {
            _ if !is_one => None,
            1.. => Some(false),
            _ => gentle::faces_sun(simd, rows, &self.bearings),
        }
    }
}
