//! The world: what stands where.

use glam::DAffine3;

use crate::{Image, Material, Mesh};

/// Everything that a picture can show. Every index in it is valid and every transform is finite.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    images: Vec<Image>,
    nodes: Vec<Node>,
    instances: Vec<Instance>,
    cameras: Vec<Camera>,
    suns: Vec<Sun>,
    warnings: Vec<String>,
}

impl Scene {
    /// The shapes that instances place.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// The materials that meshes name.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The images that materials name.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The named hierarchy. A parent comes before its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every placed mesh, in source order.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// Every placed camera.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// Every directional light.
    pub fn suns(&self) -> &[Sun] {
        &self.suns
    }

    /// What the file holds that the picture will not show as meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A named place in the hierarchy.
#[derive(Clone, Debug)]
pub struct Node {
    /// May be empty.
    pub name: String,
    /// Index into the scene's nodes.
    pub parent: Option<usize>,
    /// Where the node stands.
    pub world_from_node: DAffine3,
}

/// A mesh placed in the world.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    /// Index into the scene's meshes.
    pub mesh: usize,
    /// Index of the node that placed it.
    pub node: usize,
    /// May scale, shear and mirror.
    pub world_from_mesh: DAffine3,
}

/// A camera placed in the world. It looks along its -Z, with +Y up.
#[derive(Clone, Debug)]
pub struct Camera {
    /// May be empty.
    pub name: String,
    /// Index of the node that holds it.
    pub node: usize,
    /// A rotation and a translation, without scale.
    pub world_from_camera: DAffine3,
    /// Its projection.
    pub lens: Lens,
    /// Width over height, where the file gives it.
    pub aspect: Option<f64>,
}

/// A projection. Its vertical extent is fixed, and its width follows the image. `far` may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Rays meet at the camera.
    Perspective {
        /// The vertical field of view, in radians.
        y_fov: f64,
        /// The least distance drawn; above zero.
        near: f64,
        /// The greatest distance drawn.
        far: f64,
    },
    /// Rays are parallel.
    Orthographic {
        /// Half of the world height that the image spans.
        half_height: f64,
        /// The least distance drawn; may be negative or minus infinity.
        near: f64,
        /// The greatest distance drawn.
        far: f64,
    },
}

/// A light at infinity.
#[derive(Clone, Debug, PartialEq)]
pub struct Sun {
    /// May be empty.
    pub name: String,
    /// The unit direction from the scene to the light.
    pub toward: [f64; 3],
    /// Colour times intensity: what a surface that faces the light receives.
    pub irradiance: [f32; 3],
}
