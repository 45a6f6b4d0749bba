//! Draws one triangle, or with `QUAD` a quadrilateral, into a bin: block by block, then stamp by stamp, and sample by
//! sample only where it must.

use gigashot_lanes::{F, I, Mask, Operand, Simd, outlined};

use super::{
    buffer::{BACKGROUND, Buffer, Row, SPLIT, Slot, Spread, TIE},
    setup::Outline,
};
use crate::{
    grid::{CELLS, SAMPLE_STEPS, Sixteen, cells, set_bits, stamp_at, stamp_corner},
    surface::Cutout,
};

/// A triangle whose box has no more stamps than this goes straight to their samples.
const SMALL: i32 = 4;

/// Makes a triangle's alpha test, anchored at a pixel, once it is known to be needed.
type MakeCutout<'a, 'p> = &'a dyn Fn([f32; 2]) -> Cutout<'p>;

/// A triangle on its way into the buffer.
struct Brush<'a, 'p, const QUAD: bool> {
    /// Each edge's change from a stamp's corner to each of its pixels.
    to_pixel: [Sixteen<i32>; 4],
    /// Each edge's and the depth's change from a pixel's corner to each sample.
    to_sample: [Sixteen<i32>; 4],
    depth_to_sample: Sixteen<f32>,
    outline: &'a Outline,
    slot: &'a Slot,
    number: i32,
    make_cutout: Option<MakeCutout<'a, 'p>>,
    cutout: Option<Cutout<'p>>,
    has_won: bool,
}

impl Buffer {
    #[inline(always)]
    pub(super) fn draw_solid<S: Simd, const QUAD: bool>(&mut self, simd: S, outline: &Outline, slot: Slot) {
        self.draw::<S, false, QUAD>(simd, outline, slot, None);
    }

    #[inline(never)]
    pub(super) fn draw_cut_out<S: Simd>(&mut self, simd: S, outline: &Outline, slot: Slot, cutout: MakeCutout<'_, '_>) {
        outlined!(simd, self.draw::<S, true, false>(simd, outline, slot, Some(cutout)));
    }

    #[inline(always)]
    fn draw<S: Simd, const CUT: bool, const QUAD: bool>(
        &mut self,
        simd: S,
        outline: &Outline,
        slot: Slot,
        make_cutout: Option<MakeCutout<'_, '_>>,
    ) {
        let (to_pixel, pattern, slopes) = (cells(simd, [0; 2], SAMPLE_STEPS), &self.pattern, slot.depth.slopes);
        let to_sample = each!(axis in 2 => I::new(simd, pattern.steps[axis]));
        let [to_pixel, to_sample] = each!(at in 2 => {
            let [x, y] = [to_pixel, to_sample][at];
            each!(edge in 4 => if edge < 3 || QUAD { (x * outline.edges[edge][0] + y * outline.edges[edge][1]).array() } else { [0; 16] })
        });
        let mut brush = Brush::<QUAD> {
            to_pixel,
            to_sample,
            depth_to_sample: (F::new(simd, pattern.offsets[0]) * slopes[0]
                + F::new(simd, pattern.offsets[1]) * slopes[1])
                .array(),
            outline,
            slot: &slot,
            number: self.slots.len() as i32,
            make_cutout,
            cutout: None,
            has_won: false,
        };

        let [first, last] = [outline.first.map(|pixel| pixel >> 2), outline.last.map(|pixel| pixel >> 2)];
        if (last[0] - first[0] + 1) * (last[1] - first[1] + 1) <= SMALL {
            let nearest = slot.depth.range[1].to_bits() as i32;
            for row in first[1]..last[1] + 1 {
                for stamp in (first[0]..last[0] + 1).map(|column| stamp_at(column, row)) {
                    if nearest + TIE >= self.farthest[stamp] {
                        self.nearest[stamp] = self.nearest[stamp].max(nearest);
                        self.draw_stamp::<S, CUT, QUAD>(simd, &mut brush, stamp);
                    }
                }
            }
        } else {
            self.draw_large::<S, CUT, QUAD>(simd, &mut brush);
        }
        if brush.has_won {
            self.slots.push(slot);
        }
    }

