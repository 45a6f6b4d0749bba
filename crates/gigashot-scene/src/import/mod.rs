//! What the OBJ, PLY, STL and FBX importers share. Each parses its file into a [`Soup`] and some [`Look`]s, and hands
//! them to an [`Import`].

mod geometry;
mod looks;
mod pieces;
pub(crate) mod text;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

pub(crate) use self::{
    geometry::{Attribute, Levels, NONE, Piece, Positions, Run, Soup, colour_bytes, level},
    looks::{Look, Map, linear_colour, roughness_of},
    pieces::in_order,
};
use crate::{AlphaMode, Array, Material, Mesh, Scene, Transform, build::push, error::Result, files::SideFiles};

/// A scene on its way out of a file.
pub(crate) struct Import {
    pub scene: Scene,
    pub files: SideFiles,
    pictures: looks::Pictures,
    /// The material of shapes that have none.
    plain: Option<usize>,
    /// For a material, its twin that leaves the colour to the vertices, without and with their alpha.
    painted: HashMap<(usize, bool), usize>,
    unsupported: BTreeSet<&'static str>,
}

impl Import {
    pub fn new(files: SideFiles) -> Self {
        let (scene, pictures, plain, painted, unsupported) = Default::default();
        Self { scene, files, pictures, plain, painted, unsupported }
    }

    /// Notes a feature that the picture will lack.
    pub fn unsupported(&mut self, name: &'static str) {
        self.unsupported.insert(name);
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.scene.warnings.push(warning.into());
    }

    /// Makes a soup's meshes, and places each in the node and material of its part.
    pub fn place(&mut self, soup: Soup, parts: &[(usize, Option<usize>)]) -> Result<()> {
        for piece in soup.into_pieces(&mut self.scene.warnings)? {
            let (node, material) = parts[piece.part];
            let mesh = self.add_mesh(&piece.mesh, material)?;
            self.scene.add_instance(node, mesh, Transform::at(piece.anchor.into()))?;
        }
        Ok(())
    }

    /// Adds a soup's mesh in this material. A texture replaces vertex colours, and they replace a material's colour:
    /// scans carry the same colours in both.
    pub fn add_mesh(&mut self, shape: &Mesh, material: Option<usize>) -> Result<usize> {
        let mut mesh = Mesh { material: self.or_plain(material)?, ..shape.clone() };
        let is_textured = self.scene.materials[mesh.material].base_colour_map.is_some() && mesh.uvs[0].is_some();
        if is_textured || !has_colour(&mesh, |colour| colour != [255; 4]) {
            mesh.srgb_colours = None;
        } else {
            let is_clear = mesh.marks.is_none() && has_colour(&mesh, |[.., alpha]| (1..255).contains(&alpha));
            mesh.material = *self.painted.entry((mesh.material, is_clear)).or_insert_with(|| {
                let mut twin = Material { base_colour_map: None, ..self.scene.materials[mesh.material].clone() };
                twin.base_colour[..3].fill(1.0);
                twin.alpha = if is_clear { AlphaMode::Blend } else { twin.alpha };
                push(&mut self.scene.materials, twin)
            });
        }
        // A soup's meshes are valid, and share their vertices: checking each would take quadratic time.
        Ok(push(&mut self.scene.meshes, mesh))
    }

    fn or_plain(&mut self, material: Option<usize>) -> Result<usize> {
        if let Some(known) = material.or(self.plain) {
            return Ok(known);
        }
        let plain = self.add_look(Look::default())?;
        Ok(*self.plain.insert(plain))
    }

    /// The scene of `file`.
    pub fn finish(self, file: Array<u8>) -> Result<Scene> {
        let Self { mut scene, files, unsupported, plain, .. } = self;
        // Exporters disagree on which way opacity runs, and nobody saves a model that is all invisible.
        let is_invisible = |material: &Material| material.alpha == AlphaMode::Blend && material.base_colour[3] == 0.0;
        let used: BTreeSet<usize> = scene.meshes.iter().map(|mesh| mesh.material).collect();
        let own = || used.iter().filter(|&&material| Some(material) != plain);
        if own().all(|&material| is_invisible(&scene.materials[material])) {
            for &material in own() {
                let material = &mut scene.materials[material];
                (material.alpha, material.base_colour[3]) = (AlphaMode::Opaque, 1.0);
            }
        }
        scene.warnings.extend(unsupported.iter().map(|name| format!("the picture leaves out {name} (not supported)")));
        scene.unsupported.extend(unsupported.into_iter().map(String::from));
        scene.files.extend(files.paths());
        scene.sources.extend([&file].into_iter().chain(files.contents()).cloned());
        Ok(scene)
    }
}

/// Whether a vertex that the mesh uses has a colour that passes `test`.
fn has_colour(mesh: &Mesh, test: impl Fn([u8; 4]) -> bool + Sync) -> bool {
    let Some(colours) = mesh.srgb_colours.as_deref() else { return false };
    match mesh.indices() {
        Some(indices) => {
            indices.par_chunks(crate::mesh::CHUNK).any(|run| run.iter().any(|&at| test(colours[at as usize])))
        }
        None => colours.iter().any(|&colour| test(colour)),
    }
}
