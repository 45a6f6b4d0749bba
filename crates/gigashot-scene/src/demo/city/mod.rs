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
    let lens = Lens::Perspective { y_fov: 21.0_f64.to_radians(), near: 1.0, far: f64::INFINITY };
    scene.add_camera("postcard", Transform::looking([236.0, 385.0, 500.0], [36.0, 0.0, 4.0]), lens)?;
    scene.add_sun("afternoon", [-0.70, 0.52, 0.52], [3.5, 2.95, 2.25])?;
    Ok(scene)
}
