//! Triangles, lines or points with one material.

use std::{ops::Range, sync::LazyLock};

use rayon::prelude::*;

use crate::{
    Array,
    error::{Result, require},
};

/// Values in one task of a pass over an array: enough to hide the cost of the task.
pub(crate) const CHUNK: usize = 1 << 16;

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| crate::srgb::to_linear(code as f64 / 255.0) as f32));

/// Triangles, lines or points that share one material. Front faces wind anticlockwise.
///
/// In a scene, there is something to draw, all numbers are finite, indices are in range, and every attribute has one
/// entry a position.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Vertices, in the mesh's own space.
    pub positions: Array<[f32; 3]>,
    /// Three vertex indices a triangle.
    pub triangles: Array<[u32; 3]>,
    /// What is drawn instead of triangles, of which there are then none.
    pub marks: Option<Marks>,
    /// Without them, or where they are zero, faces are flat. Lines and points are not lit without them.
    pub normals: Option<Array<[f32; 3]>>,
    /// The direction of rising U, and the sign of the bitangent. Without them, see [`crate::Tangents`].
    pub tangents: Option<Array<[f32; 4]>>,
    /// Two sets of texture coordinates.
    pub uvs: [Option<Array<[f32; 2]>>; 2],
    /// Linear RGBA that multiplies the base colour.
    pub colours: Option<Array<[f32; 4]>>,
    /// The same in a quarter of the memory, as sRGB bytes with a linear alpha. Read only without `colours`.
    pub srgb_colours: Option<Array<[u8; 4]>>,
    /// Index into the scene's materials.
    pub material: usize,
}

/// Shapes without an area of their own. The picture gives them a width.
#[derive(Clone, Debug)]
pub enum Marks {
    /// Two vertex indices a line.
    Lines(Array<[u32; 2]>),
    /// The vertices with these indices, or else all of them.
    Points(Option<Array<u32>>),
}

impl Mesh {
    /// Flat-shaded triangles with no other attribute.
    pub fn new(positions: impl Into<Array<[f32; 3]>>, triangles: impl Into<Array<[u32; 3]>>, material: usize) -> Self {
        let (positions, triangles) = (positions.into(), triangles.into());
        let (marks, normals, tangents, uvs, colours, srgb_colours) = Default::default();
        Self { positions, triangles, marks, normals, tangents, uvs, colours, srgb_colours, material }
    }

    /// Straight lines between pairs of vertices.
    pub fn lines(positions: impl Into<Array<[f32; 3]>>, lines: impl Into<Array<[u32; 2]>>, material: usize) -> Self {
        Self { marks: Some(Marks::Lines(lines.into())), ..Self::new(positions, [], material) }
    }

    /// A point at every vertex.
    pub fn points(positions: impl Into<Array<[f32; 3]>>, material: usize) -> Self {
        Self { marks: Some(Marks::Points(None)), ..Self::new(positions, [], material) }
    }

    /// How many lines it draws.
    pub fn line_count(&self) -> usize {
        if let Some(Marks::Lines(lines)) = &self.marks { lines.len() } else { 0 }
    }

    /// How many points it draws.
    pub fn point_count(&self) -> usize {
        if let Some(Marks::Points(_)) = &self.marks { self.corner_count() } else { 0 }
    }

    /// The vertex at each corner of each triangle, line or point; `None` if that is every vertex in turn.
    #[inline]
    pub fn indices(&self) -> Option<&[u32]> {
        match &self.marks {
            None => Some(self.triangles.as_flattened()),
            Some(Marks::Lines(lines)) => Some(lines.as_flattened()),
            Some(Marks::Points(indices)) => indices.as_deref(),
        }
    }

    /// Three for each triangle, two for each line, or one for each point.
    pub fn corner_count(&self) -> usize {
        self.indices().map_or(self.positions.len(), <[u32]>::len)
    }

    /// The positions of those corners in a range that exist. Vertices that nothing uses are not among them.
    #[inline]
    pub fn corners(&self, range: Range<usize>) -> impl Iterator<Item = [f32; 3]> {
        let (positions, count) = (&*self.positions, self.corner_count());
        let range = range.start.min(count)..range.end.min(count);
        let (indices, in_turn): (&[u32], &[[f32; 3]]) = match self.indices() {
            Some(indices) => (&indices[range], &[]),
            None => (&[], &positions[range]),
        };
        indices.iter().map(|&index| positions[index as usize]).chain(in_turn.iter().copied())
    }

    /// Whether it has vertex colours of either kind.
    pub fn has_colours(&self) -> bool {
        self.colours.is_some() || self.srgb_colours.is_some()
    }

    /// A vertex's linear RGBA, or white.
    #[inline]
    pub fn colour(&self, vertex: usize) -> [f32; 4] {
        match (&self.colours, &self.srgb_colours) {
            (Some(colours), _) => colours[vertex],
            (None, Some(colours)) => {
                let ([red, green, blue, alpha], linear) = (colours[vertex], &*LINEAR);
                [linear[red as usize], linear[green as usize], linear[blue as usize], f32::from(alpha) / 255.0]
            }
            (None, None) => [1.0; 4],
        }
    }

    /// Checks what a scene promises of its meshes, the material apart.
    pub(crate) fn check(&self) -> Result<()> {
        let count = self.positions.len();
        require!(self.corner_count() > 0, "a mesh needs at least one triangle, line or point");
        require!(self.marks.is_none() || self.triangles.is_empty(), "a mesh of lines or points cannot have triangles");
        require!(u32::try_from(count).is_ok(), "a mesh has {count} positions, which is too many; split it");
        let highest = self.indices().map_or(0, highest_index);
        require!((highest as usize) < count, "an index names vertex {highest}, but the mesh has {count} positions");
        let bytes = self.srgb_colours.as_ref().map_or(count, |colours| colours.len());
        require!(bytes == count, "the mesh has {bytes} colours for {count} positions; give one for each");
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
