//! What lies across each edge of a mesh. Vertices in one place count as one, however the file split them.

use std::sync::Arc;

use gigashot_scene::Mesh;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::Stage;

/// The bend of an edge within a plane, or of a triangle without area.
pub const FLAT: u8 = 0;
/// Faces whose normals have at least this cosine lie in one plane. Any true bend may be a silhouette.
const IN_PLANE: f64 = 1.0 - 1e-12;
/// Of the triangles on one edge, a partner is chosen among this many.
const MOST_PARTNERS: usize = 8;
/// Triangles or vertices in one task.
const RUN: usize = 4096;

/// A triangle's edges, each named by the corner that it starts from.
#[derive(Clone, Copy, Default)]
pub struct Edges {
    /// The far corner of the triangle across it. With none there, the triangle's own, as if it were folded back.
    pub across: [u32; 3],
    /// [`FLAT`], or one more than the degrees by which the shaded surface bends there.
    pub bends: [u8; 3],
    /// A bit for each edge that this triangle draws where both on it could.
    pub leads: u8,
}

/// One entry a triangle.
pub struct Adjacency(pub Vec<Edges>);

impl Adjacency {
    /// For each mesh whose triangles are placed. Built on the first call.
    pub fn of_stage(stage: &Stage) -> Arc<[Option<Self>]> {
        // Built outside the cell's lock: a rayon thread that waits may take up another picture of the same stage.
        stage.adjacency.get().cloned().unwrap_or_else(|| {
            let meshes = stage.scene().meshes().par_iter().zip(&stage.shapes);
            let built: Vec<_> = meshes.map(|(mesh, shape)| shape.as_ref().and_then(|_| Self::new(mesh))).collect();
            stage.adjacency.get_or_init(|| built.into()).clone()
        })
    }

    fn new(mesh: &Mesh) -> Option<Self> {
        u32::try_from(3 * mesh.triangles.len()).ok()?;
        let index = Index::new(mesh);
        Some(Self((0..mesh.triangles.len()).into_par_iter().with_min_len(RUN).map(|at| index.edges(at)).collect()))
    }
}

/// A mesh's edges, listed under the lesser of their two vertices.
struct Index<'a> {
    mesh: &'a Mesh,
    /// Each corner's vertex, or an earlier one in the same place.
    welded: Vec<[u32; 3]>,
    /// Where each vertex's list starts.
    starts: Vec<u32>,
    /// The greater vertex in the upper half, and three times the triangle plus the edge in the lower; each list sorted.
    entries: Vec<u64>,
}

