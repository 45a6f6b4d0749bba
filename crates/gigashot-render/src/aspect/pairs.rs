//! Joins triangles into flat, convex quadrilaterals, which spares all later stages their diagonals.

use gigashot_scene::{Mesh, Tangents};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

/// A corner of the mesh: three times its triangle, plus its place there.
pub type Corner = usize;
/// The corners of a quadrilateral, in turn. A triangle repeats its last.
pub type Ring = [Corner; 4];

/// In the mesh's size: how far a caster's fourth corner may lie above the plane of the others, which is the rounding of
/// `f32`; and how far a surface's may lie off it.
const CASTER_FLATNESS: f64 = 2e-7;
const SURFACE_FLATNESS: f64 = 1e-13;
/// The least doubled area of each three corners of a caster, and the least share of any three in a surface's area.
const LEAST_AREA: f64 = 1e-9;
const LEAST_SHARE: f64 = 0.05;
/// How far one triangle's UVs, and its other attributes, may be from what the other would give there.
const UV_TOLERANCE: f32 = 2e-6;
const TOLERANCE: f32 = 2e-4;

/// `accept` is given two triangles that share an edge, the first in the first three corners. It may turn the ring.
pub fn join(points: &[DVec3], triangles: &[u32], accept: impl Fn(Ring) -> Option<Ring>) -> Vec<Ring> {
    let hash = |corner: Corner| {
        let mix = |hash: u64, part: f64| (hash ^ part.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        points[corner].to_array().into_iter().fold(0, mix)
    };
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for first in triangles.iter().map(|&triangle| 3 * triangle as usize) {
        let hashes = each!(place in 3 => hash(first + place));
        edges.extend(each!(place in 3 => (hashes[place] ^ hashes[(place + 1) % 3]) << 32 | (first + place) as u64));
    }
    edges.sort_unstable();

    let quad = |pair: &[u64]| {
        let [one, other] = [pair[0], pair[1]].map(|edge| edge as u32 as Corner);
        let is_shared = pair[0] >> 32 == pair[1] >> 32
            && points[one] == points[step(other, 1)]
            && points[step(one, 1)] == points[other];
        let ring = is_shared.then(|| accept([step(one, 1), step(one, 2), one, step(other, 2)]))??;
        Some((!((points[one] - points[other]).length_squared() as f32).to_bits(), [one / 3, other / 3], ring))
    };
    let mut found = Vec::from_iter(edges.windows(2).filter_map(quad));
    // Long edges first: those are diagonals, and would cost the most.
    found.sort_unstable_by_key(|&(shortness, pair, _)| (shortness, pair));
    let (mut is_taken, mut rings) = (vec![false; points.len() / 3], Vec::new());
    for (_, [one, other], ring) in found {
        if !is_taken[one] && !is_taken[other] {
            (is_taken[one], is_taken[other]) = (true, true);
            rings.push(ring);
        }
    }
    let left = triangles.iter().map(|&triangle| triangle as usize).filter(|&triangle| !is_taken[triangle]);
    rings.extend(left.map(|triangle| [0, 1, 2, 2].map(|place| 3 * triangle + place)));
    rings
}

fn step(corner: Corner, by: usize) -> Corner {
    corner - corner % 3 + (corner + by) % 3
}

/// For a sun along the third axis. The plane of the first three corners is never above the triangles, so they do not
/// shadow themselves.
pub fn as_caster(points: &[DVec3], ring: Ring) -> Option<Ring> {
    let turned = |by: usize| each!(at in 4 => ring[(at + by) % 4]);
    let normals = each!(by in 4 => {
        let [a, b, c, _] = turned(by).map(|corner| points[corner]);
        (b - a).cross(c - a)
    });
    let is_convex = normals.iter().all(|normal| normal.z * normals[0].z.signum() > LEAST_AREA);
    let height = |by: usize| normals[by].dot(points[ring[(by + 3) % 4]] - points[ring[by]]) / normals[by].z;
    (0..4).find(|&by| is_convex && (-1e-15..=CASTER_FLATNESS).contains(&height(by))).map(turned)
}

/// For the eye: the larger triangle comes first, and its attributes must hold on the other too.
pub fn as_surface((mesh, generated): (&Mesh, Option<&Tangents>), points: &[DVec3], ring: Ring) -> Option<Ring> {
    let [a, b, c, d] = ring.map(|corner| points[corner]);
    let is_larger = (b - a).cross(c - a).length_squared() >= (d - a).cross(c - a).length_squared();
    let ring = if is_larger { ring } else { [step(ring[3], 2), ring[3], step(ring[3], 1), ring[1]] };
    let [a, b, c, d] = ring.map(|corner| points[corner]);
    let weights = weights([a, b, c], d);
    let is_convex = (1.0 - weights.x - weights.y).min(-weights.x).min(weights.y) > LEAST_SHARE;
    if !(is_convex && (a + (b - a) * weights.x + (c - a) * weights.y - d).abs().max_element() <= SURFACE_FLATNESS) {
        return None;
    }
    let vertex = |corner: Corner| mesh.triangles.as_flattened()[corner] as usize;
    let holds = |value: &dyn Fn(Corner) -> Vec4, tolerance: f32| {
        let [a, b, c] = each!(at in 3 => value(ring[at]));
        let expected = [a + (b - a) * weights.x as f32 + (c - a) * weights.y as f32, a, c];
        (0..3).all(|by| value(step(ring[3], by)).abs_diff_eq(expected[by], tolerance))
    };
    let is_even = mesh
        .uvs
        .iter()
        .flatten()
        .all(|uvs| holds(&|at| (Vec2::from(uvs[vertex(at)]), Vec2::ZERO).into(), UV_TOLERANCE))
        && mesh.normals.iter().all(|normals| holds(&|at| Vec3::from(normals[vertex(at)]).extend(0.0), TOLERANCE))
        && mesh.tangents.iter().all(|tangents| holds(&|at| tangents[vertex(at)].into(), TOLERANCE))
        && generated.is_none_or(|tangents| holds(&|at| tangents.at(at / 3)[at % 3].into(), TOLERANCE))
        && (!mesh.has_colours() || holds(&|at| mesh.colour(vertex(at)).into(), TOLERANCE));
    is_even.then_some(ring)
}

/// The weights of the second and third corner of a ring's first triangle, as the mesh orders them, at the ring's last.
pub fn last_weights(points: &[DVec3], ring: Ring) -> Option<[f32; 2]> {
    let triangle = each!(place in 3 => points[ring[0] - ring[0] % 3 + place]);
    (ring[3] != ring[2]).then(|| weights(triangle, points[ring[3]]).as_vec2().into())
}

fn weights([a, b, c]: [DVec3; 3], point: DVec3) -> DVec2 {
    let normal = (b - a).cross(c - a);
    DVec2::new((point - a).cross(c - a).dot(normal), (b - a).cross(point - a).dot(normal)) / normal.length_squared()
}
