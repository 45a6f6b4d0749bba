//! Indexed triangles with one material.

use crate::Array;

/// Triangles that share one material. Front faces wind anticlockwise.
///
/// In a scene, positions are finite, indices are in range, and every attribute has one entry a position.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Vertices, in the mesh's own space.
    pub positions: Array<[f32; 3]>,
    /// Three vertex indices a triangle.
    pub triangles: Array<[u32; 3]>,
    /// Without them, or where they are zero or not finite, faces are flat.
    pub normals: Option<Array<[f32; 3]>>,
    /// The direction of rising U, and the sign of the bitangent.
    pub tangents: Option<Array<[f32; 4]>>,
    /// Two sets of texture coordinates.
    pub uvs: [Option<Array<[f32; 2]>>; 2],
    /// Linear RGBA that multiplies the base colour.
    pub colours: Option<Array<[f32; 4]>>,
    /// Index into the scene's materials.
    pub material: usize,
}
