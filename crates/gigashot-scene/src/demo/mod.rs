//! Scenes that our own code generates: seeded, and the same on every CPU.

use crate::{Error, Scene, error::Result};

pub(crate) fn generate(_name: &str) -> Result<Scene> {
    Err(Error("there is no such demo".into()))
}
