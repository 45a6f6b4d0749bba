//! Indexed triangles with one material.

use rayon::prelude::*;

use crate::{
    Array,
    error::{Result, require},
};

/// Values in one task of a pass over an array: enough to hide the cost of the task.
pub(crate) const CHUNK: usize = 1 << 16;

/// Triangles that share one material. Front faces wind anticlockwise.
///
/// In a scene, there is a triangle, all numbers are finite, indices are in range, and every attribute has one
/// entry a position.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Vertices, in the mesh's own space.
    pub positions: Array<[f32; 3]>,
    /// Three vertex indices a triangle.
    pub triangles: Array<[u32; 3]>,
    /// Without them, or where they are zero, faces are flat.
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

impl Mesh {
    /// Flat-shaded triangles with no other attribute.
    pub fn new(positions: impl Into<Array<[f32; 3]>>, triangles: impl Into<Array<[u32; 3]>>, material: usize) -> Self {
        let (positions, triangles) = (positions.into(), triangles.into());
        Self { positions, triangles, normals: None, tangents: None, uvs: [None, None], colours: None, material }
    }

    /// Checks what a scene promises of its meshes, the material apart.
    pub(crate) fn check(&self) -> Result<()> {
        let count = self.positions.len();
        require!(!self.triangles.is_empty(), "a mesh needs at least one triangle");
        let highest = highest_index(self.triangles.as_flattened());
        require!((highest as usize) < count, "a triangle uses vertex {highest}, but the mesh has {count} positions");
        check_attribute("positions", Some(&self.positions), count)?;
        check_attribute("normals", self.normals.as_ref(), count)?;
        check_attribute("tangents", self.tangents.as_ref(), count)?;
        check_attribute("colours", self.colours.as_ref(), count)?;
        self.uvs.iter().try_for_each(|uvs| check_attribute("UVs", uvs.as_ref(), count))
    }
}

fn check_attribute<const N: usize>(name: &str, values: Option<&Array<[f32; N]>>, count: usize) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    require!(values.len() == count, "the mesh has {} {name} for {count} positions; give one for each", values.len());
    require!(all_finite(values.as_flattened()), "the mesh's {name} hold a NaN or an infinity");
    Ok(())
}

pub(crate) fn highest_index(indices: &[u32]) -> u32 {
    indices.par_chunks(CHUNK).map(|chunk| chunk.iter().fold(0, |highest, &index| highest.max(index))).max().unwrap_or(0)
}

pub(crate) fn all_finite(values: &[f32]) -> bool {
    // No early exit within a chunk, so that the loop is vectorised.
    values.par_chunks(CHUNK).all(|chunk| chunk.iter().fold(true, |finite, value| finite & value.is_finite()))
}