impl<'a> Index<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let welded = weld(mesh);
        let edges = || {
            (0..).zip(&welded).flat_map(|(triangle, &[a, b, c]): (u32, _)| {
                [(a, b, 0), (b, c, 1), (c, a, 2)]
                    .map(|(from, to, edge)| (from.min(to) as usize, from.max(to), 3 * triangle + edge))
            })
        };
        let vertices = welded.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
        let mut starts = vec![0_u32; vertices + 1];
        edges().for_each(|(lesser, ..)| starts[lesser] += 1);
        starts.iter_mut().fold(0, |sum, end| {
            *end += sum;
            *end
        });
        let mut entries = vec![0; 3 * welded.len()];
        edges().for_each(|(lesser, greater, edge)| {
            starts[lesser] -= 1;
            entries[starts[lesser] as usize] = u64::from(greater) << 32 | u64::from(edge);
        });
        starts.windows(2).for_each(|ends| entries[ends[0] as usize..ends[1] as usize].sort_unstable());
        Self { mesh, welded, starts, entries }
    }

    fn edges(&self, triangle: usize) -> Edges {
        let (corners, welded) = (self.mesh.triangles[triangle], self.welded[triangle]);
        let mut edges = Edges { across: [corners[2], corners[0], corners[1]], ..Edges::default() };
        let Some(normal) = self.normal(triangle) else { return edges };
        for edge in 0..3 {
            let (from, to) = (welded[edge], welded[(edge + 1) % 3]);
            let (lesser, greater) = (from.min(to) as usize, u64::from(from.max(to)));
            let list = &self.entries[self.starts[lesser] as usize..self.starts[lesser + 1] as usize];
            let list = list[list.partition_point(|entry| entry >> 32 < greater)..].iter().take(MOST_PARTNERS);
            let others = list.take_while(|&entry| entry >> 32 == greater).map(|&entry| entry as u32 as usize);
            // The partner is the one that bends least. One that is wound the wrong way is turned over.
            let (mut best, mut partners) = (None::<(f64, usize, bool)>, 0);
            for other in others.filter(|other| other / 3 != triangle) {
                let Some(other_normal) = self.normal(other / 3) else { continue };
                let is_turned = self.welded[other / 3][other % 3] == from;
                let cosine = normal.dot(other_normal) * if is_turned { -1.0 } else { 1.0 };
                best = best.filter(|best| best.0 >= cosine).or(Some((cosine, other, is_turned)));
                partners += 1;
            }
            let Some((cosine, other, is_turned)) = best else {
                (edges.bends[edge], edges.leads) = (u8::MAX, edges.leads | 1 << edge);
                continue;
            };
            let theirs = each!(at in 3 => self.mesh.triangles[other / 3][(other + at) % 3]);
            edges.across[edge] = theirs[2];
            edges.leads |= u8::from(partners > 1 || triangle < other / 3) << edge;
            if cosine < IN_PLANE {
                let ours = [corners[edge], corners[(edge + 1) % 3]];
                let shaded =
                    self.shaded_cosine(ours, if is_turned { [theirs[0], theirs[1]] } else { [theirs[1], theirs[0]] });
                edges.bends[edge] = 1 + degrees(cosine.max(shaded));
            }
        }
        edges
    }

    fn normal(&self, triangle: usize) -> Option<DVec3> {
        let [a, b, c] = self.mesh.triangles[triangle].map(|at| Vec3::from(self.mesh.positions[at as usize]).as_dvec3());
        (b - a).cross(c - a).try_normalize()
    }

    /// The cosine between the normals on the two sides of an edge, at the end where they differ most; -1 without any.
    fn shaded_cosine(&self, ours: [u32; 2], theirs: [u32; 2]) -> f64 {
        let Some(normals) = &self.mesh.normals else { return -1.0 };
        let [first, second] = each!(end in 2 => {
            let [ours, theirs] = [ours[end], theirs[end]].map(|at| Vec3::from(normals[at as usize]).as_dvec3());
            (ours.dot(theirs) / (ours.length_squared() * theirs.length_squared()).sqrt()).max(-1.0)
        });
        first.min(second)
    }
}

fn degrees(cosine: f64) -> u8 {
    libm::acosf(cosine.clamp(-1.0, 1.0) as f32).to_degrees().round() as u8
}

/// The triangles, with a number for each place instead of each vertex.
fn weld(mesh: &Mesh) -> Vec<[u32; 3]> {
    // Meshes may share one long array of positions.
    let corners = mesh.triangles.as_flattened();
    let (first, last) = corners.iter().fold((u32::MAX, 0), |(first, last), &at| (first.min(at), last.max(at)));
    let place = |vertex: u32| {
        // Adding zero turns -0 into 0.
        let bits = mesh.positions[vertex as usize].map(|value| (value + 0.0).to_bits());
        bits.into_iter().fold(0, |key, bits| key << 32 | u128::from(bits)) << 32 | u128::from(vertex - first)
    };
    let mut places: Vec<u128> = (first..last + 1).into_par_iter().with_min_len(RUN).map(place).collect();
    places.par_sort_unstable();
    let mut numbers = vec![0; places.len()];
    for same in places.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|&key| numbers[key as u32 as usize] = same[0] as u32);
    }
    drop(places);
    mesh.triangles
        .par_iter()
        .with_min_len(RUN)
        .map(|corners| corners.map(|at| numbers[(at - first) as usize]))
        .collect()
}
