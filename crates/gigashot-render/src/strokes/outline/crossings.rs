//! The creases that are no mesh's edges: where one surface runs into another, as a wall does into the ground.

use glam::{Vec2, Vec3};

use super::{
    grid::Pieces,
    page::{FLUSH, Page, level},
};
use crate::{
    grid::BIN,
    material::Program,
    visibility::{BACKGROUND, Visibility},
};

/// Two triangles of one mesh must cross for this many pixels. Else they may be the two sides of a smooth groove.
const SHORTEST: usize = 3;

/// A pixel's length of the line in which two triangles cross.
struct Step {
    slots: [i32; 2],
    /// Its row or column, whichever changes faster along the line.
    place: usize,
    ends: [Vec3; 2],
}

/// Adds the crossings that show on a page.
pub fn trace(page: &Page<'_>, visibility: &Visibility<'_>, programs: &[Program], pieces: &mut Pieces) {
    let mut steps = Vec::new();
    for (y, rows) in page.slots.windows(2).enumerate() {
        for x in 0..BIN as usize - 1 {
            for (axis, next) in [rows[0][x + 1], rows[1][x]].into_iter().enumerate() {
                if next != rows[0][x] && next != BACKGROUND && rows[0][x] != BACKGROUND {
                    steps.extend(step(page, [rows[0][x], next], [x, y], axis));
                }
            }
        }
    }
    steps.sort_by_key(|step| (step.slots, step.place));
    for run in steps.chunk_by(|step, next| step.slots == next.slots && next.place <= step.place + 1) {
        let [first, second] = run[0].slots.map(|slot| {
            let slot = &visibility.buffer.slots[slot as usize];
            (slot.source, visibility.drawn[slot.drawn as usize].placed.mesh)
        });
        let corners = |((_, triangle), mesh): ((u32, u32), &gigashot_scene::Mesh)| {
            mesh.triangles[triangle as usize].map(|vertex| mesh.positions[vertex as usize])
        };
        let is_one_surface = first.0.0 == second.0.0
            && (run.len() < SHORTEST || corners(first).iter().any(|corner| corners(second).contains(corner)));
        if !is_one_surface && [first, second].iter().all(|(_, mesh)| !programs[mesh.material].is_cut_out) {
            pieces.push([run[0].ends[0].into(), run[run.len() - 1].ends[1].into()]);
        }
    }
}

/// The crossing between a pixel's middle and that of the next along `axis`, if it is a crease.
#[inline]
fn step(page: &Page<'_>, slots: [i32; 2], pixel: [usize; 2], axis: usize) -> Option<Step> {
    let planes = each!(side in 2 => page.plane_of(slots[side]));
    let middle = Vec2::new(pixel[0] as f32, pixel[1] as f32) + 0.5;
    let (lead, change) = (
        level(planes[0], middle) - level(planes[1], middle),
        Vec2::from(planes[0].slopes) - Vec2::from(planes[1].slopes),
    );
    // Each is in front on its own side. The other axis finds the lines that run more along this one.
    let share = lead / -change[axis];
    if !(change[axis] < 0.0 && (-0.01..=1.01).contains(&share) && -change[axis] >= change[1 - axis].abs()) {
        return None;
    }
    let place = middle + Vec2::AXES[axis] * share;
    let point = place.extend(level(planes[0], place));
    let room = page.room(point.z, FLUSH);
    let is_on_both = planes.iter().all(|plane| (plane.range[0] - room..=plane.range[1] + room).contains(&point.z));
    let half = (Vec2::AXES[1 - axis] - Vec2::AXES[axis] * (change[1 - axis] / change[axis])) * 0.5;
    let half = half.extend(half.dot(planes[0].slopes.into()));
    let (slots, ends) = ([slots[0].min(slots[1]), slots[0].max(slots[1])], [point - half, point + half]);
    // Rounding lets a hidden face through the seam of two tiles, a pixel wide at most.
    let is_seam = || page.is_unbroken([-1.0, 2.0].map(|pixels| middle + Vec2::AXES[axis] * pixels), point);
    (is_on_both && page.is_crease(planes, point) && !is_seam()).then_some(Step { slots, place: pixel[1 - axis], ends })
}
