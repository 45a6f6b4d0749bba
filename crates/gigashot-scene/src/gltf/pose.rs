//! Morph weights and skins, baked into vertices.

use glam::{Affine3A, DAffine3, Mat3A, Mat4, Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    accessor::{Accessors, Meaning},
    primitive::Attributes,
    schema::{Primitive, Skin},
};
use crate::{
    Array, Error, Mesh,
    error::{Result, intact},
    mesh::CHUNK,
};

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
        let world_from_mesh = DAffine3::from_translation(first.of("node", world_from_nodes)?.translation);
        intact!(binds.as_ref().is_none_or(|binds| binds.len() >= skin.joints.len()), "a skin lacks bind matrices");
        accessors.budget.spend(skin.joints.len(), size_of::<Affine3A>())?;
        let mesh_from_world = world_from_mesh.inverse();
        let joints = skin.joints.iter().enumerate().map(|(at, joint)| {
            let bind = binds.as_ref().map_or(Mat4::IDENTITY, |binds| Mat4::from_cols_array(&binds[at]));
            let joint = mesh_from_world * *joint.of("node", world_from_nodes)? * DAffine3::from_mat4(bind.as_dmat4());
            Ok(joint.as_affine3a())
        });
        Ok(Self { world_from_mesh, joints: joints.collect::<Result<_>>()? })
    }
}

/// Moves a mesh's vertices by its morph targets and then by its skeleton.
pub fn apply(
    accessors: &Accessors,
    primitive: &Primitive,
    mesh: &mut Mesh,
    weights: &[f32],
    skeleton: Option<&Skeleton>,
) -> Result<()> {
    let attributes = Attributes { accessors, primitive, count: mesh.positions.len() };
    morph(&attributes, weights, "POSITION", Some(&mut mesh.positions))?;
    morph(&attributes, weights, "NORMAL", mesh.normals.as_mut())?;
    morph(&attributes, weights, "TANGENT", mesh.tangents.as_mut())?;
    if let Some(skeleton) = skeleton {
        skin(&attributes, skeleton, mesh)?;
    }
    accessors.budget.spend(mesh.triangles.len(), size_of::<[u32; 3]>())?;
    mesh.check().map_err(|error| Error::damaged(format_args!("once posed, {error}")))
}

fn morph<const N: usize>(
    attributes: &Attributes,
    weights: &[f32],
    name: &str,
    values: Option<&mut Array<[f32; N]>>,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    let mut moved: Option<Vec<[f32; N]>> = None;
    for (target, &weight) in attributes.primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        let Some(&index) = target.get(name) else { continue };
        attributes.accessors.budget.spend(values.len(), size_of::<[f32; N]>())?;
        let offsets = attributes.read::<3>(name, index, Meaning::Number)?;
        for (value, offset) in moved.get_or_insert_with(|| values.to_vec()).iter_mut().zip(offsets.iter()) {
            value.iter_mut().zip(offset).for_each(|(value, offset)| *value += weight * offset);
        }
    }
    if let Some(moved) = moved {
        *values = moved.into();
    }
    Ok(())
}

fn skin(attributes: &Attributes, skeleton: &Skeleton, mesh: &mut Mesh) -> Result<()> {
    let mut sets = Vec::new();
    while let Some(joints) = attributes.get::<4>(&format!("JOINTS_{}", sets.len()), Meaning::Number)?
        && let Some(weights) = attributes.get::<4>(&format!("WEIGHTS_{}", sets.len()), Meaning::Fraction)?
    {
        attributes.accessors.budget.spend(attributes.count, size_of::<Affine3A>())?;
        sets.push((joints, weights));
    }
    let blend = |vertex: usize| {
        let (mut sum, mut total) = (Affine3A::ZERO, 0.0);
        let influences = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
        for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0) {
            let joint = skeleton.joints.get(joint as usize).ok_or_else(|| Error::damaged("a joint is out of range"))?;
            sum.matrix3 += joint.matrix3 * weight;
            sum.translation += joint.translation * weight;
            total += weight;
        }
        let mean = || Affine3A { matrix3: sum.matrix3 / total, translation: sum.translation / total };
        Ok(if total > 0.0 { mean() } else { skeleton.joints[0] })
    };
    let blends: Vec<Affine3A> =
        (0..attributes.count).into_par_iter().with_min_len(CHUNK).map(blend).collect::<Result<_>>()?;
    mesh.positions = moved(&mesh.positions, &blends, |blend, point| blend.transform_point3(point.into()).into());
    mesh.normals = mesh.normals.as_ref().map(|normals| {
        moved(normals, &blends, |blend, normal| unit(blend.matrix3.inverse().transpose(), normal.into()))
    });
    mesh.tangents = mesh.tangents.as_ref().map(|tangents| {
        moved(tangents, &blends, |blend, [x, y, z, sign]| {
            let [x, y, z] = unit(blend.matrix3, Vec3::new(x, y, z));
            [x, y, z, sign]
        })
    });
    Ok(())
}

fn unit(matrix: Mat3A, direction: Vec3) -> [f32; 3] {
    (matrix * Vec3A::from(direction)).normalize_or_zero().into()
}

fn moved<T: Copy + Send + Sync + 'static>(
    values: &[T],
    blends: &[Affine3A],
    by: impl Fn(&Affine3A, T) -> T + Sync,
) -> Array<T> {
    values.par_iter().zip(blends).with_min_len(CHUNK).map(|(&value, blend)| by(blend, value)).collect::<Vec<T>>().into()
}
