//! The lines of a plan: the edges that show from above and have a drop beside them.
//!
//! They are the triangles' own edges, so they stay straight at any size. A field of heights only tells which count.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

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
    without_repeats(runs.into_par_iter().flat_map_iter(|(_, lines)| lines).collect(), field)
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
    // For each cell, the first line through it.
    let area = field.frame.size.area() as usize;
    let firsts: Vec<_> = (0..area).into_par_iter().map(|_| AtomicU32::new(u32::MAX)).collect();
    let is_kept: Vec<_> = lines.par_iter().map(|_| AtomicBool::new(false)).collect();
    lines.par_iter().enumerate().with_max_len(4096).for_each(|(index, &Line { ends: [from, to], .. })| {
        let pieces = from.distance(to).ceil();
        for piece in 0..pieces as u32 {
            match field.cell(from.lerp(to, (f64::from(piece) + 0.5) / pieces)).map(|cell| &firsts[cell]) {
                Some(first) if first.load(Relaxed) <= index as u32 => {}
                Some(first) => _ = first.fetch_min(index as u32, Relaxed),
                None => is_kept[index].store(true, Relaxed),
            }
        }
    });
    firsts
        .par_iter()
        .filter_map(|first| is_kept.get(first.load(Relaxed) as usize))
        .for_each(|is| is.store(true, Relaxed));
    lines.into_par_iter().zip(is_kept).filter_map(|(line, is_kept)| is_kept.into_inner().then_some(line)).collect()
}
