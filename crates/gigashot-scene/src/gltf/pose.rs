//! Morph weights and skins, baked into vertices.

use glam::{Affine3A, DAffine3, Mat3A, Mat4, Vec3A};
use rayon::prelude::*;

use super::{
    accessor::{Accessors, Meaning},
    material::Slot,
    primitive::Attributes,
    schema::{Primitive, Skin},
};
use crate::{
    Array, Error, Mesh,
    error::{Result, intact},
    mesh::CHUNK,
};

/// Vertices that take all their morph targets while they are in the cache.
const MORPHED: usize = 4096;

/// A skin's joints where the nodes stand.
pub struct Skeleton {
    /// The place of the skinned mesh: at its first joint, so that `f32` vertices stay exact far from the origin.
    pub world_from_mesh: DAffine3,
    joints: Vec<Affine3A>,
}

impl Skeleton {
    pub fn new(accessors: &Accessors, skin: &Skin, world_from_nodes: &[DAffine3]) -> Result<Self> {
        let binds =
            skin.inverse_bind_matrices.map(|index| accessors.floats::<16>(index, Meaning::Position)).transpose()?;
        let first = skin.joints.first().ok_or_else(|| Error::damaged("a skin has no joints"))?;
        let mut world_from_mesh = DAffine3::from_translation(first.of("node", world_from_nodes)?.translation);
        intact!(binds.as_ref().is_none_or(|binds| binds.len() >= skin.joints.len()), "a skin lacks bind matrices");
        accessors.budget.spend(skin.joints.len(), size_of::<Affine3A>())?;
        let joints = skin.joints.iter().enumerate().map(|(at, joint)| {
            let bind = binds.as_ref().map_or(Mat4::IDENTITY, |binds| Mat4::from_cols_array(&binds[at]));
            Ok(*joint.of("node", world_from_nodes)? * DAffine3::from_mat4(bind.as_dmat4()))
        });
        let joints: Vec<DAffine3> = joints.collect::<Result<_>>()?;
        // The instance takes over a mirrored skeleton's mirroring, which turns its triangles and tangents round too.
        if joints.iter().filter(|joint| joint.matrix3.determinant() < 0.0).count() > joints.len() / 2 {
            world_from_mesh.matrix3.x_axis.x = -1.0;
        }
        let mesh_from_world = world_from_mesh.inverse();
        let joints = joints.iter().map(|&joint| (mesh_from_world * joint).as_affine3a());
        Ok(Self { world_from_mesh, joints: joints.collect() })
    }
}

/// Moves a mesh's vertices by its morph targets and then by its skeleton.
pub fn apply(
    accessors: &Accessors,
    (primitive, material): (&Primitive, &Slot),
    mesh: &mut Mesh,
    weights: &[f32],
    skeleton: Option<&Skeleton>,
) -> Result<()> {
    let attributes = Attributes { accessors, primitive, count: mesh.positions.len() };
    morph(&attributes, weights, "POSITION", Some(&mut mesh.positions))?;
    morph(&attributes, weights, "NORMAL", mesh.normals.as_mut())?;
    morph(&attributes, weights, "TANGENT", mesh.tangents.as_mut())?;
    morph(&attributes, weights, "COLOR_0", mesh.colours.as_mut())?;
    for (set, uvs) in material.uv_sets.iter().zip(&mut mesh.uvs) {
        morph(&attributes, weights, &format!("TEXCOORD_{set}"), uvs.as_mut())?;
    }
    if let Some(skeleton) = skeleton {
        skin(&attributes, skeleton, mesh)?;
    }
    accessors.budget.spend(mesh.corner_count(), size_of::<u32>())?;
    mesh.check().map_err(|error| Error::damaged(format_args!("once posed, {error}")))
}