    #[inline(never)]
    fn draw_large<S: Simd, const CUT: bool, const QUAD: bool>(&mut self, simd: S, brush: &mut Brush<'_, '_, QUAD>) {
        outlined!(simd, {
            let [first, last] =
                [brush.outline.first.map(|pixel| pixel >> 4), brush.outline.last.map(|pixel| pixel >> 4)];
            let mut spread = Spread { slot: brush.number, ..Spread::default() };
            for row in first[1]..last[1] + 1 {
                for block in (first[0]..last[0] + 1).map(|column| (4 * row + column) as usize % 16) {
                    let (touched, won) = self.draw_block::<S, CUT, QUAD>(simd, brush, 16 * block);
                    spread.stamps[block] = touched as u16;
                    spread.blocks |= u32::from(touched != 0) << block;
                    spread.count += touched.count_ones();
                    let empty = if CUT { 0 } else { I::load(simd, &self.owners, 16 * block).eq(BACKGROUND).bits() };
                    for stamp in set_bits(touched & empty) {
                        with_samples!(count = self.pattern.count => self.draw_first(simd, brush, 16 * block + stamp, count));
                    }
                    for stamp in set_bits(touched & !won & !empty) {
                        self.draw_stamp::<S, CUT, QUAD>(simd, brush, 16 * block + stamp);
                    }
                }
            }
            if brush.has_won {
                self.spreads.push(spread);
            }
        })
    }

    /// Takes the stamps that the triangle wins outright, and gives a bit for each that it may win some of,
    /// and for each of those.
    #[inline(always)]
    fn draw_block<S: Simd, const CUT: bool, const QUAD: bool>(
        &mut self,
        simd: S,
        brush: &mut Brush<'_, '_, QUAD>,
        first_stamp: usize,
    ) -> (u32, u32) {
        const STAMP: i32 = 4 * SAMPLE_STEPS;
        let (corner, outline, plane) = (stamp_corner(first_stamp), brush.outline, &brush.slot.depth);
        let at_corner = outline.at(corner);
        let rise = each!(edge in 4 => outline.edges[edge][0].max(0) + outline.edges[edge][1].max(0));
        let fall = each!(edge in 4 => outline.edges[edge][0].min(0) + outline.edges[edge][1].min(0));
        if (0..3 + usize::from(QUAD)).any(|edge| at_corner[edge] + rise[edge] * 4 * STAMP < 0) {
            return (0, 0);
        }
        let to_middle = 2.0 * (plane.slopes[0] + plane.slopes[1]);
        let reach = 2.0 * (plane.slopes[0].abs() + plane.slopes[1].abs());
        let values = each!(edge in 4 => (I::new(simd, brush.to_pixel[edge]) << 2) + at_corner[edge]);
        let most = each!(edge in 4 => values[edge] + rise[edge] * STAMP);
        let least = each!(edge in 4 => values[edge] + fall[edge] * STAMP);
        let pixels = cells(simd, corner, 4);
        let [x, y] =
            each!(axis in 2 => (pixels[axis] + (3 - outline.first[axis])) | (-pixels[axis] + outline.last[axis]));
        let change = plane.change(pixels);
        let (near, far) = (plane.after(change + (to_middle + reach)), plane.after(change + (to_middle - reach)));

        let (nearest, farthest) =
            (I::load(simd, &self.nearest, first_stamp), I::load(simd, &self.farthest, first_stamp));
        let touched = any_negative::<S, QUAD>(most) | x | y | (near + TIE - farthest);
        raised(nearest, touched, near).store(&mut self.nearest, first_stamp);
        let won = any_negative::<S, QUAD>(least) | (far - (TIE + 1) - nearest);
        let (touched, is_won) = (touched.gt(-1).bits(), won.gt(-1).bits());
        if CUT || is_won == 0 {
            return (touched, 0);
        }
        raised(farthest, won, far).store(&mut self.farthest, first_stamp);
        raised(I::load(simd, &self.owners, first_stamp), won, brush.number).store(&mut self.owners, first_stamp);
        brush.has_won = true;
        (touched, is_won)
    }

