//! The vertices at which a mesh is broken: on its borders, and where its attributes jump.

use gigashot_scene::Mesh;

pub struct Seams {
    /// The least vertex in use: many meshes may share one array.
    first: u32,
    /// A bit for each vertex from there on.
    bits: Vec<u64>,
}

impl Seams {
    /// In a closed fan around a vertex, each neighbour follows it once and comes before it once.
    pub fn new(mesh: &Mesh) -> Self {
        let vertices = mesh.triangles.as_flattened().iter();
        let (first, last) =
            vertices.fold((u32::MAX, 0), |(first, last), &vertex| (first.min(vertex), last.max(vertex)));
        let mut balances = vec![0_u32; last.saturating_sub(first) as usize + 1];
        for &[a, b, c] in mesh.triangles.iter() {
            for [vertex, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                let balance = &mut balances[(vertex - first) as usize];
                *balance = balance.wrapping_add(next).wrapping_sub(previous);
            }
        }
        let word =
            |balances: &[u32]| balances.iter().rev().fold(0, |word, &balance| word << 1 | u64::from(balance != 0));
        Self { first, bits: balances.chunks(64).map(word).collect() }
    }

    /// Whether a triangle has a corner on a seam.
    #[inline(always)]
    pub fn touch(&self, triangle: [u32; 3]) -> bool {
        let [a, b, c] = each!(corner in 3 => {
            let vertex = triangle[corner] - self.first;
            self.bits[vertex as usize / 64] >> (vertex % 64)
        });
        (a | b | c) & 1 != 0
    }
}
