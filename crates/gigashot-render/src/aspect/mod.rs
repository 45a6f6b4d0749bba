//! What small meshes show to a sun or to the eye, worked out once for all their instances that are turned alike.
//!
//! An *aspect* leaves out the triangles that its own mesh hides from that direction, joins the rest into
//! quadrilaterals where it can, and has a tree that is square to the direction. In perspective it can only join them.

mod exposed;
mod outlook;
mod pairs;
mod poses;

use glam::{DAffine3, DMat3, DVec3, Vec3};
pub use outlook::{Album, Outlook};
use rayon::prelude::*;

use self::exposed::Keep;
use crate::{Stage, geometry::Shape, stage::Placed};

/// Trees count depth for this much less, so they divide triangles across the direction first.
const FLATTENING: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Viewer {
    Sun,
    Parallel,
    Perspective,
}

/// A direction, and who looks from there.
#[derive(Clone, Copy, PartialEq)]
struct Gaze {
    /// In the world: two unit axes across it, and the way to the viewer.
    axes: DMat3,
    viewer: Viewer,
    /// An aspect is made for this many instances or more.
    least_uses: usize,
}

impl Gaze {
    /// From an instance's mesh to the gaze's axes. It is not mirrored, so that fronts run anticlockwise.
    fn turn(&self, world_from_mesh: &DAffine3) -> DMat3 {
        let turn = self.axes.transpose() * world_from_mesh.matrix3;
        match self.viewer {
            Viewer::Perspective => DMat3::IDENTITY,
            _ => DMat3::from_diagonal(DVec3::new(turn.determinant().signum(), 1.0, 1.0)) * turn,
        }
    }
}

pub struct Aspect {
    pub shape: Shape,
    /// From the space of its boxes.
    pub to_mesh: DAffine3,
    material: usize,
}

/// A scene's aspects under one gaze.
pub struct Aspects {
    all: Vec<Aspect>,
    /// For each instance, an index into those or past them; empty if there are none.
    of_instance: Vec<u32>,
}

impl Aspects {
    fn new(stage: &Stage, gaze: Gaze) -> Self {
        let scene = stage.scene();
        let groups = poses::groups(stage, &gaze);
        let mut of_instance = vec![u32::MAX; if groups.is_empty() { 0 } else { scene.instances().len() }];
        for (index, group) in (0..).zip(&groups) {
            group.iter().for_each(|&number| of_instance[number as usize] = index);
        }
        let all = groups.par_iter().with_max_len(1).map(|group| Aspect::new(stage, group[0] as usize, gaze)).collect();
        Self { all, of_instance }
    }

    /// It holds only while no plane cuts the instance.
    #[inline(always)]
    pub fn of(&self, placed: &Placed<'_>) -> Option<&Aspect> {
        let aspect = self.all.get(*self.of_instance.get(placed.instance as usize)? as usize);
        // The ground has an instance's number, but not its mesh.
        aspect.filter(|aspect| aspect.material == placed.mesh.material && placed.mesh.marks.is_none())
    }
}

impl Aspect {
    fn new(stage: &Stage, instance: usize, gaze: Gaze) -> Self {
        let (scene, instance) = (stage.scene(), &stage.scene().instances()[instance]);
        let (mesh, turn) = (&scene.meshes()[instance.mesh], gaze.turn(&instance.world_from_mesh));
        let point = |&vertex: &u32| turn * Vec3::from(mesh.positions[vertex as usize]).as_dvec3();
        let mut points = Vec::from_iter(mesh.triangles.as_flattened().iter().map(point));
        let ends = |[low, high]: [DVec3; 2], &point: &DVec3| [low.min(point), high.max(point)];
        let [low, high] = points.iter().fold([DVec3::MAX, DVec3::MIN], ends);
        let size = (high - low).max_element().max(1e-300);
        points.iter_mut().for_each(|point| *point = (*point - low) * size.recip());

        let (corners, backs) = (points.as_chunks().0, scene.materials()[mesh.material].double_sided);
        let shown = match gaze.viewer {
            Viewer::Sun => exposed::find(corners, Keep { backs: true, edge_on: false, is_square: false }),
            Viewer::Parallel => {
                exposed::find(corners, Keep { backs, edge_on: true, is_square: poses::is_square(&turn) })
            }
            Viewer::Perspective => (0..corners.len() as u32).collect(),
        };
        let rings = pairs::join(&points, &shown, |ring| match gaze.viewer {
            Viewer::Sun => pairs::as_caster(&points, ring),
            _ => pairs::as_surface((mesh, stage.tangents(instance.mesh)), &points, ring),
        });
        let flat = DVec3::new(1.0, 1.0, if gaze.viewer == Viewer::Perspective { 1.0 } else { FLATTENING });
        let (mut shape, rings) = Shape::of_rings(mesh, &rings, |corner| points[corner] * flat);
        if gaze.viewer != Viewer::Sun {
            shape.fourths = rings.into_iter().map(|ring| pairs::last_weights(&points, ring)).collect();
        }
        let to_turned = DAffine3::from_mat3_translation(DMat3::from_diagonal(size / flat), low);
        Self { shape, to_mesh: DAffine3::from_mat3(turn.inverse()) * to_turned, material: mesh.material }
    }
}
