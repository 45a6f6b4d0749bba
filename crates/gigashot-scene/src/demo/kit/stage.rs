//! The scene under construction. Its inputs are our own, so a refusal is a bug and panics.

use std::collections::BTreeMap;

use glam::Affine3A;
use rayon::prelude::*;

use super::{Finish, Model};
use crate::{Image, Mesh, Scene, Transform};

/// A finished model, to be placed any number of times.
#[derive(Clone, Copy, PartialEq)]
pub struct Prop(usize);

#[derive(Default)]
pub struct Stage {
    /// So far only its nodes: meshes wait for their materials, and those for their images.
    scene: Scene,
    models: Vec<Model>,
    placed: Vec<(usize, Prop, Affine3A)>,
}

impl Stage {
    /// Laying out is mostly one thread's work, so the others paint meanwhile. `textured` has every finish with images.
    pub fn build(textured: &[Finish], lay_out: impl FnOnce(Self) -> Self + Send) -> Scene {
        let paint = || textured.par_iter().map(|&finish| (finish, finish.images())).collect();
        let (stage, images) = rayon::join(|| lay_out(Self::default()), paint);
        stage.into_scene(images)
    }

    fn into_scene(self, mut images: BTreeMap<Finish, Vec<Image>>) -> Scene {
        let Self { mut scene, models, placed } = self;
        let (mut materials, mut starts) = (BTreeMap::new(), vec![0]);
        for meshes in models.into_par_iter().with_max_len(1).map(Model::into_meshes).collect::<Vec<_>>() {
            for (finish, mesh) in meshes {
                let material = *materials.entry(finish).or_insert_with(|| {
                    let material = finish.material(images.remove(&finish).unwrap_or_default(), &mut scene);
                    scene.add_material(material).expect("finishes are valid")
                });
                scene.add_mesh(Mesh { material, ..mesh }).expect("models are valid");
            }
            starts.push(scene.meshes().len());
        }
        for (node, Prop(model), frame) in placed {
            for mesh in starts[model]..starts[model + 1] {
                scene.add_instance(node, mesh, Transform::from(frame.as_daffine3())).expect("frames are finite");
            }
        }
        scene
    }

    pub fn prop(&mut self, model: Model) -> Prop {
        Prop(crate::build::push(&mut self.models, model))
    }

    /// A node at its parent's origin, to gather others.
    pub fn group(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.node(name, parent, Affine3A::IDENTITY)
    }

    pub fn node(&mut self, name: &str, parent: Option<usize>, frame: Affine3A) -> usize {
        self.scene.add_node(name, parent, frame.as_daffine3()).expect("frames are finite")
    }

    /// Places a prop in a node's space.
    pub fn put(&mut self, node: usize, prop: Prop, frame: Affine3A) {
        self.placed.push((node, prop, frame));
    }

    /// Places a model that is used once, under a node of its own.
    pub fn feature(&mut self, name: &str, parent: Option<usize>, frame: Affine3A, model: Model) {
        let (node, prop) = (self.node(name, parent, frame), self.prop(model));
        self.put(node, prop, Affine3A::IDENTITY);
    }
}
