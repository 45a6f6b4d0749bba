//! Finds the instances that can share an aspect, and those for which one is worth making.

use gigashot_scene::{AlphaMode, Instance, Mesh};
use glam::DMat3;
use rayon::prelude::*;

use super::{Gaze, Viewer};
use crate::Stage;

/// Meshes with fewer triangles gain little, and for those with more the search is slow.
const TRIANGLES: std::ops::RangeInclusive<usize> = 8..=1 << 14;
/// A mesh is looked at in this many poses, and no further once this many more of its instances have had others.
const MOST_POSES: usize = 64;
const PATIENCE: isize = 256;
/// The triangles of all aspects under one gaze: a third of a second's work, and 20 MiB.
const BUDGET: usize = 1 << 18;
/// Poses are found for this many instances at a time, in tasks of this many.
const BATCH: usize = 1 << 15;
const TASK: usize = 1 << 10;

/// The way to the viewer in a mesh's space, rounded; and whether the mesh is square to a parallel view.
type Pose = ([i64; 3], bool);

/// The instances of each mesh that are turned alike, if they are enough; the most first.
pub fn groups(stage: &Stage, gaze: &Gaze) -> Vec<Vec<u32>> {
    let scene = stage.scene();
    let suits = |mesh: &Mesh| {
        let material = &scene.materials()[mesh.material];
        let is_opaque = material.alpha == AlphaMode::Opaque && material.layers().transmission.factor <= 0.0;
        is_opaque && TRIANGLES.contains(&mesh.triangles.len())
    };
    let patience = |(mesh, &uses)| if uses >= gaze.least_uses && suits(mesh) { PATIENCE } else { 0 };
    let mut patience = Vec::from_iter(scene.meshes().iter().zip(&*stage.uses).map(patience));
    let mut poses = vec![Vec::<(Pose, Vec<u32>)>::new(); patience.len()];
    let mut found = Vec::new();
    for (first, instances) in (0..).step_by(BATCH).zip(scene.instances().chunks(BATCH)) {
        let find = |each: &Instance| (patience[each.mesh] > 0).then(|| pose(gaze, &gaze.turn(&each.world_from_mesh)));
        let all = instances.par_iter().with_min_len(TASK).with_max_len(TASK);
        all.map(|instance| (instance.mesh, find(instance).flatten())).collect_into_vec(&mut found);
        for (number, &(mesh, pose)) in (first..).zip(&found) {
            let (patience, known) = (&mut patience[mesh], &mut poses[mesh]);
            let Some(pose) = pose.filter(|_| *patience > 0) else { continue };
            if let Some((_, group)) = known.iter_mut().find(|(other, _)| *other == pose) {
                group.push(number);
                *patience += 1;
            } else if known.len() < MOST_POSES {
                known.push((pose, vec![number]));
            } else {
                *patience -= 1;
            }
        }
    }
    let groups = poses.into_iter().flatten().map(|(_, group)| group);
    let (mut groups, mut total) = (Vec::from_iter(groups.filter(|group| group.len() >= gaze.least_uses)), 0);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups.retain(|group| {
        total += scene.meshes()[scene.instances()[group[0] as usize].mesh].triangles.len();
        total <= BUDGET
    });
    groups
}

/// Directions that differ only by rounding are one, as when a mesh is turned about the direction itself.
fn pose(gaze: &Gaze, turn: &DMat3) -> Option<Pose> {
    // A mesh that is squashed flat has no way back from its boxes.
    let size = (0..3).map(|axis| turn.col(axis).abs().max_element()).fold(0.0, f64::max);
    let is_solid = turn.determinant() > 1e-6 * size * size * size;
    let toward = turn.row(0).cross(turn.row(1)).try_normalize().filter(|_| is_solid)?;
    let rounded = (toward * (1_u64 << 44) as f64).to_array().map(|part| (part + 0.5_f64.copysign(part)) as i64);
    Some((rounded, gaze.viewer == Viewer::Parallel && is_square(turn)))
}

/// Whether a mesh's axes lie along the gaze's.
pub fn is_square(turn: &DMat3) -> bool {
    (0..3).map(|axis| turn.col(axis).abs()).all(|axis| axis.element_sum() <= axis.max_element() * (1.0 + 1e-13))
}
