//! Scenes that our own code generates: seeded, and the same on every CPU. Units are metres, and +Y is up.

mod city;
mod dungeon;
mod forest;

mod kit;

use crate::{Error, Scene, error::Result};

pub(crate) fn generate(name: &str) -> Result<Scene> {
    let mut scene = match name {
        "city" => city::generate(),
        "dungeon" => dungeon::generate(),
        "forest" => forest::generate(),
        _ => Err(Error("there is no such demo; try demo:city, demo:dungeon or demo:forest".into())),
    }?;
    scene.sources.push(format!("demo:{name} {}", env!("CARGO_PKG_VERSION")).into_bytes().into());
    (scene.up, scene.unit) = (Some(crate::Up::Y), Some(1.0));
    Ok(scene)
}
