//! What a page needs to know of a scene to offer its controls.

use std::collections::HashMap;

use gigashot_scene::Scene;
use serde_json::{Value, json};

use crate::{Info, Shot, World};

/// The page lists this many names, those nearest to the roots.
const MOST_PARTS: usize = 20_000;

pub(super) fn describe(world: &World, shot: &Shot<'_>) -> Value {
    let info = world.info();
    let (compass, heights) = shot.ground();
    json!({
        "triangles": info.counts.triangles,
        "up": compass.up.to_array(),
        "heights": heights,
        "cameras": cameras(&info),
        "parts": parts(world.scene(), &info),
    })
}

/// Each with a label, and what `--camera` finds it by.
fn cameras(info: &Info) -> Vec<Value> {
    let mut uses = HashMap::new();
    for camera in &info.cameras {
        *uses.entry(&camera.name).or_insert(0) += 1;
        *uses.entry(&camera.node).or_insert(0) += usize::from(camera.node != camera.name);
    }
    let describe = |(number, camera): (usize, &crate::info::CameraInfo)| {
        let name = [&camera.node, &camera.name].into_iter().find(|name| !name.is_empty() && uses[name] == 1);
        json!({
            "label": name.cloned().unwrap_or(format!("Camera {number}")),
            "value": name.cloned().unwrap_or(number.to_string()),
        })
    };
    info.cameras.iter().enumerate().map(describe).collect()
}

/// The names of nodes that hold something, each once and with what `--exclude` matches it by.
fn parts(scene: &Scene, info: &Info) -> Vec<Value> {
    let mut holds_something = vec![false; info.nodes.len()];
    for instance in scene.instances() {
        let mut ancestors = std::iter::successors(Some(instance.node), |&node| info.nodes[node].parent);
        _ = ancestors.find(|&node| std::mem::replace(&mut holds_something[node], true));
    }
    let (mut depths, mut by_name) = (Vec::<usize>::new(), HashMap::<&str, (usize, usize, u64)>::new());
    for (index, node) in info.nodes.iter().enumerate() {
        depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
        if !node.name.is_empty() && holds_something[index] {
            by_name.entry(&node.name).or_insert((depths[index], index, 0)).2 += node.triangles;
        }
    }
    let mut parts: Vec<_> = by_name.into_iter().collect();
    parts.sort_unstable_by_key(|&(_, (depth, index, _))| (depth, index));
    let describe = |(name, (.., triangles)): (&str, (usize, usize, u64))| json!({ "name": name, "pattern": glob::Pattern::escape(name), "triangles": triangles });
    parts.into_iter().take(MOST_PARTS).map(describe).collect()
}
