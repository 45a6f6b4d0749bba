//! A mesh's lines.

use gigashot_lanes::{Simd, outlined};
use gigashot_scene::Mesh;
use glam::{DVec3, Vec3};

use super::capsules::{Caps, Capsules, clip, project};
use crate::{
    geometry::{Form, Leaf},
    grid::BIN,
    projection::Window,
    stage::Placed,
    visibility::Buffer,
};

/// A line is three strokes: one for each cap, and its body. As one, its colours would run on past its ends.
pub const PARTS: u32 = 3;
pub const BODY: u32 = 2;
/// The factor on a depth that puts it just behind, past any tie.
const BEHIND: f32 = 1.0 - 1e-6;

/// A line's vertices, and their positions.
#[inline(always)]
pub fn ends(mesh: &Mesh, line: u32) -> ([usize; 2], [DVec3; 2]) {
    let indices = mesh.indices().unwrap_or_default();
    let vertices = each!(end in 2 => indices[2 * line as usize + end] as usize);
    (vertices, each!(end in 2 => Vec3::from(mesh.positions[vertices[end]]).as_dvec3()))
}

/// Draws the parts of a leaf's lines where no form in `keep` is negative.
#[inline(never)]
pub fn draw<S: Simd>(
    simd: S,
    (placed, leaf): (&Placed<'_>, Leaf),
    (window, keep): (&Window, &[Form]),
    capsules: &mut Capsules,
    buffer: &mut Buffer,
) {
    outlined!(simd, {
        let sides = window.sides([BIN; 2], capsules.pen.reach());
        for place in leaf.first..leaf.first + leaf.count {
            let line = placed.shape.order.get(place as usize).copied().unwrap_or(place);
            let (ends, number) = (ends(placed.mesh, line).1, line.wrapping_mul(PARTS));
            let Some(shares) = clip(ends, sides.iter().chain(keep)) else { continue };
            let spots @ [from, to] = each!(end in 2 => project(window, ends, shares[end]));
            if shares == [0.0, 1.0] && (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) < 1.0 {
                capsules.add(simd, spots, Caps::Round, number, buffer);
                continue;
            }
            capsules.add(simd, spots, Caps::Flat, number.wrapping_add(BODY), buffer);
            // A dot on the nearer end would cover some of the body. So that cap is the whole line, just behind it.
            let near = usize::from(to[2] > from[2]);
            let behind = each!(end in 2 => [spots[end][0], spots[end][1], spots[end][2] * BEHIND]);
            capsules.add(simd, [spots[1 - near]; 2], Caps::Round, number.wrapping_add(1 - near as u32), buffer);
            capsules.add(simd, behind, Caps::Round, number.wrapping_add(near as u32), buffer);
        }
    })
}
