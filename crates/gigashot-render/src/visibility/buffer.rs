//! A bin's depth and visibility buffer.
//!
//! Depths are positive floats, kept and compared as integers. A stamp that one triangle wins all over stores only
//! that triangle's slot; its samples are written out if another triangle reaches into it.

use gigashot_lanes::{F, I, Simd, outlined};

use crate::grid::{BIN, Pattern, STAMPS, Sixteen, cells, stamp_corner};

/// The slot of samples that nothing covers.
pub const BACKGROUND: i32 = 0;
/// The owner of a stamp whose samples are written out.
pub const SPLIT: i32 = -1;

/// Depths this many floats apart count as equal. Then the triangle that comes later in the scene wins, so surfaces
/// in one plane do not flicker with rounding or with the order of drawing.
pub(super) const TIE: i32 = 2;

/// A triangle's depth over the bin.
#[derive(Clone, Copy, Default)]
pub struct DepthPlane {
    pub anchor: [i32; 2],
    pub at_anchor: f32,
    pub slopes: [f32; 2],
    /// The least and greatest of its corners, which bounds what snapping can do to a sliver.
    pub range: [f32; 2],
}

impl DepthPlane {
    /// The change from the anchor to the corners of these pixels.
    #[inline(always)]
    pub(super) fn change<S: Simd>(&self, [x, y]: [I<S>; 2]) -> F<S> {
        (x - self.anchor[0]).to_float().mul_add(self.slopes[0], (y - self.anchor[1]).to_float() * self.slopes[1])
    }

    /// The change from a pixel's corner to one of its samples.
    #[inline(always)]
    pub(super) fn to_sample(self, pattern: &Pattern, sample: usize) -> f32 {
        self.slopes[0] * pattern.offsets[0][sample] + self.slopes[1] * pattern.offsets[1][sample]
    }

    /// The depth after a change from the anchor. The large term comes last, so that it is rounded once.
    #[inline(always)]
    pub(super) fn after<S: Simd>(&self, change: F<S>) -> I<S> {
        (change + self.at_anchor).clamp(self.range[0], self.range[1]).to_bits()
    }
}

/// A triangle that won some sample.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// Its instance and its number in the mesh.
    pub source: (u32, u32),
    /// Index into the drawn instances.
    pub drawn: u32,
    pub depth: DepthPlane,
    /// The last pixel of a triangle's box. The first is the anchor of its depth.
    pub last: [u8; 2],
    /// The top half of the bits of [`Self::doubled_area`].
    pub(super) area: u16,
    /// See [`crate::surface::Anchored::fourth`].
    pub fourth: Option<[f32; 2]>,
}

impl Slot {
    /// Roughly, in pixels; positive if the corners run clockwise.
    #[inline(always)]
    pub fn doubled_area(&self) -> f32 {
        f32::from_bits(u32::from(self.area) << 16)
    }
}

/// The stamps in which a large triangle may show.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub slot: i32,
    /// For each block, a bit for each.
    pub stamps: Sixteen<u16>,
    /// A bit for each block with any, and how many there are in all.
    pub blocks: u32,
    pub count: u32,
}

/// One sample of each pixel of a stamp.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Row {
    pub depths: Sixteen<i32>,
    pub slots: Sixteen<i32>,
}

#[repr(C, align(64))]
pub struct Buffer {
    /// Each stamp's one slot, or [`SPLIT`].
    pub owners: [i32; STAMPS],
    /// Bounds on each stamp's depths.
    pub(super) nearest: [i32; STAMPS],
    pub(super) farthest: [i32; STAMPS],
    pub(super) rows: Vec<Row>,
    pub slots: Vec<Slot>,
    pub spreads: Vec<Spread>,
    pub pattern: Pattern,
}

impl Buffer {
    pub fn new(pattern: Pattern) -> Self {
        let (rows, slots) = (vec![Row::default(); STAMPS * pattern.count], vec![Slot::default()]);
        Self {
            owners: [BACKGROUND; STAMPS],
            nearest: [0; STAMPS],
            farthest: [0; STAMPS],
            rows,
            slots,
            spreads: Vec::new(),
            pattern,
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.owners, self.nearest, self.farthest) = ([BACKGROUND; STAMPS], [0; STAMPS], [0; STAMPS]);
        self.slots.truncate(1);
        self.spreads.clear();
    }

    /// The samples of a split stamp.
    #[inline(always)]
    pub fn rows(&self, stamp: usize) -> &[Row] {
        &self.rows[stamp * self.pattern.count..][..self.pattern.count]
    }

    /// For each pixel of a split stamp, a bit for each sample that a slot has.
    #[inline(always)]
    pub fn coverage<S: Simd>(&self, simd: S, stamp: usize, slot: i32) -> I<S> {
        with_samples!(count = self.pattern.count => {
            coverage(simd, self.rows[stamp * count..][..count].iter().map(|row| &row.slots), slot)
        })
    }

    /// A bound on the whole bin's depths; zero while some background shows.
    #[inline(always)]
    pub fn farthest<S: Simd>(&self, simd: S) -> f32 {
        let mut least = I::splat(simd, i32::MAX);
        for at in (0..STAMPS).step_by(16) {
            least = least.min(I::load(simd, &self.farthest, at));
        }
        f32::from_bits(least.least() as u32)
    }

    /// The depth of each pixel's first sample, row by row.
    #[inline(never)]
    pub fn read_depths<S: Simd>(&mut self, simd: S, depths: &mut Vec<f32>) {
        depths.resize(16 * STAMPS, 0.0);
        outlined!(
            simd,
            for stamp in 0..STAMPS {
                if self.owners[stamp] != SPLIT {
                    self.split(simd, stamp);
                }
                let [x, y] = stamp_corner(stamp).map(|pixel| pixel as usize);
                for (cell, &depth) in self.rows(stamp)[0].depths.iter().enumerate() {
                    depths[(y + cell / 4) * BIN as usize + x + cell % 4] = f32::from_bits(depth as u32);
                }
            }
        )
    }

    /// Writes out the samples of a stamp that has one owner.
    #[inline(always)]
    pub(super) fn split<S: Simd>(&mut self, simd: S, stamp: usize) {
        with_samples!(count = self.pattern.count => self.split_into(simd, stamp, count));
    }

    #[inline(always)]
    pub(super) fn split_into<S: Simd>(&mut self, simd: S, stamp: usize, samples: usize) {
        let owner = std::mem::replace(&mut self.owners[stamp], SPLIT);
        let rows = &mut self.rows[stamp * samples..][..samples];
        if owner == BACKGROUND {
            for row in rows {
                // Opaque to the compiler, which would call `memset`.
                *row = Row { depths: [std::hint::black_box(0); 16], slots: [BACKGROUND; 16] };
            }
            return;
        }
        let plane = self.slots[owner as usize].depth;
        let change = plane.change(cells(simd, stamp_corner(stamp), 1));
        for (sample, row) in rows.iter_mut().enumerate() {
            *row = Row {
                depths: plane.after(change + plane.to_sample(&self.pattern, sample & 15)).array(),
                slots: [owner; 16],
            };
        }
    }
}

/// For each pixel, a bit for each of these rows in which it has a slot.
#[inline(always)]
pub fn coverage<'a, S: Simd>(simd: S, rows: impl DoubleEndedIterator<Item = &'a Sixteen<i32>>, slot: i32) -> I<S> {
    let mut bits = I::splat(simd, 0);
    for row in rows.rev() {
        bits = bits + bits - I::new(simd, *row).eq(slot).keep(I::splat(simd, -1));
    }
    bits
}
