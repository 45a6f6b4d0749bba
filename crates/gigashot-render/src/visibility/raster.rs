//! Draws one triangle into a bin: block by block, then stamp by stamp, and sample by sample only where it must.

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{
    buffer::{Buffer, SPLIT, Slot, TIE},
    setup::Outline,
};
use crate::{
    grid::{CELLS, SAMPLE_STEPS, Sixteen, parts, set_bits, stamp_at, stamp_corner},
    surface::Cutout,
};

/// Makes a triangle's alpha test, anchored at a pixel, once it is known to be needed.
type MakeCutout<'a, 'p> = &'a dyn Fn([f32; 2]) -> Cutout<'p>;

/// A triangle on its way into the buffer.
struct Brush<'a, 'p> {
    /// Each edge's change from a stamp's corner to each of its pixels.
    to_pixel: [Sixteen<i32>; 3],
    /// Each edge's and the depth's change from a pixel's corner to each sample.
    to_sample: [Sixteen<i32>; 3],
    depth_to_sample: Sixteen<f32>,
    outline: &'a Outline,
    slot: Slot,
    number: i32,
    make_cutout: Option<MakeCutout<'a, 'p>>,
    cutout: Option<Cutout<'p>>,
    has_won: bool,
}

impl Buffer {
    #[inline(always)]
    pub(super) fn draw_solid<S: Simd>(&mut self, simd: S, outline: &Outline, slot: Slot) {
        self.draw::<S, false>(simd, outline, slot, None);
    }

    #[inline(never)]
    pub(super) fn draw_cut_out<S: Simd>(&mut self, simd: S, outline: &Outline, slot: Slot, cutout: MakeCutout<'_, '_>) {
        outlined!(simd, self.draw::<S, true>(simd, outline, slot, Some(cutout)));
    }

    #[inline(always)]
    fn draw<S: Simd, const CUT: bool>(
        &mut self,
        simd: S,
        outline: &Outline,
        slot: Slot,
        make_cutout: Option<MakeCutout<'_, '_>>,
    ) {
        let mut brush = Brush {
            to_pixel: [[0; 16]; 3],
            to_sample: [[0; 16]; 3],
            depth_to_sample: [0.0; 16],
            outline,
            slot,
            number: self.slots.len() as i32,
            make_cutout,
            cutout: None,
            has_won: false,
        };
        for at in parts::<S>() {
            let cells = each!(axis in 2 => I::load(simd, &CELLS[axis], at) * SAMPLE_STEPS);
            for (edge, &[x, y, _]) in outline.edges.iter().enumerate() {
                (cells[0] * x + cells[1] * y).store(&mut brush.to_pixel[edge], at);
            }
            if at < self.pattern.count {
                let steps = each!(axis in 2 => I::load(simd, &self.pattern.steps[axis], at));
                for (edge, &[x, y, _]) in outline.edges.iter().enumerate() {
                    (steps[0] * x + steps[1] * y).store(&mut brush.to_sample[edge], at);
                }
                let [x, y] =
                    each!(axis in 2 => F::load(simd, &self.pattern.offsets[axis], at) * slot.depth.slopes[axis]);
                (x + y).store(&mut brush.depth_to_sample, at);
            }
        }

        let [first, last] = [outline.first.map(|pixel| pixel >> 2), outline.last.map(|pixel| pixel >> 2)];
        let is_small = (last[0] - first[0] + 1) * (last[1] - first[1] + 1) <= 4;
        let nearest = slot.depth.range[1].to_bits() as i32;
        // A small triangle goes through its stamps one by one, and a large one through its blocks.
        let shift = if is_small { 0 } else { 2 };
        for row in first[1] >> shift..(last[1] >> shift) + 1 {
            for column in first[0] >> shift..(last[0] >> shift) + 1 {
                let first_stamp = stamp_at(column << shift, row << shift);
                let stamps = if is_small {
                    self.nearest[first_stamp] = self.nearest[first_stamp].max(nearest);
                    u32::from(nearest + TIE >= self.farthest[first_stamp])
                } else {
                    self.draw_block::<S, CUT>(simd, &mut brush, first_stamp)
                };
                for stamp in set_bits(stamps) {
                    self.draw_stamp::<S, CUT>(simd, &mut brush, (first_stamp + stamp) & 255);
                }
            }
        }
        if brush.has_won {
            self.slots.push(slot);
        }
    }

