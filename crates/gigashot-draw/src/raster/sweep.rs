//! Measures how much of each pixel in a row a shape covers, along sixteen level lines at a time.
//!
//! Each crossing is noted at its column as a change of winding, and the columns that have one are then read from left
//! to right. That needs no sorting, and the inside of a shape costs nothing.

use gigashot_lanes::{F, I, LANES, Mask, Simd};

use super::CELL;
use super::parts::Parts;

/// Columns to a pixel. The lines round to them at staggered offsets, so that upright edges are placed far more finely.
const COLUMNS: usize = 32;
const END: i32 = (CELL * COLUMNS) as i32;
const STAGGER: [f32; LANES] = [0., 15., 7., 8., 3., 12., 4., 11., 10., 5., 13., 2., 9., 6., 14., 1.];

/// What a stroke adds to the winding. No likely multiple of it wraps round to a number that a fill could cancel.
const STROKE: i32 = 0x61c8_8647;

/// How many parts, times sets of lines, a row may cost before it is given fewer lines.
const BUDGET: usize = 64;

pub struct Sweep {
    /// By column and line. All zero between sweeps, but for the last column, which is past the cell and never read.
    changes: Box<[[i32; LANES]; CELL * COLUMNS + 1]>,
    /// One for each column with changes. Bytes, since setting a bit would wait on the last one set.
    is_noted: [u8; CELL * COLUMNS + 1],
    /// A bit for each pixel that may have changes.
    noted_pixels: u64,
}

/// Sixteen lines, a lane each.
struct Lines<S: Simd> {
    y: F<S>,
    rounding: F<S>,
    /// At the left side of the cell.
    winding: I<S>,
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    fn column(&self, x: F<S>) -> I<S> {
        (x * COLUMNS as f32 + self.rounding).clamp(0.0, END as f32).to_int()
    }
}

impl Sweep {
    pub fn new() -> Self {
        Self { changes: bytemuck::zeroed_box(), is_noted: [0; CELL * COLUMNS + 1], noted_pixels: 0 }
    }

    /// The covered share of each pixel in row `y`, given the winding at its top-left corner.
    #[inline(always)]
    pub fn cover<S: Simd>(&mut self, simd: S, parts: &Parts, y: usize, winding: i32, rule: i32) -> [f32; CELL] {
        let row = &parts.rows[y];
        let affordable = BUDGET / (row.sides.len() + row.capsules.len()).max(1);
        let sets = 1 << affordable.clamp(1, if row.is_intricate { 16 } else { 4 }).ilog2();
        let per_set = 1.0 / sets as f32;
        let lanes = F::new(simd, std::array::from_fn(|lane| (lane as f32 + 0.5) / LANES as f32));
        // The differences from each pixel to the next of how many columns of lines are covered.
        let mut rises = [0; CELL + 1];
        for set in 0..sets {
            let mut lines = Lines {
                y: (lanes + set as f32) * per_set + y as f32,
                rounding: (F::new(simd, STAGGER) + (set as f32 + 0.5) * per_set) * (1.0 / LANES as f32),
                winding: I::splat(simd, winding),
            };
            for step in &row.steps {
                lines.winding = lines.winding + lines.y.ge(step.y).keep(I::splat(simd, step.change));
            }
            for &side in &row.sides {
                let side = &parts.sides[side as usize];
                let at = lines.column((lines.y - side.top) * side.slope + side.top_x);
                let crossed = lines.y.ge(side.top) & lines.y.lt(side.bottom);
                self.note(crossed, [(at.array(), side.change)]);
            }
            self.note_strokes(&mut lines, parts, &row.capsules);
            self.read(lines.winding, rule, &mut rises);
        }
        let (mut covered, mut shares) = (0, [0.0; CELL]);
        for (share, rise) in shares.iter_mut().zip(rises) {
            covered += rise;
            *share = covered as f32 * (per_set / (LANES * COLUMNS) as f32);
        }
        shares
    }

    /// Neighbours in the list mostly overlap, so each line's span is extended for as long as they do.
    #[inline(always)]
    fn note_strokes<S: Simd>(&mut self, lines: &mut Lines<S>, parts: &Parts, capsules: &[u32]) {
        let [mut from, mut to] = [I::splat(lines.y.simd(), 0); 2];
        for &capsule in capsules {
            let [left, right] = parts.capsules[capsule as usize].span(lines.y);
            let [left, right] = [lines.column(left), lines.column(right)];
            let is_there = left.lt(right);
            let is_apart = is_there & (left.gt(to) | right.lt(from));
            self.note_span(lines, is_apart, from, to);
            from = is_apart.select(left, is_there.select(from.min(left), from));
            to = is_apart.select(right, is_there.select(to.max(right), to));
        }
        self.note_span(lines, from.lt(to), from, to);
    }

    #[inline(always)]
    fn note_span<S: Simd>(&mut self, lines: &mut Lines<S>, wanted: Mask<S>, from: I<S>, to: I<S>) {
        let wanted = wanted & from.lt(to);
        if wanted.any() {
            let is_whole = wanted & (to - from).eq(END);
            lines.winding = lines.winding + is_whole.keep(I::splat(from.simd(), STROKE));
            self.note(wanted ^ is_whole, [(from.array(), STROKE), (to.array(), -STROKE)]);
        }
    }

    /// Notes, on each of the `crossed` lines, each change at its column.
    #[inline(always)]
    fn note<S: Simd, const N: usize>(&mut self, crossed: Mask<S>, changes: [([i32; LANES], i32); N]) {
        let mut pixels = self.noted_pixels;
        for lane in ones(crossed.bits().into()) {
            for (columns, change) in &changes {
                let (lane, column) = (lane % LANES, (columns[lane % LANES] as usize).min(CELL * COLUMNS));
                self.changes[column][lane] = self.changes[column][lane].wrapping_add(*change);
                self.is_noted[column] = 1;
                pixels |= 1 << (column / COLUMNS % CELL);
            }
        }
        self.noted_pixels = pixels;
    }

    /// Takes a bit for each of the pixel's columns that has changes.
    #[inline(always)]
    fn take_noted(&mut self, pixel: usize) -> u64 {
        let flags = std::mem::take(&mut self.is_noted.as_chunks_mut::<COLUMNS>().0[pixel]);
        // The product gathers the low bit of each byte in its top byte.
        let bits = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rfold(0, |higher, flags| higher << 8 | bits(flags))
    }

    /// Adds the lines' coverage to `rises`, and wipes the notes.
    #[inline(always)]
    fn read<S: Simd>(&mut self, mut winding: I<S>, rule: i32, rises: &mut [i32; CELL + 1]) {
        let mut outside = (winding & rule).eq(0).bits().count_ones() as i32;
        rises[0] += (LANES as i32 - outside) * COLUMNS as i32;
        for pixel in ones(std::mem::take(&mut self.noted_pixels)) {
            let (before, mut missed) = (outside, 0);
            for column in ones(self.take_noted(pixel)) {
                winding = winding + I::new(winding.simd(), std::mem::take(&mut self.changes[pixel * COLUMNS + column]));
                let now = (winding & rule).eq(0).bits().count_ones() as i32;
                missed += (outside - now) * column as i32;
                outside = now;
            }
            rises[pixel] += (before - outside) * COLUMNS as i32 - missed;
            rises[pixel + 1] += missed;
        }
    }
}

/// The places of the set bits, lowest first.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            place
        },
    )
}
