//! What the demos share: chance, paints, shapes, and a stage to put them on.

mod dice;
mod model;
mod paint;
mod rect;
mod roof;
mod shapes;
mod stage;
mod textures;
pub mod trees;

use glam::{Affine3A, Vec2, Vec3};

pub use self::{
    dice::{Dice, noise},
    model::{Model, Vertex},
    paint::{Finish, Paint},
    rect::{Rect, Side},
    roof::Roof,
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

/// Stands at `position`, facing as its parent does.
pub fn at(position: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_translation(position.into())
}

/// The ends of `count` equal parts of the span from `from` to `to`.
pub fn steps(from: f32, to: f32, count: u32) -> impl DoubleEndedIterator<Item = f32> + Clone {
    (0..=count).map(move |at| from + (to - from) * at as f32 / count as f32)
}

/// Each item with the next.
pub fn pairs<T>(items: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = (T, T)> + Clone {
    items.clone().zip(items.skip(1))
}

/// Frames at even turns round `centre`, each `radius` away from it and with its +Z outward.
pub fn circle(centre: impl Into<Vec3>, radius: f32, count: u32) -> impl Iterator<Item = Affine3A> {
    let centre = centre.into();
    steps(0.0, std::f32::consts::TAU, count).skip(1).map(move |angle| pose(centre, angle) * at([0.0, 0.0, radius]))
}