fn morph<const N: usize>(
    attributes: &Attributes,
    weights: &[f32],
    name: &str,
    values: Option<&mut Array<[f32; N]>>,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    let (accessors, mut targets) = (attributes.accessors, Vec::new());
    for (target, &weight) in attributes.primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        let Some(&index) = target.get(name) else { continue };
        accessors.budget.spend(values.len(), size_of::<[f32; N]>())?;
        // A tangent's sign and a colour's alpha may have no offset.
        let (offsets, width) =
            (accessors.numbers(index)?, index.of("accessor", &accessors.document.accessors)?.width());
        intact!(offsets.len() >= values.len() * width, "a morph target's {name} has too few items");
        targets.push((offsets, width, weight));
    }
    if targets.is_empty() {
        return Ok(());
    }
    let mut moved = values.to_vec();
    moved.par_chunks_mut(MORPHED).enumerate().for_each(|(chunk, values)| {
        for (offsets, width, weight) in &targets {
            let offsets = &offsets[chunk * MORPHED * width..];
            let add = |values: &mut [f32], offsets: &[f32]| {
                values.iter_mut().zip(offsets).for_each(|(value, offset)| *value += weight * offset);
            };
            if *width == N {
                add(values.as_flattened_mut(), offsets);
            } else {
                values.iter_mut().zip(offsets.chunks(*width)).for_each(|(value, offset)| add(value, offset));
            }
        }
    });
    *values = moved.into();
    Ok(())
}

fn skin(attributes: &Attributes, skeleton: &Skeleton, mesh: &mut Mesh) -> Result<()> {
    let mut sets = Vec::new();
    while let Some(joints) = attributes.get::<4>(&format!("JOINTS_{}", sets.len()), Meaning::Number)?
        && let Some(weights) = attributes.get::<4>(&format!("WEIGHTS_{}", sets.len()), Meaning::Fraction)?
    {
        sets.push((joints, weights));
    }
    attributes.accessors.budget.spend(attributes.count, size_of::<Affine3A>() * sets.len().max(1))?;
    let blend = |vertex: usize| {
        let (mut sum, mut total) = (Affine3A::ZERO, 0.0);
        for (joints, weights) in &sets {
            for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]).filter(|&(_, weight)| weight > 0.0) {
                let joint = skeleton.joints.get(joint as usize)?;
                sum.matrix3 += joint.matrix3 * weight;
                sum.translation += joint.translation * weight;
                total += weight;
            }
        }
        let mean = || Affine3A { matrix3: sum.matrix3 / total, translation: sum.translation / total };
        Some(if total > 0.0 { mean() } else { skeleton.joints[0] })
    };
    // An attribute that the mesh lacks is an empty list.
    let mut positions = vec![[0.0; 3]; attributes.count];
    let mut normals = vec![[0.0; 3]; mesh.normals.as_ref().map_or(0, |normals| normals.len())];
    let mut tangents = vec![[0.0; 4]; mesh.tangents.as_ref().map_or(0, |tangents| tangents.len())];
    let tasks: Vec<_> = positions.chunks_mut(CHUNK).zip(chunks(&mut normals)).zip(chunks(&mut tangents)).collect();
    let done = tasks.into_par_iter().enumerate().try_for_each(|(chunk, ((positions, normals), tangents))| {
        for (at, vertex) in (chunk * CHUNK..).take(positions.len()).enumerate() {
            let blend = blend(vertex)?;
            positions[at] = blend.transform_point3(mesh.positions[vertex].into()).into();
            if let Some(given) = &mesh.normals {
                normals[at] = unit(for_normals(blend.matrix3), given[vertex]);
            }
            if let Some(given) = &mesh.tangents {
                let [x, y, z, sign] = given[vertex];
                let [x, y, z] = unit(blend.matrix3, [x, y, z]);
                tangents[at] = [x, y, z, sign];
            }
        }
        Some(())
    });
    intact!(done.is_some(), "a joint is out of range");
    mesh.positions = positions.into();
    mesh.normals = mesh.normals.is_some().then(|| normals.into());
    mesh.tangents = mesh.tangents.is_some().then(|| tangents.into());
    Ok(())
}

/// A list in pieces, and then empty ones without end.
fn chunks<T>(list: &mut [T]) -> impl Iterator<Item = &mut [T]> {
    list.chunks_mut(CHUNK).chain(std::iter::repeat_with(Default::default))
}

/// The inverse transpose but for its scale, which exists even where a joint is flattened.
fn for_normals(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> Mat3A {
    let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    if x_axis.dot(cofactors.x_axis) < 0.0 { -cofactors } else { cofactors }
}

fn unit(matrix: Mat3A, direction: [f32; 3]) -> [f32; 3] {
    (matrix * Vec3A::from(direction)).normalize_or_zero().into()
}
