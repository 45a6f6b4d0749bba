//! A mesh's triangles, grouped into leaves of 16 under a tree.

use std::sync::OnceLock;

use gigashot_lanes::prefetch;
use gigashot_scene::Mesh;
use glam::DVec3;
use rayon::prelude::*;

use super::{Bounds, Care, Item, Leaf, Node, seams::Seams};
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
    /// For each leaf, corner and axis, the coordinates of its polygons; or empty. With these, both they and `order`
    /// have 15 spare entries.
    pub copies: Vec<f32>,
    /// Whether those polygons have four corners.
    pub has_quads: bool,
    /// Of an aspect for the eye: at each place, [`crate::surface::Anchored::fourth`].
    pub fourths: Vec<Option<[f32; 2]>>,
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
            let corners =
                Vec::from_iter(shape.order.iter().map(|&triangle| each!(at in 3 => 3 * triangle as usize + at)));
            shape.copy_corners(mesh, &corners);
        }
        shape
    }

    /// For convex quadrilaterals of a mesh's corners: three times a triangle, plus the place there. `boxed` gives a
    /// corner in the space that the boxes are to have. Gives also the rings in the order of the leaves.
    pub fn of_rings(mesh: &Mesh, rings: &[[usize; 4]], boxed: impl Fn(usize) -> DVec3) -> (Self, Vec<[usize; 4]>) {
        let item = |(id, ring): (u32, &[usize; 4])| {
            let points = ring.iter().map(|&corner| Bounds::point(boxed(corner).as_vec3().into()));
            Item { bounds: points.fold(Bounds::EMPTY, Bounds::join), id }
        };
        let mut items = Vec::from_iter((0..).zip(rings).map(item));
        let leaf = |place: usize, items: &[Item]| Leaf { first: place as u32, count: items.len() as u32 };
        let (root, bounds) = Node::build(&mut items, (RUN, Care::ByArea), &leaf);
        let mut shape = Self { root, extent: bounds.extent(), ..Self::default() };
        let rings = Vec::from_iter(items.iter().map(|item| rings[item.id as usize]));
        shape.copy_corners(mesh, &rings);
        (shape, rings)
    }

    fn copy_corners<const N: usize>(&mut self, mesh: &Mesh, polygons: &[[usize; N]]) {
        let firsts = polygons.iter().map(|polygon| (polygon[0] / 3) as u32);
        (self.order, self.has_quads) = (firsts.chain([0; RUN - 1]).collect(), N == 4);
        self.copies = vec![0.0; 3 * N * polygons.len() + RUN - 1];
        let (mut leaves, mut rest) = (Vec::new(), &mut self.copies[..]);
        self.root.for_each_leaf(&mut |leaf| leaves.push((leaf.first as usize, leaf.count as usize)));
        leaves.sort_unstable();
        let part = |(first, count)| Some((&polygons[first..first + count], rest.split_off_mut(..3 * N * count)?));
        Vec::from_iter(leaves.into_iter().map_while(part)).into_par_iter().with_min_len(256).for_each(
            |(polygons, copies)| {
                for (lane, polygon) in polygons.iter().enumerate() {
                    let points = polygon.map(|corner| mesh.positions[mesh.triangles.as_flattened()[corner] as usize]);
                    for (row, &value) in points.as_flattened().iter().enumerate() {
                        copies[row * polygons.len() + lane] = value;
                    }
                }
            },
        );
    }

    /// From a leaf's first copied coordinate on.
    #[inline(always)]
    pub fn copies(&self, leaf: Leaf) -> Option<&[f32]> {
        let first = (9 + 3 * usize::from(self.has_quads)) * leaf.first as usize;
        self.copies.get(first..).filter(|rest| !rest.is_empty())
    }

    #[inline(always)]
    fn prefetch_copies(&self, leaf: Leaf) {
        if let Some(copies) = self.copies(leaf) {
            (0..12).for_each(|row| prefetch(copies, row * leaf.count as usize));
            prefetch(&self.order, leaf.first as usize);
        }
    }

    /// Starts to fetch the corners of a leaf, or the triangles that name them.
    #[inline(always)]
    pub fn prefetch_corners(&self, mesh: &Mesh, leaf: Option<Leaf>) {
        match leaf {
            Some(leaf) if self.order.is_empty() => prefetch_triangles(mesh, leaf),
            Some(leaf) => self.prefetch_copies(leaf),
            None => {}
        }
    }

    /// Starts to fetch the vertices of the next leaf, and the triangles of the one after, if they are the mesh's own.
    #[inline(always)]
    pub fn prefetch(&self, mesh: &Mesh, [next, later]: [Option<Leaf>; 2]) {
        if !self.order.is_empty() {
            return next.into_iter().for_each(|leaf| self.prefetch_copies(leaf));
        }
        let (triangles, positions, uvs) =
            (&*mesh.triangles, &*mesh.positions, mesh.uvs[0].as_deref().unwrap_or_default());
        later.into_iter().for_each(|leaf| prefetch_triangles(mesh, leaf));
        if let Some(Leaf { first, count }) = next {
            for vertex in [0, count / 2, count - 1].into_iter().flat_map(|step| triangles[(first + step) as usize]) {
                prefetch(positions, vertex as usize);
                prefetch(uvs, vertex as usize);
            }
        }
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
        let (root, bounds) =
            Node::build(&mut items, if in_runs { (1, Care::Quick) } else { (RUN, Care::ByArea) }, &|place, items| {
                let first = if in_runs { items[0].id as usize * RUN } else { place };
                Leaf { first: first as u32, count: (items.len() * run).min(triangles.len() - first) as u32 }
            });
        let order =
            if in_runs { Vec::new() } else { items.par_iter().with_min_len(1 << 14).map(|item| item.id).collect() };
        Self { root, extent: bounds.extent(), order, ..Self::default() }
    }
}

#[inline(always)]
fn prefetch_triangles(mesh: &Mesh, Leaf { first, .. }: Leaf) {
    [0, 5, 10, 15].into_iter().for_each(|step| prefetch(&mesh.triangles, first as usize + step));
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
    // A strip of a regular grid gives 4 if it runs diagonally, and up to 10 on a steep slope.
    together <= 16.0 * apart
}
