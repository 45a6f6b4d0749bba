//! Shadows on a flat surface, drawn in the image.

use gigashot_lanes::{F, I, Simd};
use glam::Vec3;

use super::{
    casters::{Casters, PLANE},
    receivers::{Canvas, Receiver},
};
use crate::{
    fragments::Surface,
    geometry::Bounds,
    grid::{Sixteen, cells, set_bits, stamp_corner},
    surface::{Offset, Plane},
    vector::Triple,
    visibility::SPLIT,
};

/// What shows of one triangle in a bin.
pub struct Patch {
    frame: [f32; 4],
    position: Plane,
    /// Its unit normal, and the offset that makes that height above it.
    height: [f32; 4],
    slot: i32,
    /// For each block that it shows in, an index into the blocks of all patches.
    blocks: Sixteen<u16>,
}

/// What of a patch is still lit in one block.
#[repr(C, align(64))]
pub struct Block {
    /// For each stamp, the middle and half sides of a rectangle around its lit samples.
    middles: [Sixteen<f32>; 2],
    halves: [Sixteen<f32>; 2],
    /// The same around them all.
    extent: [[f32; 2]; 2],
    /// A bit for each stamp with a lit sample.
    stamps: u32,
}

/// For each of 16 casters, the lines around its shadow on a patch: a point of the bin is inside where no
/// `[0] * x + [1] * y + [2]` is negative. Four bound it exactly. Two more cut off its ends, since a rectangle may
/// touch each side of a thin shadow far beyond those.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Lines([[Sixteen<f32>; 3]; 6]);