    #[inline(always)]
    fn draw_stamp<S: Simd, const CUT: bool, const QUAD: bool>(
        &mut self,
        simd: S,
        brush: &mut Brush<'_, '_, QUAD>,
        stamp: usize,
    ) {
        if CUT && brush.cutout.is_none() {
            let corner = stamp_corner(stamp);
            let Some((cell, sample)) = brush.first_inside(simd, stamp, self.pattern.count) else { return };
            let anchor =
                each!(axis in 2 => (corner[axis] + CELLS[axis][cell]) as f32 + self.pattern.offsets[axis][sample]);
            brush.cutout = brush.make_cutout.map(|make| make(anchor));
        }
        let needs_care = with_samples!(count = self.pattern.count => {
            if self.owners[stamp] != SPLIT {
                self.split_into(simd, stamp, count);
            }
            CUT || self.test_samples::<S, false, QUAD>(simd, brush, stamp, count)
        });
        if needs_care {
            self.test_with_care(simd, brush, stamp);
        }
    }

    /// Into a stamp that holds nothing yet.
    #[inline(always)]
    fn draw_first<S: Simd, const QUAD: bool>(
        &mut self,
        simd: S,
        brush: &mut Brush<'_, '_, QUAD>,
        stamp: usize,
        samples: usize,
    ) {
        let (cursor, mut any_inside) = (brush.over(simd, stamp), I::splat(simd, -1));
        for (sample, row) in self.rows[stamp * samples..][..samples].iter_mut().enumerate() {
            let (outside, depth) = brush.sample(&cursor, sample & 15);
            let inside = outside.gt(-1);
            *row = Row { depths: inside.keep(depth).array(), slots: inside.keep(I::splat(simd, brush.number)).array() };
            any_inside = any_inside & outside;
        }
        self.owners[stamp] = SPLIT;
        brush.has_won |= any_inside.gt(-1).any();
    }

    #[inline(never)]
    fn test_with_care<S: Simd, const QUAD: bool>(&mut self, simd: S, brush: &mut Brush<'_, '_, QUAD>, stamp: usize) {
        outlined!(simd, self.test_samples::<S, true, QUAD>(simd, brush, stamp, self.pattern.count));
    }

    /// Without `CARE` there is no branch: holes are not tested, and ties are left, which is what this returns.
    #[inline(always)]
    fn test_samples<S: Simd, const CARE: bool, const QUAD: bool>(
        &mut self,
        simd: S,
        brush: &mut Brush<'_, '_, QUAD>,
        stamp: usize,
        samples: usize,
    ) -> bool {
        let cursor = brush.over(simd, stamp);
        let (mut farthest, [mut most, mut least]) = (I::splat(simd, i32::MAX), [I::splat(simd, -1); 2]);
        for (sample, row) in self.rows[stamp * samples..][..samples].iter_mut().enumerate() {
            let ((outside, depth), old_depth) = (brush.sample(&cursor, sample & 15), I::new(simd, row.depths));
            // Negative where it loses, and up to twice `TIE` where it ties.
            let mut lead = (depth - old_depth + TIE) | outside & i32::MIN;
            if CARE {
                let tied = (lead.gt(-1) & lead.lt(2 * TIE + 1)).bits();
                if tied != 0 {
                    let wins = Mask::from_bits(simd, won_ties(&self.slots, &row.slots, tied, brush.slot.source));
                    lead = wins.select(I::splat(simd, i32::MAX), lead);
                }
                if let Some(cutout) = &brush.cutout
                    && lead.gt(2 * TIE).any()
                {
                    let pixels = cells(simd, stamp_corner(stamp), 1);
                    let point = each!(axis in 2 => pixels[axis].to_float() + self.pattern.offsets[axis][sample & 15]);
                    lead = cutout.is_solid(point).keep(lead);
                }
            }
            // No selections, which would be compiled to masked stores: those take some 20 cycles on AMD.
            let won = lead.gt(2 * TIE);
            let depth = if CARE { old_depth + won.keep(depth - old_depth) } else { old_depth.max(won.keep(depth)) };
            let slots = I::new(simd, row.slots).max(won.keep(I::splat(simd, brush.number)));
            *row = Row { depths: depth.array(), slots: slots.array() };
            (farthest, most, least) = (farthest.min(depth), most.max(lead), least.min_unsigned(lead));
        }
        self.farthest[stamp] = farthest.least();
        brush.has_won |= most.gt(2 * TIE).any();
        least.min_unsigned(I::splat(simd, 2 * TIE)).eq(least).any()
    }
}

