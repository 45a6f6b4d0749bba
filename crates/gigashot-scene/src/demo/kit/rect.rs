//! Rectangles of a ground plan, whose two axes are the world's X and Z.

use glam::{Affine3A, Vec2, Vec3, vec2};

use super::{Dice, raised};

#[derive(Clone, Copy)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

/// One side of a rectangle. Sides run anticlockwise from above.
#[derive(Clone, Copy)]
pub struct Side {
    pub start: Vec2,
    pub along: Vec2,
    pub length: f32,
}

impl Rect {
    /// Between two values of X and two of Z, in either order.
    pub const fn new([x0, x1]: [f32; 2], [z0, z1]: [f32; 2]) -> Self {
        Self { min: vec2(x0.min(x1), z0.min(z1)), max: vec2(x0.max(x1), z0.max(z1)) }
    }

    /// Of this width and depth, about the origin.
    pub fn centred(width: f32, depth: f32) -> Self {
        Self::new([-width / 2.0, width / 2.0], [-depth / 2.0, depth / 2.0])
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn inset(self, margin: f32) -> Self {
        Self { min: self.min + margin, max: self.max - margin }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.clamp(self.min, self.max) == point
    }

    pub fn anywhere(self, dice: &mut Dice) -> Vec2 {
        self.min + self.size() * vec2(dice.unit(), dice.unit())
    }

    /// South, east, north and west, where north is -Z.
    pub fn sides(self) -> [Side; 4] {
        let (Self { min, max }, size) = (self, self.size());
        [
            Side { start: vec2(min.x, max.y), along: Vec2::X, length: size.x },
            Side { start: max, along: Vec2::NEG_Y, length: size.y },
            Side { start: vec2(max.x, min.y), along: Vec2::NEG_X, length: size.x },
            Side { start: min, along: Vec2::Y, length: size.y },
        ]
    }

    /// The corners at a height, anticlockwise from above.
    pub fn ring(self, height: f32) -> [Vec3; 4] {
        self.sides().map(|side| raised(side.start, height))
    }
}

impl Side {
    pub fn outward(self) -> Vec2 {
        self.along.perp()
    }

    /// The point this far along the side and this far outside it.
    pub fn point(self, along: f32, outward: f32) -> Vec2 {
        self.start + self.along * along + self.outward() * outward
    }

    /// A frame this far along the side, with +X along it and +Z outward.
    pub fn frame(self, along: f32) -> Affine3A {
        let columns =
            [raised(self.along, 0.0), Vec3::Y, raised(self.outward(), 0.0), raised(self.point(along, 0.0), 0.0)];
        Affine3A::from_cols_array_2d(&columns.map(Into::into))
    }

    pub fn middle(self) -> Affine3A {
        self.frame(self.length / 2.0)
    }
}
