//! The slice of a scene that a section shows.

use gigashot_scene::Marks;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::{MapOptions, vantage::Vantage};
use crate::{compass::Compass, framing::Bounds, subject::Subject};

/// Corners in one task: whole triangles and whole lines.
const RUN: usize = 6 << 13;

/// A plane moves toward the eye by this share of the scene's size, so that a wall which lies in it is not cut by
/// rounding.
const CLEARANCE: f64 = 2e-7;

/// Distances toward the eye from the world's origin.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    /// Where the cut line is drawn.
    pub plane: f64,
    /// The least and the greatest that is kept.
    pub range: [f64; 2],
}

impl Slab {
    /// `cut` is the plane's third coordinate.
    pub fn new(subject: &Subject, vantage: &Vantage, options: &MapOptions, cut: f64) -> Self {
        let clearance = if options.is_section() { CLEARANCE * subject.hull().bounds().diagonal() } else { 0.0 };
        let (plane, depth) = (vantage.nearness(cut) + clearance, options.slab.unwrap_or_default());
        Self { plane, range: [plane - depth.behind.unwrap_or(f64::INFINITY) - 2.0 * clearance, plane + depth.front] }
    }

    /// The box around what it holds, with room for the cut line: east, north and up on the sheet.
    pub fn contents(&self, subject: &Subject, Compass { east, north, up }: Compass) -> Bounds {
        let (scene, hull, [low, high]) = (subject.scene(), subject.hull(), self.range);
        let reaches = |&index: &usize| hull.placed(index).reach(up) >= low && -hull.placed(index).reach(-up) <= high;
        let boxes = (0..scene.instances().len()).into_par_iter().filter(reaches).flat_map(|index| {
            let instance = &scene.instances()[index];
            let to_sheet =
                DAffine3::from_mat3(DMat3::from_cols(east, north, up).transpose()) * instance.world_from_mesh;
            let mesh = &scene.meshes()[instance.mesh];
            let arity = match mesh.marks {
                None => 3,
                Some(Marks::Lines(_)) => 2,
                Some(Marks::Points(_)) => 1,
            };
            (0..mesh.corner_count()).into_par_iter().step_by(RUN).map(move |start| {
                let place = |corner| to_sheet.transform_point3(Vec3::from(corner).as_dvec3());
                let corners = Vec::from_iter(mesh.corners(start..start + RUN).map(place));
                corners.chunks(arity).fold(Bounds::EMPTY, |bounds, shape| self.add(bounds, shape))
            })
        });
        let Bounds { min, max } = boxes.reduce(|| Bounds::EMPTY, Bounds::union);
        let room = 0.005 * (max - min).truncate().max_element();
        Bounds { min: min - room, max: max + room }
    }

    /// Adds the corners that are within, and the places where edges enter or leave.
    fn add(&self, mut bounds: Bounds, shape: &[DVec3]) -> Bounds {
        let mut include = |point| bounds = bounds.union(Bounds { min: point, max: point });
        for (&from, &to) in shape.iter().zip(shape[1..].iter().chain(shape)) {
            if (self.range[0]..=self.range[1]).contains(&from.z) {
                include(from);
            }
            for face in self.range.into_iter().filter(|&face| (from.z < face) != (to.z < face)) {
                include(from.lerp(to, (face - from.z) / (to.z - from.z)));
            }
        }
        bounds
    }
}
