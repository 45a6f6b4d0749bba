//! How often each of a scene's meshes is placed.

use std::{ops::Deref, sync::Arc};

use gigashot_scene::{Instance, Mesh, Scene};
use rayon::prelude::*;

#[derive(Clone)]
pub struct Uses(Arc<[usize]>);

impl Uses {
    pub fn new(scene: &Scene) -> Self {
        let meshes = scene.meshes().len();
        let count = |instances: &[Instance]| {
            let mut uses = vec![0; meshes];
            instances.iter().for_each(|instance| uses[instance.mesh] += 1);
            uses
        };
        // No task's counts outnumber its instances, so the work stays linear.
        let parts = scene.instances().par_chunks(meshes.max(1 << 15)).map(count);
        let add = |left: Vec<usize>, right: Vec<usize>| left.into_iter().zip(right).map(|(a, b)| a + b).collect();
        Self(parts.reduce_with(add).unwrap_or_else(|| count(&[])).into())
    }

    /// Each mesh that is placed, and how often.
    pub fn placed<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (&'a Mesh, usize)> {
        scene.meshes().iter().zip(self.iter().copied()).filter(|&(_, uses)| uses > 0)
    }
}

impl Deref for Uses {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}
