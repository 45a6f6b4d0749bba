//! What the demos share: chance, paints, shapes, and a stage to put them on.

mod dice;
mod model;
mod paint;
mod shapes;
mod stage;
mod textures;

use glam::{Affine3A, Vec2, Vec3};

pub use self::{
    dice::{Dice, noise},
    model::{Model, Vertex},
    paint::{Finish, Paint},
    stage::{Prop, Stage},
};

/// Stands at `position`, turned anticlockwise from above.
pub fn pose(position: impl Into<Vec3>, radians: f32) -> Affine3A {
    Affine3A::from_translation(position.into()) * Affine3A::from_rotation_y(radians)
}

/// The same size in every direction.
pub fn scale(factor: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::splat(factor))
}

/// A point of the ground plan, at a height.
pub fn raised(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

/// The level direction at this share of a turn, anticlockwise from above and starting at +X.
pub fn around(turns: f32) -> Vec3 {
    raised(Vec2::from_angle(-turns * std::f32::consts::TAU), 0.0)
}

/// The middles of the equal parts, each about `pitch` long, that fill the span from `from` to `to`.
pub fn spaced(from: f32, to: f32, pitch: f32) -> impl Iterator<Item = f32> + Clone {
    let count = ((to - from).abs() / pitch).round();
    (0..count as u32).map(move |at| from + (to - from) * (at as f32 + 0.5) / count)
}
