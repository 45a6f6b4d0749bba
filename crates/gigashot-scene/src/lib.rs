//! Scenes: meshes placed in an `f64` world, with their materials, cameras and lights.

mod array;
mod error;
mod image;
mod material;
mod mesh;
mod scene;

pub use array::Array;
pub use error::Error;
pub use image::Image;
pub use material::{AlphaMode, Filter, Material, Sampler, Texture, Wrap};
pub use mesh::Mesh;
pub use scene::{Camera, Instance, Lens, Node, Scene, Sun};
