//! The lines of a plan: the edges that show from above and have a drop beside them.
//!
//! They are the triangles' own edges, so they stay straight at any size. A field of heights only tells which count.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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
#[derive(PartialEq)]
pub(super) struct Line {
    pub ends: [DVec2; 2],
    /// Whether there is nothing at all beside it, and not just lower ground.
    pub is_rim: bool,
}

impl Line {
    /// Higher for a longer one. Its place settles ties, so that the order in which threads find lines does not matter.
    fn rank(&self) -> u64 {
        let mix = |hash: u64, part: &f64| (hash.rotate_left(29) ^ part.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let place = self.ends.map(<[f64; 2]>::from).as_flattened().iter().fold(0, mix);
        u64::from((self.ends[0].distance_squared(self.ends[1]) as f32).to_bits()) << 32 | place >> 32
    }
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
    let claims = Claims::new(field);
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
                    let line = kind.map(|is_rim| Line { ends: [start, piece].map(|end| at(end).truncate()), is_rim });
                    lines.extend(line.filter(|line| claims.enter(line)));
                    (start, kind) = (piece, next);
                }
            }
        }
    });
    let winners = runs.into_par_iter().flat_map_iter(|(_, lines)| lines).filter(|line| claims.has_won(line));
    let mut lines: Vec<_> = winners.collect();
    lines.par_sort_by_cached_key(Line::rank);
    lines.dedup();
    lines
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

/// For each cell, the highest rank of a line through it. A line that passes only where longer ones run is dropped.
struct Claims<'a> {
    field: &'a Field,
    ranks: Vec<AtomicU64>,
}

impl<'a> Claims<'a> {
    fn new(field: &'a Field) -> Self {
        Self {
            field,
            ranks: (0..field.frame.size.area() as usize).into_par_iter().map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// The cells along a line; `None` for those outside the field.
    fn along(&self, &Line { ends: [from, to], .. }: &Line) -> impl Iterator<Item = Option<&AtomicU64>> {
        let pieces = from.distance(to).ceil();
        let places = (0..pieces as u32).map(move |piece| from.lerp(to, (f64::from(piece) + 0.5) / pieces));
        places.map(|place| Some(&self.ranks[self.field.cell(place)?]))
    }

    /// Whether the line leads anywhere so far.
    fn enter(&self, line: &Line) -> bool {
        let rank = line.rank();
        let leads = |cell: &AtomicU64| cell.load(Relaxed) <= rank && cell.fetch_max(rank, Relaxed) <= rank;
        self.along(line).filter(|cell| cell.is_none_or(leads)).count() > 0
    }

    /// Once all lines were entered.
    fn has_won(&self, line: &Line) -> bool {
        let rank = line.rank();
        self.along(line).any(|cell| cell.is_none_or(|cell| cell.load(Relaxed) == rank))
    }
}
