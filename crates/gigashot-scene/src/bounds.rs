//! The box around a scene.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use crate::{Mesh, Scene, mesh::CHUNK};

const EMPTY: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];

impl Scene {
    /// The least and the greatest corner of the tight box around all that is placed, if there is anything.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let local: Vec<[DVec3; 2]> = self.meshes.par_iter().map(|mesh| tight(mesh, &DAffine3::IDENTITY)).collect();
        let mut bounds = EMPTY;
        for instance in &self.instances {
            let ([low, high], placed) = (local[instance.mesh], &instance.world_from_mesh);
            let centre = placed.transform_point3((low + high) / 2.0);
            let reach = placed.matrix3.abs() * ((high - low) / 2.0);
            // Only an instance whose turned box sticks out needs its vertices read.
            if union(bounds, [centre - reach, centre + reach]) != bounds {
                bounds = union(bounds, tight(&self.meshes[instance.mesh], placed));
            }
        }
        (bounds != EMPTY).then(|| bounds.map(Into::into))
    }
}

fn union(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Goes by the corners, because meshes may share an array of positions.
fn tight(mesh: &Mesh, placed: &DAffine3) -> [DVec3; 2] {
    let point = |corner: [f32; 3]| [placed.transform_point3(Vec3::from(corner).as_dvec3()); 2];
    let starts = (0..mesh.corner_count()).into_par_iter().step_by(CHUNK);
    starts.map(|start| mesh.corners(start..start + CHUNK).map(point).fold(EMPTY, union)).reduce(|| EMPTY, union)
}
