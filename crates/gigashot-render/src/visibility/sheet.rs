//! Bins that show one unbroken layer of one unlit mesh. Those need neither depths nor more than one sample.
//!
//! A bin is given up, and drawn as any other, at the first triangle that is cut, on a seam, turned away or overlapped.

use std::cmp::Ordering;

use gigashot_lanes::{I, Simd, outlined};

use super::{
    Drawn, Visibility,
    setup::{Outline, Sides},
};
use crate::{
    Samples,
    grid::{Pattern, SAMPLE_STEPS, STAMPS, Sixteen, cells, set_bits, stamp_at},
    stage::Placed,
};

/// Each triangle adds this to the pixels that it covers, besides its index. So overlaps show.
const ONE: i32 = 1 << 16;

/// The triangle at the centre of each pixel.
#[repr(C, align(64))]
pub struct Sheet {
    stamps: [Sixteen<i32>; STAMPS],
    /// How many pixels were covered, counting each time.
    covered: u32,
    /// Each triangle that shows, and the centre of one of its pixels.
    pub triangles: Vec<(u32, [f32; 2])>,
}

impl Default for Sheet {
    fn default() -> Self {
        Self { stamps: [[0; 16]; STAMPS], covered: 0, triangles: Vec::new() }
    }
}

impl Sheet {
    const PIXELS: u32 = 16 * STAMPS as u32;

    #[inline(always)]
    fn clear(&mut self) {
        self.triangles.clear();
        if std::mem::take(&mut self.covered) > 0 {
            self.stamps.fill([0; 16]);
        }
    }

    /// While no more than all pixels are covered, its index fits under [`ONE`].
    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, outline: &Outline, triangle: u32) {
        const STAMP: i32 = 4 * SAMPLE_STEPS;
        let [first, last] = [outline.first.map(|pixel| pixel >> 2), outline.last.map(|pixel| pixel >> 2)];
        let [x, y] = cells(simd, each!(axis in 2 => first[axis] * STAMP + SAMPLE_STEPS / 2), SAMPLE_STEPS);
        let mut left =
            each!(edge in 3 => x * outline.edges[edge][0] + y * outline.edges[edge][1] + outline.edges[edge][2]);
        let (mut covered, mut shown, mark) = (0, 0, I::splat(simd, ONE + self.triangles.len() as i32));
        for row in first[1]..last[1] + 1 {
            let mut values = left;
            for column in first[0]..last[0] + 1 {
                let (is_inside, stamp) =
                    ((values[0] | values[1] | values[2]).gt(-1), &mut self.stamps[stamp_at(column, row)]);
                *stamp = (I::new(simd, *stamp) + is_inside.keep(mark)).array();
                let inside = is_inside.bits();
                (covered, shown) = (covered + inside.count_ones(), shown.max(inside << 8 | (row << 4 | column) as u32));
                values = each!(edge in 3 => values[edge] + outline.edges[edge][0] * STAMP);
            }
            left = each!(edge in 3 => left[edge] + outline.edges[edge][1] * STAMP);
        }
        self.covered += covered;
        let (cell, count) = ((shown >> 8).trailing_zeros(), self.triangles.len());
        let pixel = [4 * (shown & 15) + cell % 4, 4 * (shown >> 4 & 15) + cell / 4];
        self.triangles.push((triangle, each!(axis in 2 => pixel[axis] as i32 as f32 + 0.5)));
        self.triangles.truncate(count + usize::from(covered > 0));
    }

    /// Whether as many pixels were covered as there are, or more.
    #[inline(always)]
    fn fullness(&self) -> Ordering {
        self.covered.cmp(&Self::PIXELS)
    }

    /// Whether each pixel was covered once.
    #[inline(always)]
    fn is_one_layer<S: Simd>(&self, simd: S) -> bool {
        let mut least = I::splat(simd, ONE);
        for stamp in &self.stamps {
            least = least.min(I::new(simd, *stamp));
        }
        self.fullness().is_eq() && least.eq(ONE).all()
    }

    /// For each pixel of a stamp, an index into the triangles.
    #[inline(always)]
    pub fn indices<S: Simd>(&self, simd: S, stamp: usize) -> I<S> {
        I::new(simd, self.stamps[stamp]) - ONE
    }
}

impl Visibility<'_> {
    /// Draws the bin at `corner` as a [`Sheet`], if it is one.
    #[inline(never)]
    pub fn draw_sheet<S: Simd>(&mut self, simd: S, corner: [u32; 2]) -> bool {
        let (programs, centres) = (&*self.set.programs, Pattern::new(Samples::One));
        self.start(corner, None);
        self.sheet.clear();
        outlined!(simd, {
            let mut farthest = f32::INFINITY;
            while let Some((placed, window)) = self.walk.next_instance(simd) {
                let (Placed { instance, mesh, .. }, is_perspective) = (placed, self.walk.projection.is_perspective);
                let (program, sides) = (&programs[mesh.material], Sides::front(&placed));
                while let Some(leaf) = self.walk.next_leaf(simd) {
                    if !program.may_fill_bins() {
                        return false;
                    }
                    placed.shape.prefetch(mesh, self.walk.coming());
                    self.batch.load(simd, mesh, placed.shape, leaf, self.walk.crossing());
                    let live =
                        self.setup.prepare::<S, false>(simd, &self.batch, &window, is_perspective, sides, &centres);
                    let (touching, seams) = (self.setup.touching, placed.shape.seams(mesh));
                    let on_seams =
                        set_bits(touching).fold(false, |any, lane| any | seams.touch(self.batch.triangles[lane]));
                    let is_cut = self.batch.live.count_ones() < leaf.count;
                    if is_cut || on_seams || touching & !self.setup.facing != 0 {
                        // No pieces may be left for the next leaf.
                        while self.batch.refill() {}
                        return false;
                    }
                    if touching != 0 && self.drawn.last().is_none_or(|last| last.placed.instance != instance) {
                        self.drawn.push(Drawn { placed, window, stroke: None });
                    }
                    for lane in set_bits(live) {
                        let (outline, depth) = self.setup.triangle(lane);
                        self.sheet.draw(simd, outline, self.batch.triangles[lane]);
                        farthest = farthest.min(depth.range[0]);
                    }
                    match self.sheet.fullness() {
                        _ if self.drawn.len() > 1 => return false,
                        Ordering::Greater => return false,
                        Ordering::Equal => self.walk.hide_behind(farthest),
                        Ordering::Less => {}
                    }
                }
            }
            self.sheet.is_one_layer(simd)
        })
    }
}
