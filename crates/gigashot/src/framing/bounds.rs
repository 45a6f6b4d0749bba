//! Boxes along the axes.

use gigashot_scene::Instance;
use glam::DVec3;

/// The least and the greatest corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn centre(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn diagonal(self) -> f64 {
        self.min.distance(self.max)
    }

    /// The same, but a unit cube around a lone point.
    pub fn with_extent(self) -> Self {
        if self.min == self.max { Self { min: self.min - 0.5, max: self.max + 0.5 } } else { self }
    }

    /// The greatest `direction · point` in the box.
    pub fn reach(self, direction: DVec3) -> f64 {
        (self.min * direction).max(self.max * direction).element_sum()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn placed(self, instance: &Instance) -> Self {
        let centre = instance.world_from_mesh.transform_point3(self.centre());
        let half = instance.world_from_mesh.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: centre - half, max: centre + half }
    }

    /// A number that is close for points that are close within the box (Morton order).
    pub fn locality(self, point: DVec3) -> u32 {
        let cell = ((point - self.min) * (1023.0 / (self.max - self.min).max_element())).to_array().map(|at| at as u32);
        let spread = |bits: u32| {
            let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
            steps.into_iter().fold(bits & 1023, |bits, (shift, mask)| (bits | bits << shift) & mask)
        };
        spread(cell[0]) | spread(cell[1]) << 1 | spread(cell[2]) << 2
    }
}
