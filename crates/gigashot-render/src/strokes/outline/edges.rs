//! Finds the edges of an instance that are silhouettes or creases.

use gigashot_lanes::{F, I, Mask, Simd};
use glam::{DVec3, Vec3};

use super::adjacency::{Adjacency, FLAT};
use crate::{
    geometry::{Form, Leaf},
    grid::{Sixteen, set_bits},
    material::Program,
    projection::{Projection, Window},
    stage::Placed,
    strokes::capsules::{Spot, clip, project},
    surface::{Anchored, Cutout},
    vector::{Triple, cross, dot},
};

/// A neighbour within this angle of edge-on counts as turned away, so that rounding cannot lose a silhouette.
const EDGE_ON: f32 = 1e-5;
/// An edge of a cut-out surface is drawn if the surface is there at this many of 16 points along it.
const SOLID: u32 = 14;

/// A triangle, and the corner that one of its edges starts from.
pub type Edge = (u32, usize);

pub struct Finder<'a> {
    placed: Placed<'a>,
    adjacency: &'a Adjacency,
    program: &'a Program,
    /// In the mesh's space. The way to it from a point is `eye - point * weight`.
    eye: [f32; 3],
    weight: f32,
    /// The least bend that is a crease.
    crease: i32,
}

impl<'a> Finder<'a> {
    #[inline(always)]
    pub fn new(
        (placed, adjacency): (Placed<'a>, &'a Adjacency),
        program: &'a Program,
        projection: &Projection,
        crease: f64,
    ) -> Self {
        let from_world = placed.transform.inverse();
        let (eye, weight) = match projection.is_perspective {
            true => (from_world.translation, 1.0),
            false => (from_world.transform_vector3(-projection.forward), 0.0),
        };
        Self { placed, adjacency, program, eye: eye.as_vec3().into(), weight, crease: 2 + crease as i32 }
    }

    /// Those of a leaf's edges that would be drawn if nothing hid them.
    #[inline(always)]
    pub fn edges<S: Simd>(&self, simd: S, leaf: Leaf) -> impl Iterator<Item = Edge> + use<S> {
        let Placed { mesh, shape, .. } = self.placed;
        let (mut triangles, mut words) = ([0; 16], [0; 16]);
        let (mut vertices, mut across) = ([[0; 16]; 3], [[0; 16]; 3]);
        for lane in 0..16 {
            let place = leaf.first + (lane as u32).min(leaf.count - 1);
            triangles[lane] = shape.order.get(place as usize).copied().unwrap_or(place);
            let (corners, edges) =
                (mesh.triangles[triangles[lane] as usize], self.adjacency.0[triangles[lane] as usize]);
            words[lane] = i32::from_le_bytes([edges.bends[0], edges.bends[1], edges.bends[2], edges.leads]);
            for corner in 0..3 {
                (vertices[corner][lane], across[corner][lane]) = (corners[corner], edges.across[corner]);
            }
        }
        let (corners, words) = (each!(corner in 3 => self.gather(simd, &vertices[corner])), I::new(simd, words));
        let is_double_sided = self.program.material.double_sided;
        let mut found = [0; 3];
        for (edge, found) in found.iter_mut().enumerate() {
            let (from, beyond) = (corners[edge], self.gather(simd, &across[edge]));
            let [along, ours, theirs] = each!(at in 3 => {
                each!(axis in 3 => [corners[(edge + 1) % 3], corners[(edge + 2) % 3], beyond][at][axis] - from[axis])
            });
            // The normal of the plane through the edge and the eye. At a silhouette both faces lie on one side of it.
            let side = cross(each!(axis in 3 => from[axis].mul_add(-self.weight, self.eye[axis])), along);
            let (is_front, beyond) = (dot(ours, side).gt(0.0), dot(theirs, side));
            let goes_on = is_front.select(-beyond, beyond).gt(size(theirs) * size(side) * EDGE_ON);
            let (bend, leads) = (words >> (8 * edge as u32) & 255, (words & 1 << (24 + edge)).gt(0));
            let is_crease = bend.ge(self.crease);
            let is_drawn: Mask<S> = match is_double_sided {
                true => leads & (!goes_on | is_crease),
                false => is_front & (!goes_on | is_crease & leads),
            };
            *found = (is_drawn & bend.gt(i32::from(FLAT))).bits() & ((1 << leaf.count) - 1);
        }
        (0..3).flat_map(move |edge| set_bits(found[edge]).map(move |lane| (triangles[lane], edge)))
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, vertices: &Sixteen<u32>) -> Triple<S> {
        let positions = &*self.placed.mesh.positions;
        let [x, y, z, _] = F::from_quads(
            simd,
            #[inline(always)]
            |lane| {
                let [x, y, z] = positions[vertices[lane] as usize];
                [x, y, z, 0.0]
            },
        );
        [x, y, z]
    }

    /// The ends of the part of an edge where no plane is negative.
    #[inline(always)]
    pub fn project<'p>(
        &self,
        edge: Edge,
        window: &Window,
        planes: impl Iterator<Item = &'p Form>,
    ) -> Option<[Spot; 2]> {
        let [from, to, _] = self.corners(edge);
        let shares = clip([from, to], planes)?;
        Some(each!(end in 2 => project(window, [from, to], shares[end])))
    }

    /// Whether a cut-out surface reaches its edge, as a wall does and a leaf does not.
    #[inline(always)]
    pub fn is_solid<S: Simd>(&self, simd: S, edge: Edge) -> bool {
        // Coordinates in which the edge runs from (0, 0) to (1, 0), and the third corner is at (0, 1).
        let [from, to, third] = self.corners(edge);
        let (along, aside) = (to - from, third - from);
        let normal = along.cross(aside);
        let [x, y] = [aside.cross(normal), normal.cross(along)]
            .map(|slope| slope / normal.length_squared())
            .map(|slope| Form::new(slope, -slope.dot(from)));
        let anchored = Anchored::new(self.placed.mesh, edge.0, [&x, &y, &Form::new(DVec3::ZERO, 1.0)], [0.0; 2]);
        let points = [F::new(simd, std::array::from_fn(|at| (at as f32 + 0.5) / 16.0)), F::splat(simd, 0.01)];
        let cutout = Cutout::new(&anchored, self.placed.mesh, self.program);
        // A pane is there however faint it is, and a blended leaf fades to nothing.
        let least = if self.program.is_blended() { 0.05 } else { cutout.cutoff };
        cutout.alpha(points).ge(least).bits().count_ones() >= SOLID
    }

    /// An edge's triangle, from the edge's start on.
    #[inline(always)]
    fn corners(&self, (triangle, edge): Edge) -> [DVec3; 3] {
        let (mesh, corners) = (self.placed.mesh, self.placed.mesh.triangles[triangle as usize]);
        each!(at in 3 => Vec3::from(mesh.positions[corners[(edge + at) % 3] as usize]).as_dvec3())
    }
}

#[inline(always)]
fn size<S: Simd>([x, y, z]: Triple<S>) -> F<S> {
    x.abs() + y.abs() + z.abs()
}
