//! Where a tract is shaded for a trial, and whether anything could hide between those places.

use gigashot_lanes::{F, Simd};
use glam::{DVec2, Vec2, Vec3};

use crate::{
    fragments::Tract,
    grid::Sixteen,
    job::Bin,
    material::Role,
    shade::Attributes,
    surface::{Anchored, Offset},
};

/// A tract must be this many pixels wide on average. Snapping moves a thinner one's samples too far beyond it.
const THINNEST: f32 = 0.25;
/// Looking at more texels than this for each stamp would cost more than a wash saves.
const TEXELS_A_STAMP: i32 = 128;

/// Sixteen places on a tract, the first in its middle; `None` if it could have detail between them.
#[inline(always)]
pub fn places<S: Simd>(simd: S, bin: Bin<'_, '_>, attributes: &Attributes, tract: &Tract) -> Option<[Sixteen<f32>; 2]> {
    let (surface, corners) = (&bin.fragments.surfaces[tract.surface], tract.corners());
    let (anchored, [[left, top], [right, bottom]]) = (&surface.anchored, corners);
    // Occlusion is blurred over five of its probes.
    if bin.job.probes.as_ref().is_some_and(|probes| (right - left).max(bottom - top) > 4.0 * probes.pitch as f32) {
        return None;
    }
    // No sample lies on a stamp's edge, and the bin's far edges are past its probes.
    let inner = [[left + 0.03, top + 0.03], [right - 0.03, bottom - 0.03]];
    let places = Polygon::new(anchored, inner).spread()?;

    let (program, mesh) = (&bin.job.set.programs[tract.material], bin.visibility.drawn[surface.drawn].placed.mesh);
    if let Some(map) =
        program.map(Role::BaseColour).filter(|_| program.material.flat_colour.is_none() && surface.swatch.is_none())
    {
        let plane = &attributes.uvs[map.channel][tract.surface];
        let [_, edges @ ..] = anchored.uv_edges(mesh, &program.channels[map.channel]);
        let range = uv_range(anchored, each!(row in 3 => Vec2::from_slice(&plane[row])), edges, corners)?;
        let offset = Offset::new(
            each!(at in 4 => F::splat(simd, anchored.frame[at])),
            each!(axis in 2 => F::new(simd, places[axis])),
            true,
        );
        let (_, slopes) = offset.with_slopes(&each!(row in 3 => each!(at in 2 => F::splat(simd, plane[row][at]))));
        if !map.texels.is_even(&map.sampler, range, slopes, TEXELS_A_STAMP * tract.size() as i32) {
            return None;
        }
    }
    Some(places)
}

/// The part of a triangle that lies in a box.
struct Polygon {
    corners: [Vec2; 8],
    count: usize,
}

impl Polygon {
    #[inline(always)]
    fn new(anchored: &Anchored, [[left, top], [right, bottom]]: [[f32; 2]; 2]) -> Self {
        let ([x, y, tilt @ ..], weights) = (anchored.frame, each!(row in 3 => anchored.weights[row].as_vec2()));
        // Times the shrinking of perspective, a corner's weight is linear in the image.
        let [second, third] = each!(at in 2 => Vec2::from(tilt).extend(1.0) * weights[0][at] + Vec3::new(weights[1][at], weights[2][at], 0.0));
        let corners =
            std::array::from_fn(|at| Vec2::new([left, right, right, left][at % 4], [top, bottom][at / 2 % 2]));
        let mut polygon = Self { corners, count: 4 };
        let ring = anchored.ring();
        for side in (0..4).filter(|&side| side != 2 || anchored.fourth.is_some()) {
            let inward = (ring[(side + 1) % 4] - ring[side]).perp();
            let edge = second * inward.x + third * inward.y - Vec2::from(tilt).extend(1.0) * inward.dot(ring[side]);
            let (old, mut count) = (polygon.corners, 0);
            let values = old.map(|corner| (corner.x - x) * edge.x + (corner.y - y) * edge.y + edge.z);
            let mut last = polygon.count.wrapping_sub(1) % 8;
            for at in 0..polygon.count.min(8) {
                polygon.corners[count % 8] = old[last].lerp(old[at], values[last] / (values[last] - values[at]));
                count += usize::from((values[last] < 0.0) != (values[at] < 0.0));
                polygon.corners[count % 8] = old[at];
                (count, last) = (count + usize::from(values[at] >= 0.0), at);
            }
            // One that cuts off every corner of the box has too many.
            polygon.count = count % 8;
        }
        polygon
    }

    /// Its middle, its corners, the middles of its sides, and then places between the first and each of the others.
    #[inline(always)]
    fn spread(&self) -> Option<[Sixteen<f32>; 2]> {
        let (corners, mut places) = (&self.corners[..self.count], [Vec2::ZERO; 16]);
        let (mut last, mut area, mut length) = (*corners.last()?, 0.0, 0.0);
        for (at, &corner) in corners.iter().enumerate() {
            (places[1 + at], places[1 + self.count + at]) = (corner, corner.midpoint(last));
            places[0] += corner;
            area += (last - corners[0]).perp_dot(corner - last);
            length += (corner - last).abs().max_element();
            last = corner;
        }
        if !(area > THINNEST * length && area.is_finite()) {
            return None;
        }
        places[0] /= self.count as f32;
        for at in 1 + 2 * self.count..16 {
            places[at] = places[0].lerp(places[at - 2 * self.count], 0.55);
        }
        Some(each!(axis in 2 => places.map(|place| place[axis])))
    }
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
    let (ring, edges) = (anchored.ring(), edges.map(|edge| edge.as_vec2()));
    let [a, b, c, d] = ring.map(|weights| first.as_vec2() + edges[0] * weights.x + edges[1] * weights.y);
    let (low, high) = (low.max(a.min(b).min(c.min(d))), high.min(a.max(b).max(c.max(d))));
    Some([(plane[0] + low.min(high)).into(), (plane[0] + high.max(low)).into()])
}
