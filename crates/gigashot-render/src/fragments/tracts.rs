//! Large parts of surfaces, which can be coloured as a whole and then need no packets.

use std::ops::Range;

use gigashot_lanes::{I, Simd, outlined};

use super::{Fragments, Layout, Packet};
use crate::{
    grid::{CELLS, STAMPS, Sixteen, has_stamp, rectangle, set_bits, stamp_corner},
    visibility::{SPLIT, Visibility},
};

/// What shows of one surface in some blocks.
#[derive(Clone)]
pub struct Tract {
    pub surface: usize,
    pub material: usize,
    /// A bit for each block. The other fields count only within those.
    pub blocks: u32,
    /// For each block, a bit for each stamp in which it shows, and for each that it fills.
    shown: Sixteen<u16>,
    pub whole: Sixteen<u16>,
    /// The other stamps in which it shows.
    rim: Range<usize>,
}

/// A surface's samples in a stamp that it shares.
#[repr(C, align(64))]
pub struct Share(Sixteen<i32>);

/// The tracts of a bin.
#[derive(Default)]
pub struct Tracts {
    shares: Vec<Share>,
    stamps: Vec<u8>,
    /// Those that are left out of the packets.
    pub claimed: Vec<Tract>,
    /// For each block, a bit for each stamp that is all in those, and for each that is partly in them.
    pub(super) filled: Sixteen<u16>,
    touched: Sixteen<u16>,
    /// The samples of the latter that are.
    taken: Vec<Share>,
}

impl Tract {
    /// Its part in the blocks whose bits are set.
    pub fn within(&self, blocks: u32) -> Self {
        Self { blocks: self.blocks & blocks, ..self.clone() }
    }

    /// How many stamps it shows in.
    #[inline(always)]
    pub fn size(&self) -> u32 {
        set_bits(self.blocks).map(|block| self.shown[block].count_ones()).sum()
    }

    /// The top-left and bottom-right corner of the box around those.
    #[inline(always)]
    pub fn corners(&self) -> [[f32; 2]; 2] {
        set_bits(self.blocks).fold([[f32::MAX; 2], [0.0; 2]], |[low, high], block| {
            let [middle, half] = rectangle(self.shown[block].into(), stamp_corner(16 * block), 4);
            [
                each!(axis in 2 => low[axis].min(middle[axis] - half[axis])),
                each!(axis in 2 => high[axis].max(middle[axis] + half[axis])),
            ]
        })
    }
}

impl Tracts {
    pub(super) fn clear(&mut self) {
        self.shares.clear();
        self.stamps.clear();
        self.claimed.clear();
        (self.filled, self.touched) = Default::default();
    }

    /// The stamps that a tract shares, each with its samples there.
    #[inline(always)]
    pub fn rim<'a>(&'a self, tract: &Tract) -> impl Iterator<Item = (usize, &'a Sixteen<i32>)> + use<'a> {
        let (blocks, stamps) = (tract.blocks, self.stamps[tract.rim.clone()].iter().map(|&stamp| usize::from(stamp)));
        let shares = self.shares[tract.rim.clone()].iter().map(|share| &share.0);
        stamps.zip(shares).filter(move |(stamp, _)| blocks >> (stamp / 16) & 1 != 0)
    }

    /// The packets that a tract would have had. `all` has a bit for each sample.
    pub fn packets<'a>(&'a self, tract: &'a Tract, all: i32) -> impl Iterator<Item = Packet> {
        let whole = set_bits(tract.blocks)
            .flat_map(|block| set_bits(tract.whole[block].into()).map(move |cell| 16 * block + cell));
        let surface = tract.surface as i32;
        let whole = whole.map(move |stamp| Packet::of_surface(stamp, Layout::Whole, surface, [all; 16]));
        whole
            .chain(self.rim(tract).map(move |(stamp, share)| Packet::of_surface(stamp, Layout::Stamp, surface, *share)))
    }

    /// Keeps a tract out of the packets.
    #[inline(always)]
    pub fn claim<S: Simd>(&mut self, simd: S, tract: Tract) {
        let mut taken = std::mem::take(&mut self.taken);
        taken.resize_with(STAMPS, || Share([0; 16]));
        for (stamp, share) in self.rim(&tract) {
            let before = I::new(simd, taken[stamp].0) & -i32::from(has_stamp(&self.touched, stamp));
            taken[stamp].0 = (before | I::new(simd, *share)).array();
        }
        for block in set_bits(tract.blocks) {
            self.filled[block] |= tract.whole[block];
            self.touched[block] |= tract.shown[block];
        }
        self.taken = taken;
        self.claimed.push(tract);
    }

    /// The samples of a shared stamp that are claimed, if any are.
    #[inline(always)]
    pub(super) fn taken<S: Simd>(&self, simd: S, stamp: usize) -> Option<I<S>> {
        if has_stamp(&self.touched, stamp) { Some(I::new(simd, self.taken[stamp].0)) } else { None }
    }
}

