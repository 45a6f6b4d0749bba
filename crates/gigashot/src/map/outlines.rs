//! The lines of a plan: the edges that show from above and have a drop beside them.
//!
//! They are the triangles' own edges, so they stay straight at any size. A field of heights only tells which count.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{
    field::Field,
    triangles::{is_upright, survey},
};
use crate::subject::Subject;

/// How far to each side of an edge heights are read, in cells: just enough to be in a cell wholly on that side.
const PROBE: f64 = 0.75;

/// A stretch of an edge, in the field's cells.
pub(super) struct Line {
    pub ends: [DVec2; 2],
    /// Whether there is nothing at all beside it, and not just lower ground.
    pub is_rim: bool,
}

/// `shown` are the heights that are drawn, and `step` is the least drop that takes a line.
pub(super) fn find(subject: &Subject, field: &Field, shown: [f64; 2], step: f64) -> Vec<Line> {
    // Over the probes' reach a slope that can be walked on rises this much.
    let slope = 1.5 * field.frame.resolution;
    let classify = |point: DVec3, aside: DVec2, is_wall: bool| {
        let [left, right] = [aside, -aside].map(|aside| field.height(point.truncate() + aside));
        let (top, drop) = (left.max(right), point.z - left.min(right));
        // An edge must be at the height of what shows beside it. Only a wall with no thickness may stand above that.
        let (rise, room) = (point.z - top, slope + step / 8.0);
        let is_outline =
            (shown[0]..=shown[1]).contains(&point.z) && rise > -room && (is_wall || rise < room) && drop > step + slope;
        is_outline.then_some(drop == f64::INFINITY)
    };
    let limits = DVec2::new(field.frame.size.width.into(), field.frame.size.height.into());
    let runs = survey(subject, &field.frame, shown, |lines: &mut Vec<Line>, triangle| {
        let is_wall = is_upright(triangle, &field.frame);
        for (from, to) in [0, 1, 2].map(|corner| (triangle[corner], triangle[(corner + 1) % 3])) {
            let Some([from, to]) = within(from, to, limits) else { continue };
            let (along, length) = (to - from, (to - from).truncate().length());
            if length < 0.05 {
                continue;
            }
            let (aside, pieces) = (along.truncate().perp() * (PROBE / length), length.ceil());
            let (at, mut start, mut kind) = (|piece: f64| from + along * (piece / pieces), 0.0, None);
            for piece in (0..=pieces as u32).map(f64::from) {
                let next = if piece < pieces { classify(at(piece + 0.5), aside, is_wall) } else { None };
                if next != kind {
                    lines
                        .extend(kind.map(|is_rim| Line { ends: [start, piece].map(|end| at(end).truncate()), is_rim }));
                    (start, kind) = (piece, next);
                }
            }
        }
    });
    without_repeats(runs.into_iter().flat_map(|(_, lines)| lines).collect(), field)
}

/// The part of an edge that is within a cell of the field.
fn within(from: DVec3, to: DVec3, limits: DVec2) -> Option<[DVec3; 2]> {
    let (low, high) = (from.min(to).truncate(), from.max(to).truncate());
    if low.min_element() >= -1.0 && (high - limits).max_element() <= 1.0 {
        return Some([from, to]);
    }
    let [enters, leaves] = [DVec2::NEG_ONE, limits + 1.0].map(|side| (side - from.truncate()) / (to - from).truncate());
    let (first, last) = (enters.min(leaves).max_element().max(0.0), enters.max(leaves).min_element().min(1.0));
    (first < last).then(|| [from.lerp(to, first), from.lerp(to, last)])
}

/// Longest first, drops each line that passes only through cells where another already runs.
fn without_repeats(mut lines: Vec<Line>, field: &Field) -> Vec<Line> {
    lines.par_sort_by_key(|line| std::cmp::Reverse(line.ends[0].distance_squared(line.ends[1]).to_bits()));
    let mut is_taken = vec![false; field.frame.size.area() as usize];
    lines.retain(|&Line { ends: [from, to], .. }| {
        let pieces = from.distance(to).ceil();
        let cells = (0..pieces as u32).map(|piece| field.cell(from.lerp(to, (f64::from(piece) + 0.5) / pieces)));
        cells.fold(false, |is_new, cell| is_new | cell.is_none_or(|cell| !std::mem::replace(&mut is_taken[cell], true)))
    });
    lines
}
