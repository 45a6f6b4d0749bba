//! Animations: one moment of them is written into the document, which is then read like any still one.

use std::collections::HashSet;

use glam::DMat4;
use serde_json::{Value, json};

use super::{
    accessor::Accessors,
    container::Container,
    keys,
    schema::{Animation, Document, Node, Target, Whole},
};
use crate::{
    Choice, Error, Loading,
    error::{Result, intact},
    loading::choose,
};

/// What `KHR_animation_pointer` may point into.
const ANIMATED: [&str; 5] = ["/nodes/", "/meshes/", "/materials/", "/cameras/", "/extensions/KHR_lights_punctual/"];

/// The values that the animations give to parts of the document, each named by a JSON pointer.
pub struct Moment(Vec<(String, Vec<f64>)>);

/// The file's animations, and the moment of them that is asked for.
pub fn read(accessors: &Accessors, loading: &Loading) -> Result<(Vec<Choice>, Moment)> {
    let animations = &accessors.document.animations;
    let (mut list, _) = choose(animations.iter().map(|animation| &animation.name), loading.animation.as_deref());
    let (mut moved, mut values) = (HashSet::new(), Vec::new());
    for (choice, animation) in list.iter_mut().zip(animations) {
        let ends = animation.samplers.iter().filter_map(|keys| keys::end(accessors, keys));
        choice.seconds = Some(ends.fold(0.0, f32::max));
        if loading.animation.is_none() && loading.time.is_some() {
            // Exporters write one animation an object as often as one a gait.
            let targets: Vec<String> =
                animation.channels.iter().filter_map(|channel| pointer(&channel.target)).collect();
            choice.chosen = targets.iter().all(|target| !moved.contains(target));
            moved.extend(targets.into_iter().filter(|_| choice.chosen));
        }
        if choice.chosen {
            let sampled = sample(accessors, animation, loading.time.unwrap_or(0.0));
            values.extend(sampled.map_err(|error| error.within(format_args!("animation {}", choice.number)))?);
        }
    }
    Ok((list, Moment(values)))
}

fn pointer(target: &Target) -> Option<String> {
    let of_node = || Some(format!("/nodes/{}/{}", target.node?.0, target.path));
    target.extensions.pointer.pointer.clone().or_else(of_node)
}

fn sample(accessors: &Accessors, animation: &Animation, time: f64) -> Result<Vec<(String, Vec<f64>)>> {
    let channels = animation.channels.iter().filter_map(|channel| Some((pointer(&channel.target)?, channel.sampler)));
    let values = channels.map(|(pointer, sampler)| {
        let keys = sampler.of("sampler", &animation.samplers)?;
        let numbers = keys::sample(accessors, keys, time, matches!(node_part(&pointer), Some((_, "rotation"))))?;
        Ok((pointer, numbers))
    });
    values.collect()
}

/// The node and the property, where it is one that plain glTF animates.
fn node_part(pointer: &str) -> Option<(Whole, &str)> {
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    matches!(path, "translation" | "rotation" | "scale" | "weights").then_some((Whole(node.parse().ok()?), path))
}

impl Moment {
    /// Returns the warnings.
    pub fn apply(self, document: &mut Document, container: &Container) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let mut others = self.0.iter().filter(|(pointer, _)| node_part(pointer).is_none()).peekable();
        if others.peek().is_some() {
            // Going through the JSON reaches every property that is read, with no list of them to keep.
            let mut json: Value = container.json()?;
            let lost = others.filter(|(pointer, numbers)| set(&mut json, pointer, numbers).is_none());
            warnings.extend(lost.map(|(pointer, _)| format!("the animation of {pointer:?} is left out")));
            let unfit = |error| Error::damaged(format_args!("an animation does not fit what it points to ({error})"));
            *document = serde_json::from_str(&json.to_string()).map_err(unfit)?;
        }
        for (pointer, numbers) in &self.0 {
            if let Some((node, path)) = node_part(pointer) {
                node.of("node", &document.nodes)?;
                move_node(&mut document.nodes[node.0], path, numbers)?;
            }
        }
        Ok(warnings)
    }
}

fn move_node(node: &mut Node, path: &str, numbers: &[f64]) -> Result<()> {
    if path == "weights" {
        node.weights = Some(numbers.iter().map(|&weight| weight as f32).collect());
        return Ok(());
    }
    // An animated node should have no matrix, but some exporters give it one.
    if let Some(matrix) = node.matrix.take() {
        let (scale, rotation, translation) = DMat4::from_cols_array(&matrix).to_scale_rotation_translation();
        (node.scale, node.rotation, node.translation) = (Some(scale.into()), Some(rotation.into()), translation.into());
    }
    let part: &mut [f64] = match path {
        "translation" => &mut node.translation,
        "rotation" => node.rotation.get_or_insert_default(),
        _ => node.scale.get_or_insert_default(),
    };
    intact!(part.len() == numbers.len(), "an animation gives {} numbers for a {path}", numbers.len());
    part.copy_from_slice(numbers);
    Ok(())
}

/// A property that has its default value may be absent, and so may the object around it.
fn set(json: &mut Value, pointer: &str, numbers: &[f64]) -> Option<()> {
    const DEEPEST: usize = 16;
    let steps: Vec<&str> = pointer.split('/').skip(1).collect();
    (ANIMATED.iter().any(|root| pointer.starts_with(root)) && steps.len() <= DEEPEST).then_some(())?;
    // An item of a list cannot be made up.
    let fixed = steps.iter().rposition(|step| step.parse::<usize>().is_ok())?;
    let item = json.pointer_mut(&format!("/{}", steps[..=fixed].join("/")))?;
    let mut within = steps[fixed + 1..].iter();
    let place = within.try_fold(item, |object, &key| Some(object.as_object_mut()?.entry(key).or_insert(json!({}))))?;
    *place = match (*steps.last()?, numbers) {
        ("visible", &[flag]) => (flag != 0.0).into(),
        (name, &[number]) if name != "weights" => number.into(),
        _ => numbers.into(),
    };
    Some(())
}
