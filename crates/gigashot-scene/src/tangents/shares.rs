//! What each triangle adds to the tangents at its corners, for sixteen at once.

use gigashot_lanes::{F, LANES, Simd};

use super::Vertices;

/// By corner and triangle: the tangent times the corner's angle, and then 1 for a plain triangle, -1 for a mirrored
/// one. All zero for one without area.
pub(super) type Shares = [[[f32; 4]; LANES]; 3];

type Triple<S> = [F<S>; 3];

#[derive(Clone, Copy)]
struct Corner<S: Simd> {
    position: Triple<S>,
    normal: Triple<S>,
    /// In the normal map.
    uv: [F<S>; 2],
}

/// Takes from 1 to 16 triangles.
#[inline(always)]
pub(super) fn of<S: Simd>(simd: S, vertices: &Vertices<'_>, triangles: &[[u32; 3]]) -> Shares {
    let a = corner(simd, vertices, triangles, 0);
    let b = corner(simd, vertices, triangles, 1);
    let c = corner(simd, vertices, triangles, 2);
    let edges = [minus(b.position, a.position), minus(c.position, b.position), minus(a.position, c.position)];
    let (first, second) = ([b.uv[0] - a.uv[0], b.uv[1] - a.uv[1]], [c.uv[0] - a.uv[0], c.uv[1] - a.uv[1]]);
    let turn = first[0] * second[1] - first[1] * second[0];
    let shortest = dot(edges[0], edges[0]).min(dot(edges[1], edges[1])).min(dot(edges[2], edges[2]));
    let (zero, one) = (F::splat(simd, 0.0), F::splat(simd, 1.0));
    // V runs down the image, so a plain mapping turns the other way from its triangle.
    let side = (turn.abs().gt(0.0) & shortest.gt(0.0)).select(turn.lt(0.0).select(one, -one), zero);
    let tangent = minus(times(edges[0], second[1] * -side), times(edges[2], first[1] * side));
    [
        share(a.normal, tangent, [edges[2], edges[0]], side),
        share(b.normal, tangent, [edges[0], edges[1]], side),
        share(c.normal, tangent, [edges[1], edges[2]], side),
    ]
}

#[inline(always)]
fn corner<S: Simd>(simd: S, vertices: &Vertices<'_>, triangles: &[[u32; 3]], corner: usize) -> Corner<S> {
    let mut quads = [[[0.0; 4]; LANES]; 2];
    for (lane, triangle) in triangles.iter().enumerate().take(LANES) {
        let at = triangle[corner] as usize;
        let ([x, y, z], [i, j, k], [u, v]) = (vertices.positions[at], vertices.normals[at], vertices.uvs[at]);
        (quads[0][lane], quads[1][lane]) = ([x, y, z, u], [i, j, k, v]);
    }
    let [x, y, z, u] = F::from_quads(
        simd,
        #[inline(always)]
        |lane| quads[0][lane],
    );
    let [i, j, k, v] = F::from_quads(
        simd,
        #[inline(always)]
        |lane| quads[1][lane],
    );
    let [across, down] = vertices.to_map;
    Corner { position: [x, y, z], normal: [i, j, k], uv: [u * across[0] + v * across[1], u * down[0] + v * down[1]] }
}

/// `edges` arrive at the corner and leave it.
#[inline(always)]
fn share<S: Simd>(normal: Triple<S>, tangent: Triple<S>, edges: [Triple<S>; 2], side: F<S>) -> [[f32; 4]; LANES] {
    let across = times(normal, dot(normal, normal).max(f32::MIN_POSITIVE).recip());
    let tangent = minus(tangent, times(across, dot(normal, tangent)));
    let arriving = minus(edges[0], times(across, dot(normal, edges[0])));
    let leaving = minus(edges[1], times(across, dot(normal, edges[1])));
    let cosine = -dot(arriving, leaving) / (dot(arriving, arriving).sqrt() * dot(leaving, leaving).sqrt());
    let weight = arc_cosine(cosine) / dot(tangent, tangent).sqrt();
    // Neither holds of a NaN.
    let is_usable = cosine.abs().lt(2.0) & weight.lt(f32::MAX) & weight.gt(0.0);
    let ([x, y, z], zero) = (times(tangent, weight), F::splat(side.simd(), 0.0));
    F::to_quads([is_usable.select(x, zero), is_usable.select(y, zero), is_usable.select(z, zero), side])
}

/// Within 0.0001.
#[inline(always)]
fn arc_cosine<S: Simd>(cosine: F<S>) -> F<S> {
    let x = cosine.abs().min(1.0);
    let angle = (-x + 1.0).sqrt() * (((x * -0.018_729_3 + 0.074_261) * x - 0.212_114_4) * x + 1.570_728_8);
    cosine.lt(0.0).select(-angle + std::f32::consts::PI, angle)
}

#[inline(always)]
fn minus<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn times<S: Simd>(a: Triple<S>, factor: F<S>) -> Triple<S> {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
fn dot<S: Simd>(a: Triple<S>, b: Triple<S>) -> F<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
