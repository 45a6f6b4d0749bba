//! Shadows on a flat surface, drawn in the image.

use gigashot_lanes::{F, I, Mask, Simd};
use glam::Vec3;

use super::{
    casters::{Casters, PLANE, Reach},
    lines::{LINES, Lines, at, reach},
    receivers::{Canvas, Receiver},
};
use crate::{
    fragments::Surface,
    geometry::Bounds,
    grid::{Sixteen, cells, rectangle, set_bits, stamp_corner},
    surface::{Offset, Plane},
    vector::load,
};

/// In place of a bit for each caster that touches a stamp.
const COVERED: i32 = 1 << 16;

/// What shows of one plane in a bin.
#[repr(C, align(64))]
pub struct Patch {
    /// For each block, the middle and half sides of a rectangle around its lit stamps,
    extents: [[Sixteen<f32>; 2]; 2],
    /// and the centre and half sides of the box around that in the light's space.
    boxes: [[Sixteen<f32>; 3]; 2],
    frame: [f32; 4],
    position: Plane,
    /// Its unit normal, and the offset that makes that height above it.
    height: [f32; 4],
    /// Its first triangle's, and whether it has others.
    slot: i32,
    is_shared: bool,
    /// For each block that it shows in, an index into the blocks of all patches.
    blocks: Sixteen<u16>,
}

/// What of a patch is still lit in one block.
#[repr(C, align(64))]
pub struct Block {
    /// For each stamp, the middle and half sides of a rectangle around its lit samples.
    middles: [Sixteen<f32>; 2],
    halves: [Sixteen<f32>; 2],
    /// A bit for each stamp with a lit sample.
    stamps: u32,
}

