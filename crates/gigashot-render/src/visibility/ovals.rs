//! Draws ellipses and capsules into a bin: the shapes of points, lines and outlines.

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{
    buffer::{Buffer, DepthPlane, Row, SPLIT, Slot, TIE},
    raster::won_ties,
};
use crate::grid::{BIN, STAMPS, Sixteen, cells, set_bits, stamp_at, stamp_corner};

/// Ovals that reach no farther than this many pixels are drawn one to a lane.
const TINY: f32 = 1.5;
/// The least depth of anything but the background.
const FARTHEST: f32 = 1e-30;

/// A circle that is pulled apart along its first axis and then stretched: the offsets `d` from its centre where
/// `max(|d · axes[0]| - straight, 0)² + (d · axes[1])²`, its *rise*, is at most 1.
#[derive(Clone, Copy, Default)]
pub struct Oval<T> {
    pub centre: [T; 2],
    pub axes: [[T; 2]; 2],
    pub straight: T,
    /// Half of each side of its box.
    pub reach: [T; 2],
    /// At the centre, and the change with each pixel across and down.
    pub depth: T,
    pub slopes: [T; 2],
    /// The depth stays within this.
    pub range: [T; 2],
    /// Then this much of it is lost at the rim, so that where discs overlap the one with the nearest centre shows.
    pub dome: T,
}

/// An oval with each number changed alike. A closure here might not be inlined into its kernel.
macro_rules! each_term {
    ($term:ident in $oval:expr => $value:expr) => {{
        let oval = &$oval;
        let [straight, depth, dome] =
            each!(at in 3 => { let $term = [&oval.straight, &oval.depth, &oval.dome][at]; $value });
        let [centre, reach, slopes, range] = each!(pair in 4 => each!(at in 2 => {
            let $term = &[&oval.centre, &oval.reach, &oval.slopes, &oval.range][pair][at];
            $value
        }));
        let axes = each!(axis in 2 => each!(at in 2 => { let $term = &oval.axes[axis][at]; $value }));
        Oval { centre, axes, straight, reach, depth, slopes, range, dome }
    }};
}

/// Sixteen ovals of one instance.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Ovals {
    lanes: Oval<Sixteen<f32>>,
    /// Each one's number within its instance.
    pub numbers: Sixteen<u32>,
    /// The instance that settles ties. Without one, what is there already stays.
    pub instance: Option<u32>,
    /// Index into the drawn instances.
    pub drawn: u32,
}

impl Ovals {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, ovals: &Oval<F<S>>) {
        self.lanes = each_term!(term in *ovals => term.array());
    }

    #[inline(always)]
    fn slot(&self, lane: usize) -> Slot {
        let Oval { centre, depth, slopes, range, .. } = each_term!(term in self.lanes => term[lane]);
        let anchor = each!(axis in 2 => (centre[axis] as i32).clamp(0, BIN as i32));
        let [x, y] = each!(axis in 2 => (anchor[axis] as f32 - centre[axis]) * slopes[axis]);
        let depth = DepthPlane { anchor, at_anchor: depth + (x + y), slopes, range };
        Slot {
            source: (self.instance.unwrap_or(u32::MAX), self.numbers[lane]),
            drawn: self.drawn,
            depth,
            ..Slot::default()
        }
    }
}

impl<S: Simd> Oval<F<S>> {
    /// An offset along the two axes.
    #[inline(always)]
    fn turned(&self, [x, y]: [F<S>; 2]) -> [F<S>; 2] {
        each!(axis in 2 => x.mul_add(self.axes[axis][0], y * self.axes[axis][1]))
    }

    #[inline(always)]
    fn rise(&self, [along, across]: [F<S>; 2]) -> F<S> {
        let along = (along.abs() - self.straight).max(0.0);
        along.mul_add(along, across * across)
    }

    /// `level` is the depth without the dome.
    #[inline(always)]
    fn domed(&self, level: I<S>, rise: F<S>) -> I<S> {
        rise.mul_add(-self.dome, level.as_float()).max(FARTHEST).to_bits()
    }
}

