//! The scene under construction. Its inputs are our own, so a refusal is a bug and panics.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::{Finish, Model};
use crate::{Mesh, Scene, Transform};

/// A finished model: a run of the scene's meshes, to be placed any number of times.
#[derive(Clone, Copy, PartialEq)]
pub struct Prop([usize; 2]);

#[derive(Default)]
pub struct Stage {
    pub scene: Scene,
    materials: BTreeMap<Finish, usize>,
}

impl Stage {
    pub fn prop(&mut self, model: Model) -> Prop {
        let start = self.scene.meshes().len();
        for (finish, mesh) in model.into_meshes() {
            let material = *self.materials.entry(finish).or_insert_with(|| {
                let material = finish.material(&mut self.scene);
                self.scene.add_material(material).expect("finishes are valid")
            });
            self.scene.add_mesh(Mesh { material, ..mesh }).expect("models are valid");
        }
        Prop([start, self.scene.meshes().len()])
    }

    /// A node at its parent's origin, to gather others.
    pub fn group(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.node(name, parent, Affine3A::IDENTITY)
    }

    pub fn node(&mut self, name: &str, parent: Option<usize>, frame: Affine3A) -> usize {
        self.scene.add_node(name, parent, frame.as_daffine3()).expect("frames are finite")
    }

    /// Places a prop in a node's space.
    pub fn put(&mut self, node: usize, Prop([start, end]): Prop, frame: Affine3A) {
        for mesh in start..end {
            self.scene.add_instance(node, mesh, Transform::from(frame.as_daffine3())).expect("frames are finite");
        }
    }

    /// Places a model that is used once, under a node of its own.
    pub fn feature(&mut self, name: &str, parent: Option<usize>, frame: Affine3A, model: Model) {
        let (node, prop) = (self.node(name, parent, frame), self.prop(model));
        self.put(node, prop, Affine3A::IDENTITY);
    }
}
