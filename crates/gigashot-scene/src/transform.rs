//! Placements, written with plain arrays.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

/// Where something stands in its parent's space. A position, or a 4x4 matrix by columns, converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform(pub(crate) DAffine3);

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(DAffine3::IDENTITY);

    /// Stands at `position`.
    pub fn at(position: [f64; 3]) -> Self {
        Self(DAffine3::from_translation(position.into()))
    }

    /// Stands at `eye` with its -Z toward `target` and its +Y upward. Looking straight down, -Z is at the top.
    pub fn looking(eye: [f64; 3], target: [f64; 3]) -> Self {
        let back = (DVec3::from(eye) - DVec3::from(target)).normalize();
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        Self(DAffine3::from_mat3_translation(DMat3::from_cols(right, back.cross(right), back), eye.into()))
    }

    /// Turns on the spot, anticlockwise about one of its own axes.
    #[must_use]
    pub fn turned(self, axis: [f64; 3], degrees: f64) -> Self {
        Self(self.0 * DAffine3::from_quat(DQuat::from_axis_angle(DVec3::from(axis).normalize(), degrees.to_radians())))
    }

    /// Stretches on the spot, along its own axes.
    #[must_use]
    pub fn scaled(self, factors: [f64; 3]) -> Self {
        Self(self.0 * DAffine3::from_scale(factors.into()))
    }
}

impl From<[f64; 3]> for Transform {
    fn from(position: [f64; 3]) -> Self {
        Self::at(position)
    }
}

impl From<[[f64; 4]; 4]> for Transform {
    fn from(columns: [[f64; 4]; 4]) -> Self {
        Self(DAffine3::from_mat4(DMat4::from_cols_array_2d(&columns)))
    }
}

impl From<DAffine3> for Transform {
    fn from(affine: DAffine3) -> Self {
        Self(affine)
    }
}

/// The rotation and translation that keep a transform's -Z and come closest to its +Y.
pub(crate) fn without_scale(affine: DAffine3) -> Option<DAffine3> {
    let back = affine.matrix3.z_axis.try_normalize()?;
    let right = affine.matrix3.y_axis.cross(back).try_normalize()?;
    Some(DAffine3::from_cols(right, back.cross(right), back, affine.translation))
}
