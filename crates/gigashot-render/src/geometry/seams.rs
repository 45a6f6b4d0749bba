//! The vertices at which a mesh is broken: on its borders, and where its attributes jump.

use gigashot_scene::Mesh;

/// Whether a mesh's seams are worth finding. A lit one must have normals, and share enough of its vertices that most
/// triangles may be clear of them.
#[inline(always)]
pub fn may_make_sheets(mesh: &Mesh, is_lit: bool) -> bool {
    !is_lit || mesh.normals.is_some() && 4 * mesh.positions.len() <= 3 * mesh.triangles.len()
}

pub struct Seams {
    /// A bit for each triangle with a corner on one.
    bits: Vec<u64>,
}

impl Seams {
    /// In a closed fan around a vertex, each neighbour follows it once and comes before it once.
    pub fn new(mesh: &Mesh) -> Self {
        // Many meshes may share one array of vertices.
        let ends = |(first, last): (u32, u32), &vertex: &u32| (first.min(vertex), last.max(vertex));
        let (first, last) = match mesh.triangles.as_flattened() {
            corners if corners.len() >= mesh.positions.len() => (0, mesh.positions.len() as u32 - 1),
            corners => corners.iter().fold((u32::MAX, 0), ends),
        };
        let mut balances = vec![0_u32; last.saturating_sub(first) as usize + 1];
        for &[a, b, c] in mesh.triangles.iter() {
            for [vertex, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                let balance = &mut balances[(vertex - first) as usize];
                *balance = balance.wrapping_add(next).wrapping_sub(previous);
            }
        }
        let touches =
            |corners: &[u32; 3]| corners.iter().fold(0, |any, vertex| any | balances[(vertex - first) as usize]) != 0;
        let word = |triangles: &[[u32; 3]]| {
            triangles.iter().rev().fold(0, |word, corners| word << 1 | u64::from(touches(corners)))
        };
        Self { bits: mesh.triangles.chunks(64).map(word).collect() }
    }

    /// Whether a triangle has a corner on a seam.
    #[inline(always)]
    pub fn touch(&self, triangle: u32) -> bool {
        self.bits[triangle as usize / 64] >> (triangle % 64) & 1 != 0
    }
}
