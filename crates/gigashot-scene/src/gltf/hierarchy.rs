//! The node tree, walked without recursion.

use glam::{DAffine3, DMat4, DQuat, DVec4};
use rayon::prelude::*;

use super::schema::{Document, Node};
use crate::error::{Result, intact};

/// The fewest nodes that are worth a task.
const TASK: usize = 1024;

pub struct Hierarchy {
    /// For every node of the file, since a skin's joints may lie outside the scene.
    pub world_from_nodes: Vec<DAffine3>,
    pub parents: Vec<Option<usize>>,
    /// The visible nodes of the default scene, depth first.
    pub shown: Vec<usize>,
}

impl Hierarchy {
    pub fn new(document: &Document) -> Result<Self> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for child in &node.children {
                child.of("node", nodes)?;
                intact!(parents[child.0].replace(index).is_none(), "node {} has more than one parent", child.0);
            }
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let all = walk(nodes, &roots, |_| true);
        intact!(all.len() == nodes.len(), "a node is its own ancestor");
        let mut world_from_nodes: Vec<_> = nodes.par_iter().with_min_len(TASK).map(local_transform).collect();
        for index in all {
            if let Some(parent) = parents[index] {
                world_from_nodes[index] = world_from_nodes[parent] * world_from_nodes[index];
            }
            intact!(world_from_nodes[index].is_finite(), "node {index} has a transform that is not finite");
        }
        let roots = if document.scenes.is_empty() {
            roots
        } else {
            let listed = &document.scene.of("scene", &document.scenes)?.nodes;
            listed.iter().map(|node| node.of("node", nodes).map(|_| node.0)).collect::<Result<_>>()?
        };
        let shown = walk(nodes, &roots, |node| node.extensions.visibility.visible != Some(false));
        Ok(Self { world_from_nodes, parents, shown })
    }
}

/// Visits each node once, though some exporters list children among the roots.
fn walk(nodes: &[Node], roots: &[usize], enter: impl Fn(&Node) -> bool) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        if !std::mem::replace(&mut seen[index], true) && enter(&nodes[index]) {
            order.push(index);
            stack.extend(nodes[index].children.iter().rev().map(|child| child.0));
        }
    }
    order
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

/// Scales, then turns, then moves. Quaternions are normalised, because files round them.
pub fn compose(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DAffine3 {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(scale.unwrap_or([1.0; 3]).into(), rotation, translation.into())
}
