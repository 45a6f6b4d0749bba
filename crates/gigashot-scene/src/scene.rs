//! The world: what stands where.

use glam::DAffine3;

use crate::{Array, Choices, Image, Material, Mesh};

/// Everything that a picture can show. Every index in it is valid and every transform is finite.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) materials: Vec<Material>,
    pub(crate) images: Vec<Image>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) cameras: Vec<Camera>,
    pub(crate) suns: Vec<Sun>,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) choices: Choices,
    pub(crate) warnings: Vec<String>,
    pub(crate) files: Vec<std::path::PathBuf>,
    pub(crate) unsupported: Vec<String>,
    pub(crate) up: Option<crate::Up>,
    pub(crate) unit: Option<f64>,
    /// The bytes that the scene was made from.
    pub(crate) sources: Vec<Array<u8>>,
    /// Those of them that its meshes and images still lie in.
    pub(crate) borrowed: Vec<Array<u8>>,
    /// Whether code has added anything that `sources` does not account for.
    pub(crate) edited: bool,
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

    /// Every point and spot light.
    pub fn lamps(&self) -> &[Lamp] {
        &self.lamps
    }

    /// The animations, scenes and variants that its files offer.
    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The files that it was read from, side files included, with links resolved.
    pub fn files(&self) -> &[std::path::PathBuf] {
        &self.files
    }

    /// What the file holds that the picture will not show as meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Short names for the features that the file uses and that are not drawn. Each has a warning too.
    pub fn unsupported(&self) -> &[String] {
        &self.unsupported
    }

    /// Triangles in the world: each mesh counts once for every instance of it.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh].triangles.len() as u64).sum()
    }

    /// Lines in the world, counted like triangles.
    pub fn line_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh].line_count() as u64).sum()
    }

    /// Points in the world, counted like triangles.
    pub fn point_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh].point_count() as u64).sum()
    }

    /// For each node, whether it or one of its ancestors passes `test`. Every node is tested once.
    pub fn nodes_under(&self, mut test: impl FnMut(&Node) -> bool) -> Vec<bool> {
        let mut under: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            under.push(test(node) || node.parent.is_some_and(|parent| under[parent]));
        }
        under
    }

    /// Drops the instances that `keep` refuses. Everything else stays, with the same indices.
    pub fn retain_instances(&mut self, keep: impl FnMut(&Instance) -> bool) {
        self.instances.retain(keep);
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

impl Lens {
    /// A perspective with this vertical field of view, which draws everything beyond 0.01 units.
    pub fn perspective(degrees: f64) -> Self {
        Self::Perspective { y_fov: degrees.to_radians(), near: 0.01, far: f64::INFINITY }
    }

    /// A parallel view that spans this height of the world, and draws everything in front of the camera.
    pub fn orthographic(height: f64) -> Self {
        Self::Orthographic { half_height: height / 2.0, near: 0.0, far: f64::INFINITY }
    }

    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Perspective { y_fov, near, far } => {
                y_fov > 0.0 && y_fov < std::f64::consts::PI && near > 0.0 && far > near
            }
            Self::Orthographic { half_height, near, far } => half_height > 0.0 && half_height.is_finite() && far > near,
        }
    }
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

/// A light at a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Lamp {
    /// May be empty.
    pub name: String,
    /// Where it stands.
    pub position: [f64; 3],
    /// Colour times intensity: what a surface that faces it receives from one unit away.
    pub intensity: [f32; 3],
    /// The distance at which it has faded to nothing; above zero, and may be infinite.
    pub range: f64,
    /// Makes it a spot light.
    pub cone: Option<Cone>,
}

/// Where a spot light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The direction in which it points.
    pub axis: [f64; 3],
    /// The angle from the axis at which it starts to fade, in radians.
    pub inner: f64,
    /// And at which it is dark.
    pub outer: f64,
}
