//! How far a scene reaches in any direction, without visiting every vertex.
//!
//! Boxes around runs of instances and of triangles bound the answer from above, and the most promising box is opened
//! first, until a real vertex beats every box that is left.

use std::{cmp::Ordering, collections::BinaryHeap, sync::Arc};

use gigashot_scene::{Instance, Mesh, Scene};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::bounds::Bounds;

/// Instances or triangles in one box.
const RUN: usize = 256;
/// The corners of that many triangles. Lines and points are boxed by the same number of corners.
const CORNERS: usize = 3 * RUN;

/// Boxes and triangles that one query may test, which takes a few milliseconds. Past that, a box gives the answer.
const BUDGET: usize = 1 << 19;

/// An answer may be too large by this share of the scene's size.
const TOLERANCE: f64 = 1e-9;

/// The outer shape of what a scene draws.
pub(crate) struct Hull {
    scene: Arc<Scene>,
    meshes: Arc<[MeshBoxes]>,
    /// The instances that count, with neighbours together.
    members: Vec<usize>,
    member_runs: Vec<Bounds>,
    /// Around the members' boxes, so not tight.
    loose: Bounds,
}

struct MeshBoxes {
    whole: Bounds,
    corner_runs: Vec<Bounds>,
}

impl Hull {
    pub fn new(scene: Arc<Scene>) -> Self {
        let meshes: Arc<[_]> =
            scene.meshes().par_iter().with_max_len(16).map(MeshBoxes::new).collect::<Vec<_>>().into();
        let is_drawn = |&index: &usize| !meshes[scene.instances()[index].mesh].corner_runs.is_empty();
        let members = (0..scene.instances().len()).filter(is_drawn).collect();
        let mut hull = Self { scene, meshes, members, member_runs: Vec::new(), loose: Bounds::EMPTY };
        hull.loose = hull.around(&hull.members);
        let keyed = hull.members.par_iter().map(|&index| (hull.loose.locality(hull.placed(index).centre()), index));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.par_sort_unstable();
        hull.members = keyed.into_iter().map(|(_, index)| index).collect();
        hull.member_runs = hull.runs(&hull.members);
        hull
    }

    /// The hull of what stands on a vast, plain ground or inside a sky box, if that is what the scene is.
    pub fn without_backdrop(&self, up: DVec3) -> Option<Self> {
        let is_vast = |bounds: Bounds| bounds.diagonal() > self.loose.diagonal() / 4.0;
        let vast_runs = self.members.chunks(RUN).zip(&self.member_runs).filter(|(_, bounds)| is_vast(**bounds));
        let mut backdrop: Vec<usize> =
            vast_runs.flat_map(|(run, _)| run).copied().filter(|&index| is_vast(self.placed(index))).collect();
        if backdrop.is_empty() || backdrop.len() == self.members.len() {
            return None;
        }
        backdrop.sort_unstable();
        let members: Vec<_> = self.members.iter().copied().filter(|at| backdrop.binary_search(at).is_err()).collect();
        let member_runs = self.runs(&members);
        let (inner, outer) = (member_runs.iter().copied().fold(Bounds::EMPTY, Bounds::union), self.around(&backdrop));
        // At least this far on every side, the backdrop goes on.
        let margins = (inner.min - outer.min).min(outer.max - inner.max);
        let surrounds = (0..3).all(|axis| up[axis] != 0.0 || margins[axis] > 2.0 * inner.diagonal());
        let corners = |indices: &[usize]| -> usize {
            indices.iter().map(|&index| self.scene.meshes()[self.scene.instances()[index].mesh].corner_count()).sum()
        };
        let (scene, meshes) = (self.scene.clone(), self.meshes.clone());
        (surrounds && corners(&members) > corners(&backdrop)).then_some(Self {
            scene,
            meshes,
            members,
            member_runs,
            loose: inner,
        })
    }

    /// A box around one instance.
    pub fn placed(&self, index: usize) -> Bounds {
        let instance = &self.scene.instances()[index];
        self.meshes[instance.mesh].whole.placed(instance)
    }

    fn runs(&self, indices: &[usize]) -> Vec<Bounds> {
        let around = |run: &[usize]| run.iter().map(|&index| self.placed(index)).fold(Bounds::EMPTY, Bounds::union);
        indices.par_chunks(RUN).map(around).collect()
    }

    fn around(&self, indices: &[usize]) -> Bounds {
        self.runs(indices).into_iter().fold(Bounds::EMPTY, Bounds::union)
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
        let mut open: BinaryHeap<_> = (self.member_runs.iter().enumerate())
            .map(|(run, bounds)| Candidate(bounds.reach(direction) - direction.dot(origin), Part::Instances(run)))
            .collect();
        let (mut best, mut vertex, mut work) = (f64::NEG_INFINITY, DVec3::ZERO, 0);
        let tolerance = TOLERANCE * self.loose.diagonal();
        while let Some(Candidate(limit, part)) = open.pop() {
            if limit <= best + tolerance || (work > BUDGET && best.is_finite()) {
                return (best.max(limit), vertex);
            }
            match part {
                Part::Instances(run) => {
                    let candidates = self.members.iter().skip(run * RUN).take(RUN).map(|&index| {
                        let (local, offset) = seen_from(&instances[index]);
                        Candidate(self.meshes[instances[index].mesh].whole.reach(local) + offset, Part::Instance(index))
                    });
                    open.extend(candidates.filter(|candidate| candidate.0 > best));
                    work += RUN;
                }
                Part::Instance(index) => {
                    let (local, offset) = seen_from(&instances[index]);
                    let runs = &self.meshes[instances[index].mesh].corner_runs;
                    let candidates = (runs.iter().enumerate())
                        .map(|(run, bounds)| Candidate(bounds.reach(local) + offset, Part::Corners(index, run)));
                    open.extend(candidates.filter(|candidate| candidate.0 > best));
                    work += runs.len().min(RUN * RUN);
                }
                Part::Corners(index, run) => {
                    let (instance, (local, offset)) = (&instances[index], seen_from(&instances[index]));
                    let mesh = &self.scene.meshes()[instance.mesh];
                    for corner in corners(mesh, run).map(|corner| corner.as_dvec3()) {
                        let score = local.dot(corner) + offset;
                        if score > best {
                            (best, vertex) = (score, instance.world_from_mesh.transform_point3(corner) - origin);
                        }
                    }
                    work += RUN.min(mesh.corner_count() / 3);
                }
            }
        }
        (best, vertex)
    }
}

impl MeshBoxes {
    fn new(mesh: &Mesh) -> Self {
        let corner_runs: Vec<_> = ((0..mesh.corner_count().div_ceil(CORNERS)).into_par_iter().with_min_len(16))
            .map(|run| {
                let (min, max) = corners(mesh, run).fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), corner| {
                    (min.min(corner), max.max(corner))
                });
                Bounds { min: min.as_dvec3(), max: max.as_dvec3() }
            })
            .collect();
        Self { whole: corner_runs.iter().copied().fold(Bounds::EMPTY, Bounds::union), corner_runs }
    }
}

fn corners(mesh: &Mesh, run: usize) -> impl Iterator<Item = Vec3> {
    mesh.corners(run * CORNERS..(run + 1) * CORNERS).map(Vec3::from)
}

/// Among equal limits the smallest part comes first, so that a level plain of instances is not opened whole.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Instances(usize),
    Instance(usize),
    Corners(usize, usize),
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