impl Patch {
    /// Gives also a bit for each block that it shows in.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        (surface, stamps): (&Surface, &Sixteen<u16>),
        position: Plane,
        normal: Vec3,
        all_blocks: &mut Vec<Block>,
    ) -> (Self, u32) {
        let (mut blocks, mut alive) = ([0; 16], 0);
        for (block, &stamps) in stamps.iter().enumerate().filter(|&(_, &stamps)| stamps != 0) {
            (blocks[block], alive) = (all_blocks.len() as u16, alive | 1 << block);
            let corner = stamp_corner(16 * block);
            let middles = places(simd, corner.map(|pixel| pixel + 2), 4);
            let (middles, extent) = ([middles[0].array(), middles[1].array()], rectangle(stamps.into(), corner, 4));
            all_blocks.push(Block { middles, halves: [[2.0; 16]; 2], extent, stamps: stamps.into() });
        }
        let height = normal.extend(-normal.dot(Vec3::from_slice(&position[0]))).into();
        (Self { frame: surface.anchored.frame, position, height, slot: surface.slot, blocks }, alive)
    }

    /// The box around the blocks that are `alive`, given some box that holds them.
    #[inline(always)]
    pub fn bounds(&self, alive: u32, all_blocks: &[Block], known: Bounds) -> Bounds {
        let Bounds { low, high } = set_bits(alive).fold(Bounds::EMPTY, |all, block| {
            let [[x, y], [across, down]] = all_blocks[usize::from(self.blocks[block])].extent;
            all.join(Bounds { low: [x - across, y - down, 0.0, 0.0], high: [x + across, y + down, 0.0, 0.0] })
        });
        let (frame, [point, across, down]) = (self.frame, self.position);
        let x = each!(at in 4 => [low, high][at % 2][0] - frame[0]);
        let y = each!(at in 4 => [low, high][at / 2][1] - frame[1]);
        let shrink = each!(at in 4 => 1.0 + x[at] * frame[2] + y[at] * frame[3]);
        if shrink.iter().any(|&shrink| shrink < 0.01) {
            // The plane's horizon is in sight.
            return known;
        }
        let (s, t) = (each!(at in 4 => x[at] / shrink[at]), each!(at in 4 => y[at] / shrink[at]));
        let [a, b, c, d] = each!(at in 4 => {
            let place = each!(axis in 4 => point[axis] + across[axis] * s[at] + down[axis] * t[at]);
            Bounds { low: place, high: place }
        });
        a.join(b).join(c.join(d)).within(known)
    }

    /// A bit for each caster that rises above the patch's plane. That rules out the surface itself, those level with
    /// it, and all beneath.
    #[inline(always)]
    pub fn lies_under<S: Simd>(&self, simd: S, casters: &Casters) -> u32 {
        casters.rise_above(simd, self.height).bits()
    }

    #[inline(always)]
    fn find_lines<S: Simd>(&self, simd: S, casters: &Casters, Lines(lines): &mut Lines) {
        let [point, across, down] = each!(row in 3 => each!(axis in 3 => F::splat(simd, self.position[row][axis])));
        for (side, line) in lines.iter_mut().enumerate() {
            let [u, v, w, offset] = casters.side(simd, side);
            let [at_anchor, across, down] = each!(row in 3 => {
                let vector = [point, across, down][row];
                let change = u.mul_add(vector[0], v * vector[1]);
                if side == PLANE { w.mul_add(vector[2], change) } else { change }
            });
            let terms = self.line(at_anchor + offset, [across, down]);
            *line = each!(term in 3 => terms[term].array());
        }
    }

    /// Multiplied by the shrinking of perspective, which is positive on the patch, a value is linear in the image.
    #[inline(always)]
    fn line<S: Simd>(&self, at_anchor: F<S>, changes: [F<S>; 2]) -> Triple<S> {
        let [x, y, tilt @ ..] = self.frame;
        let [across, down] = each!(axis in 2 => at_anchor.mul_add(tilt[axis], changes[axis]));
        [across, down, across.mul_add(-x, down.mul_add(-y, at_anchor))]
    }

    /// Draws the shadows of the casters whose bits are set.
    #[inline(always)]
    pub fn darken<S: Simd>(
        &self,
        simd: S,
        (all_blocks, lines): (&mut [Block], &mut Lines),
        (casters, wanted): (&Casters, u32),
        canvas: &mut Canvas<'_, '_>,
        receiver: &mut Receiver,
    ) {
        self.find_lines(simd, casters, lines);
        let mut has_shrunk = false;
        for place in set_bits(receiver.alive) {
            let block = &mut all_blocks[usize::from(self.blocks[place])];
            let (before, extent) =
                (block.stamps, each!(at in 2 => each!(axis in 2 => F::splat(simd, block.extent[at][axis]))));
            for caster in set_bits(wanted & lines.may_touch(None, extent)) {
                self.darken_block(simd, (place, block), (lines, caster), canvas);
                if block.stamps == 0 {
                    receiver.alive &= !(1 << place);
                    break;
                }
            }
            if block.stamps != before {
                (block.extent, has_shrunk) = (rectangle(block.stamps, stamp_corner(16 * place), 4), true);
            }
        }
        if has_shrunk && receiver.alive != 0 {
            receiver.set_bounds(self.bounds(receiver.alive, all_blocks, receiver.bounds));
        }
    }

    #[inline(always)]
    fn darken_block<S: Simd>(
        &self,
        simd: S,
        (place, block): (usize, &mut Block),
        (lines, caster): (&Lines, usize),
        canvas: &mut Canvas<'_, '_>,
    ) {
        let (buffer, pattern) = (&canvas.bin.visibility.buffer, &canvas.bin.job.pattern);
        let [middles, halves] =
            each!(at in 2 => each!(axis in 2 => F::new(simd, [&block.middles, &block.halves][at][axis])));
        let mut touched = block.stamps & lines.may_touch(Some(caster), [middles, halves]);
        if touched == 0 {
            return;
        }
        let sides = each!(side in 4 => lines.get(simd, side, Some(caster)));
        if touched.count_ones() > 2 && !canvas.holes.may_exist() {
            let covered = least(each!(side in 4 => at(sides[side], middles) - reach(sides[side], halves))).ge(0.0);
            let outright = touched & (covered & I::load(simd, &buffer.owners, 16 * place).eq(self.slot)).bits();
            for stamp in set_bits(outright) {
                *canvas.darkness.stamp(16 * place + stamp) = [-1; 16];
            }
            (block.stamps, touched) = (block.stamps & !outright, touched & !outright);
        }
        let [x, y] = each!(axis in 2 => F::new(simd, pattern.offsets[axis]));
        let to_sample = each!(side in 4 => x.mul_add(sides[side][0], y * sides[side][1]).array());
        for cell in set_bits(touched) {
            let stamp = 16 * place + cell;
            let pixels = places(simd, stamp_corner(stamp), 1);
            let values = each!(side in 4 => at(sides[side], pixels));
            let (stored, is_split) = (canvas.darkness.stamp(stamp), buffer.owners[stamp] == SPLIT);
            let (mut dark, mut own) = (I::new(simd, *stored), I::splat(simd, 0));
            for (sample, row) in buffer.rows(stamp).iter().enumerate() {
                let mut bit = I::splat(simd, 1 << sample);
                if is_split {
                    bit = I::new(simd, row.slots).eq(self.slot).keep(bit);
                }
                let mut inside =
                    least(each!(side in 4 => values[side] + to_sample[side][sample & 15])).ge(0.0).keep(bit);
                if canvas.holes.may_exist() && (inside & (dark ^ -1)).gt(0).any() {
                    let point = each!(axis in 2 => pixels[axis] + pattern.offsets[axis][sample & 15]);
                    let offset = Offset::new(each!(at in 4 => F::splat(simd, self.frame[at])), point, true);
                    let [u, v, ..] =
                        offset.values(&each!(row in 3 => each!(at in 4 => F::splat(simd, self.position[row][at]))));
                    inside = canvas.holes.is_solid(caster, [u, v]).keep(inside);
                }
                (dark, own) = (dark | inside, own | bit);
            }
            *stored = dark.array();
            let lit = (own & (dark ^ -1)).gt(0).bits();
            let [middle, half] = rectangle(lit, stamp_corner(stamp), 1);
            for axis in 0..2 {
                (block.middles[axis][cell], block.halves[axis][cell]) = (middle[axis], half[axis]);
            }
            block.stamps &= !(u32::from(lit == 0) << cell);
        }
    }
}

