//! From a sample's depth to its place in the light's space.

use gigashot_lanes::{F, Simd};

use super::{space::LightSpace, surfaces::pull};
use crate::{job::Bin, vector::Triple};

/// Points come this share of their distance from the origin towards the eye, which is more than rounding can sink them.
const ROUNDING: f32 = 1e-5;

/// The lines of sight of a bin.
pub struct Sightlines {
    /// At the origin's depth: where that through the bin's corner is, and the change with each pixel across and down.
    points: [[f32; 3]; 3],
    /// Likewise, the step along it that takes a point one of those pixels farther off.
    steps: [[f32; 3]; 3],
    /// The origin's depth, and how much is added to any to pull its point clear.
    depths: [f32; 2],
    /// See [`crate::projection::Projection::depth_a_pixel`].
    depth_a_pixel: [f32; 2],
}

impl Sightlines {
    #[inline(always)]
    pub fn new(bin: Bin<'_, '_>, space: &LightSpace) -> Self {
        let (projection, depth) = (&bin.job.projection, bin.job.projection.depth(space.origin));
        let [corner, across, down] = projection.points(bin.corner, projection.distance(depth));
        let [across, down] = [across, down].map(|step| space.from_world.transform_vector3(step));
        let depth_a_pixel = projection.depth_a_pixel().map(|part| part as f32);
        Self {
            points: [space.from_world.transform_point3(corner), across, down].map(|row| row.as_vec3().into()),
            steps: projection.rays(bin.corner).map(|ray| (space.rotation * ray * across.length()).as_vec3().into()),
            depths: [depth, pull(projection) as f32 * (depth * depth_a_pixel[0] + depth_a_pixel[1])],
            depth_a_pixel,
        }
    }

    /// What shows at these places in the bin, with these depths.
    #[inline(always)]
    pub fn point<S: Simd>(&self, [x, y]: [F<S>; 2], depth: F<S>) -> Triple<S> {
        let beyond =
            (-depth + self.depths[0] - self.depths[1]) / depth.mul_add(self.depth_a_pixel[0], self.depth_a_pixel[1]);
        let beyond = beyond.abs().mul_add(-ROUNDING, beyond);
        each!(axis in 3 => {
            let [point, step] = each!(at in 2 => {
                let rows = [&self.points, &self.steps][at];
                x.mul_add(rows[1][axis], y.mul_add(rows[2][axis], rows[0][axis]))
            });
            step.mul_add(beyond, point)
        })
    }
}
