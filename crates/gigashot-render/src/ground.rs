//! The ground that catches shadows: a square beneath the scene. It is in no tree, so it casts none.

use gigashot_scene::Mesh;
use glam::{DAffine3, DMat3, DVec3};

use crate::{Stage, geometry::Shape, stage::Placed};

/// Half of its side, in radii of the scene: room for shadows down to a sun 15 degrees high.
const HALF_SIDE: f64 = 8.0;

pub struct Ground {
    mesh: Mesh,
    shape: Shape,
    transform: DAffine3,
}

impl Ground {
    pub fn new(stage: &Stage, up: DVec3, height: f64) -> Self {
        let corners = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
        let mesh = Mesh::new(corners, vec![[0, 1, 2], [0, 2, 3]], stage.scene().materials().len());
        let ([centre, half], across) = (stage.extent, up.any_orthonormal_vector());
        let axes = DMat3::from_cols(across, up.cross(across), up) * (HALF_SIDE * half.length());
        // Just beneath, so that a floor of the scene's own shows instead.
        let middle = centre + up * (height - up.dot(centre) - 2e-5 * half.length());
        Self { shape: Shape::new(&mesh, false), mesh, transform: DAffine3::from_mat3_translation(axes, middle) }
    }

    /// The centre and half sides of the box around it and another.
    pub fn around(&self, [centre, half]: [DVec3; 2]) -> [DVec3; 2] {
        let reach = self.transform.matrix3.x_axis.abs() + self.transform.matrix3.y_axis.abs();
        [centre, half.max((self.transform.translation - centre).abs() + reach)]
    }

    pub fn place(&self, origin: DVec3) -> Placed<'_> {
        let transform = DAffine3::from_translation(-origin) * self.transform;
        Placed { instance: 0, mesh: &self.mesh, shape: &self.shape, transform }
    }
}
