//! A mesh's triangles, grouped into leaves of 16 under a tree.

use std::sync::OnceLock;

use gigashot_scene::Mesh;
use glam::DVec3;
use rayon::prelude::*;

use super::{Bounds, Item, Leaf, Node, seams::Seams};
use crate::strokes::Cloud;

/// Triangles in a leaf.
const RUN: usize = 16;
/// A mesh that is sorted thoroughly, and has no more triangles than this, keeps a copy of their corners in lanes.
const MOST_COPIED: usize = 1 << 16;

#[derive(Default)]
pub struct Shape {
    pub root: Node,
    /// The centre and half sides of the box around all triangles.
    pub extent: [DVec3; 2],
    /// The triangle at each place in the leaves; empty where that is the mesh's own order.
    pub order: Vec<u32>,
    /// For each corner and axis, the coordinate at each place in the leaves; or empty. With these, both they and
    /// `order` have 15 spare entries.
    pub corners: [[Vec<f32>; 3]; 3],
    pub seams: OnceLock<Seams>,
    /// The points that the leaves hold, if the mesh has those.
    pub cloud: Option<Box<Cloud>>,
}

impl Shape {
    /// Leaves are runs of the mesh's own triangles, which is 16 times quicker to build, unless `thorough` is set or
    /// those runs are scattered.
    pub fn new(mesh: &Mesh, thorough: bool) -> Self {
        let mut shape = Self::of_triangles(&mesh.positions, &mesh.triangles, thorough);
        if thorough && !shape.order.is_empty() && shape.order.len() <= MOST_COPIED {
            shape.order.extend_from_within(..RUN - 1);
            shape.corners = each!(corner in 3 => each!(axis in 3 => {
                let value = |&triangle: &u32| mesh.positions[mesh.triangles[triangle as usize][corner] as usize][axis];
                shape.order.iter().map(value).collect()
            }));
        }
        shape
    }

    pub fn seams(&self, mesh: &Mesh) -> &Seams {
        self.seams.get_or_init(|| Seams::new(mesh))
    }

    /// The same for lines, which are boxed as triangles without area.
    pub fn of_lines(positions: &[[f32; 3]], lines: &[[u32; 2]]) -> Self {
        Self::of_triangles(positions, &Vec::from_iter(lines.iter().map(|&[from, to]| [from, to, to])), false)
    }

    fn of_triangles(positions: &[[f32; 3]], triangles: &[[u32; 3]], thorough: bool) -> Self {
        let in_runs = triangles.len() <= RUN || !thorough && runs_are_compact(positions, triangles);
        let run = if in_runs { RUN } else { 1 };
        let item = |(id, run): (usize, &[[u32; 3]])| Item { bounds: bounds(positions, run), id: id as u32 };
        let mut items: Vec<Item> = triangles.par_chunks(run).with_min_len(1024).enumerate().map(item).collect();
        let (root, bounds) = Node::build(&mut items, RUN / run, &|place, items| {
            let first = if in_runs { items[0].id as usize * RUN } else { place };
            Leaf { first: first as u32, count: (items.len() * run).min(triangles.len() - first) as u32 }
        });
        let order = if in_runs { Vec::new() } else { items.iter().map(|item| item.id).collect() };
        Self { root, extent: bounds.extent(), order, ..Self::default() }
    }
}

#[inline(always)]
fn bounds(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Bounds {
    triangles.iter().fold(Bounds::EMPTY, |all, triangle| {
        let [a, b, c] = each!(corner in 3 => Bounds::point(positions[triangle[corner] as usize]));
        all.join(a.join(b).join(c))
    })
}

/// Whether, in a sample of runs, the box around a run is not much larger than those around its triangles.
fn runs_are_compact(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> bool {
    let (mut together, mut apart) = (0.0, 0.0);
    for run in triangles.chunks(RUN).step_by((triangles.len() / RUN / 256) | 1) {
        together += bounds(positions, run).area();
        apart += run.chunks(1).map(|triangle| bounds(positions, triangle).area()).sum::<f32>();
    }
    // A diagonal strip of a regular grid gives 4.
    together <= 6.0 * apart
}
