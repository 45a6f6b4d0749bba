//! A run of one PLY element's rows.

use super::{
    header::{Element, Kind, Property, Role},
    values::Values,
};
use crate::import::{Levels, NONE, level, text::Fault};

/// The first spherical harmonic.
const HARMONIC: f64 = 0.282_094_791_773_878_14;

#[derive(Default)]
pub struct Rows<'a> {
    /// The rows that were read whole.
    pub count: u64,
    /// What follows them.
    pub rest: &'a [u8],
    /// What stopped the next one.
    pub fault: Option<Fault<'a>>,
    pub positions: Vec<[f64; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// For each vertex, or for each corner of the triangles.
    pub uvs: Vec<[f32; 2]>,
    /// For each vertex, or for each triangle.
    pub colours: Vec<Levels>,
    /// Of triangles or of edges.
    pub corners: Vec<u32>,
    pub polygons: Vec<[u32; 2]>,
    /// From which triangle on each texture holds.
    pub textures: Vec<(usize, usize)>,
}

/// One row's values.
#[derive(Default)]
struct Row {
    position: [f64; 4],
    normal: [f32; 4],
    uv: [f64; 4],
    colour: Levels,
    ends: [u32; 4],
    texture: usize,
    corners: Vec<u32>,
    corner_uvs: Vec<f64>,
}

impl<'a> Rows<'a> {
    /// Reads until the values end, a row is bad, or there are `most` rows.
    pub fn parse(mut values: impl Values<'a>, element: &Element, most: u64) -> Self {
        let (mut rows, mut row) = (Self::default(), Row { colour: [255; 4], ..Row::default() });
        let has_pair = |role| element.properties.iter().filter(|property| property.role == role).count() >= 2;
        let (has_normals, has_uvs) = (has_pair(Role::Normal), has_pair(Role::Uv));
        let has_colours = has_pair(Role::Colour) || has_pair(Role::Splat);
        let (has_corner_uvs, has_textures) = (element.has(Role::CornerUvs), element.has(Role::Texture));
        'rows: while rows.count < most && values.next_row() {
            for property in &element.properties {
                if let Err(fault) = row.read(&mut values, property) {
                    rows.fault = Some(fault);
                    break 'rows;
                }
            }
            values.end_row();
            rows.count += 1;
            match element.kind {
                Kind::Vertex => {
                    let ([x, y, z, _], [nx, ny, nz, _], [u, v, ..]) = (row.position, row.normal, row.uv);
                    rows.positions.push([x, y, z]);
                    rows.normals.extend(has_normals.then_some([nx, ny, nz]));
                    rows.uvs.extend(has_uvs.then_some([u as f32, (1.0 - v) as f32]));
                    rows.colours.extend(has_colours.then_some(row.colour));
                }
                Kind::Face => rows.face(&row, has_corner_uvs, has_colours, has_textures),
                Kind::Strips => row.corners.split(|&corner| corner == NONE).for_each(|strip| rows.strip(strip)),
                Kind::Edge => rows.corners.extend(&row.ends[..2]),
                Kind::Other => {}
            }
        }
        Self { rest: values.rest(), ..rows }
    }

    #[inline(always)]
    fn face(&mut self, row: &Row, has_uvs: bool, has_colours: bool, has_textures: bool) {
        let (first, corners) = (self.corners.len() / 3, &row.corners[..]);
        if has_textures && self.textures.last().is_none_or(|last| last.1 != row.texture) {
            self.textures.push((first, row.texture));
        }
        if corners.len() > 3 {
            self.polygons.push([first as u32, (corners.len() - 2) as u32]);
        }
        for last in 2..corners.len() {
            let triangle = [0, last - 1, last];
            self.corners.extend_from_slice(&triangle.map(|corner| corners[corner]));
            self.colours.extend(has_colours.then_some(row.colour));
            if has_uvs {
                let uv = |corner: usize| row.corner_uvs.as_chunks().0.get(corner).copied().unwrap_or_default();
                self.uvs.extend(triangle.map(uv).map(|[u, v]: [f64; 2]| [u as f32, (1.0 - v) as f32]));
            }
        }
    }

    fn strip(&mut self, strip: &[u32]) {
        for (at, run) in strip.windows(3).enumerate() {
            self.corners.extend([run[at % 2], run[1 - at % 2], run[2]]);
        }
    }
}

impl Row {
    #[inline(always)]
    fn read<'a>(&mut self, values: &mut impl Values<'a>, property: &Property) -> Result<(), Fault<'a>> {
        let (&Property { scalar, role, .. }, axis) = (property, property.axis % 4);
        let index = |whole: i64| u32::try_from(whole).unwrap_or(NONE);
        if let Some(length) = property.length {
            // The lists grow only by what is really there.
            let length = values.whole(length)?;
            match role {
                Role::Corners => {
                    self.corners.clear();
                    for _ in 0..length {
                        self.corners.push(index(values.whole(scalar)?));
                    }
                }
                Role::CornerUvs => {
                    self.corner_uvs.clear();
                    for _ in 0..length {
                        self.corner_uvs.push(values.number(scalar)?);
                    }
                }
                _ => (0..length).try_for_each(|_| values.number(scalar).map(drop))?,
            }
            return Ok(());
        }
        let number = values.number(scalar)?;
        match role {
            Role::Position => self.position[axis] = number,
            Role::Normal => self.normal[axis] = number as f32,
            Role::Uv => self.uv[axis] = number,
            Role::Colour => self.colour[axis] = if scalar.is_float() { level(number) } else { number as u16 },
            Role::Splat => self.colour[axis] = level((0.5 + HARMONIC * number).min(1.0)),
            Role::End => self.ends[axis] = index(number as i64),
            Role::Texture => self.texture = index(number as i64) as usize,
            Role::Corners | Role::CornerUvs | Role::Unknown => {}
        }
        Ok(())
    }
}
