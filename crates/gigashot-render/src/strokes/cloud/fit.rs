//! Finds each point's disc from its neighbours within its group.
//!
//! Looking no further needs no search. It makes discs at a group's border somewhat larger, which does not show.

use gigashot_lanes::{F, Simd};

use super::{Point, groups::MOST, pack, positions};
use crate::vector::{Triple, cross, dot, normalise};

/// A disc reaches this neighbour. That closes the gaps in random samples, and between rows that are about this many
/// times as far apart as their points.
const NEIGHBOURS: usize = 8;
/// But no disc is wider than this many times the middle one of its group, so a stray point stays small.
const LARGEST: f32 = 1.3;
/// A normal is fitted to what lies within this many radii.
const FITTED: f32 = 2.0;
/// Stands for the distance from a point to itself or to a copy of it.
const NO_NEIGHBOUR: f32 = f32::MAX;

/// Writes each point's word, and gives the largest radius.
#[inline(always)]
pub fn discs<S: Simd>(simd: S, points: &[Point], words: &mut [i32]) -> f32 {
    let mut squares = [0.0; MOST];
    for (first, lanes) in (0..).step_by(16).zip(points.chunks(16)) {
        to_neighbour(positions(simd, lanes), points).store(&mut squares, first);
    }
    let mut sorted = squares.map(f32::to_bits);
    let middle = f32::from_bits(*sorted[..points.len()].select_nth_unstable(points.len() / 2).1);
    let mut largest = 0.0_f32;
    for ((first, lanes), words) in (0..).step_by(16).zip(points.chunks(16)).zip(words.chunks_mut(16)) {
        let square = F::load(simd, &squares, first).min(middle * LARGEST * LARGEST);
        let (normal, radius) = (normal(positions(simd, lanes), square * (FITTED * FITTED), points), square.sqrt());
        words[..lanes.len()].copy_from_slice(&pack(normal, radius).array()[..lanes.len()]);
        largest = largest.max(radius.greatest());
    }
    largest
}

/// The square of the distance to the farthest of the nearest neighbours, or zero if there is none.
#[inline(always)]
fn to_neighbour<S: Simd>(centre: Triple<S>, points: &[Point]) -> F<S> {
    let none = F::splat(centre[0].simd(), NO_NEIGHBOUR);
    let mut nearest = [none; NEIGHBOURS];
    for point in points {
        let offset = each!(axis in 3 => centre[axis] - point.position[axis]);
        let square = dot(offset, offset);
        let mut square = square.gt(0.0).select(square, none);
        for held in &mut nearest {
            (*held, square) = (held.min(square), held.max(square));
        }
    }
    let mut farthest = F::splat(none.simd(), 0.0);
    for held in nearest {
        farthest = held.lt(none).select(held, farthest);
    }
    farthest
}

/// The way in which the points within reach spread least. `square` is that of the reach.
#[inline(always)]
fn normal<S: Simd>(centre: Triple<S>, square: F<S>, points: &[Point]) -> Triple<S> {
    let (zero, scale) = (F::splat(square.simd(), 0.0), square.max(1e-30).recip());
    let (mut total, mut sum, mut squares, mut products) = (zero, [zero; 3], [zero; 3], [zero; 3]);
    for point in points {
        let offset = each!(axis in 3 => centre[axis] - point.position[axis]);
        let weight = dot(offset, offset).mul_add(-scale, 1.0).max(0.0);
        let weighted = each!(axis in 3 => offset[axis] * weight);
        (total, sum) = (total + weight, each!(axis in 3 => sum[axis] + weighted[axis]));
        squares = each!(axis in 3 => weighted[axis].mul_add(offset[axis], squares[axis]));
        products = each!(axis in 3 => weighted[axis].mul_add(offset[(axis + 1) % 3], products[axis]));
    }
    let share = total.recip();
    // A little spread in every way keeps the matrix of a straight row of points from vanishing.
    let [xx, yy, zz] = each!(axis in 3 => (sum[axis] * share).mul_add(-sum[axis], squares[axis]).mul_add(scale, 1e-3));
    let [xy, yz, zx] = each!(axis in 3 => (sum[axis] * share).mul_add(-sum[(axis + 1) % 3], products[axis]) * scale);
    // Inverse iteration, by the adjugate, from its longest column.
    let rows = [[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]];
    let adjugate = each!(row in 3 => cross(rows[(row + 1) % 3], rows[(row + 2) % 3]));
    let (mut normal, mut longest) = (adjugate[0], adjugate[0][0]);
    for (row, column) in adjugate.iter().enumerate().skip(1) {
        let is_longer = column[row].gt(longest);
        (normal, longest) =
            (each!(axis in 3 => is_longer.select(column[axis], normal[axis])), longest.max(column[row]));
    }
    for _ in 0..2 {
        let unit = normalise(normal);
        normal = each!(row in 3 => dot(adjugate[row], unit));
    }
    normal
}
