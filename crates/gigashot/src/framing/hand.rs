//! Any view as `--eye`, `--target` and `--fov` would give it, so that a person can take over from a fitted camera.

use gigashot_scene::Lens;
use glam::DVec3;

use super::{Framing, HAND_FOV, fit::slope};
use crate::{options::CameraOptions, subject::Subject};

/// An upright camera by hand. A file camera's roll and its near and far planes are lost.
pub(crate) struct ByHand {
    pub eye: DVec3,
    pub target: DVec3,
    /// In degrees.
    pub fov: f64,
    pub is_ortho: bool,
}

impl ByHand {
    pub fn new(subject: &Subject, options: &CameraOptions, framing: &Framing) -> Self {
        let camera = framing.view.world_from_camera;
        let (eye, forward) = (camera.translation, -camera.matrix3.z_axis);
        let depth = framing.focus.map_or_else(
            || {
                let bounds = subject.hull().bounds();
                forward.dot(bounds.centre() - eye).max(bounds.diagonal() / 16.0)
            },
            |focus| forward.dot(focus - eye),
        );
        let target = eye + forward * depth;
        match framing.view.lens {
            Lens::Perspective { y_fov, .. } => Self { eye, target, fov: y_fov.to_degrees(), is_ortho: false },
            Lens::Orthographic { half_height, .. } => {
                let fov = options.fov.unwrap_or(HAND_FOV);
                Self { eye: target - forward * (half_height / slope(fov)), target, fov, is_ortho: true }
            }
        }
    }

    /// The height of the world that the picture spans at the target.
    pub fn span(&self) -> f64 {
        2.0 * self.eye.distance(self.target) * slope(self.fov)
    }
}
