//! A camera that goes round the scene.

use gigashot_image::Size;
use glam::{DAffine3, DMat3};

use super::{Framing, fitted, frame};
use crate::{
    Error,
    compass::sin_cos_degrees,
    options::{CameraOptions, Side},
    subject::Subject,
};

/// Even steps toward the right, about the vertical through the picture's focus. A fitted camera stands where the scene
/// fits in every frame, so that neither its scale nor the image's size changes.
pub(crate) fn turntable(
    subject: &Subject,
    options: &CameraOptions,
    frames: u32,
    size_for: impl FnMut(f64) -> Result<Size, Error>,
) -> Result<Vec<Framing>, Error> {
    let up = subject.compass(options.up).up;
    let turn = |frame: u32| {
        let (sin, cos) = sin_cos_degrees(360.0 * f64::from(frame) / f64::from(frames));
        let [x, y, z] = glam::DVec3::AXES.map(|axis| if axis == up { axis } else { axis * cos + up.cross(axis) * sin });
        DMat3::from_cols(x, y, z)
    };
    let turns: Vec<_> = (0..frames).map(turn).collect();
    let first = match options.eye {
        Some(_) => frame(subject, options, size_for)?,
        None => fitted(subject, options.orbit.or(options.view.map(Side::orbit)), options, &turns, size_for)?,
    };
    let focus = first.focus.unwrap_or_else(|| subject.hull().bounds().centre());
    let turned = |turn: DMat3| {
        let (mut framing, camera) = (first.clone(), first.view.world_from_camera);
        framing.view.world_from_camera =
            DAffine3::from_mat3_translation(turn * camera.matrix3, focus + turn * (camera.translation - focus));
        Framing { key_axes: turn * first.key_axes, ..framing }
    };
    Ok(turns.into_iter().map(turned).collect())
}
