//! Widths in the image, and the depth that keeps a wide stroke from sinking into the surface that it lies on.

use crate::projection::Projection;

#[derive(Clone, Copy, Default)]
pub struct Pen {
    /// In pixels.
    pub radius: f32,
    /// Coming one radius nearer adds this share of a depth, and this much more.
    pub step: [f32; 2],
    /// How many radii its strokes come nearer.
    pull: f32,
}

impl Pen {
    pub fn new(width: f64, pull: f64, projection: &Projection) -> Self {
        let radius = 0.5 * width;
        let step = projection.depth_a_pixel().map(|term| (term * radius) as f32);
        Self { radius: radius as f32, step, pull: pull as f32 }
    }

    /// How many pixels from a stroke's middle a bin must look.
    pub fn reach(&self) -> f64 {
        f64::from(self.radius) + 2.0
    }

    /// The factor on a stroke's depth, and the term that is added. The factor also clears ties.
    #[inline(always)]
    pub fn pull(&self) -> [f32; 2] {
        [1.0 + 1e-6 + self.pull * self.step[0], self.pull * self.step[1]]
    }

    /// Where a stroke lies that is drawn at this depth.
    #[inline(always)]
    pub fn unpulled(&self, depth: f32) -> f32 {
        let [factor, term] = self.pull();
        (depth * (1.0 - 1e-6) - term) / factor
    }
}
