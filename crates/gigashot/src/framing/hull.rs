//! How far a scene reaches in any direction, without visiting every vertex.
//!
//! Boxes around runs of instances and of triangles bound the answer from above, and the most promising box is opened
//! first, until a real vertex beats every box that is left.

use std::{cmp::Ordering, collections::BinaryHeap, sync::Arc};

use gigashot_scene::{Instance, Mesh, Scene};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Instances or triangles in one box.
const RUN: usize = 256;

/// Boxes and triangles that one query may test, which takes a few milliseconds. Past that, a box gives the answer.
const BUDGET: usize = 1 << 18;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn centre(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn diagonal(self) -> f64 {
        self.min.distance(self.max)
    }

    /// The greatest `direction · point` in the box.
    pub fn reach(self, direction: DVec3) -> f64 {
        (self.min * direction).max(self.max * direction).element_sum()
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn placed(self, instance: &Instance) -> Self {
        let centre = instance.world_from_mesh.transform_point3(self.centre());
        let half = instance.world_from_mesh.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: centre - half, max: centre + half }
    }
}

/// The outer shape of the triangles that a scene draws.
pub(crate) struct Hull {
    scene: Arc<Scene>,
    meshes: Vec<MeshBoxes>,
    instance_runs: Vec<Bounds>,
}

struct MeshBoxes {
    whole: Bounds,
    triangle_runs: Vec<Bounds>,
}

impl Hull {
    pub fn new(scene: Arc<Scene>) -> Self {
        let meshes: Vec<_> = scene.meshes().par_iter().map(MeshBoxes::new).collect();
        let instance_runs = (scene.instances().par_chunks(RUN))
            .map(|run| {
                let drawn = run.iter().filter(|instance| !meshes[instance.mesh].triangle_runs.is_empty());
                drawn.map(|instance| meshes[instance.mesh].whole.placed(instance)).fold(Bounds::EMPTY, Bounds::union)
            })
            .collect();
        Self { scene, meshes, instance_runs }
    }

    /// The box around the scene.
    pub fn bounds(&self) -> Bounds {
        let reach = |sign: f64| DVec3::from(DVec3::AXES.map(|axis| sign * self.reach(sign * axis, DVec3::ZERO).0));
        Bounds { min: reach(-1.0), max: reach(1.0) }
    }

    /// The greatest `direction · (vertex - origin)`, never too small, and the best vertex found, less `origin`.
    pub fn reach(&self, direction: DVec3, origin: DVec3) -> (f64, DVec3) {
        let instances = self.scene.instances();
        // The direction in a mesh's space, and what the mesh's origin scores.
        let seen_from = |instance: &Instance| {
            let placement = &instance.world_from_mesh;
            (placement.matrix3.transpose() * direction, direction.dot(placement.translation - origin))
        };
        let mut open: BinaryHeap<_> = (self.instance_runs.iter().enumerate())
            .filter(|(_, bounds)| **bounds != Bounds::EMPTY)
            .map(|(run, bounds)| Candidate(bounds.reach(direction) - direction.dot(origin), Part::Instances(run)))
            .collect();
        let (mut best, mut vertex, mut work) = (f64::NEG_INFINITY, DVec3::ZERO, 0);
        while let Some(Candidate(limit, part)) = open.pop() {
            if limit <= best || work > BUDGET {
                return (best.max(limit), vertex);
            }
            match part {
                Part::Instances(run) => {
                    for (index, instance) in instances.iter().enumerate().skip(run * RUN).take(RUN) {
                        let (boxes, (local, offset)) = (&self.meshes[instance.mesh], seen_from(instance));
                        if !boxes.triangle_runs.is_empty() {
                            open.push(Candidate(boxes.whole.reach(local) + offset, Part::Instance(index)));
                        }
                    }
                    work += RUN;
                }
                Part::Instance(index) => {
                    let (local, offset) = seen_from(&instances[index]);
                    let runs = &self.meshes[instances[index].mesh].triangle_runs;
                    let candidates = (runs.iter().enumerate())
                        .map(|(run, bounds)| Candidate(bounds.reach(local) + offset, Part::Triangles(index, run)));
                    open.extend(candidates.filter(|candidate| candidate.0 > best));
                    work += runs.len().min(RUN * RUN);
                }
                Part::Triangles(index, run) => {
                    let (instance, (local, offset)) = (&instances[index], seen_from(&instances[index]));
                    let mesh = &self.scene.meshes()[instance.mesh];
                    let triangles = mesh.triangles.chunks(RUN).nth(run).unwrap_or_default();
                    for corner in corners(mesh, triangles).map(|corner| corner.as_dvec3()) {
                        let score = local.dot(corner) + offset;
                        if score > best {
                            (best, vertex) = (score, instance.world_from_mesh.transform_point3(corner) - origin);
                        }
                    }
                    work += triangles.len();
                }
            }
        }
        (best, vertex)
    }
}

impl MeshBoxes {
    fn new(mesh: &Mesh) -> Self {
        let triangle_runs: Vec<_> = (mesh.triangles.par_chunks(RUN).with_min_len(16))
            .map(|run| {
                let (min, max) = corners(mesh, run).fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), corner| {
                    (min.min(corner), max.max(corner))
                });
                Bounds { min: min.as_dvec3(), max: max.as_dvec3() }
            })
            .collect();
        Self { whole: triangle_runs.iter().copied().fold(Bounds::EMPTY, Bounds::union), triangle_runs }
    }
}

/// Going by the triangles leaves out vertices that nothing uses.
fn corners<'a>(mesh: &'a Mesh, triangles: &'a [[u32; 3]]) -> impl Iterator<Item = Vec3> + 'a {
    let positions = &*mesh.positions;
    triangles.as_flattened().iter().map(|&index| Vec3::from(positions[index as usize]))
}

/// Among equal limits the smallest part comes first, so that a level plain of instances is not opened whole.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Instances(usize),
    Instance(usize),
    Triangles(usize, usize),
}

/// A part, and the most that any vertex in it can score.
struct Candidate(f64, Part);

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0).then_with(|| self.1.cmp(&other.1))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}
