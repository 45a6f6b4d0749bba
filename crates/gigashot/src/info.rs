//! A summary of a scene.

use gigashot_scene::{Camera, Choices, Lamp, Lens, Scene};
use serde::Serialize;

/// What a scene holds. It serialises to what `gigashot info --json` prints. Places are in the scene's own coordinates.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// How many there are of each thing.
    pub counts: Counts,
    /// The box around all that is placed, if there is anything.
    pub bounds: Option<Bounds>,
    /// The upward axis, where the file or its format tells it.
    pub up: Option<gigashot_scene::Up>,
    /// The length of a unit in metres, likewise.
    pub unit: Option<f64>,
    /// In the file's order; the first is the default.
    pub cameras: Vec<CameraInfo>,
    /// The directional lights.
    pub lights: Vec<LightInfo>,
    /// The point and spot lights.
    pub lamps: Vec<LampInfo>,
    /// The animations, scenes and variants that the options can choose from.
    #[serde(flatten)]
    pub choices: Choices,
    /// A parent comes before its children.
    pub nodes: Vec<NodeInfo>,
    /// The materials' names.
    pub materials: Vec<String>,
    /// Features that the file uses and that are not drawn.
    pub unsupported: Vec<String>,
    /// What a picture will not show as meant.
    pub warnings: Vec<String>,
}

/// How many there are of each thing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Triangles in the world: a mesh counts once for each instance.
    pub triangles: u64,
    /// Triangles in the meshes: each counts once.
    pub stored_triangles: u64,
    /// Lines in the world.
    pub lines: u64,
    /// Points in the world.
    pub points: u64,
    /// Meshes, each of one material.
    pub meshes: usize,
    /// Placed meshes.
    pub instances: usize,
    /// Images that materials use.
    pub images: usize,
    /// Pixels in those images.
    pub texels: u64,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bounds {
    /// The least corner.
    pub min: [f64; 3],
    /// The greatest corner.
    pub max: [f64; 3],
}

/// A placed camera.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CameraInfo {
    /// May be empty.
    pub name: String,
    /// The name of the node that holds it.
    pub node: String,
    /// Its lens.
    #[serde(flatten)]
    pub projection: Projection,
    /// Width over height, where the file gives it.
    pub aspect: Option<f64>,
    /// Where it stands.
    pub eye: [f64; 3],
    /// The unit direction in which it looks.
    pub forward: [f64; 3],
}

/// A camera's lens.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "projection", rename_all = "lowercase")]
pub enum Projection {
    /// Rays meet at the camera.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f64,
    },
    /// Rays are parallel.
    Orthographic {
        /// The height of the world that the image spans.
        height: f64,
    },
}

/// A directional light.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LightInfo {
    /// May be empty.
    pub name: String,
    /// The unit direction from the scene to the light.
    pub toward: [f64; 3],
    /// Colour times intensity.
    pub irradiance: [f32; 3],
}

/// A point or spot light.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LampInfo {
    /// May be empty.
    pub name: String,
    /// Where it stands.
    pub position: [f64; 3],
    /// Colour times intensity.
    pub intensity: [f32; 3],
    /// How far it reaches, if that has a limit.
    pub range: Option<f64>,
    /// The unit direction in which a spot light points.
    pub forward: Option<[f64; 3]>,
    /// The degrees from that at which it starts to fade, and at which it is dark.
    pub cone: Option<[f64; 2]>,
}

/// A place in the hierarchy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NodeInfo {
    /// May be empty.
    pub name: String,
    /// Index into the nodes.
    pub parent: Option<usize>,
    /// Its origin in the world.
    pub position: [f64; 3],
    /// The triangles that it and its children place.
    pub triangles: u64,
    /// Its red, green and blue under `--pass id`.
    pub id_colour: [u8; 3],
}

impl Info {
    pub(crate) fn new(scene: &Scene) -> Self {
        let counts = Counts {
            triangles: scene.triangle_count(),
            stored_triangles: scene.meshes().iter().map(|mesh| mesh.triangles.len() as u64).sum(),
            lines: scene.line_count(),
            points: scene.point_count(),
            meshes: scene.meshes().len(),
            instances: scene.instances().len(),
            images: scene.images().len(),
            texels: scene.images().iter().map(|image| image.size().map(u64::from).iter().product::<u64>()).sum(),
        };
        let lights = (scene.suns().iter()).map(|sun| LightInfo {
            name: sun.name.clone(),
            toward: sun.toward,
            irradiance: sun.irradiance,
        });
        Self {
            counts,
            bounds: scene.bounds().map(|[min, max]| Bounds { min, max }),
            up: scene.up(),
            unit: scene.unit(),
            cameras: scene.cameras().iter().map(|camera| describe_camera(scene, camera)).collect(),
            lights: lights.collect(),
            lamps: scene.lamps().iter().map(describe_lamp).collect(),
            choices: scene.choices().clone(),
            nodes: describe_nodes(scene),
            materials: scene.materials().iter().map(|material| material.name.clone()).collect(),
            unsupported: scene.unsupported().into(),
            warnings: scene.warnings().into(),
        }
    }
}

fn describe_camera(scene: &Scene, camera: &Camera) -> CameraInfo {
    CameraInfo {
        name: camera.name.clone(),
        node: scene.nodes()[camera.node].name.clone(),
        projection: match camera.lens {
            Lens::Perspective { y_fov, .. } => Projection::Perspective { fov: y_fov.to_degrees() },
            Lens::Orthographic { half_height, .. } => Projection::Orthographic { height: 2.0 * half_height },
        },
        aspect: camera.aspect,
        eye: camera.world_from_camera.translation.into(),
        forward: (-camera.world_from_camera.matrix3.z_axis).into(),
    }
}

fn describe_lamp(lamp: &Lamp) -> LampInfo {
    LampInfo {
        name: lamp.name.clone(),
        position: lamp.position,
        intensity: lamp.intensity,
        range: Some(lamp.range).filter(|range| range.is_finite()),
        forward: lamp.cone.map(|cone| cone.axis),
        cone: lamp.cone.map(|cone| [cone.inner, cone.outer].map(f64::to_degrees)),
    }
}

fn describe_nodes(scene: &Scene) -> Vec<NodeInfo> {
    let mut nodes: Vec<_> = (scene.nodes().iter())
        .enumerate()
        .map(|(index, node)| NodeInfo {
            id_colour: gigashot_render::Pass::node_colour(index),
            name: node.name.clone(),
            parent: node.parent,
            position: node.world_from_node.translation.into(),
            triangles: 0,
        })
        .collect();
    for instance in scene.instances() {
        nodes[instance.node].triangles += scene.meshes()[instance.mesh].triangles.len() as u64;
    }
    for child in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[child].parent {
            nodes[parent].triangles += nodes[child].triangles;
        }
    }
    nodes
}
