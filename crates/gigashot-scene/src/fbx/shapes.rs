//! Meshes and lines. Each is converted once, however many nodes hold it.

use std::collections::{HashMap, hash_map::Entry};

use glam::DAffine3;

use super::{Importer, affine, vector};
use crate::{
    Instance,
    build::check_instance_count,
    error::{Result, intact},
    import::{Attribute, NONE, Piece, Positions, Soup},
};

impl Importer<'_> {
    /// A mesh counts toward the `most` bytes once for each material that it wears.
    pub(super) fn place_shapes(&mut self, most: u64) -> Result<()> {
        let shown = self.shown.clone();
        let mut pieces: HashMap<u32, Vec<Piece>> = HashMap::new();
        let mut placed = Vec::new();
        for &(node, index) in &shown {
            let line = node.attrib.as_deref().and_then(ufbx::as_line_curve);
            let Some(element) = node.mesh.as_ref().map(|mesh| &mesh.element).or(line.map(|line| &line.element)) else {
                continue;
            };
            if let Entry::Vacant(entry) = pieces.entry(element.element_id) {
                let soup = node.mesh.as_deref().map(mesh_soup).or(line.map(line_soup)).unwrap_or_default();
                // Without faces, the vertices are no cloud: they are left over.
                let is_empty =
                    [&soup.triangles, &soup.lines, &soup.points].iter().all(|shapes| shapes.corners.is_empty());
                let made = if is_empty { Vec::new() } else { soup.into_pieces(&mut self.import.scene.warnings)? };
                entry.insert(made);
            }
            placed.push((node, index, element.element_id));
        }
        check_instance_count(placed.iter().map(|(.., element)| pieces[element].len()).sum())?;
        let (mut meshes, mut bytes) = (HashMap::new(), 0);
        for (node, index, element) in placed {
            // A skin has put its vertices in the world already.
            let is_local = node.mesh.as_ref().is_none_or(|mesh| mesh.skinned_is_local);
            let world_from_file = if is_local { affine(&node.geometry_to_world) } else { DAffine3::IDENTITY };
            for (number, piece) in pieces[&element].iter().enumerate() {
                let material = node
                    .materials
                    .get(piece.part)
                    .map(|material| self.material(material, node.mesh.as_deref()))
                    .transpose()?;
                let mesh = match meshes.get(&(element, number, material)) {
                    Some(&known) => known,
                    None => {
                        bytes += (piece.mesh.corner_count() * size_of::<[f32; 2]>()) as u64;
                        if bytes > most {
                            return Err(super::too_large(most));
                        }
                        let mesh = self.import.add_mesh(&piece.mesh, material)?;
                        *meshes.entry((element, number, material)).or_insert(mesh)
                    }
                };
                let world_from_mesh = world_from_file * DAffine3::from_translation(piece.anchor);
                intact!(world_from_mesh.is_finite(), "node {:?} has a transform that is not finite", node.element.name);
                self.import.scene.instances.push(Instance { mesh, node: index, world_from_mesh });
            }
        }
        Ok(())
    }
}

fn mesh_soup(mesh: &ufbx::Mesh) -> Soup {
    let mut soup = Soup { positions: positions(&mesh.skinned_position.values), ..Soup::default() };
    // For each corner of the triangles, its place among the corners of the faces.
    let mut corners: Vec<u32> = Vec::with_capacity(3 * mesh.num_triangles);
    let position = |corner: u32| mesh.skinned_position.indices.get(corner as usize).copied().unwrap_or(NONE);
    for (number, face) in mesh.faces.iter().enumerate().filter(|(number, _)| mesh.face_hole.get(*number) != Some(&true))
    {
        let (first, count) = (face.index_begin, face.num_indices);
        let part = mesh.face_material.get(number).map_or(0, |&material| material as usize);
        if count == 2 {
            soup.lines.begin(soup.lines.corners.len() / 2, part);
            soup.lines.corners.extend([first, first + 1].map(position));
        }
        soup.triangles.begin(corners.len() / 3, part);
        soup.polygons.extend((count > 3).then(|| [(corners.len() / 3) as u32, count - 2]));
        corners.extend((2..count).flat_map(|last| [first, first + last - 1, first + last]));
    }
    soup.triangles.corners = corners.iter().copied().map(position).collect();
    let normals = &mesh.skinned_normal;
    soup.normals = attribute(&normals.values, &normals.indices, &corners, |&normal| vector(normal).as_vec3().into());
    for (uvs, set) in soup.uvs.iter_mut().zip(&mesh.uv_sets) {
        *uvs =
            attribute(&set.vertex_uv.values, &set.vertex_uv.indices, &corners, |uv| [uv.x as f32, (1.0 - uv.y) as f32]);
    }
    // Their alpha is seldom opacity.
    let bytes = |colour: &ufbx::Vec4| [colour.x, colour.y, colour.z, 1.0].map(|channel| (channel * 255.0 + 0.5) as u8);
    soup.colours = attribute(&mesh.vertex_color.values, &mesh.vertex_color.indices, &corners, bytes);
    soup
}

fn line_soup(line: &ufbx::LineCurve) -> Soup {
    let mut soup = Soup { positions: positions(&line.control_points), ..Soup::default() };
    for segment in &line.segments {
        let points = line.point_indices.iter().skip(segment.index_begin as usize).take(segment.num_indices as usize);
        soup.lines.corners.extend(points.clone().zip(points.skip(1)).flat_map(|(&start, &end)| [start, end]));
    }
    soup
}

fn positions(places: &[ufbx::Vec3]) -> Positions {
    Positions::Wide(places.iter().map(|&place| vector(place).into()).collect())
}

fn attribute<S, T>(values: &[S], indices: &[u32], corners: &[u32], convert: impl Fn(&S) -> T) -> Attribute<T> {
    let index = |&corner: &u32| {
        indices.get(corner as usize).copied().filter(|&at| (at as usize) < values.len()).unwrap_or(NONE)
    };
    Attribute {
        values: values.iter().map(convert).collect(),
        indices: (!values.is_empty()).then(|| corners.iter().map(index).collect()),
    }
}
