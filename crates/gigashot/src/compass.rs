//! Bearings and heights in a scene's own axes.

use glam::{DMat3, DVec3};

use crate::options::{Angles, Up};

/// Three unit directions.
#[derive(Clone, Copy)]
pub(crate) struct Compass {
    pub east: DVec3,
    pub north: DVec3,
    pub up: DVec3,
}

impl Compass {
    pub fn new(up: Up) -> Self {
        match up {
            Up::Y => Self { east: DVec3::X, north: DVec3::NEG_Z, up: DVec3::Y },
            Up::Z => Self { east: DVec3::X, north: DVec3::Y, up: DVec3::Z },
        }
    }

    /// The compass whose north lies this many degrees clockwise from this one's.
    pub fn turned(self, degrees: f64) -> Self {
        let [north, east] = [degrees, degrees + 90.0].map(|azimuth| self.toward(Angles { azimuth, elevation: 0.0 }));
        Self { east, north, up: self.up }
    }

    /// The direction at a bearing clockwise from north, and a height above the horizon.
    pub fn toward(self, angles: Angles) -> DVec3 {
        let ((east, north), (up, level)) = (sin_cos_degrees(angles.azimuth), sin_cos_degrees(angles.elevation));
        (self.east * east + self.north * north) * level + self.up * up
    }

    /// The axes of an upright camera that has gone round from the south toward the east, and up.
    pub fn orbit(self, angles: Angles) -> DMat3 {
        let back = self.toward(Angles { azimuth: 180.0 - angles.azimuth, ..angles });
        let right = self.toward(Angles { azimuth: 90.0 - angles.azimuth, elevation: 0.0 });
        DMat3::from_cols(right, back.cross(right), back)
    }

    /// The axes of an upright camera that looks away from the unit vector `back`. East is to the right of one that
    /// looks straight up or down.
    pub fn upright(self, back: DVec3) -> DMat3 {
        let right = self.up.cross(back).normalize_or(self.east);
        DMat3::from_cols(right, back.cross(right), back)
    }
}

/// Exact at right angles, so that a view along an axis sees walls truly edge-on.
pub(crate) fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos((degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}