impl Lines {
    /// Each caster's line, or one caster's in every lane.
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, line: usize, caster: Option<usize>) -> Triple<S> {
        each!(term in 3 => match caster {
            Some(caster) => F::splat(simd, self.0[line][term][caster]),
            None => F::new(simd, self.0[line][term]),
        })
    }

    /// A bit for each lane whose shadow may touch its rectangle, given as the middle and half sides.
    #[inline(always)]
    fn may_touch<S: Simd>(&self, caster: Option<usize>, [middle, half]: [[F<S>; 2]; 2]) -> u32 {
        let mut room = F::splat(half[0].simd(), 0.0);
        for line in 0..self.0.len() {
            let line = self.get(room.simd(), line, caster);
            room = half[0].mul_add(line[0].abs(), half[1].mul_add(line[1].abs(), at(line, middle))).min(room);
        }
        room.ge(0.0).bits()
    }
}

#[inline(always)]
fn at<S: Simd>(line: Triple<S>, [x, y]: [F<S>; 2]) -> F<S> {
    x.mul_add(line[0], y.mul_add(line[1], line[2]))
}

/// How far a line's value gets from that at a rectangle's middle.
#[inline(always)]
fn reach<S: Simd>(line: Triple<S>, [across, down]: [F<S>; 2]) -> F<S> {
    across.mul_add(line[0].abs(), down * line[1].abs())
}

#[inline(always)]
fn least<S: Simd>([a, b, c, d]: [F<S>; 4]) -> F<S> {
    a.min(b).min(c.min(d))
}

#[inline(always)]
fn places<S: Simd>(simd: S, corner: [i32; 2], pitch: i32) -> [F<S>; 2] {
    let cells = cells(simd, corner, pitch);
    each!(axis in 2 => cells[axis].to_float())
}

/// The middle and half sides of the rectangle around some cells of a 4x4 square, given a bit for each.
#[inline(always)]
fn rectangle(cells: u32, corner: [i32; 2], pitch: i32) -> [[f32; 2]; 2] {
    let columns = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 15;
    let first = [columns.trailing_zeros() as i32, cells.trailing_zeros() as i32 / 4];
    let end = [32 - columns.leading_zeros() as i32, (35 - cells.leading_zeros() as i32) / 4];
    [
        each!(axis in 2 => 0.5 * (2 * corner[axis] + pitch * (first[axis] + end[axis])) as f32),
        each!(axis in 2 => 0.5 * (pitch * (end[axis] - first[axis])) as f32),
    ]
}
