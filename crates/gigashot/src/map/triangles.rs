//! The level's triangles as the map sees them.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::frame::Frame;
use crate::subject::Subject;

/// Triangles in one task.
const RUN: usize = 1 << 14;

/// Each corner's column, row and height. The corners of a triangle that faces up run clockwise in the image.
pub(super) type Triangle = [DVec3; 3];

/// Twice the area that a triangle covers in pixels; negative if it faces down.
pub(super) fn upward_area([a, b, c]: &Triangle) -> f64 {
    (b - a).truncate().perp_dot((c - a).truncate())
}

/// Whether a triangle is within about 15 degrees of vertical.
pub(super) fn is_upright(triangle: &Triangle, frame: &Frame) -> bool {
    let [a, b, c] = triangle.map(|corner| corner.with_z(corner.z / frame.resolution));
    let normal = (b - a).cross(c - a);
    normal.z * normal.z < 0.07 * normal.length_squared()
}

/// Visits, in parallel, the triangles of each instance that reaches between two heights. Gives each run of triangles
/// a state of its own, and returns those with their instances, in the scene's order.
pub(super) fn survey<T: Default + Send>(
    subject: &Subject,
    frame: &Frame,
    [low, high]: [f64; 2],
    visit: impl Fn(&mut T, &Triangle) + Sync,
) -> Vec<(usize, T)> {
    let (scene, hull, up) = (subject.scene(), subject.hull(), frame.vantage.sheet.up);
    let reaches = |&index: &usize| hull.placed(index).reach(up) >= low && -hull.placed(index).reach(-up) <= high;
    let runs = (0..scene.instances().len()).into_par_iter().with_max_len(64).filter(reaches).flat_map(|index| {
        let instance = &scene.instances()[index];
        let (mesh, transform) = (&scene.meshes()[instance.mesh], frame.transform() * instance.world_from_mesh);
        let (is_mirrored, visit) = (transform.matrix3.determinant() < 0.0, &visit);
        mesh.triangles.par_chunks(RUN).map(move |run| {
            let mut state = T::default();
            for &[a, b, c] in run {
                let [a, b, c] = if is_mirrored { [a, c, b] } else { [a, b, c] };
                let corner =
                    |vertex: u32| transform.transform_point3(Vec3::from(mesh.positions[vertex as usize]).as_dvec3());
                visit(&mut state, &[corner(a), corner(b), corner(c)]);
            }
            (index, state)
        })
    });
    runs.collect()
}
