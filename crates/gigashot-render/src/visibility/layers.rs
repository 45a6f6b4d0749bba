//! The surfaces that are not opaque, in front of those that are: any number at each sample, in order.
//!
//! A layer is the n-th nearest of them at each sample. Each in turn becomes the visibility buffer, so it gets the same
//! shading and exact shadows as everything else.

use gigashot_lanes::{F, I, Mask, Simd, outlined, prefetch};

use super::{
    Drawn,
    buffer::{BACKGROUND, Buffer, Row, SPLIT, Slot, TIE},
    setup::Outline,
};
use crate::{
    grid::{CELLS, SAMPLE_STEPS, STAMPS, Sixteen, cells, set_bits, stamp_at, stamp_corner},
    surface::Cutout,
};

#[derive(Default)]
pub struct Layers {
    /// For each stamp and sample, nearest first. Spare lanes have no depth.
    rows: Vec<Vec<Row>>,
    count: usize,
}

impl Layers {
    pub fn count(&self) -> usize {
        self.count
    }

    pub(super) fn clear(&mut self) {
        if std::mem::take(&mut self.count) > 0 {
            self.rows.iter_mut().for_each(Vec::clear);
        }
    }

    /// Adds a triangle where the buffer's opaque surfaces do not hide it. Its slot joins the buffer's.
    #[inline(never)]
    pub(super) fn draw<'p, S: Simd>(
        &mut self,
        simd: S,
        (buffer, drawn): (&mut Buffer, &[Drawn<'_>]),
        (outline, slot): (&Outline, Slot),
        make_cutout: Option<&dyn Fn([f32; 2]) -> Cutout<'p>>,
    ) {
        let (pattern, number, plane) = (buffer.pattern, buffer.slots.len() as i32, &slot.depth);
        let (mut cutout, mut shows) = (None, false);
        self.rows.resize_with(STAMPS * pattern.count, Vec::new);
        buffer.slots.push(slot);
        outlined!(simd, {
            let [x, y] = cells(simd, [0; 2], SAMPLE_STEPS);
            let to_pixel = each!(edge in 3 => x * outline.edges[edge][0] + y * outline.edges[edge][1]);
            let rise = outline.edges.map(|[across, down, _]| (across.max(0) + down.max(0)) * 4 * SAMPLE_STEPS);
            for row in outline.first[1] >> 2..(outline.last[1] >> 2) + 1 {
                for stamp in (outline.first[0] >> 2..(outline.last[0] >> 2) + 1).map(|column| stamp_at(column, row)) {
                    let corner = stamp_corner(stamp);
                    let at_corner = outline.at(corner);
                    let is_hidden = (plane.range[1].to_bits() as i32) + TIE < buffer.farthest[stamp];
                    if is_hidden || (0..3).any(|edge| at_corner[edge] + rise[edge] < 0) {
                        continue;
                    }
                    if buffer.owners[stamp] != SPLIT {
                        buffer.split(simd, stamp);
                    }
                    let pixels = cells(simd, corner, 1);
                    let change = plane.change(pixels);
                    for (sample, opaque) in buffer.rows(stamp).iter().enumerate() {
                        let [a, b, c] = each!(edge in 3 => {
                            let [across, down, _] = outline.edges[edge];
                            to_pixel[edge] + (at_corner[edge] + across * pattern.steps[0][sample] + down * pattern.steps[1][sample])
                        });
                        let depth = plane.after(change + plane.to_sample(&pattern, sample));
                        // A decal in the plane of a wall shows.
                        let mut is_there = (a | b | c | (depth + TIE - I::new(simd, opaque.depths))).gt(-1);
                        let Some(cell) = set_bits(is_there.bits()).next() else { continue };
                        if let Some(make) = make_cutout {
                            let offset = each!(axis in 2 => pattern.offsets[axis][sample]);
                            let anchor = each!(axis in 2 => (corner[axis] + CELLS[axis][cell]) as f32 + offset[axis]);
                            let point: [F<S>; 2] = each!(axis in 2 => pixels[axis].to_float() + offset[axis]);
                            is_there = is_there & cutout.get_or_insert_with(|| make(anchor)).is_solid(point);
                        }
                        self.prefetch((stamp + 1) * pattern.count + sample, None);
                        let rows = &mut self.rows[stamp * pattern.count + sample];
                        let slots = is_there.keep(I::splat(simd, number)).array();
                        rows.push(Row { depths: is_there.keep(depth).array(), slots });
                        settle(simd, rows, &buffer.slots, drawn);
                        (self.count, shows) = (self.count.max(rows.len()), true);
                    }
                }
            }
        });
        buffer.slots.truncate(number as usize + usize::from(shows));
    }

    /// Deep layers outgrow the cache. This fetches the slots of one at a stamp's sample, or else the last and the next.
    #[inline(always)]
    fn prefetch(&self, at: usize, layer: Option<usize>) {
        let Some(rows) = self.rows.get(at) else { return };
        let halves: &[Sixteen<i32>] = bytemuck::cast_slice(rows);
        match layer {
            Some(layer) => prefetch(halves, 2 * layer + 1),
            None => (0..3).for_each(|half| prefetch(halves, (halves.len() + half).wrapping_sub(2))),
        }
    }

    /// Takes away, at each sample, the nearest surface that `is_glass` and all in front of it.
    pub(super) fn remove_up_to(&mut self, is_glass: impl Fn(i32) -> bool) {
        for rows in self.rows.iter_mut().filter(|rows| !rows.is_empty()) {
            for cell in 0..16 {
                let end = rows.iter().position(|row| row.slots[cell] != BACKGROUND && is_glass(row.slots[cell]));
                rows[..end.map_or(0, |last| last + 1)].iter_mut().for_each(|row| row.slots[cell] = BACKGROUND);
            }
            rows.retain(|row| row.slots != [BACKGROUND; 16]);
        }
        self.count = self.rows.iter().map(Vec::len).max().unwrap_or(0);
    }

    /// Puts one layer's slots in the buffer.
    pub(super) fn show(&self, layer: usize, buffer: &mut Buffer) {
        let count = buffer.pattern.count;
        for (stamp, (samples, rows)) in self.rows.chunks(count).zip(buffer.rows.chunks_mut(count)).enumerate() {
            (0..count).for_each(|sample| self.prefetch((stamp + 4) * count + sample, Some(layer)));
            buffer.owners[stamp] = BACKGROUND;
            if samples.iter().any(|layers| layers.len() > layer) {
                buffer.owners[stamp] = SPLIT;
                rows.iter_mut()
                    .zip(samples)
                    .for_each(|(row, layers)| row.slots = layers.get(layer).map_or([BACKGROUND; 16], |row| row.slots));
            }
        }
    }
}

/// Moves each lane of the last row up to its place. Triangles come near to far, so that is seldom far.
#[inline(always)]
fn settle<S: Simd>(simd: S, rows: &mut Vec<Row>, slots: &[Slot], drawn: &[Drawn<'_>]) {
    for place in (1..rows.len()).rev() {
        let [above, new] = &mut rows[place - 1..=place] else { unreachable!() };
        let lead = I::new(simd, new.depths) - I::new(simd, above.depths);
        let tied = (lead.abs().le(TIE) & I::new(simd, new.depths).gt(0)).bits();
        let rises = lead.gt(TIE).bits() | if tied == 0 { 0 } else { break_ties(tied, above, new, slots, drawn) };
        if rises == 0 {
            break;
        }
        let rises = Mask::from_bits(simd, rises);
        for (upper, lower) in [(&mut above.depths, &mut new.depths), (&mut above.slots, &mut new.slots)] {
            let (first, second) = (I::new(simd, *upper), I::new(simd, *lower));
            let swap = rises.keep(first ^ second);
            (*upper, *lower) = ((first ^ swap).array(), (second ^ swap).array());
        }
    }
    rows.pop_if(|last| last.depths == [0; 16]);
}

/// In one plane, the later in the scene is the nearer. Long edges overlap their neighbours by a hair, where the
/// surface must still count only once.
#[cold]
fn break_ties(tied: u32, above: &Row, new: &mut Row, slots: &[Slot], drawn: &[Drawn<'_>]) -> u32 {
    set_bits(tied).fold(0, |rises, lane| {
        let [old, young] = [above.slots[lane], new.slots[lane]].map(|slot| &slots[slot as usize]);
        if above.slots[lane] != BACKGROUND && new.slots[lane] != BACKGROUND && old.drawn == young.drawn {
            let mesh = drawn[old.drawn as usize].placed.mesh;
            let corners = |slot: &Slot| {
                mesh.triangles.get(slot.source.1 as usize).map(|corners| corners.map(|at| mesh.positions[at as usize]))
            };
            let shared = corners(old)
                .zip(corners(young))
                .map(|(old, young)| old.iter().filter(|&at| young.contains(at)).count());
            if shared == Some(2) || old.source == young.source {
                new.slots[lane] = BACKGROUND;
            }
        }
        rises | u32::from(young.source > old.source) << lane
    })
}