impl Patch {
    /// Gives also a bit for each block that it shows in.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        (surface, is_shared, stamps): (&Surface, bool, &Sixteen<u16>),
        position: Plane,
        normal: Vec3,
        all_blocks: &mut Vec<Block>,
    ) -> (Self, u32) {
        let (mut blocks, mut alive, mut extents) = ([0; 16], 0, [[[0.0; 16]; 2]; 2]);
        for (block, &stamps) in stamps.iter().enumerate().filter(|&(_, &stamps)| stamps != 0) {
            (blocks[block], alive) = (all_blocks.len() as u16, alive | 1 << block);
            let corner = stamp_corner(16 * block);
            let middles = places(simd, corner.map(|pixel| pixel + 2), 4);
            let middles = [middles[0].array(), middles[1].array()];
            all_blocks.push(Block { middles, halves: [[2.0; 16]; 2], stamps: stamps.into() });
            set_extent(&mut extents, block, stamps.into());
        }
        let height = normal.extend(-normal.dot(Vec3::from_slice(&position[0]))).into();
        (
            Self {
                extents,
                boxes: Default::default(),
                frame: surface.anchored.frame,
                position,
                height,
                slot: surface.slot,
                is_shared,
                blocks,
            },
            alive,
        )
    }

    /// Finds the box of each block, and gives that around those that are `alive`, given some box that holds them.
    #[inline(always)]
    pub fn fit_boxes<S: Simd>(&mut self, simd: S, alive: u32, known: Bounds) -> Bounds {
        let ([x, y, tilt @ ..], [point, across, down]) = (self.frame, self.position);
        let [middle, half] = each!(at in 2 => each!(axis in 2 => F::new(simd, self.extents[at][axis])));
        let (dx, dy) = (middle[0] - x, middle[1] - y);
        let shrink = dx.mul_add(tilt[0], dy.mul_add(tilt[1], 1.0));
        let least_shrink = shrink - half[0].mul_add(tilt[0].abs(), half[1] * tilt[1].abs());
        let (stretch, most_stretch) = (shrink.max(0.01).recip(), least_shrink.max(0.01).recip());
        // Where the plane's horizon is in sight, only the given box is known.
        let (is_bounded, is_alive, mut all) = (least_shrink.gt(0.01), Mask::from_bits(simd, alive), known);
        for axis in 0..3 {
            let change = dx.mul_add(across[axis], dy * down[axis]) * stretch;
            let [along, below] = each!(at in 2 => change.mul_add(-tilt[at], [across, down][at][axis]).abs());
            let (centre, reach) = (change + point[axis], half[0].mul_add(along, half[1] * below) * most_stretch);
            let reach = (change.abs() + (reach + point[axis].abs())).mul_add(2e-6, reach);
            let reach = is_bounded.select(reach, F::splat(simd, 1e30));
            (self.boxes[0][axis], self.boxes[1][axis]) = (centre.array(), reach.array());
            let far = F::splat(simd, 1e30);
            (all.low[axis], all.high[axis]) =
                (is_alive.select(centre - reach, far).least(), is_alive.select(centre + reach, -far).greatest());
        }
        all.within(known)
    }

    /// A bit for each block that something in a box could shadow.
    #[inline(always)]
    pub fn within_reach<S: Simd>(&self, reach: &Reach<S>) -> u32 {
        reach.may_shadow(each!(at in 2 => load(reach.low[0].simd(), &self.boxes[at]))).bits()
    }

    /// A bit for each caster that rises above the patch's plane. That rules out the surface itself, those level with
    /// it, and all beneath.
    #[inline(always)]
    pub fn lies_under<S: Simd>(&self, simd: S, casters: &Casters) -> u32 {
        casters.rise_above(simd, self.height).bits()
    }

    /// Draws the shadows of the casters whose bits are set, on the blocks whose bits are.
    #[inline(always)]
    pub fn darken<S: Simd>(
        &mut self,
        simd: S,
        (all_blocks, lines): (&mut [Block], &mut Lines),
        (casters, wanted, blocks): (&Casters, u32, u32),
        canvas: &mut Canvas<'_, '_>,
        receiver: &mut Receiver,
    ) {
        lines.find(simd, casters, self.frame, &self.position);
        // Each step is taken for all before the next, so that few branches wait for a result.
        let (mut near, mut reached, mut has_shrunk) = ([0; 16], 0, false);
        for place in set_bits(blocks) {
            let extent = each!(at in 2 => each!(axis in 2 => F::splat(simd, self.extents[at][axis][place])));
            near[place] = wanted & lines.may_touch(extent);
            reached |= u32::from(near[place] != 0) << place;
        }
        for place in set_bits(reached) {
            let block = &mut all_blocks[usize::from(self.blocks[place])];
            let before = block.stamps;
            self.darken_block(simd, (place, block), (lines, near[place]), canvas);
            receiver.alive &= !(u32::from(block.stamps == 0) << place);
            set_extent(&mut self.extents, place, block.stamps);
            has_shrunk |= block.stamps != before;
        }
        if has_shrunk && receiver.alive != 0 {
            receiver.set_bounds(self.fit_boxes(simd, receiver.alive, receiver.bounds));
        }
    }

    #[inline(always)]
    fn darken_block<S: Simd>(
        &self,
        simd: S,
        (place, block): (usize, &mut Block),
        (lines, casters): (&mut Lines, u32),
        canvas: &mut Canvas<'_, '_>,
    ) {
        let [middles, halves] =
            each!(at in 2 => each!(axis in 2 => F::new(simd, [&block.middles, &block.halves][at][axis])));
        // For each stamp, a bit for each caster that may touch it, and the most room that it has inside one.
        let (mut touching, mut room) = (I::splat(simd, 0), F::splat(simd, -1.0));
        for caster in set_bits(casters) {
            let (mut most, mut least, mut sides) = (F::splat(simd, 0.0), F::splat(simd, 0.0), I::splat(simd, 0));
            for side in 0..LINES {
                let line = lines.of(simd, side, caster);
                let (middle, reach) = (at(line, middles), reach(line, halves));
                most = (middle + reach).min(most);
                if side <= PLANE {
                    least = (middle - reach).min(least);
                    sides = sides | (middle - reach).to_bits().shr_unsigned(31) << side as u32;
                }
            }
            (touching, room) = (touching | most.ge(0.0).keep(I::splat(simd, 1 << caster)), room.max(least));
            lines.crossing[caster] = sides.array();
        }
        if !canvas.holes.may_exist() {
            let outright = block.stamps & room.ge(0.0).bits() & canvas.planes.whole(simd, place, self.slot);
            // Where one caster covers a stamp, the others do not count.
            touching = room.ge(0.0).select(I::splat(simd, COVERED), touching);
            canvas.darkness.cover(place, outright);
            block.stamps &= !outright;
        }
        let (touched, touching) = (block.stamps & touching.gt(0).bits(), touching.array());
        for cell in set_bits(touched) {
            let lit = with_samples!(count = canvas.bin.job.pattern.count => {
                self.darken_stamp(simd, [16 * place + cell, count], (lines, touching[cell] as u32), canvas)
            });
            let [middle, half] = rectangle(lit, stamp_corner(16 * place + cell), 1);
            for axis in 0..2 {
                (block.middles[axis][cell], block.halves[axis][cell]) = (middle[axis], half[axis]);
            }
            block.stamps &= !(u32::from(lit == 0) << cell);
        }
    }

    /// Gives a bit for each pixel in which some of the patch is still lit.
    #[inline(always)]
    fn darken_stamp<S: Simd>(
        &self,
        simd: S,
        [stamp, samples]: [usize; 2],
        (lines, casters): (&Lines, u32),
        canvas: &mut Canvas<'_, '_>,
    ) -> u32 {
        let (buffer, pattern) = (&canvas.bin.visibility.buffer, &canvas.bin.job.pattern);
        let own = canvas.planes.coverage(simd, buffer, stamp, (self.slot, self.is_shared));
        let (pixels, stored) = (places(simd, stamp_corner(stamp), 1), canvas.darkness.stamp(stamp));
        let before = I::new(simd, *stored);
        let (mut lit, [x, y]) = (own & (before ^ -1), each!(axis in 2 => F::new(simd, pattern.offsets[axis])));
        lit = lit & -i32::from(casters != COVERED as u32);
        for caster in set_bits(casters & 0xFFFF) {
            let mut outside = I::splat(simd, 0);
            for side in set_bits(lines.crossing[caster][stamp % 16] as u32) {
                let line = lines.of(simd, side, caster);
                let (values, to_sample) = (at(line, pixels), x.mul_add(line[0], y * line[1]).array());
                let mut beyond = I::splat(simd, 0);
                for sample in (0..samples).rev() {
                    beyond = beyond + beyond - ((values + to_sample[sample & 15]).to_bits() >> 31);
                }
                outside = outside | beyond;
            }
            if canvas.holes.may_exist() {
                for sample in 0..pattern.count {
                    if !(lit & (outside ^ -1) & (1 << sample)).gt(0).any() {
                        continue;
                    }
                    let point = each!(axis in 2 => pixels[axis] + pattern.offsets[axis][sample & 15]);
                    let offset = Offset::new(each!(at in 4 => F::splat(simd, self.frame[at])), point, true);
                    let [u, v, ..] =
                        offset.values(&each!(row in 3 => each!(at in 4 => F::splat(simd, self.position[row][at]))));
                    outside = outside | (!canvas.holes.is_solid(caster, [u, v])).keep(I::splat(simd, 1 << sample));
                }
            }
            lit = lit & outside;
        }
        *stored = (before | (own ^ lit)).array();
        lit.gt(0).bits()
    }
}

#[inline(always)]
fn set_extent(extents: &mut [[Sixteen<f32>; 2]; 2], block: usize, stamps: u32) {
    let extent = rectangle(stamps, stamp_corner(16 * block), 4);
    for (lanes, &value) in extents.as_flattened_mut().iter_mut().zip(extent.as_flattened()) {
        lanes[block] = value;
    }
}

#[inline(always)]
fn places<S: Simd>(simd: S, corner: [i32; 2], pitch: i32) -> [F<S>; 2] {
    let cells = cells(simd, corner, pitch);
    each!(axis in 2 => cells[axis].to_float())
}
