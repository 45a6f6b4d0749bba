//! `demo:city`: a river town late in the afternoon.
//!
//! `plan` lays out straight streets and bends them into the world. `models` makes the things that stand in the city,
//! and `site` puts them there.

mod models;
mod plan;
mod site;

use crate::{Lens, Scene, Transform, error::Result};

pub fn generate() -> Result<Scene> {
    let mut scene = site::build();
    let lens = Lens::Perspective { y_fov: 23.0_f64.to_radians(), near: 1.0, far: f64::INFINITY };
    scene.add_camera("postcard", Transform::looking([244.0, 385.0, 484.0], [44.0, 0.0, -12.0]), lens)?;
    scene.add_sun("afternoon", [-0.58, 0.52, 0.63], [3.7, 3.15, 2.4])?;
    Ok(scene)
}
