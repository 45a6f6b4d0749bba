//! Sorts points into small, compact groups by halving them again and again.

use super::Point;
use crate::geometry::{Bounds, Leaf};

/// The most points in a group.
pub const MOST: usize = 64;
/// And the fewest, so that each has neighbours enough.
const FEWEST: usize = 24;
/// Below this many points, a task costs more than it saves.
const PARALLEL: usize = 1 << 14;
/// A cut is chosen from this many points.
const SAMPLED: usize = 15;
/// Boxes have room for this many radii, which holds what a disc becomes for the eye and for the light.
const ROOM: f32 = 2.0;

pub struct Group {
    pub leaf: Leaf,
    /// Around the discs.
    pub bounds: Bounds,
}

/// Writes a group's words, and gives its largest radius.
type Fit<'a> = &'a (dyn Fn(&[Point], &mut [i32]) -> f32 + Sync);

/// Reorders the points so that each group is a run of them.
pub fn divide(points: &mut [Point], words: &mut [i32], fit: Fit<'_>) -> Vec<Group> {
    let mut groups = Vec::new();
    descend(points, words, 0, fit, &mut groups);
    groups
}

fn descend(points: &mut [Point], words: &mut [i32], first: usize, fit: Fit<'_>, groups: &mut Vec<Group>) {
    let count = points.len();
    if count <= MOST {
        let room = ROOM * fit(points, words);
        let Bounds { low, high } =
            points.iter().fold(Bounds::EMPTY, |all, point| all.join(Bounds::point(point.position)));
        let bounds =
            Bounds { low: low.map(|end| (end - room).max(f32::MIN)), high: high.map(|end| (end + room).min(f32::MAX)) };
        return groups.push(Group { leaf: Leaf { first: first as u32, count: count as u32 }, bounds });
    }
    let middle = halve(points);
    let ((points, more_points), (words, more_words)) = (points.split_at_mut(middle), words.split_at_mut(middle));
    if count < PARALLEL {
        descend(points, words, first, fit, groups);
        return descend(more_points, more_words, first + middle, fit, groups);
    }
    let mut more = Vec::new();
    rayon::join(
        || descend(points, words, first, fit, groups),
        || descend(more_points, more_words, first + middle, fit, &mut more),
    );
    groups.append(&mut more);
}

/// Reorders the points into two, across their longest way, and gives the length of the first.
fn halve(points: &mut [Point]) -> usize {
    let count = points.len();
    let sample: [[f32; 3]; SAMPLED] = std::array::from_fn(|at| points[(2 * at + 1) * count / (2 * SAMPLED)].position);
    let mean = sample
        .iter()
        .fold([0.0; 3], |sum, point| each!(axis in 3 => sum[axis] + point[axis] * (SAMPLED as f32).recip()));
    let spread =
        sample.iter().fold([0.0; 3], |sum, point| each!(axis in 3 => sum[axis] + (point[axis] - mean[axis]).abs()));
    let axis = (1..3).fold(0, |longest, axis| if spread[axis] > spread[longest] { axis } else { longest });
    // Lomuto's partition, without a branch.
    let (mut first, cut) = (0, mean[axis]);
    for at in 0..count {
        let is_below = points[at].position[axis] < cut;
        points.swap(first, at);
        first += usize::from(is_below);
    }
    if first.min(count - first) < FEWEST.max(count / 8) {
        first = count / 2;
        points.select_nth_unstable_by(first, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    }
    first
}
