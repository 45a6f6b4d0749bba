//! The fixed grid that defines the image: a bin is 4x4 blocks, a block 4x4 stamps, a stamp 4x4 pixels.

use gigashot_lanes::{I, Simd};

use crate::Samples;

/// Pixels along a bin's side.
pub const BIN: u32 = 64;
/// And along a block's.
pub const BLOCK: u32 = 16;
/// Stamps in a bin, numbered block by block.
pub const STAMPS: usize = 256;
/// Samples lie on a grid of this many steps a pixel.
pub const SAMPLE_STEPS: i32 = 32;

/// A value for each lane: the cells of a 4x4 square, or any 16 of a kind.
pub type Sixteen<T> = [T; 16];

/// The column and row of each cell of a 4x4 square.
pub const CELLS: [Sixteen<i32>; 2] =
    [[0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3], [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]];

/// The column and row of each cell of a 4x4 square, `pitch` apart from `corner`.
#[inline(always)]
pub fn cells<S: Simd>(simd: S, corner: [i32; 2], pitch: i32) -> [I<S>; 2] {
    each!(axis in 2 => I::new(simd, CELLS[axis]) * pitch + corner[axis])
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize & 15);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The halves of the lanes in which some bit is set.
#[inline(always)]
pub fn halves(bits: u32) -> std::ops::Range<usize> {
    usize::from(bits & 0xFF == 0)..1 + usize::from(bits >> 8 != 0)
}

/// Whether a stamp's bit is set, among a word for each block.
#[inline(always)]
pub fn has_stamp(stamps: &Sixteen<u16>, stamp: usize) -> bool {
    stamps[stamp / 16 % 16] >> (stamp % 16) & 1 != 0
}

/// Sets that bit.
#[inline(always)]
pub fn add_stamp(stamps: &mut Sixteen<u16>, stamp: usize) {
    stamps[stamp / 16 % 16] |= 1 << (stamp % 16);
}

/// The pixel at a stamp's top-left corner.
#[inline(always)]
pub fn stamp_corner(stamp: usize) -> [i32; 2] {
    let stamp = stamp as i32;
    [(stamp & 0x30) | (stamp & 3) << 2, (stamp >> 2 & 0x30) | (stamp & 12)]
}

/// The stamp in this column and row of stamps.
#[inline(always)]
pub fn stamp_at(column: i32, row: i32) -> usize {
    ((row & 12) << 4 | (column & 12) << 2 | (row & 3) << 2 | (column & 3)) as usize
}

/// The middle and half sides of the rectangle around some cells of a 4x4 square, given a bit for each.
#[inline(always)]
pub fn rectangle(cells: u32, corner: [i32; 2], pitch: i32) -> [[f32; 2]; 2] {
    let columns = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 15;
    let first = [columns.trailing_zeros() as i32, cells.trailing_zeros() as i32 / 4];
    let end = [32 - columns.leading_zeros() as i32, (35 - cells.leading_zeros() as i32) / 4];
    [
        each!(axis in 2 => 0.5 * (2 * corner[axis] + pitch * (first[axis] + end[axis])) as f32),
        each!(axis in 2 => 0.5 * (pitch * (end[axis] - first[axis])) as f32),
    ]
}

/// Where a pixel's samples lie.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub count: usize,
    /// X and Y from the pixel's corner, in sample steps.
    pub steps: [Sixteen<i32>; 2],
    /// The same in pixels.
    pub offsets: [Sixteen<f32>; 2],
    /// The steps and a one, in ten bits each, to be summed side by side.
    pub terms: Sixteen<i32>,
}

impl Pattern {
    /// The standard multisample positions of Direct3D and Vulkan; those for 16 move by half a step to be centred.
    pub fn new(samples: Samples) -> Self {
        let given: [&[i32]; 2] = match samples {
            Samples::One => [&[16], &[16]],
            Samples::Four => [&[12, 28, 4, 20], &[4, 12, 20, 28]],
            Samples::Eight => [&[18, 14, 26, 10, 6, 2, 22, 30], &[10, 22, 18, 6, 26, 14, 30, 2]],
            Samples::Sixteen => [
                &[19, 15, 11, 25, 7, 21, 27, 23, 13, 17, 9, 5, 1, 31, 29, 3],
                &[19, 11, 21, 15, 13, 27, 23, 7, 29, 3, 5, 25, 17, 9, 31, 1],
            ],
        };
        let steps = given.map(|axis| std::array::from_fn(|sample| axis[sample % axis.len()]));
        let offsets = steps.map(|axis: Sixteen<i32>| axis.map(|step| step as f32 / SAMPLE_STEPS as f32));
        let terms = std::array::from_fn(|sample| steps[0][sample] | steps[1][sample] << 10 | 1 << 20);
        Self { count: samples as usize, steps, offsets, terms }
    }

    /// A bit for each sample.
    pub fn all(&self) -> i32 {
        (1 << self.count) - 1
    }
}
