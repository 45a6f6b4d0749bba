//! The part of a world that a selection leaves, with all that is built from it on demand.

use std::sync::{Arc, OnceLock};

use gigashot_render::Stage;
use gigashot_scene::Scene;

use crate::{
    Error,
    framing::{Hull, has_surface},
    options::Selection,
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
                "{name}: there is nothing to draw: no triangles stand in the scene{causes}; export it with its meshes"
            )));
        }
        let mut scene = whole.clone();
        if *selection != Selection::default() {
            let mut matching = |flag: &str, patterns: &[String]| {
                let (matched, idle) = match_nodes(whole, patterns);
                warnings.extend(idle.iter().map(|pattern| format!("{name}: {flag} `{pattern}` matches no node")));
                matched
            };
            let included = matching("--include", &selection.include);
            let excluded = matching("--exclude", &selection.exclude);
            Arc::make_mut(&mut scene).retain_instances(|instance| {
                (selection.include.is_empty() || included[instance.node]) && !excluded[instance.node]
            });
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

    pub fn stage(&self) -> &Stage {
        build_once(&self.stage, || Stage::new(self.scene.clone()))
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

/// For each node, whether a pattern matches it or an ancestor; and the patterns that match nothing.
fn match_nodes<'a>(scene: &Scene, patterns: &'a [String]) -> (Vec<bool>, Vec<&'a String>) {
    let mut searches: Vec<_> = patterns.iter().map(|text| (text, glob::Pattern::new(text).ok(), false)).collect();
    let matched = scene.nodes_under(|node| {
        searches.iter_mut().fold(false, |any, (text, glob, found)| {
            // A name such as `Wall[2]` also matches itself.
            let matches = node.name == **text || glob.as_ref().is_some_and(|glob| glob.matches(&node.name));
            *found |= matches;
            any || matches
        })
    });
    (matched, searches.into_iter().filter_map(|(text, _, found)| (!found).then_some(text)).collect())
}
