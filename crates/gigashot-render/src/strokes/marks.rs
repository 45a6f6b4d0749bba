//! What a scene's lines and points need for any picture.

use std::{collections::HashMap, sync::Arc};

use gigashot_scene::{AlphaMode, Material, Mesh, Scene};
use rayon::prelude::*;

use super::Cloud;
use crate::{Stage, geometry::Shape, uses::Uses};

/// Points of one material that are at least this many are taken to sample a surface.
const LEAST_CLOUD: usize = 4096;

pub struct Marks {
    /// The meshes of lines and points, and no others.
    pub stage: Stage,
    pub has_lines: bool,
    /// Whether some points sample a surface, and whether some do not.
    pub has_discs: bool,
    pub has_dots: bool,
}

impl Marks {
    /// `None` if no mesh that is placed has lines or points.
    pub fn new(scene: &Arc<Scene>, uses: &Uses) -> Option<Box<Self>> {
        let placed = || uses.placed(scene).map(|(mesh, _)| mesh);
        placed().find(|mesh| mesh.marks.is_some())?;
        let is_surface = surfaces(scene);
        let build = |(mesh, &uses): (&Mesh, &usize)| match mesh.marks.as_ref().filter(|_| uses > 0)? {
            gigashot_scene::Marks::Lines(lines) => Some(Shape::of_lines(&mesh.positions, lines)),
            gigashot_scene::Marks::Points(_) => Some(Cloud::shape(mesh, is_surface[mesh.material])),
        };
        let has_points =
            |of_surface| placed().any(|mesh| mesh.point_count() > 0 && is_surface[mesh.material] == of_surface);
        let shapes = scene.meshes().par_iter().zip(&uses[..]).with_max_len(16).map(build).collect();
        Some(Box::new(Self {
            stage: Stage::of_shapes(scene.clone(), (shapes, uses.clone()), None),
            has_lines: placed().any(|mesh| mesh.line_count() > 0),
            has_discs: has_points(true),
            has_dots: has_points(false),
        }))
    }
}

/// For each material, whether its points sample a surface. Exporters cut a cloud into many meshes.
fn surfaces(scene: &Scene) -> Vec<bool> {
    let mut counts = vec![0; scene.materials().len()];
    scene.meshes().iter().for_each(|mesh| counts[mesh.material] += mesh.point_count());
    counts.into_iter().map(|count| count >= LEAST_CLOUD).collect()
}

/// The scene with materials of their own for its lines and points: opaque, and unlit where they have no normals.
pub fn dressed(mut scene: Arc<Scene>) -> Arc<Scene> {
    let is_surface = surfaces(&scene);
    // A cloud is lit by the normals that are found for it, unless its colours were photographed with their light.
    let mut is_lit_cloud = is_surface;
    scene
        .meshes()
        .iter()
        .filter(|mesh| mesh.point_count() > 0)
        .for_each(|mesh| is_lit_cloud[mesh.material] &= is_grey(mesh));
    let mut made = HashMap::new();
    for index in 0..scene.meshes().len() {
        let mesh = &scene.meshes()[index];
        if mesh.marks.is_none() {
            continue;
        }
        let (original, has_normals) = (mesh.material, mesh.normals.is_some());
        let is_lit = has_normals || mesh.point_count() > 0 && is_lit_cloud[original];
        let scene = Arc::make_mut(&mut scene);
        let material = *made.entry((original, is_lit, has_normals)).or_insert_with(|| {
            let material = plain(&scene.materials()[original], is_lit, has_normals);
            scene.add_material(material).expect("it comes from a valid one")
        });
        scene.set_material(index, material).expect("both are in the scene");
    }
    scene
}

fn plain(original: &Material, is_lit: bool, has_normals: bool) -> Material {
    let mut material = Material { alpha: AlphaMode::Opaque, layers: None, normal_map: None, ..original.clone() };
    if !has_normals {
        material.metallic = 0.0;
    }
    if !is_lit && !material.unlit {
        // The sum of the two, as glTF says. There is no room for a second map.
        let emissive = if material.emissive_map.is_some() { [0.0; 3] } else { material.emissive };
        material
            .base_colour
            .iter_mut()
            .zip(emissive)
            .for_each(|(base, emissive)| *base = (*base + emissive).min(f32::MAX));
        material.unlit = true;
    }
    material
}

/// Whether a sample of its vertices has no hue.
fn is_grey(mesh: &Mesh) -> bool {
    let count = mesh.positions.len();
    (0..count).step_by((count / 256) | 1).map(|vertex| mesh.colour(vertex)).all(|[r, g, b, _]| r == g && g == b)
}
