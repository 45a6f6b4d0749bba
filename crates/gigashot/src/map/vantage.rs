//! Where a map is seen from, and the coordinates in which its rectangle and its cut are given.

use glam::{DAffine3, DMat3, DVec3};

use super::{MapOptions, Plane};
use crate::{compass::Compass, options::Side};

#[derive(Clone, Copy)]
pub(super) struct Vantage {
    /// The sheet's own: east is to its right, north is its top, and up is toward the eye.
    pub sheet: Compass,
    /// From the world to two coordinates along the sheet and one out of it. It keeps lengths, and may mirror.
    pub coordinates: DAffine3,
    /// Of the first two.
    pub names: [char; 2],
}

impl Vantage {
    pub fn new(options: &MapOptions) -> Self {
        let (ground, side) = (options.compass(), options.view.unwrap_or(Side::Top));
        if let Some(plane) = options.plane {
            return Self::facing(plane, ground);
        }
        let axes = match side {
            Side::Top => DMat3::from_cols(ground.east, ground.north, ground.up),
            _ => ground.orbit(side.orbit()),
        };
        let is_axis = |direction: DVec3| direction.abs().max_element() == 1.0;
        let (own, names) = match side {
            Side::Top | Side::Bottom => {
                let second = options.up().ground_axis();
                (DMat3::from_cols(DVec3::X, DVec3::AXES[second], ground.up), ['X', ['X', 'Y', 'Z'][second]])
            }
            _ if is_axis(axes.x_axis) && is_axis(axes.y_axis) => {
                (axes.abs(), [axes.x_axis, axes.y_axis].map(|axis| ['X', 'Y', 'Z'][axis.abs().max_position()]))
            }
            _ => (axes, ['U', 'V']),
        };
        let sheet = Compass { east: axes.x_axis, north: axes.y_axis, up: axes.z_axis };
        Self { sheet, coordinates: DAffine3::from_mat3(own.transpose()), names }
    }

    /// A steep plane stands upright, and a gentle one is seen from above. The first point is left of the second.
    fn facing(plane @ Plane([first, second, third]): Plane, ground: Compass) -> Self {
        let [first, second, third] = [first, second, third].map(DVec3::from);
        let (normal, rise) = (plane.normal(), plane.normal().dot(ground.up));
        let is_steep = rise.abs() < 0.7;
        let (east, up) = if is_steep {
            let level = ground.up.cross(normal).normalize();
            // A second point that lies over the first does not tell left from right.
            let toward = if (second - first).normalize().dot(level).abs() > 0.1 { second } else { third };
            let sign = level.dot(toward - first).signum();
            (level * sign, normal * sign)
        } else {
            ((second - first).normalize(), normal * rise.signum())
        };
        let sheet = Compass { east, north: up.cross(east), up };
        let turn = DMat3::from_cols(east, sheet.north, up).transpose();
        let height = if is_steep { first.dot(ground.up) } else { 0.0 };
        Self {
            sheet,
            coordinates: DAffine3::from_mat3_translation(turn, DVec3::Y * height - turn * first),
            names: ['U', 'V'],
        }
    }

    /// The world point with these coordinates.
    pub fn point(&self, coordinates: DVec3) -> DVec3 {
        self.coordinates.matrix3.transpose() * (coordinates - self.coordinates.translation)
    }

    /// How far toward the eye, from the world's origin, the points with this third coordinate lie.
    pub fn nearness(&self, coordinate: f64) -> f64 {
        self.sheet.up.dot(self.point(DVec3::Z * coordinate))
    }

    /// The least and the greatest third coordinate of what lies between two such distances.
    pub fn span(&self, nearness: [f64; 2]) -> (f64, f64) {
        let [a, b] = nearness.map(|nearness| self.coordinates.transform_point3(self.sheet.up * nearness).z);
        (a.min(b), a.max(b))
    }
}