impl Fragments<'_> {
    /// Adds to `found` each surface that shows in at least `least` stamps, if its material may look smooth.
    #[inline(never)]
    pub fn find_tracts<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>, least: u32, found: &mut Vec<Tract>) {
        let (buffer, pattern) = (&*visibility.buffer, &visibility.buffer.pattern);
        outlined!(simd, {
            let mut split = [0; 16];
            for (block, split) in split.iter_mut().enumerate() {
                *split = I::load(simd, &buffer.owners, 16 * block).eq(SPLIT).bits();
            }
            for spread in buffer.spreads.iter().filter(|spread| spread.count >= least) {
                let drawn = &visibility.drawn[buffer.slots[spread.slot as usize].drawn as usize];
                let (material, first) = (drawn.placed.mesh.material, self.tracts.shares.len());
                if !self.set.programs[material].may_be_smooth {
                    continue;
                }
                let mut tract = Tract { surface: 0, material, blocks: 0, shown: [0; 16], whole: [0; 16], rim: 0..0 };
                for block in set_bits(spread.blocks) {
                    let mut whole = I::load(simd, &buffer.owners, 16 * block).eq(spread.slot).bits();
                    let mut shown = whole;
                    for cell in set_bits(split[block] & u32::from(spread.stamps[block])) {
                        let share = buffer.coverage(simd, 16 * block + cell, spread.slot);
                        let (shows, is_whole) = (share.gt(0).any(), share.eq(pattern.all()).all());
                        (shown, whole) = (shown | u32::from(shows) << cell, whole | u32::from(is_whole) << cell);
                        if shows && !is_whole {
                            self.tracts.shares.push(Share(share.array()));
                            self.tracts.stamps.push((16 * block + cell) as u8);
                        }
                    }
                    (tract.shown[block], tract.whole[block]) = (shown as u16, whole as u16);
                    tract.blocks |= u32::from(shown != 0) << block;
                }
                if tract.size() < least {
                    continue;
                }
                tract.rim = first..self.tracts.shares.len();
                let (stamp, within) = match self.tracts.rim(&tract).next() {
                    Some((stamp, share)) => {
                        let cell = I::new(simd, *share).gt(0).bits().trailing_zeros() as usize & 15;
                        let sample = share[cell].trailing_zeros() as usize & 15;
                        (stamp, each!(axis in 2 => CELLS[axis][cell] as f32 + pattern.offsets[axis][sample]))
                    }
                    None => {
                        let block = tract.blocks.trailing_zeros() as usize & 15;
                        (16 * block + tract.whole[block].trailing_zeros() as usize, [2.0; 2])
                    }
                };
                tract.surface = self.see(visibility, spread.slot, stamp, || within).surface as usize;
                if let Some(stamps) = self.stamps.get_mut(tract.surface) {
                    *stamps = tract.shown;
                }
                found.push(tract);
            }
        });
        self.solve(simd, visibility);
    }
}
