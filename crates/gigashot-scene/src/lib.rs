//! Scenes: meshes placed in an `f64` world, with their materials, cameras and lights.
//!
//! [`Scene::open`] reads a file or generates a demo. The `add_` methods of [`Scene`] build one in code:
//!
//! ```
//! use gigashot_scene::{Lens, Material, Mesh, Scene, Transform};
//!
//! let mut scene = Scene::default();
//! let red = scene.add_material(Material::matte([0.8, 0.1, 0.1]))?;
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let sail = scene.add_mesh(Mesh::new(corners, vec![[0, 1, 2]], red))?;
//! scene.place("sail", sail, Transform::at([0.0, 0.0, -2.0]).turned([0.0, 1.0, 0.0], 30.0))?;
//! scene.add_camera("view", Transform::looking([0.0, 1.0, 3.0], [0.0, 0.5, -2.0]), Lens::perspective(40.0))?;
//! scene.add_sun("sun", [1.0, 2.0, 1.0], [3.0; 3])?;
//! # Ok::<(), gigashot_scene::Error>(())
//! ```

mod anchor;
mod array;
mod bounds;
mod build;
mod convention;
mod demo;
mod draft;
mod error;
mod fbx;
mod files;
mod format;
mod gltf;
mod image;
mod import;
mod las;
mod layers;
pub mod limits;
mod loading;
mod mapped;
mod material;
mod mesh;
mod obj;
mod open;
mod ply;
mod scene;
mod srgb;
mod stl;
mod tangents;
mod transform;

pub use array::Array;
pub use convention::{Up, unit_length};
pub use error::Error;
pub use format::EXTENSIONS;
pub use gltf::EmbeddedMap;
pub use image::Image;
pub use layers::{Layers, Mapped};
pub use loading::{Choice, Choices, Loading};
pub use material::{AlphaMode, Filter, Material, Sampler, Texture, Wrap};
pub use mesh::{Marks, Mesh};
pub use scene::{Camera, Cone, Instance, Lamp, Lens, Node, Scene, Sun};
pub use tangents::Tangents;
pub use transform::Transform;
