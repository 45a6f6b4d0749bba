//! Where a tract is shaded for a trial, and whether anything could hide between those places.

use gigashot_lanes::{F, Simd};
use glam::{DVec2, Vec2};

use crate::{
    fragments::Tract,
    grid::{CELLS, Sixteen},
    job::Bin,
    material::Role,
    shade::Attributes,
    surface::{Anchored, Offset},
};

/// The rows and columns of the places, as shares of the tract's extent.
const SHARES: [f32; 4] = [0.0, 0.3, 0.7, 1.0];
/// Looking at more texels than this for each stamp would cost more than a wash saves.
const TEXELS_A_STAMP: i32 = 128;

/// Sixteen places on a tract, out to its edges; `None` if it could have detail between them.
#[inline(always)]
pub fn places<S: Simd>(simd: S, bin: Bin<'_, '_>, attributes: &Attributes, tract: &Tract) -> Option<[Sixteen<f32>; 2]> {
    let (surface, corners) = (&bin.fragments.surfaces[tract.surface], tract.corners());
    let (anchored, [[left, top], [right, bottom]]) = (&surface.anchored, corners);
    // Occlusion is blurred over five of its probes.
    if bin.job.probes.as_ref().is_some_and(|probes| (right - left).max(bottom - top) > 4.0 * probes.pitch as f32) {
        return None;
    }
    let rows = F::new(simd, std::array::from_fn(|row| row as f32 / 15.0)).mul_add(bottom - top - 0.25, top + 0.125);
    let [starts, ends] = crossings(anchored, rows, [left, right]);
    let inside = starts.le(ends).bits();
    if inside.count_ones() < 4 {
        return None;
    }
    let [first, last] = [inside.trailing_zeros(), inside.ilog2()].map(|row| rows.array()[row as usize & 15]);
    let [across, down] = each!(axis in 2 => F::new(simd, CELLS[axis].map(|cell| SHARES[cell as usize])));
    let y = down.mul_add(last - first, first);
    let [starts, ends] = crossings(anchored, y, [left, right]);
    let x = starts.lerp(ends, across).clamp(left, right);

    let (program, mesh) = (&bin.job.set.programs[tract.material], bin.visibility.drawn[surface.drawn].placed.mesh);
    if let Some(map) = program.map(Role::BaseColour).filter(|_| program.material.flat_colour.is_none()) {
        let plane = &attributes.uvs[map.channel][tract.surface];
        let [_, edges @ ..] = anchored.uv_edges(mesh, &program.channels[map.channel]);
        let range = uv_range(anchored, each!(row in 3 => Vec2::from_slice(&plane[row])), edges, corners)?;
        let offset = Offset::new(each!(at in 4 => F::splat(simd, anchored.frame[at])), [x, y], true);
        let (_, slopes) = offset.with_slopes(&each!(row in 3 => each!(at in 4 => F::splat(simd, plane[row][at]))));
        if !map.texels.is_even(&map.sampler, range, slopes, TEXELS_A_STAMP * tract.size() as i32) {
            return None;
        }
    }
    Some([x.array(), y.array()])
}

/// Where each row enters and leaves the triangle, between two columns.
#[inline(always)]
fn crossings<S: Simd>(anchored: &Anchored, rows: F<S>, [left, right]: [f32; 2]) -> [F<S>; 2] {
    let ([x, y, tilt @ ..], weights) = (anchored.frame, anchored.weights.map(|weights| weights.as_vec2()));
    // Times the shrinking of perspective, a corner's weight is linear in the image.
    let [second, third] = each!(at in 2 => {
        [weights[0][at], weights[0][at] * tilt[0] + weights[1][at], weights[0][at] * tilt[1] + weights[2][at]]
    });
    let first = each!(term in 3 => [1.0, tilt[0], tilt[1]][term] - second[term] - third[term]);
    let (mut starts, mut ends) = (F::splat(rows.simd(), left), F::splat(rows.simd(), right));
    for [at_anchor, across, down] in [first, second, third] {
        let room = (rows - y).mul_add(down, at_anchor) * (1.0 / across.abs().max(1e-12));
        starts = starts.max(-room + if across > 0.0 { x } else { f32::NEG_INFINITY });
        ends = ends.min(room + if across > 0.0 { f32::INFINITY } else { x });
    }
    [starts, ends]
}

/// The least and greatest UV on a triangle within a box, or a little more. `None` near the triangle's horizon.
#[inline(always)]
fn uv_range(anchored: &Anchored, plane: [Vec2; 3], edges: [DVec2; 2], corners: [[f32; 2]; 2]) -> Option<[[f32; 2]; 2]> {
    let [x, y, tilt @ ..] = anchored.frame;
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for corner in 0..4 {
        let (across, down) = (corners[corner % 2][0] - x, corners[corner / 2][1] - y);
        let shrink = 1.0 + across * tilt[0] + down * tilt[1];
        if shrink < 0.5 {
            return None;
        }
        let change = (plane[1] * across + plane[2] * down) * (1.0 / shrink);
        (low, high) = (low.min(change), high.max(change));
    }
    let first = -(edges[0] * anchored.weights[0].x + edges[1] * anchored.weights[0].y);
    let [a, b, c] = [first, first + edges[0], first + edges[1]].map(|change| change.as_vec2());
    let (low, high) = (low.max(a.min(b).min(c)), high.min(a.max(b).max(c)));
    Some([(plane[0] + low.min(high)).into(), (plane[0] + high.max(low)).into()])
}
