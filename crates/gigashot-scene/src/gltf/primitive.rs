//! A glTF primitive as a mesh.

use super::{
    accessor::{Accessors, Made, Meaning},
    material::Slot,
    schema::{Primitive, Whole},
};
use crate::{
    Array, Error, Mesh,
    error::{Result, intact},
    mesh::highest_index,
};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// The name of what a primitive draws, if that is not triangles.
pub fn undrawn(primitive: &Primitive) -> Option<&'static str> {
    match primitive.mode?.0 {
        0 => Some("points"),
        1..TRIANGLES => Some("lines"),
        _ => None,
    }
}

/// Reads the attributes that the material needs. `None` if there is no triangle.
pub fn read(accessors: &Accessors, primitive: &Primitive, material: &Slot) -> Result<Option<Mesh>> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
    let (positions, index) = (accessors.floats(positions, Meaning::Position)?, positions);
    let count = positions.len();
    let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
    let (triangles, highest) =
        accessors.once(Made::Triangles { accessor: primitive.indices.unwrap_or(index).0, mode }, || {
            let indices = match primitive.indices {
                Some(indices) => accessors.indices(indices)?,
                None => (0..u32::try_from(count).unwrap_or(u32::MAX)).collect::<Vec<u32>>().into(),
            };
            let triangles = assemble(accessors, &indices, mode)?;
            Ok((triangles.clone(), highest_index(triangles.as_flattened())))
        })?;
    if triangles.is_empty() {
        return Ok(None);
    }
    intact!((highest as usize) < count, "a triangle uses vertex {highest} of {count}");
    let attributes = Attributes { accessors, primitive, count };
    let uvs = |slot: usize| match material.uv_sets.get(slot) {
        Some(set) => attributes.get(&format!("TEXCOORD_{set}"), Meaning::Number),
        None => Ok(None),
    };
    let normals = attributes.get("NORMAL", Meaning::Fraction)?;
    let wants_tangents = material.has_normal_map && normals.is_some();
    Ok(Some(Mesh {
        tangents: if wants_tangents { attributes.get("TANGENT", Meaning::Fraction)? } else { None },
        normals,
        uvs: [uvs(0)?, uvs(1)?],
        colours: attributes.get("COLOR_0", Meaning::Fraction)?,
        ..Mesh::new(positions, triangles, material.index)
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

fn assemble(accessors: &Accessors, indices: &Array<u32>, mode: usize) -> Result<Array<[u32; 3]>> {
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
