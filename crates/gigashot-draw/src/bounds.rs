//! Upright rectangles in image pixels.

use gigashot_image::Region;
use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn around(centre: DVec2, half: DVec2) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub fn of(region: Region) -> Self {
        let min = DVec2::new(region.x.into(), region.y.into());
        Self { min, max: min + DVec2::new(region.width.into(), region.height.into()) }
    }

    pub fn centre(self) -> DVec2 {
        (self.min + self.max) * 0.5
    }

    pub fn half(self) -> DVec2 {
        (self.max - self.min) * 0.5
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Touching counts.
    pub fn meets(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn holds(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    /// Whether the endless line through `a` and `b` comes within `reach`.
    pub fn is_near_line(self, a: DVec2, b: DVec2, reach: f64) -> bool {
        let normal = (b - a).perp();
        let gap = normal.dot(self.centre() - a).abs() - normal.abs().dot(self.half());
        gap <= 0.0 || gap * gap <= reach * reach * normal.length_squared()
    }
}
