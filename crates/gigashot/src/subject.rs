//! The part of a world that a selection leaves, with all that is built from it on demand.

use std::sync::{Arc, OnceLock};

use gigashot_image::{Fingerprint, Output, OutputOptions};
use gigashot_lanes::Isa;
use gigashot_render::{Renderer, Settings, Stage, View};
use gigashot_scene::Scene;
use glam::DVec3;

use crate::{
    Error,
    compass::Compass,
    framing::{Hull, has_surface},
    options::{Selection, Up},
    pattern::Patterns,
    threads::on_threads,
};

pub(crate) struct Subject {
    name: String,
    selection: Selection,
    scene: Arc<Scene>,
    warnings: Vec<String>,
    hull: OnceLock<Hull>,
    stage: OnceLock<Stage>,
}

impl Subject {
    /// `name` stands for the scene in messages.
    pub fn new(name: &str, whole: &Arc<Scene>, selection: &Selection) -> Result<Self, Error> {
        let mut warnings = whole.warnings().to_vec();
        if !has_surface(whole) {
            let causes: String = warnings.iter().map(|warning| format!(" ({warning})")).collect();
            return Err(Error::Missing(format!(
                "{name}: there is nothing to draw: no triangles, lines or points stand in the scene{causes}; export it with its meshes"
            )));
        }
        let mut scene = whole.clone();
        if *selection != Selection::default() {
            let mut matching = |flag: &str, texts: &[String]| {
                let mut patterns = Patterns::new(texts);
                let matched = whole.nodes_under(|node| patterns.last_match(&node.name).is_some());
                warnings.extend(patterns.idle().map(|pattern| format!("{name}: {flag} `{pattern}` matches no node")));
                matched
            };
            let included = matching("--include", &selection.include);
            let excluded = matching("--exclude", &selection.exclude);
            Arc::make_mut(&mut scene).retain_instances(|instance| {
                (selection.include.is_empty() || included[instance.node]) && !excluded[instance.node]
            });
            warnings.extend(
                recolour(Arc::make_mut(&mut scene), selection)
                    .map(|pattern| format!("{name}: --colour `{pattern}` matches no node or material")),
            );
            if !has_surface(&scene) {
                return Err(Error::Missing(format!(
                    "{name}: --include and --exclude leave nothing to draw; `gigashot info` lists the node names"
                )));
            }
        }
        let (name, selection) = (name.into(), selection.clone());
        Ok(Self { name, selection, scene, warnings, hull: OnceLock::new(), stage: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn hull(&self) -> &Hull {
        build_once(&self.hull, || Hull::new(self.scene.clone()))
    }

    /// The directions of the axis that was given, or else of the scene's own.
    pub fn compass(&self, up: Option<Up>) -> Compass {
        Compass::new(Up::of(up, &self.scene))
    }

    /// The least and the greatest height.
    pub fn heights(&self, up: DVec3) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| sign * self.hull().reach(sign * up, DVec3::ZERO).0)
    }

    /// A picture of it, and the warnings from decoding its textures.
    pub fn renderer(
        &self,
        view: View,
        settings: Settings,
        options: &OutputOptions,
    ) -> Result<(Renderer<'_>, Vec<String>), Error> {
        let isa = Isa::selected()?;
        let stage = || build_once(&self.stage, || Stage::new(self.scene.clone()));
        let renderer = on_threads(options, || {
            // The other half is for pixels and decoders.
            stage().limit_texture_memory(options.memory.map(|memory| memory.0 / 2));
            Renderer::new(stage(), view, settings, isa)
        })??;
        let warnings = renderer.warnings().iter().map(|warning| format!("{}: {warning}", self.name)).collect();
        Ok((renderer, warnings))
    }

    /// All that decides a picture's pixels, if its output could be resumed. `Debug` prints every field, and floats in
    /// full.
    pub fn fingerprint(
        &self,
        output: &Output,
        view: &View,
        settings: &Settings,
        options: &OutputOptions,
    ) -> Result<Fingerprint, Error> {
        let mut fingerprint = Fingerprint::default();
        if !output.is_resumable() {
            return Ok(fingerprint);
        }
        match on_threads(options, || self.scene.content_hash())? {
            Some(hash) => fingerprint.add("the scene", hash),
            None if options.resume || options.shard.is_some() => {
                return Err(Error::Usage(
                    "a scene built in code can be resumed or sharded only after `Scene::identify`, \
                     and one whose file has changed only once it is opened again"
                        .into(),
                ));
            }
            None => fingerprint.add("the scene", "built in code"),
        };
        let drawn = self.scene.instances().iter().flat_map(|instance| {
            let [x, y, z] = instance.world_from_mesh.translation.to_array().map(f64::to_bits);
            [instance.node as u64, instance.mesh as u64, x, y, z].map(u64::to_le_bytes)
        });
        fingerprint
            .add("what is drawn", drawn.collect::<Vec<_>>().as_flattened())
            .add("what is drawn", format!("{:?}", self.selection.colour))
            .add("the camera or size", format!("{view:?}"))
            .add("the light or quality", format!("{settings:?}"))
            .add("gigashot's version", env!("CARGO_PKG_VERSION"));
        Ok(fingerprint)
    }
}

/// Builds outside the cell's lock: a rayon thread that waits for its helpers may take up another picture of the same
/// subject, and would then wait for itself.
fn build_once<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let built = build();
        cell.get_or_init(|| built)
    })
}

/// Gives each instance the colour of the last rule that matches its material, its node or an ancestor. Returns the
/// patterns that match nothing.
fn recolour(scene: &mut Scene, selection: &Selection) -> impl Iterator<Item = String> {
    let texts: Vec<_> = selection.colour.iter().map(|rule| rule.pattern.clone()).collect();
    let (mut patterns, mut by_node) = (Patterns::new(&texts), Vec::new());
    if !texts.is_empty() {
        for node in scene.nodes() {
            by_node.push(patterns.last_match(&node.name).max(node.parent.and_then(|parent| by_node[parent])));
        }
        scene.recolour(|instance, material| {
            let rule = patterns.last_match(&material.name).max(by_node[instance.node])?;
            Some(selection.colour[rule].colour.linear())
        });
    }
    patterns.idle().map(String::from).collect::<Vec<_>>().into_iter()
}
