//! MikkTSpace tangents, for meshes whose materials need tangents and that have none.
//!
//! A vertex's tangent is the mean of its triangles', each laid into the vertex's plane and weighted by its angle there.
//! Equal vertices count as one, and mirrored triangles are kept apart from the others. It is written here because the
//! libraries run on one thread, take quadratic time on a fan, or round differently from one CPU to the next.

mod shares;
mod twins;

use gigashot_lanes::{Isa, LANES, dispatch};
use glam::Vec3;
use rayon::prelude::*;

use self::shares::Shares;
use crate::{Array, Material, Mesh};

/// Items in one task, and in one that does next to nothing with each.
const TASK: usize = 1 << 10;
const LONG_TASK: usize = 1 << 15;

/// The vertices that tangents are made from.
struct Vertices<'a> {
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    /// Rows of the matrix that takes a step in UV to one in the normal map.
    to_map: [[f32; 2]; 2],
}

/// What each vertex has from its plain and from its mirrored triangles: their tangents, and last a number that is 0 only
/// if there are none. Most meshes have only one kind, and the other's list is then empty.
type Sums = [Vec<[f32; 4]>; 2];

/// MikkTSpace tangents for a mesh that has none. The renderer makes them when a picture first needs them.
#[derive(Clone, Debug)]
pub struct Tangents {
    values: Vec<[f32; 4]>,
    /// The mesh's, as indices into those.
    triangles: Array<[u32; 3]>,
}

impl Tangents {
    /// `None` unless the mesh has triangles, normals and UVs but no tangents, and the material has a normal map or
    /// anisotropy. Works on rayon's current pool.
    pub fn generate(mesh: &Mesh, material: &Material) -> Option<Self> {
        let set = material.tangent_uv_set().filter(|_| mesh.tangents.is_none() && !mesh.triangles.is_empty())?;
        let (mut positions, mut triangles) = (mesh.positions.clone(), mesh.triangles.clone());
        let (mut normals, mut uvs) = (mesh.normals.clone()?, mesh.uvs[set].clone()?);
        // Many meshes may share one large array of vertices, and each must pay for its own alone.
        if positions.len() > mesh.corner_count() {
            let used;
            (used, triangles) = renumbered(&triangles);
            (positions, normals, uvs) = (pick(&positions, &used), pick(&normals, &used), pick(&uvs, &used));
        }
        let map = material.normal_map.or(material.layers().clearcoat_normal.map);
        let to_map = map.map_or([[1.0, 0.0], [0.0, 1.0]], |map| map.transform.map(|[u, v, _]| [u as f32, v as f32]));
        Self::of(&Vertices { positions: &positions, normals: &normals, uvs: &uvs, to_map }, triangles)
    }

    /// At each corner of a triangle, the direction of rising U and the sign of the bitangent.
    #[inline]
    pub fn at(&self, triangle: usize) -> [[f32; 4]; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.values[a as usize], self.values[b as usize], self.values[c as usize]]
    }

    fn of(vertices: &Vertices<'_>, triangles: Array<[u32; 3]>) -> Option<Self> {
        let ((mut sums, mirrored), twins) = rayon::join(|| sum(vertices, &triangles), || twins::find(vertices));
        sums.iter_mut().filter(|sums| !sums.is_empty()).for_each(|sums| join_twins(sums, &twins));

        let tangent = |vertex: usize, sum: &[f32; 4], is_mirrored: bool| {
            let any = || Vec3::from(vertices.normals[vertex]).normalize_or(Vec3::Z).any_orthonormal_vector();
            let Vec3 { x, y, z } = Vec3::from_slice(sum).try_normalize().unwrap_or_else(any);
            [x, y, z, if is_mirrored { -1.0 } else { 1.0 }]
        };
        // A vertex on a mirror's seam serves the plain side, and a copy of it serves the other.
        let count = vertices.uvs.len() as u32;
        let on_both = (0..count).zip(sums[0].iter().zip(&sums[1])).filter(|(_, (a, b))| a[3] != 0.0 && b[3] != 0.0);
        let seam = Vec::from_iter(on_both.map(|(vertex, _)| vertex));
        u32::try_from(count as usize + seam.len()).ok()?;
        // The sums of the first side that has any turn into the tangents.
        let first = usize::from(sums[0].is_empty());
        let mut values = std::mem::take(&mut sums[first]);
        values.par_iter_mut().enumerate().with_min_len(TASK).for_each(|(vertex, value)| {
            let [plain, mirrored] = match first {
                0 => [*value, sums[1].get(vertex).copied().unwrap_or_default()],
                _ => [[0.0; 4], *value],
            };
            // One that only triangles without area use goes by its twins.
            let is_mirrored = plain[3] == 0.0 && (mirrored[3] != 0.0 || (plain == [0.0; 4] && mirrored != [0.0; 4]));
            *value = tangent(vertex, if is_mirrored { &mirrored } else { &plain }, is_mirrored);
        });
        values.reserve_exact(seam.len());
        values.par_extend(seam.par_iter().map(|&vertex| tangent(vertex as usize, &sums[1][vertex as usize], true)));
        if seam.is_empty() {
            return Some(Self { values, triangles });
        }
        let copy = |vertex: u32| seam.binary_search(&vertex).map_or(vertex, |place| count + place as u32);
        let triangles = triangles.par_iter().zip(&mirrored).with_min_len(TASK);
        let triangles = triangles.map(|(&corners, &is_mirrored)| if is_mirrored { corners.map(copy) } else { corners });
        Some(Self { values, triangles: triangles.collect::<Vec<_>>().into() })
    }
}

