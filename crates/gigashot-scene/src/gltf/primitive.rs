//! A glTF primitive as a mesh.

use super::{
    accessor::{Accessors, Made, Meaning},
    material::Slot,
    schema::{Primitive, Whole},
};
use crate::{
    Array, Error, Marks, Mesh,
    error::{Result, intact},
    mesh::highest_index,
};

const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// Reads the attributes that the material needs. `None` if there is nothing to draw.
pub fn read(accessors: &Accessors, primitive: &Primitive, material: &Slot) -> Result<Option<Mesh>> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
    let (positions, index) = (accessors.floats(positions, Meaning::Position)?, positions);
    let count = positions.len();
    let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
    let (bare, highest) = accessors.once(primitive.indices.unwrap_or(index), Made::Triangles { mode }, || {
        let indices = primitive.indices.map(|indices| accessors.indices(indices)).transpose()?;
        let bare = assemble(accessors, indices, count, mode)?;
        let highest = bare.indices().map_or(0, highest_index);
        Ok((bare, highest))
    })?;
    let bare = Mesh { positions, material: material.index, ..bare };
    if bare.corner_count() == 0 {
        return Ok(None);
    }
    intact!((highest as usize) < count, "a primitive uses vertex {highest} of {count}");
    let attributes = Attributes { accessors, primitive, count };
    let uvs = |slot: usize| match material.uv_sets.get(slot) {
        Some(set) => attributes.get(&format!("TEXCOORD_{set}"), Meaning::Number),
        None => Ok(None),
    };
    let normals = attributes.get("NORMAL", Meaning::Fraction)?;
    let wants_tangents = material.needs_tangents && normals.is_some();
    let tangents = if wants_tangents { attributes.get("TANGENT", Meaning::Fraction)? } else { None };
    if wants_tangents && tangents.is_none() {
        // They will be generated for this primitive alone, whatever it shares with others.
        accessors.budget.spend(bare.triangles.len(), size_of::<[f32; 4]>())?;
    }
    Ok(Some(Mesh {
        tangents,
        normals,
        uvs: [uvs(0)?, uvs(1)?],
        colours: attributes.get("COLOR_0", Meaning::Fraction)?,
        ..bare
    }))
}

/// A primitive's attributes, each with one item a vertex.
pub struct Attributes<'a> {
    pub accessors: &'a Accessors<'a>,
    pub primitive: &'a Primitive,
    pub count: usize,
}

impl Attributes<'_> {
    pub fn get<const N: usize>(&self, name: &str, meaning: Meaning) -> Result<Option<Array<[f32; N]>>> {
        self.primitive.attributes.get(name).map(|&index| self.read(name, index, meaning)).transpose()
    }

    pub fn read<const N: usize>(&self, name: &str, index: Whole, meaning: Meaning) -> Result<Array<[f32; N]>> {
        let values = self.accessors.floats(index, meaning)?;
        let short = || Error::damaged(format_args!("{name} has {} items for {} vertices", values.len(), self.count));
        values.slice(0, self.count).ok_or_else(short)
    }
}

/// A mesh without vertices, which says how `count` of them are joined.
fn assemble(accessors: &Accessors, indices: Option<Array<u32>>, count: usize, mode: usize) -> Result<Mesh> {
    if mode == POINTS {
        return Ok(Mesh { marks: Some(Marks::Points(indices)), ..Mesh::new([], [], 0) });
    }
    let indices = indices.unwrap_or_else(|| (0..u32::try_from(count).unwrap_or(u32::MAX)).collect::<Vec<u32>>().into());
    Ok(match mode {
        LINES | LINE_LOOP | LINE_STRIP => Mesh::lines([], lines(accessors, &indices, mode)?, 0),
        _ => Mesh::new([], triangles(accessors, &indices, mode)?, 0),
    })
}

fn lines(accessors: &Accessors, indices: &Array<u32>, mode: usize) -> Result<Array<[u32; 2]>> {
    if mode == LINES {
        return Ok(indices.view(|indices| Some(indices.as_chunks().0)).expect("the view always succeeds"));
    }
    accessors.budget.spend(indices.len(), size_of::<[u32; 2]>())?;
    let closing = if let (LINE_LOOP, &[first, .., last]) = (mode, &**indices) { Some([last, first]) } else { None };
    Ok(indices.windows(2).map(|pair| [pair[0], pair[1]]).chain(closing).collect::<Vec<[u32; 2]>>().into())
}

fn triangles(accessors: &Accessors, indices: &Array<u32>, mode: usize) -> Result<Array<[u32; 3]>> {
    if mode == TRIANGLES {
        return Ok(indices.view(|indices| Some(indices.as_chunks().0)).expect("the view always succeeds"));
    }
    intact!(mode == STRIP || mode == FAN, "{mode} is not a primitive mode");
    accessors.budget.spend(indices.len(), size_of::<[u32; 3]>())?;
    let triangles = indices.windows(3).enumerate().map(|(at, run)| match mode {
        FAN => [run[1], run[2], indices[0]],
        _ if at % 2 == 0 => [run[0], run[1], run[2]],
        _ => [run[0], run[2], run[1]],
    });
    Ok(triangles.collect::<Vec<[u32; 3]>>().into())
}