/// A triangle's edges and its change in depth at the corner of each pixel of a stamp.
struct Cursor<S: Simd> {
    edges: [I<S>; 4],
    change: F<S>,
}

impl<const QUAD: bool> Brush<'_, '_, QUAD> {
    #[inline(always)]
    fn over<S: Simd>(&self, simd: S, stamp: usize) -> Cursor<S> {
        let corner = stamp_corner(stamp);
        let (at_corner, change) = (self.outline.at(corner), self.slot.depth.change(cells(simd, corner, 1)));
        Cursor { edges: each!(edge in 4 => I::new(simd, self.to_pixel[edge]) + at_corner[edge]), change }
    }

    /// At one sample of each pixel: a number that is negative outside the triangle, and the depth.
    #[inline(always)]
    fn sample<S: Simd>(&self, cursor: &Cursor<S>, sample: usize) -> (I<S>, I<S>) {
        let edges = each!(edge in 4 => cursor.edges[edge] + self.to_sample[edge][sample]);
        (any_negative::<S, QUAD>(edges), self.slot.depth.after(cursor.change + self.depth_to_sample[sample]))
    }

    /// A cell of a stamp, and a sample of it, that the triangle covers.
    #[inline(always)]
    fn first_inside<S: Simd>(&self, simd: S, stamp: usize, samples: usize) -> Option<(usize, usize)> {
        let cursor = self.over(simd, stamp);
        for sample in 0..samples {
            if let Some(cell) = set_bits(self.sample(&cursor, sample).0.gt(-1).bits()).next() {
                return Some((cell, sample));
            }
        }
        None
    }
}

impl Outline {
    /// Each edge's value at a pixel's corner.
    #[inline(always)]
    pub(super) fn at(&self, [x, y]: [i32; 2]) -> [i32; 4] {
        each!(edge in 4 => {
            let [across, down, constant] = self.edges[edge];
            (across * x + down * y) * SAMPLE_STEPS + constant
        })
    }
}

/// Negative where some edge is.
#[inline(always)]
fn any_negative<S: Simd, const QUAD: bool>([a, b, c, d]: [I<S>; 4]) -> I<S> {
    if QUAD { (a | b) | (c | d) } else { a | b | c }
}

/// `old`, raised to `new` where the sign bit of `test` is clear. Depths and slots only ever rise, and a selection here
/// would be compiled to a masked store, which takes some 20 cycles on AMD.
#[inline(always)]
fn raised<S: Simd>(old: I<S>, test: I<S>, new: impl Operand<S, I<S>>) -> I<S> {
    old.max(test & i32::MIN | new)
}

/// Those of the `tied` lanes whose triangle comes earlier in the scene than `source`.
#[cold]
pub(super) fn won_ties(slots: &[Slot], holders: &Sixteen<i32>, tied: u32, source: (u32, u32)) -> u32 {
    // The triangle in hand has no stored slot yet.
    let is_won = |lane: usize| slots.get(holders[lane] as usize).is_some_and(|holder| holder.source < source);
    set_bits(tied).fold(0, |won, lane| won | u32::from(is_won(lane)) << lane)
}