/// Each vertex's sums, and whether each triangle is mirrored.
fn sum(vertices: &Vertices<'_>, triangles: &[[u32; 3]]) -> (Sums, Vec<bool>) {
    // All give the same bits, so a wrong choice is left for the renderer to report.
    let isa = Isa::selected().unwrap_or_else(|_| Isa::available()[0]);
    // Written out, since pages that are first read and then written fault twice.
    let zeros = || rayon::iter::repeat_n([0.0; 4], vertices.uvs.len()).with_min_len(LONG_TASK).collect();
    let (mut sums, mut mirrored) = (Sums::default(), Vec::with_capacity(triangles.len()));
    let round = 4 * TASK * rayon::current_num_threads();
    let mut shares = vec![Shares::default(); triangles.len().min(round).div_ceil(LANES)];
    for round in triangles.chunks(round) {
        shares.par_chunks_mut(TASK / LANES).zip(round.par_chunks(TASK)).for_each(|(shares, triangles)| {
            dispatch!(isa, simd => for (shares, triangles) in shares.iter_mut().zip(triangles.chunks(LANES)) {
                *shares = shares::of(simd, vertices, triangles);
            });
        });
        // Added in one order, so that the threads cannot change the rounding.
        for (triangles, shares) in round.chunks(LANES).zip(&shares) {
            for (lane, corners) in triangles.iter().enumerate() {
                let is_mirrored = shares[0][lane][3] < 0.0;
                mirrored.push(is_mirrored);
                let sums = &mut sums[usize::from(is_mirrored)];
                if sums.is_empty() {
                    *sums = zeros();
                }
                for corner in 0..3 {
                    let (sum, share) = (&mut sums[corners[corner] as usize], shares[corner][lane]);
                    *sum = [sum[0] + share[0], sum[1] + share[1], sum[2] + share[2], sum[3] + share[3]];
                }
            }
        }
    }
    (sums, mirrored)
}

/// Gives equal vertices the sum of all their tangents.
fn join_twins(sums: &mut [[f32; 4]], twins: &[[u32; 2]]) {
    let mut each = |change: fn(&mut f32, &mut f32)| {
        for pair in twins {
            let [first, twin] =
                sums.get_disjoint_mut(pair.map(|vertex| vertex as usize)).expect("twins are two vertices");
            first[..3].iter_mut().zip(twin).for_each(|(first, twin)| change(first, twin));
        }
    };
    each(|first, twin| *first += *twin);
    each(|first, twin| *twin = *first);
}

/// The vertices that are used, and the triangles as indices into those.
fn renumbered(triangles: &[[u32; 3]]) -> (Vec<u32>, Array<[u32; 3]>) {
    let mut used = triangles.as_flattened().to_vec();
    used.par_sort_unstable();
    used.dedup();
    let renumber = |corners: &[u32; 3]| corners.map(|vertex| used.partition_point(|&other| other < vertex) as u32);
    let triangles: Vec<_> = triangles.par_iter().with_min_len(TASK).map(renumber).collect();
    (used, triangles.into())
}

fn pick<T: Copy + Send + Sync + 'static>(values: &[T], vertices: &[u32]) -> Array<T> {
    vertices.par_iter().with_min_len(LONG_TASK).map(|&vertex| values[vertex as usize]).collect::<Vec<T>>().into()
}
