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
    let make = || {
        let corners = corners(accessors, primitive, count, mode)?;
        let highest = highest_index(&corners);
        Ok((corners, highest))
    };
    let (bare, highest) = match (mode, primitive.indices) {
        (POINTS, None) => (Mesh::points(positions, material.index), 0),
        (_, indices) => {
            let (corners, highest) = accessors.once(indices.unwrap_or(index), Made::Corners { mode }, make)?;
            (joined(positions, corners, mode, material.index), highest)
        }
    };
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

fn joined(positions: Array<[f32; 3]>, corners: Array<u32>, mode: usize, material: usize) -> Mesh {
    fn whole<const N: usize>(corners: &Array<u32>) -> Array<[u32; N]> {
        corners.view(|corners| Some(corners.as_chunks().0)).expect("the view always succeeds")
    }
    match mode {
        POINTS => Mesh { marks: Some(Marks::Points(Some(corners))), ..Mesh::points(positions, material) },
        LINES | LINE_LOOP | LINE_STRIP => Mesh::lines(positions, whole(&corners), material),
        _ => Mesh::new(positions, whole(&corners), material),
    }
}

/// The vertex at each corner of each whole triangle, line or point, for a primitive of `count` vertices.
fn corners(accessors: &Accessors, primitive: &Primitive, count: usize, mode: usize) -> Result<Array<u32>> {
    let in_turn = || Ok(Vec::from_iter(0..u32::try_from(count).unwrap_or(u32::MAX)).into());
    let indices = primitive.indices.map_or_else(in_turn, |indices| accessors.indices(indices))?;
    let whole = |corners: usize| indices.slice(0, indices.len() / corners * corners).expect("it is no longer");
    Ok(match mode {
        POINTS => indices,
        LINES => whole(2),
        TRIANGLES => whole(3),
        LINE_LOOP | LINE_STRIP => {
            accessors.budget.spend(indices.len(), size_of::<[u32; 2]>())?;
            let closing =
                if let (LINE_LOOP, &[first, .., last]) = (mode, &*indices) { Some([last, first]) } else { None };
            Vec::from_iter(indices.windows(2).map(|pair| [pair[0], pair[1]]).chain(closing)).into_flattened().into()
        }
        STRIP | FAN => {
            accessors.budget.spend(indices.len(), size_of::<[u32; 3]>())?;
            let triangles = indices.windows(3).enumerate().map(|(at, run)| match mode {
                FAN => [run[1], run[2], indices[0]],
                _ if at % 2 == 0 => [run[0], run[1], run[2]],
                _ => [run[0], run[2], run[1]],
            });
            Vec::from_iter(triangles).into_flattened().into()
        }
        _ => return Err(Error::damaged(format_args!("{mode} is not a primitive mode"))),
    })
}
