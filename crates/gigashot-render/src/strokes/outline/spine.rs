//! Walks along an edge on a page, and keeps the stretches that show.

use glam::{Vec2, Vec3};

use super::{
    grid::Pieces,
    page::{Page, level},
};
use crate::{grid::BIN, strokes::capsules::Spot};

/// The pixels this far to each side of an edge have their centres on that side.
const PROBE: f32 = 0.75;
/// An edge shows through what is no more than this many pixels in front of it.
pub const SLACK: f32 = 0.5;

/// Adds the stretches of an edge that show, to within a pixel.
#[inline(always)]
pub fn trace(page: &Page<'_>, ends: [Spot; 2], pieces: &mut Pieces) {
    let [from, to] = each!(end in 2 => Vec3::from(ends[end]));
    let length = (to - from).truncate().length();
    if !(1e-4..4.0 * BIN as f32).contains(&length) {
        return;
    }
    let (aside, steps) = ((to - from).truncate().perp() * (PROBE / length), length as i32 + 1);
    let (stride, mut start) = ((to - from) * (steps as f32).recip(), None);
    for step in 0..steps {
        match (shows(page, from + stride * (step as f32 + 0.5), aside), start) {
            (true, None) => start = Some(from + stride * step as f32),
            (false, Some(first)) => {
                pieces.push([first.into(), (from + stride * step as f32).into()]);
                start = None;
            }
            _ => {}
        }
    }
    if let Some(first) = start {
        pieces.push([first.into(), ends[1]]);
    }
}

/// Whether a point of an edge is in sight from one side or the other, and parts two surfaces.
#[inline(always)]
fn shows(page: &Page<'_>, point: Vec3, aside: Vec2) -> bool {
    let (place, depth) = (point.truncate(), point.z);
    let (Some(left), Some(right)) = (page.plane_at(place + aside), page.plane_at(place - aside)) else { return true };
    let (levels, limit) = ([level(left, place), level(right, place)], depth + page.room(depth, SLACK));
    if levels[0].min(left.range[1]) > limit && levels[1].min(right.range[1]) > limit {
        return false;
    }
    // One surface may go on where another ends: as tiles do, and the parts of a scan. The wider look passes over a
    // hidden face that rounding lets through their seam.
    !page.is_unbroken([place + aside, place - aside], point)
        && !page.is_unbroken([place + 2.0 * aside, place - 2.0 * aside], point)
}
