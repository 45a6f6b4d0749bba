//! Puts points that lie together, as the light sees them, next to each other.

use std::ops::Range;

use gigashot_lanes::{F, I, Simd, outlined};

use crate::geometry::Bounds;

/// Two coordinates across the light, one along it, and where the point is from.
pub type Point = [f32; 4];

/// A cell with more points than this is sorted again by itself, this many times at most.
const CROWDED_CELL: usize = 48;
const ROUNDS: u32 = 4;
/// About as many points as 16 runs hold.
const FAMILY: usize = 176;

/// Up to 16 neighbouring points.
pub struct Run {
    pub points: Range<usize>,
    /// Whether it lies apart from the runs before it.
    pub starts_family: bool,
}

/// Counts points into a grid whose cells follow a Morton curve, and then halves that curve until each part is a run.
#[derive(Default)]
pub struct Order {
    pub runs: Vec<Run>,
    cells: Vec<i32>,
    spare: Vec<Point>,
    /// For each round in progress, where each of its cells starts.
    starts: Vec<u32>,
}

impl Order {
    /// Sorts the first `count` points and cuts them into runs. At least 15 more must follow them.
    pub fn sort<S: Simd>(&mut self, simd: S, points: &mut [Point], count: usize) {
        self.runs.clear();
        self.sort_range(simd, points, 0..count, ROUNDS, true);
    }

    fn sort_range<S: Simd>(&mut self, simd: S, points: &mut [Point], range: Range<usize>, rounds: u32, is_apart: bool) {
        let bits = (range.len() / 2).max(2).ilog2().min(12);
        outlined!(simd, self.find_cells(simd, &points[range.start..], range.len(), bits));
        // Each count goes two places on, so that after the sums and the moves an entry is where its cell starts.
        let base = self.starts.len();
        self.starts.resize(base + (1 << bits) + 2, 0);
        let (starts, cells) = (&mut self.starts[base..], &self.cells[..range.len()]);
        cells.iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        starts.iter_mut().fold(range.start as u32, |sum, count| {
            *count += sum;
            *count
        });
        self.spare.clear();
        self.spare.extend_from_slice(&points[range]);
        for (&cell, &point) in cells.iter().zip(&self.spare) {
            let next = &mut starts[cell as usize + 1];
            points[*next as usize] = point;
            *next += 1;
        }
        self.halve(simd, points, base..base + (1 << bits), rounds - 1, is_apart);
        self.starts.truncate(base);
    }

    /// The cells are as near square as 2^`bits` of them can be.
    #[inline(always)]
    fn find_cells<S: Simd>(&mut self, simd: S, points: &[Point], count: usize, bits: u32) {
        let Bounds { low, high } = Bounds::around(&points[..count]);
        let sides = each!(axis in 2 => (high[axis] - low[axis]).max(1e-20));
        let long = usize::from(sides[1] > sides[0]);
        let aspect = ((sides[long] / sides[1 - long]) as u32).max(1).ilog2();
        let short_bits = bits.saturating_sub(aspect) / 2;
        self.cells.clear();
        for first in (0..count).step_by(16) {
            let sixteen = &points[first..first + 16];
            let [u, v, ..] = F::from_quads(
                simd,
                #[inline(always)]
                |lane| sixteen[lane],
            );
            let [along, across] = each!(at in 2 => {
                let (axis, cells) = (long ^ at, (1 << [bits - short_bits, short_bits][at]) as f32);
                ((if axis == 0 { u } else { v } - low[axis]) * (cells / sides[axis])).clamp(0.0, cells - 1.0).to_int()
            });
            let cells = (along >> short_bits) << (2 * short_bits)
                | spread(along & ((1 << short_bits) - 1)) << 1
                | spread(across);
            self.cells.extend(cells.array());
        }
    }

    fn halve<S: Simd>(&mut self, simd: S, points: &mut [Point], cells: Range<usize>, rounds: u32, is_apart: bool) {
        let range = self.starts[cells.start] as usize..self.starts[cells.end] as usize;
        if range.len() > 16 && cells.len() > 1 {
            let (middle, is_large) = (cells.start + cells.len() / 2, range.len() > FAMILY);
            let first_is_empty = self.starts[middle] as usize == range.start;
            self.halve(simd, points, cells.start..middle, rounds, is_apart);
            self.halve(simd, points, middle..cells.end, rounds, is_large || is_apart && first_is_empty);
        } else if range.len() > CROWDED_CELL && rounds > 0 {
            self.sort_range(simd, points, range, rounds, is_apart);
        } else {
            for first in range.clone().step_by(16) {
                self.runs.push(Run {
                    points: first..range.end.min(first + 16),
                    starts_family: is_apart && first == range.start,
                });
            }
        }
    }
}

/// Moves bit `i` of the lowest eight to bit `2i`.
#[inline(always)]
fn spread<S: Simd>(mut bits: I<S>) -> I<S> {
    for (shift, mask) in [(4, 0x0F0F), (2, 0x3333), (1, 0x5555)] {
        bits = (bits | bits << shift) & mask;
    }
    bits
}
