//! Places a camera of a given direction so that the scene fills the image and is centred in it.
//!
//! A slope is the tangent of half a field of view. Positions are measured from the middle of the scene, so that its
//! distance from the world's origin costs no precision.

use gigashot_scene::Lens;
use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::{bounds::Bounds, hull::Hull};

/// The share of the image's tighter side that the scene spans.
const FILL: f64 = 0.92;

/// The default field of view along the image's longer side, in degrees: a short telephoto, which distorts little.
const LONG_FOV: f64 = 36.0;

/// An image that takes its shape from the scene is at most this many times as long as it is broad.
const MAX_ASPECT: f64 = 4.0;

/// The kind of lens to fit.
#[derive(Clone, Copy)]
pub(super) enum Projection {
    /// With a vertical field of view in degrees, or else the default.
    Perspective(Option<f64>),
    Orthographic,
}

pub(super) struct Fit<'a> {
    hull: &'a Hull,
    bounds: Bounds,
    axes: DMat3,
    projection: Projection,
    /// The turns about its middle in each of which the scene must fit.
    turns: &'a [DMat3],
    /// How far the scene reaches toward the camera.
    front: f64,
}

/// Where two planes that pinch the scene along one image axis meet.
#[derive(Clone, Copy)]
struct Pinch {
    /// The line on which they meet, along that axis.
    middle: f64,
    /// Half of the gap between them, at the depth of the scene's middle.
    half_gap: f64,
    /// The vertices that they touch.
    touched: [DVec3; 2],
}

impl<'a> Fit<'a> {
    pub fn new(hull: &'a Hull, bounds: Bounds, axes: DMat3, projection: Projection, turns: &'a [DMat3]) -> Self {
        let fit = Self { hull, bounds, axes, projection, turns, front: 0.0 };
        Self { front: fit.reach(axes.z_axis).0, ..fit }
    }

    /// The width over height at which the scene fills the image both ways.
    pub fn aspect(&self) -> f64 {
        let extent = match self.projection {
            Projection::Orthographic => [0, 1].map(|axis| self.pinch(axis, 0.0).half_gap),
            Projection::Perspective(fov) => {
                let widest = slopes(fov, if fov.is_some() { MAX_ASPECT } else { 1.0 }) * FILL;
                self.approach(widest).1
            }
        };
        let aspect = extent[0] / extent[1];
        if aspect.is_nan() { 1.0 } else { aspect.clamp(1.0 / MAX_ASPECT, MAX_ASPECT) }
    }

    /// The camera for an image of this width over height.
    pub fn camera(&self, aspect: f64) -> (DAffine3, Lens) {
        let (position, lens) = match self.projection {
            Projection::Orthographic => {
                let [across, upward] = [0, 1].map(|axis| self.pinch(axis, 0.0));
                let half_height = (across.half_gap / aspect).max(upward.half_gap) / FILL;
                let half_height = half_height.max(self.bounds.diagonal() * 1e-9);
                let position = DVec3::new(across.middle, upward.middle, self.nearest());
                (position, Lens::Orthographic { half_height, near: 0.0, far: f64::INFINITY })
            }
            Projection::Perspective(fov) => {
                let slopes = slopes(fov, aspect);
                let position = self.approach(slopes * FILL).0;
                // Far nearer than what is fitted, since a backdrop may pass close to the camera.
                let near = (position.z - self.front) / 1024.0;
                (position, Lens::Perspective { y_fov: 2.0 * libm::atan(slopes.y), near, far: f64::INFINITY })
            }
        };
        (DAffine3::from_mat3_translation(self.axes, self.bounds.centre() + self.axes * position), lens)
    }

    /// The camera stays clear of the scene, even of a needle that points at it.
    fn nearest(&self) -> f64 {
        self.front + self.bounds.diagonal() / 16.0
    }

    /// The nearest position, in the camera's axes, from which the scene lies centred within these slopes; and the
    /// slopes that it then spans.
    fn approach(&self, slopes: DVec2) -> (DVec3, [f64; 2]) {
        let pinches = [0, 1].map(|axis| self.pinch(axis, slopes[axis]));
        let distance = (pinches[0].half_gap / slopes.x).max(pinches[1].half_gap / slopes.y).max(self.nearest());
        let [(x, x_slope), (y, y_slope)] = [0, 1].map(|axis| {
            // On the looser axis, narrow the planes until they too meet at the camera (Dinkelbach's iteration).
            let (widest, mut pinch, mut slope) = (pinches[axis], pinches[axis], slopes[axis]);
            for _ in 0..6 {
                let [high, low] = pinch.touched;
                let next = self.axes.col(axis).dot(high - low) / (2.0 * distance - self.axes.z_axis.dot(high + low));
                if (next - slope).abs() <= slope * 1e-5 {
                    break;
                }
                slope = next.max(0.0);
                pinch = self.pinch(axis, slope);
            }
            let slack = (slopes[axis] * distance - widest.half_gap).max(0.0);
            (pinch.middle.max(widest.middle - slack).min(widest.middle + slack), slope)
        });
        (DVec3::new(x, y, distance), [x_slope, y_slope])
    }

    /// Like [`Hull::reach`], over all the turns.
    fn reach(&self, direction: DVec3) -> (f64, DVec3) {
        let reaches = self.turns.iter().map(|turn| {
            let (reach, vertex) = self.hull.reach(*turn * direction, self.bounds.centre());
            (reach, turn.transpose() * vertex)
        });
        reaches.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    fn pinch(&self, axis: usize, slope: f64) -> Pinch {
        let reach = |sign: f64| self.reach(self.axes.col(axis) * sign + self.axes.z_axis * slope);
        let ((high, high_vertex), (low, low_vertex)) = rayon::join(|| reach(1.0), || reach(-1.0));
        Pinch { middle: (high - low) / 2.0, half_gap: (high + low) / 2.0, touched: [high_vertex, low_vertex] }
    }
}

/// The horizontal and vertical slopes of an image.
fn slopes(y_fov: Option<f64>, aspect: f64) -> DVec2 {
    DVec2::new(aspect, 1.0) * y_fov.map_or(slope(LONG_FOV) / aspect.max(1.0), slope)
}

/// The slope of a field of view in degrees.
pub(super) fn slope(fov: f64) -> f64 {
    libm::tan(fov.to_radians() / 2.0)
}
