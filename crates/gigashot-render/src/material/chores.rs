//! What materials need of their meshes. Threads that would wait for the last image work that out meanwhile.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Stage, geometry::may_make_sheets};

/// The seams of a mesh with fewer triangles can wait for a bin that shows it: no thread will be held up for long.
const MANY_TRIANGLES: usize = 1 << 15;

/// What one material needs.
pub struct Needs {
    pub tangents: bool,
    pub seams: bool,
    pub is_lit: bool,
}

pub struct Chores<'a> {
    stage: &'a Stage,
    /// For each material.
    needs: &'a [Needs],
    /// The first mesh that no thread has taken.
    next: AtomicUsize,
}

impl<'a> Chores<'a> {
    pub fn new(stage: &'a Stage, needs: &'a [Needs]) -> Self {
        Self { stage, needs, next: AtomicUsize::new(0) }
    }

    /// Sees to one mesh, if any is left.
    pub fn do_one(&self) -> bool {
        let index = self.next.fetch_add(1, Relaxed);
        (index < self.stage.shapes.len()).then(|| self.see_to(index, 0)).is_some()
    }

    /// Sees to the meshes that are left.
    pub fn finish(self) {
        let left = self.next.load(Relaxed)..self.stage.shapes.len();
        let task = (left.len() / 256).clamp(1, 64);
        left.into_par_iter().with_max_len(task).for_each(|mesh| self.see_to(mesh, MANY_TRIANGLES));
    }

    fn see_to(&self, index: usize, least_for_seams: usize) {
        let (mesh, Some(shape)) = (&self.stage.scene().meshes()[index], &self.stage.shapes[index]) else { return };
        let Needs { tangents, seams, is_lit } = self.needs[mesh.material];
        if seams && mesh.triangles.len() >= least_for_seams && may_make_sheets(mesh, is_lit) {
            shape.seams(mesh);
        }
        if tangents {
            self.stage.tangents(index);
        }
    }
}
