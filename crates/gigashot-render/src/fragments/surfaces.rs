//! Makes a surface of each slot that shows, and gives it its material's queue.

use gigashot_lanes::{Simd, outlined, prefetch};
use glam::Vec3;

use super::{Fragments, Queue};
use crate::{
    grid::{add_stamp, stamp_corner},
    material::Swatch,
    stage::Placed,
    surface::Anchored,
    visibility::{Slot, Visibility},
};

/// A triangle that shows in the bin.
pub struct Surface {
    /// Index into the drawn instances.
    pub drawn: usize,
    /// Its number in the mesh.
    pub triangle: u32,
    pub anchored: Anchored,
    /// At its corners, in the world; `None` if it is unlit.
    pub normals: Option<[Vec3; 3]>,
    pub swatch: Option<Swatch>,
    /// Its slot in the visibility buffer.
    pub slot: i32,
}

/// What a slot turned out to be.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub surface: i32,
    /// Index into the queues.
    pub queue: u32,
}

/// A surface that is still to be solved, at a point that it covers.
pub(super) struct Met {
    pub slot: i32,
    pub drawn: u32,
    pub triangle: u32,
    pub fourth: Option<[f32; 2]>,
    pub swatch: Option<Swatch>,
    pub anchor: [f32; 2],
}

pub(super) const UNSEEN: Seen = Seen { surface: -1, queue: 0 };

impl Fragments<'_> {
    /// Notes that a slot shows in a stamp, at the place within it that `anchor` gives.
    #[inline(always)]
    pub(super) fn see(
        &mut self,
        visibility: &Visibility<'_>,
        slot: i32,
        stamp: usize,
        anchor: impl Fn() -> [f32; 2],
    ) -> Seen {
        let seen = self.find(visibility, slot, stamp, anchor);
        self.note(seen, stamp);
        seen
    }

    #[inline(always)]
    pub(super) fn find(
        &mut self,
        visibility: &Visibility<'_>,
        slot: i32,
        stamp: usize,
        anchor: impl Fn() -> [f32; 2],
    ) -> Seen {
        let seen = self.seen[slot as usize];
        if seen.surface >= 0 {
            return seen;
        }
        let (corner, anchor) = (stamp_corner(stamp), anchor());
        self.meet(visibility, slot, each!(axis in 2 => corner[axis] as f32 + anchor[axis]))
    }

    #[inline(always)]
    pub(super) fn note(&mut self, seen: Seen, stamp: usize) {
        if let Some(stamps) = self.stamps.get_mut(seen.surface as usize) {
            add_stamp(stamps, stamp);
        }
    }

    /// Gives a slot the next surface, which is to be anchored at a point that it covers.
    #[inline(always)]
    fn meet(&mut self, visibility: &Visibility<'_>, slot: i32, anchor: [f32; 2]) -> Seen {
        let Slot { drawn, source: (_, triangle), fourth, .. } = visibility.buffer.slots[slot as usize];
        let mesh = visibility.drawn[drawn as usize].placed.mesh;
        prefetch(&mesh.triangles, triangle as usize);
        let table = self.tables.get(drawn as usize).copied().flatten();
        let swatch = table.and_then(|table| table.swatch(mesh, triangle, fourth));
        let queue = self.queue(mesh.material, swatch.is_some());
        let seen = Seen { surface: (self.surfaces.len() + self.met.len()) as i32, queue };
        self.met.push(Met { slot, drawn, triangle, fourth, swatch, anchor });
        if self.has_shadows {
            self.stamps.push([0; 16]);
        }
        self.seen[slot as usize] = seen;
        seen
    }

    #[inline(always)]
    pub(super) fn queue(&mut self, material: usize, of_swatches: bool) -> u32 {
        if self.queue_of[material][usize::from(of_swatches)] == 0 {
            self.queue_of[material][usize::from(of_swatches)] = self.queue_count as u32;
            self.open_queue(material);
        }
        self.queue_of[material][usize::from(of_swatches)]
    }

    #[cold]
    fn open_queue(&mut self, material: usize) {
        self.queue_count += 1;
        self.queues.resize_with(self.queue_count.max(self.queues.len()), Queue::default);
        let queue = &mut self.queues[self.queue_count - 1];
        queue.material = Some(material);
        queue.packets.clear();
    }

    /// Starts to fetch the vertices of the surfaces that were drawn from copies of their corners.
    fn prefetch_vertices(&self, visibility: &Visibility<'_>) {
        for met in &self.met {
            let Placed { mesh, shape, .. } = visibility.drawn[met.drawn as usize].placed;
            let Some(vertices) = mesh.triangles.get(met.triangle as usize).filter(|_| !shape.copies.is_empty()) else {
                continue;
            };
            for vertex in vertices.map(|vertex| vertex as usize) {
                prefetch(&mesh.positions, vertex);
                prefetch(mesh.normals.as_deref().unwrap_or_default(), vertex);
                prefetch(mesh.uvs[0].as_deref().filter(|_| met.swatch.is_none()).unwrap_or_default(), vertex);
            }
        }
    }

    /// Makes the surfaces that were met. Each is a long chain of arithmetic, and in one loop those overlap.
    #[inline(never)]
    pub(super) fn solve<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>) {
        self.prefetch_vertices(visibility);
        outlined!(simd, {
            for Met { slot, drawn: index, triangle, fourth, swatch, anchor } in self.met.drain(..) {
                let drawn = &visibility.drawn[index as usize];
                let anchored = match drawn.stroke {
                    None => drawn.anchor(triangle, anchor).covering(&drawn.window.w, fourth),
                    Some(stroke) => stroke.anchor(drawn, &visibility.buffer.slots[slot as usize], anchor),
                };
                let (mesh, matrix) = (drawn.placed.mesh, &self.normal_matrices[index as usize]);
                let normals = if self.set.programs[mesh.material].material.unlit {
                    None
                } else {
                    Some(anchored.normals(mesh, matrix))
                };
                self.frames.push(anchored.frame);
                self.surfaces.push(Surface { drawn: index as usize, triangle, anchored, normals, swatch, slot });
            }
        })
    }
}