    /// Takes the stamps that the triangle wins outright, and gives a bit for each that needs its samples tested.
    #[inline(always)]
    fn draw_block<S: Simd, const CUT: bool>(&mut self, simd: S, brush: &mut Brush<'_, '_>, first_stamp: usize) -> u32 {
        const STAMP: i32 = 4 * SAMPLE_STEPS;
        let (corner, outline, plane) = (stamp_corner(first_stamp), brush.outline, &brush.slot.depth);
        let at_corner = outline.at(corner);
        let rise = each!(edge in 3 => outline.edges[edge][0].max(0) + outline.edges[edge][1].max(0));
        let fall = each!(edge in 3 => outline.edges[edge][0].min(0) + outline.edges[edge][1].min(0));
        if (0..3).any(|edge| at_corner[edge] + rise[edge] * 4 * STAMP < 0) {
            return 0;
        }
        let to_middle = 2.0 * (plane.slopes[0] + plane.slopes[1]);
        let reach = 2.0 * (plane.slopes[0].abs() + plane.slopes[1].abs());
        let mut undecided = 0;
        for at in parts::<S>() {
            let values = each!(edge in 3 => (I::load(simd, &brush.to_pixel[edge], at) << 2) + at_corner[edge]);
            let most = each!(edge in 3 => values[edge] + rise[edge] * STAMP);
            let least = each!(edge in 3 => values[edge] + fall[edge] * STAMP);
            let pixels = each!(axis in 2 => (I::load(simd, &CELLS[axis], at) << 2) + corner[axis]);
            let [x, y] =
                each!(axis in 2 => (pixels[axis] + (3 - outline.first[axis])) | (-pixels[axis] + outline.last[axis]));
            let change = plane.change(pixels);
            let (near, far) = (plane.after(change + (to_middle + reach)), plane.after(change + (to_middle - reach)));

            let stamps = first_stamp + at;
            let (nearest, farthest) = (I::load(simd, &self.nearest, stamps), I::load(simd, &self.farthest, stamps));
            let mut touched = (most[0] | most[1] | most[2] | x | y | (near + TIE - farthest)).ge(0);
            touched.select(near.max(nearest), nearest).store(&mut self.nearest, stamps);
            if !CUT {
                let won = (least[0] | least[1] | least[2] | (far - (TIE + 1) - nearest)).ge(0);
                won.select(far, farthest).store(&mut self.farthest, stamps);
                won.select(I::splat(simd, brush.number), I::load(simd, &self.owners, stamps))
                    .store(&mut self.owners, stamps);
                brush.has_won |= won.any();
                touched = touched & !won;
            }
            undecided |= touched.bits() << at;
        }
        undecided
    }

    #[inline(always)]
    fn draw_stamp<S: Simd, const CUT: bool>(&mut self, simd: S, brush: &mut Brush<'_, '_>, stamp: usize) {
        let (corner, plane) = (stamp_corner(stamp), brush.slot.depth);
        let at_corner = brush.outline.at(corner);
        if CUT && brush.cutout.is_none() {
            let Some((cell, sample)) = brush.first_inside(simd, at_corner, self.pattern.count) else { return };
            let anchor =
                each!(axis in 2 => (corner[axis] + CELLS[axis][cell]) as f32 + self.pattern.offsets[axis][sample]);
            brush.cutout = brush.make_cutout.map(|make| make(anchor));
        }
        if self.owners[stamp] != SPLIT {
            self.split(simd, stamp);
        }
        let rows = &mut self.rows[stamp * self.pattern.count..][..self.pattern.count];
        let (mut farthest, mut any_won) = (I::splat(simd, i32::MAX), Mask::from_bits(simd, 0));
        for at in parts::<S>() {
            let values = each!(edge in 3 => I::load(simd, &brush.to_pixel[edge], at) + at_corner[edge]);
            let pixels = each!(axis in 2 => I::load(simd, &CELLS[axis], at) + corner[axis]);
            let change = plane.change(pixels);
            for (sample, row) in rows.iter_mut().enumerate() {
                let sample = sample & 15;
                let [a, b, c] = each!(edge in 3 => values[edge] + brush.to_sample[edge][sample]);
                let (depth, old_depth) =
                    (plane.after(change + brush.depth_to_sample[sample]), I::load(simd, &row.depths, at));
                let lead = depth - old_depth + TIE;
                let mut won = (a | b | c | lead).gt(-1);
                let tied = won & lead.lt(2 * TIE + 1);
                if tied.any() {
                    let lost = lost_ties(&self.slots, &row.slots[at..], tied.bits(), brush.slot.source);
                    won = won & !Mask::from_bits(simd, lost);
                }
                if CUT
                    && won.any()
                    && let Some(cutout) = &brush.cutout
                {
                    let point = each!(axis in 2 => pixels[axis].to_float() + self.pattern.offsets[axis][sample]);
                    won = won & cutout.is_solid(point, I::splat(simd, sample as i32));
                }
                let depth = won.select(depth, old_depth);
                depth.store(&mut row.depths, at);
                won.select(I::splat(simd, brush.number), I::load(simd, &row.slots, at)).store(&mut row.slots, at);
                (farthest, any_won) = (farthest.min(depth), any_won | won);
            }
        }
        self.farthest[stamp] = farthest.least();
        brush.has_won |= any_won.any();
    }
}

impl Brush<'_, '_> {
    /// A cell of a stamp, and a sample of it, that the triangle covers.
    #[inline(always)]
    fn first_inside<S: Simd>(&self, simd: S, at_corner: [i32; 3], samples: usize) -> Option<(usize, usize)> {
        for sample in 0..samples {
            for at in parts::<S>() {
                let [a, b, c] = each!(edge in 3 => I::load(simd, &self.to_pixel[edge], at) + (at_corner[edge] + self.to_sample[edge][sample]));
                if let Some(lane) = set_bits((a | b | c).ge(0).bits()).next() {
                    return Some((at + lane, sample));
                }
            }
        }
        None
    }
}

impl Outline {
    /// Each edge's value at a pixel's corner.
    #[inline(always)]
    fn at(&self, [x, y]: [i32; 2]) -> [i32; 3] {
        each!(edge in 3 => {
            let [across, down, constant] = self.edges[edge];
            (across * x + down * y) * SAMPLE_STEPS + constant
        })
    }
}

/// Those of the `tied` lanes whose triangle comes later in the scene than `source`.
#[cold]
fn lost_ties(slots: &[Slot], holders: &[i32], tied: u32, source: (u32, u32)) -> u32 {
    // A triangle meets each sample once, so it never ties with itself, whose slot is not stored yet.
    set_bits(tied).fold(0, |lost, lane| lost | u32::from(slots[holders[lane] as usize].source > source) << lane)
}