impl Buffer {
    /// Draws those ovals whose bits are set.
    #[inline(never)]
    pub fn draw_ovals<S: Simd>(&mut self, simd: S, ovals: &Ovals, live: u32) {
        outlined!(simd, {
            let [centre, reach] =
                each!(at in 2 => each!(axis in 2 => F::new(simd, [&ovals.lanes.centre, &ovals.lanes.reach][at][axis])));
            let (low, high) =
                (each!(axis in 2 => centre[axis] - reach[axis]), each!(axis in 2 => centre[axis] + reach[axis]));
            let live =
                live & (high[0].ge(0.0) & high[1].ge(0.0) & low[0].lt(BIN as f32) & low[1].lt(BIN as f32)).bits();
            let tiny = live & (reach[0].le(TINY) & reach[1].le(TINY)).bits();
            if tiny != 0 {
                self.scatter(simd, ovals, tiny);
            }
            let boxes = each!(end in 2 => each!(axis in 2 => [low, high][end][axis].clamp(0.0, BIN as f32 - 1.0).to_int().array()));
            for lane in set_bits(live & !tiny) {
                self.draw_oval(simd, ovals, lane, each!(end in 2 => each!(axis in 2 => boxes[end][axis][lane])));
            }
        })
    }

    /// Tests each oval against the few samples in its box.
    #[inline(always)]
    fn scatter<S: Simd>(&mut self, simd: S, ovals: &Ovals, live: u32) {
        let (oval, samples) = (each_term!(term in ovals.lanes => F::new(simd, *term)), self.pattern.count);
        let is_live = Mask::from_bits(simd, live);
        let sides = each!(axis in 2 => is_live.keep((oval.reach[axis] * 2.0).to_int()).greatest() + 1);
        let mut numbers = [0; 16];
        for sample in 0..samples {
            let centre = each!(axis in 2 => oval.centre[axis] - self.pattern.offsets[axis][sample]);
            let first = each!(axis in 2 => (-(oval.reach[axis] - centre[axis]).floor()).clamp(0.0, BIN as f32));
            for row in 0..sides[1] {
                for column in 0..sides[0] {
                    let pixel = each!(axis in 2 => first[axis] + [column, row][axis] as f32);
                    let [x, y] = each!(axis in 2 => pixel[axis] - centre[axis]);
                    let rise = oval.rise(oval.turned([x, y]));
                    let inside = live & (rise.le(1.0) & pixel[0].max(pixel[1]).lt(BIN as f32)).bits();
                    if inside == 0 {
                        continue;
                    }
                    let level = x.mul_add(oval.slopes[0], y * oval.slopes[1]) + oval.depth;
                    let depths = oval.domed(level.clamp(oval.range[0], oval.range[1]).to_bits(), rise).array();
                    let [x, y] = each!(axis in 2 => pixel[axis].to_int());
                    let places = (y & 48) << 6 | ((x & 48) | (y & 12)) << 4 | (x & 12) << 2 | (y & 3) << 2 | (x & 3);
                    let places = places.array();
                    for lane in set_bits(inside) {
                        let (stamp, cell) = ((places[lane] as usize >> 4) % STAMPS, places[lane] as usize & 15);
                        if self.owners[stamp] != SPLIT {
                            self.split(simd, stamp);
                        }
                        let row = &mut self.rows[stamp * samples + sample];
                        let lead = depths[lane] - row.depths[cell];
                        let wins_tie =
                            |instance| self.slots[row.slots[cell] as usize].source < (instance, ovals.numbers[lane]);
                        if lead < -TIE || lead <= TIE && !ovals.instance.is_some_and(wins_tie) {
                            continue;
                        }
                        if numbers[lane] == 0 {
                            numbers[lane] = self.slots.len() as i32;
                            self.slots.push(ovals.slot(lane));
                        }
                        (row.depths[cell], row.slots[cell]) = (depths[lane], numbers[lane]);
                        self.nearest[stamp] = self.nearest[stamp].max(depths[lane]);
                    }
                }
            }
        }
    }

