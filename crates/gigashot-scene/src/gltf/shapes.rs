//! The meshes that nodes hold, and their instances.

use std::{collections::HashMap, ops::Range};

use glam::DAffine3;
use rayon::prelude::*;

use super::{
    Importer,
    accessor::{Accessors, Meaning},
    hierarchy::{Hierarchy, compose},
    material::Slots,
    pose::{self, Skeleton},
    primitive,
    schema::{self, Attributes, Primitive},
};
use crate::{
    Instance, Mesh,
    build::{check_instance_count, push},
    error::{Result, intact},
};

/// The fewest instances that are worth a task.
const TASK: usize = 8192;

/// A glTF mesh in one pose. Nodes that agree on both share the result.
struct Shape<'a> {
    index: usize,
    source: &'a schema::Mesh,
    /// Empty if all are zero.
    weights: &'a [f32],
    skeleton: Option<Box<Skeleton>>,
}

impl<'a> Importer<'a> {
    /// Adds every mesh that a shown node holds. The scene's nodes are `hierarchy.shown`, in order.
    pub(super) fn place_meshes(&mut self, hierarchy: &Hierarchy) -> Result<()> {
        let document = self.document;
        let (mut shapes, mut placed, mut total) = (Vec::new(), Vec::with_capacity(hierarchy.shown.len()), 0);
        // The shapes so far: of each mesh as it stands, and in each other pose.
        let (mut plain, mut posed) = (vec![None; document.meshes.len()], HashMap::new());
        for (node, source) in hierarchy.shown.iter().map(|&index| &document.nodes[index]).enumerate() {
            let Some(index) = source.mesh else { continue };
            let mesh = index.of("mesh", &document.meshes)?;
            let weights = source.weights.as_deref().map(bytemuck::cast_slice::<f32, u32>);
            let known = match (source.skin, weights) {
                (None, None) => &mut plain[index.0],
                (skin, _) => posed.entry((index.0, skin.map(|skin| skin.0), weights)).or_default(),
            };
            let shape = match *known {
                Some(shape) => shape,
                None => *known.insert(push(&mut shapes, self.shape(index.0, mesh, source, hierarchy)?)),
            };
            let copies = source.extensions.instancing.as_ref().map(|instancing| &instancing.attributes);
            total += copies.map_or(Ok(1), |copies| copy_count(self.accessors, copies))?.min(1 << 32)
                * mesh.primitives.len().max(1);
            check_instance_count(total)?;
            placed.push((node, shape, copies));
        }
        let (accessors, ranges) = (self.accessors, self.read_meshes(&shapes)?);
        self.scene.instances.reserve(total);
        for (node, shape, copies) in placed {
            // A skin places its vertices by itself.
            let skeleton = shapes[shape].skeleton.as_ref();
            let origin =
                skeleton.map_or(hierarchy.world_from_nodes[hierarchy.shown[node]], |skeleton| skeleton.world_from_mesh);
            let (instances, meshes) = (&mut self.scene.instances, ranges[shape].clone());
            match copies {
                Some(copies) => {
                    let (count, copy) = read_copies(accessors, copies)?;
                    instances.par_extend((0..count * meshes.len()).into_par_iter().with_min_len(TASK).map(|at| {
                        let (mesh, world_from_mesh) =
                            (meshes.start + at % meshes.len(), origin * copy(at / meshes.len()));
                        Instance { mesh, node, world_from_mesh }
                    }));
                }
                None => instances.extend(meshes.map(|mesh| Instance { mesh, node, world_from_mesh: origin })),
            }
        }
        let are_finite =
            self.scene.instances.par_iter().with_min_len(TASK).all(|each| each.world_from_mesh.is_finite());
        intact!(are_finite, "an instance has a transform that is not finite");
        Ok(())
    }

