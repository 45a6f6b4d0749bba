//! Gathers the surfaces that lie in one plane, which then meet each caster once.

use gigashot_lanes::{I, Simd};
use glam::Vec3;

use super::surfaces::{CLEARANCE, Facing, Surfaces};
use crate::{
    grid::{STAMPS, Sixteen, add_stamp, has_stamp},
    job::Bin,
    visibility::{Buffer, SPLIT, coverage},
};

/// Surfaces count as one plane if they are within this many pixels of it all over the bin.
const TOLERANCE: f32 = CLEARANCE as f32 / 4.0;
const HASH_BITS: u32 = 9;

#[derive(Default)]
pub struct Planes {
    /// For each surface, the first one in its plane, and whether there are others.
    pub leaders: Vec<usize>,
    pub is_shared: Vec<bool>,
    /// For each leader and block, a bit for each stamp in which its plane shows.
    pub stamps: Vec<Sixteen<u16>>,
    /// For each hash of a plane, the last leader that had it.
    recent: Vec<u32>,
    /// For each slot, that of its leader.
    slots: Vec<i32>,
    /// The buffer's owners and samples, as leaders' slots. Samples are translated when first needed.
    owners: Vec<Sixteen<i32>>,
    rows: Vec<Sixteen<i32>>,
    has_rows: Sixteen<u16>,
}

impl Planes {
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, surfaces: &Surfaces) {
        let (all, buffer) = (&bin.fragments.surfaces, &bin.visibility.buffer);
        self.leaders.clear();
        self.is_shared.clear();
        self.is_shared.resize(all.len(), false);
        self.stamps.clone_from(&bin.fragments.stamps);
        self.recent.clear();
        self.recent.resize(1 << HASH_BITS, u32::MAX);
        self.slots.clear();
        self.slots.extend((0..buffer.slots.len() as i32).chain([SPLIT]));
        for (index, (&facing, plane)) in surfaces.facings.iter().zip(&surfaces.positions).enumerate() {
            self.leaders.push(index);
            let [point, across, down] = each!(row in 3 => Vec3::from_slice(&plane[row]));
            let extent = 64.0 * (across.abs() + down.abs()).element_sum();
            // A sliver may have no plane.
            let (Facing::Toward(normal), true) = (facing, extent > 0.0) else { continue };
            let key = normal.dot(Vec3::new(3001.3, 5003.7, 7001.1) + point * 4.0) as i32 as u32;
            let recent = &mut self.recent[(key.wrapping_mul(0x9E37_79B9) >> (32 - HASH_BITS)) as usize];
            let leader = *recent as usize;
            if let Some(&Facing::Toward(other)) = surfaces.facings.get(leader)
                && other.dot(point - Vec3::from_slice(&surfaces.positions[leader][0])).abs()
                    + (other - normal).abs().max_element() * extent
                    <= TOLERANCE
            {
                (self.leaders[index], self.is_shared[leader]) = (leader, true);
                self.slots[all[index].slot as usize] = all[leader].slot;
                self.stamps[leader] =
                    std::array::from_fn(|block| self.stamps[leader][block] | self.stamps[index][block]);
            } else {
                *recent = index as u32;
            }
        }
        self.owners.clear();
        for block in 0..16 {
            // `SPLIT` is past the end, and so reads the last entry.
            self.owners.push(I::load(simd, &buffer.owners, 16 * block).gather(&self.slots).array());
        }
        self.rows.resize(STAMPS * buffer.pattern.count, [0; 16]);
        self.has_rows = [0; 16];
    }

    /// A bit for each stamp of a block that one triangle in the plane of a leader's `slot` has all of.
    #[inline(always)]
    pub fn whole<S: Simd>(&self, simd: S, block: usize, slot: i32) -> u32 {
        I::new(simd, self.owners[block]).eq(slot).bits()
    }

    /// For each pixel of a stamp in which that plane shows, a bit for each sample in it.
    #[inline(always)]
    pub fn coverage<S: Simd>(
        &mut self,
        simd: S,
        buffer: &Buffer,
        stamp: usize,
        (slot, is_shared): (i32, bool),
    ) -> I<S> {
        if buffer.owners[stamp] != SPLIT {
            return I::splat(simd, buffer.pattern.all());
        }
        if !is_shared {
            return buffer.coverage(simd, stamp, slot);
        }
        let rows = &mut self.rows[stamp * buffer.pattern.count..][..buffer.pattern.count];
        if !has_stamp(&self.has_rows, stamp) {
            add_stamp(&mut self.has_rows, stamp);
            for (row, source) in rows.iter_mut().zip(buffer.rows(stamp)) {
                *row = I::new(simd, source.slots).gather(&self.slots).array();
            }
        }
        with_samples!(count = rows.len() => coverage(simd, rows[..count].iter(), slot))
    }
}