    /// Takes the stamps that one oval wins outright, and tests the samples of the others that it may win.
    #[inline(always)]
    fn draw_oval<S: Simd>(&mut self, simd: S, ovals: &Ovals, lane: usize, [first, last]: [[i32; 2]; 2]) {
        let (oval, slot) = (each_term!(term in ovals.lanes => F::splat(simd, term[lane])), ovals.slot(lane));
        let (plane, number, mut has_won) = (&slot.depth, self.slots.len() as i32, false);
        let to_sample = oval.turned(each!(axis in 2 => F::new(simd, self.pattern.offsets[axis])));
        let to_sample = each!(axis in 2 => to_sample[axis].array());
        let reach = each!(axis in 2 => (oval.axes[axis][0].abs() + oval.axes[axis][1].abs()) * 2.0);
        let to_middle = 2.0 * (plane.slopes[0] + plane.slopes[1]);
        let to_corner = 2.0 * (plane.slopes[0].abs() + plane.slopes[1].abs());
        for row in first[1] >> 4..(last[1] >> 4) + 1 {
            for block in (first[0] >> 4..(last[0] >> 4) + 1).map(|column| stamp_at(4 * column, 4 * row)) {
                let pixels = cells(simd, stamp_corner(block), 4);
                let middle = oval.turned(each!(axis in 2 => (pixels[axis] + 2).to_float() - oval.centre[axis]));
                let least = oval.rise(each!(axis in 2 => (middle[axis].abs() - reach[axis]).max(0.0)));
                let change = plane.change(pixels);
                let near = oval.domed(plane.after(change + (to_middle + to_corner)), least);
                let (nearest, farthest) = (I::load(simd, &self.nearest, block), I::load(simd, &self.farthest, block));
                let [x, y] = each!(axis in 2 => (pixels[axis] + 3).ge(first[axis]) & pixels[axis].le(last[axis]));
                let is_touched = least.le(1.0) & x & y & (near + TIE).ge(farthest);
                let mut touched = is_touched.bits();
                if touched == 0 {
                    continue;
                }
                nearest.max(is_touched.keep(near)).store(&mut self.nearest, block);
                // A stamp with one owner has no room for a dome.
                if ovals.lanes.dome[lane] == 0.0 {
                    let far = plane.after(change + (to_middle - to_corner));
                    let is_inside = oval.rise(each!(axis in 2 => middle[axis].abs() + reach[axis])).le(1.0);
                    let is_won = is_touched & is_inside & far.gt(nearest + TIE);
                    farthest.max(is_won.keep(far)).store(&mut self.farthest, block);
                    let owners = is_won.select(I::splat(simd, number), I::load(simd, &self.owners, block));
                    owners.store(&mut self.owners, block);
                    (has_won, touched) = (has_won | is_won.any(), touched & !is_won.bits());
                }
                for stamp in set_bits(touched).map(|cell| (block + cell) % STAMPS) {
                    has_won |= self.test_oval(simd, (&oval, &to_sample), (&slot, ovals.instance.is_some()), stamp);
                }
            }
        }
        if has_won {
            self.slots.push(slot);
        }
    }

    /// Whether it wins any of a stamp's samples.
    #[inline(always)]
    fn test_oval<S: Simd>(
        &mut self,
        simd: S,
        (oval, to_sample): (&Oval<F<S>>, &[Sixteen<f32>; 2]),
        (slot, may_win_ties): (&Slot, bool),
        stamp: usize,
    ) -> bool {
        if self.owners[stamp] != SPLIT {
            self.split(simd, stamp);
        }
        let (pixels, number) = (cells(simd, stamp_corner(stamp), 1), I::splat(simd, self.slots.len() as i32));
        let turned = oval.turned(each!(axis in 2 => pixels[axis].to_float() - oval.centre[axis]));
        let (change, mut farthest, mut any_won) = (slot.depth.change(pixels), I::splat(simd, i32::MAX), 0);
        for (sample, row) in self.rows[stamp * self.pattern.count..][..self.pattern.count].iter_mut().enumerate() {
            let rise = oval.rise(each!(axis in 2 => turned[axis] + to_sample[axis][sample & 15]));
            let depth = oval.domed(slot.depth.after(change + slot.depth.to_sample(&self.pattern, sample & 15)), rise);
            let old_depth = I::new(simd, row.depths);
            let (is_inside, lead) = (rise.le(1.0), depth - old_depth);
            let (mut is_won, tied) = (is_inside & lead.gt(TIE), (is_inside & lead.abs().lt(TIE + 1)).bits());
            if tied != 0 && may_win_ties {
                is_won = is_won | Mask::from_bits(simd, won_ties(&self.slots, &row.slots, tied, slot.source));
            }
            // No selections, which would be compiled to masked stores.
            let depth = old_depth + is_won.keep(lead);
            *row = Row { depths: depth.array(), slots: I::new(simd, row.slots).max(is_won.keep(number)).array() };
            (farthest, any_won) = (farthest.min(depth), any_won | is_won.bits());
        }
        self.farthest[stamp] = farthest.least();
        any_won != 0
    }
}