    /// Gives the scene the shapes' meshes and their materials, and tells which meshes are each shape's.
    fn read_meshes(&mut self, shapes: &[Shape<'a>]) -> Result<Vec<Range<usize>>> {
        let parts = shapes.iter().flat_map(|shape| shape.source.primitives.iter().map(move |part| (shape, part)));
        let parts = Vec::from_iter(parts);
        let (slots, accessors) = (self.read_materials(parts.iter().map(|&(_, part)| part))?, self.accessors);
        // Collected before the first error is taken, so that it is the same one on every run.
        let read: Vec<_> =
            parts.par_iter().with_max_len(16).map(|(shape, part)| shape.read(accessors, part, &slots)).collect();
        let (mut rest, mut end) = (read.iter(), 0);
        let ranges = Vec::from_iter(shapes.iter().map(|shape| {
            let (start, parts) = (end, rest.by_ref().take(shape.source.primitives.len()));
            end += parts.filter(|part| matches!(part, Ok(Some(_)))).count();
            start..end
        }));
        self.scene.meshes = read.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(ranges)
    }

    fn shape(
        &self,
        index: usize,
        mesh: &'a schema::Mesh,
        node: &'a schema::Node,
        hierarchy: &Hierarchy,
    ) -> Result<Shape<'a>> {
        self.accessors.budget.spend(mesh.primitives.len(), size_of::<Mesh>())?;
        let weights = node.weights.as_deref().unwrap_or(&mesh.weights);
        let weights = if weights.iter().all(|&weight| weight == 0.0) { &[] } else { weights };
        let has_joints = || mesh.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0"));
        let skin = node.skin.filter(|_| has_joints()).map(|skin| skin.of("skin", &self.document.skins)).transpose()?;
        let skeleton = skin.map(|skin| Skeleton::new(self.accessors, skin, &hierarchy.world_from_nodes)).transpose()?;
        Ok(Shape { index, source: mesh, weights, skeleton: skeleton.map(Box::new) })
    }
}

impl Shape<'_> {
    fn read(&self, accessors: &Accessors, primitive: &Primitive, slots: &Slots) -> Result<Option<Mesh>> {
        let material = slots.of(primitive);
        let posed = primitive::read(accessors, primitive, material).and_then(|mut mesh| {
            if let Some(mesh) = mesh.as_mut().filter(|_| !self.weights.is_empty() || self.skeleton.is_some()) {
                pose::apply(accessors, (primitive, material), mesh, self.weights, self.skeleton.as_deref())?;
            }
            Ok(mesh)
        });
        posed.map_err(|error| match self.source.name.as_str() {
            "" => error.within(format_args!("mesh {}", self.index)),
            name => error.within(format_args!("mesh {name:?}")),
        })
    }
}

/// How many copies `EXT_mesh_gpu_instancing` makes.
fn copy_count(accessors: &Accessors, copies: &Attributes) -> Result<usize> {
    let mut counts = copies.values().map(|index| Ok(index.of("accessor", &accessors.document.accessors)?.count.0));
    let count = counts.next().unwrap_or(Ok(1))?;
    for other in counts {
        intact!(other? == count, "a node's instancing attributes differ in length");
    }
    Ok(count)
}

/// How many there are, and the transform of each.
fn read_copies(accessors: &Accessors, copies: &Attributes) -> Result<(usize, impl Fn(usize) -> DAffine3)> {
    let vectors = |name| copies.get(name).map(|&index| accessors.floats::<3>(index, Meaning::Position)).transpose();
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = copies.get("ROTATION").map(|&index| accessors.floats::<4>(index, Meaning::Fraction)).transpose()?;
    Ok((copy_count(accessors, copies)?, move |at: usize| {
        compose(
            translations.as_ref().map_or([0.0; 3], |all| all[at].map(f64::from)),
            rotations.as_ref().map(|all| all[at].map(f64::from)),
            scales.as_ref().map(|all| all[at].map(f64::from)),
        )
    }))
}
