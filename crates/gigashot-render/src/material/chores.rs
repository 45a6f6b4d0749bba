//! What materials need of their meshes. Threads that would wait for the last image work that out meanwhile.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Stage, geometry::may_make_sheets};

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
        let Some(mesh) = self.stage.scene().meshes().get(index) else { return false };
        let Needs { seams, is_lit, .. } = self.needs[mesh.material];
        if let Some(shape) = self.stage.shapes[index].as_ref().filter(|_| seams && may_make_sheets(mesh, is_lit)) {
            shape.seams(mesh);
        }
        self.make_tangents(index);
        true
    }

    /// Makes the tangents that are left. Seams can wait for a bin that shows their mesh.
    pub fn finish(self) {
        if self.needs.iter().any(|needs| needs.tangents) {
            let left = self.next.load(Relaxed)..self.stage.shapes.len();
            left.into_par_iter().with_max_len(64).for_each(|mesh| self.make_tangents(mesh));
        }
    }

    fn make_tangents(&self, mesh: usize) {
        if self.needs[self.stage.scene().meshes()[mesh].material].tangents && self.stage.shapes[mesh].is_some() {
            self.stage.tangents(mesh);
        }
    }
}
