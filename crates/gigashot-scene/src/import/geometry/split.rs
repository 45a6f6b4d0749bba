//! Meshes with vertices of their own, for when one anchor is not precise enough or some positions are not numbers.

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use super::{Kind, NONE, Piece, Positions};
use crate::{
    Array, Marks, Mesh,
    anchor::{Anchors, offset, spacing},
    mesh::CHUNK,
};

/// The shapes of one part about one anchor.
struct Group {
    part: usize,
    anchor: DVec3,
    corners: Vec<u32>,
}

/// Whether any shape needs another anchor than the centre.
pub(super) fn is_needed(anchors: &Anchors, positions: &Positions, kinds: &[Kind], is_cloud: bool) -> bool {
    let strays = |kind: &Kind| {
        let shapes = kind.corners.par_chunks(kind.sides).with_min_len(CHUNK);
        shapes.any(|shape| anchor_of(Some(*anchors), positions, shape) != Some(anchors.centre))
    };
    !anchors.is_single() && (is_cloud || kinds.iter().any(strays))
}

/// `original` gives the position that a vertex is a copy of.
pub(super) fn by_anchor(
    anchors: Option<Anchors>,
    positions: &Positions,
    original: impl Fn(u32) -> u32 + Sync,
    mut kinds: [Kind; 3],
    is_cloud: bool,
    warnings: &mut Vec<String>,
) -> Vec<Piece> {
    if is_cloud {
        kinds[2].corners = (0..positions.len() as u32).collect::<Vec<u32>>().into();
        kinds[2].parts = vec![(0, 0..positions.len())];
    }
    let (mut pieces, mut numbers) = (Vec::new(), vec![NONE; positions.len()]);
    for kind in &kinds {
        let mut groups = group(anchors, positions, kind);
        let left_out =
            (kind.corners.len() - groups.iter().map(|group| group.corners.len()).sum::<usize>()) / kind.sides;
        // Scanners write NaN where a ray came back from nothing.
        if left_out > 0 && kind.sides > 1 {
            warnings
                .push(format!("{left_out} triangles or lines have a corner that is not a number, and are left out"));
        }
        // A position is rounded to what its farthest anchor can hold. All its meshes then agree, and leave no crack.
        let mut reach = vec![0_f32; if kind.sides > 1 && anchors.is_some() { positions.len() } else { 0 }];
        let used = groups.iter_mut().map(|group| {
            let used = renumber(&mut group.corners, &mut numbers);
            for &vertex in &used {
                if let Some(reach) = reach.get_mut(original(vertex) as usize) {
                    *reach = reach.max((positions.get(vertex) - group.anchor).abs().max_element() as f32);
                }
            }
            used
        });
        let used: Vec<Vec<u32>> = used.collect();
        pieces.par_extend(groups.into_par_iter().zip(used).map(|(Group { part, anchor, corners }, used)| {
            let place = |&vertex: &u32| {
                let (place, step) = (positions.get(vertex), reach.get(original(vertex) as usize).copied().map(spacing));
                offset(step.map_or(place, |step| (place / step).round() * step).into(), anchor)
            };
            let Mesh { normals, uvs, srgb_colours, .. } = &kind.vertices;
            let vertices = Mesh {
                normals: gather(normals, &used),
                uvs: uvs.each_ref().map(|uvs| gather(uvs, &used)),
                srgb_colours: gather(srgb_colours, &used),
                ..Mesh::new(used.par_iter().with_min_len(CHUNK).map(place).collect::<Vec<_>>(), [], 0)
            };
            let mesh = match kind.sides {
                1 => Mesh { marks: Some(Marks::Points(None)), ..vertices },
                _ => kind.mesh(vertices, corners.into()),
            };
            Piece { part, mesh, anchor }
        }));
    }
    pieces
}

/// `None` if a corner is not a number.
#[inline]
fn anchor_of(anchors: Option<Anchors>, positions: &Positions, shape: &[u32]) -> Option<DVec3> {
    let first = positions.get(shape[0]);
    let (mut size, mut is_finite) = (0_f64, first.is_finite());
    for &corner in &shape[1..] {
        let place = positions.get(corner);
        (size, is_finite) = (size.max((place - first).abs().max_element()), is_finite & place.is_finite());
    }
    // A triangle or line without size does not show.
    let size = if size == 0.0 && shape.len() > 1 { f64::INFINITY } else { size };
    is_finite.then(|| anchors.map_or(DVec3::ZERO, |anchors| anchors.of(first, size)))
}

fn group(anchors: Option<Anchors>, positions: &Positions, kind: &Kind) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (part, range) in &kind.parts {
        let (mut known, mut latest) = (HashMap::new(), None::<usize>);
        for shape in kind.corners[range.clone()].chunks(kind.sides) {
            let Some(anchor) = anchor_of(anchors, positions, shape) else { continue };
            let index = latest.filter(|&latest| groups[latest].anchor == anchor).unwrap_or_else(|| {
                *known.entry(anchor.to_array().map(f64::to_bits)).or_insert_with(|| {
                    groups.push(Group { part: *part, anchor, corners: Vec::new() });
                    groups.len() - 1
                })
            });
            groups[*latest.insert(index)].corners.extend_from_slice(shape);
        }
    }
    groups
}

/// Numbers the vertices that these corners use from 0, and lists them. `numbers` is all `NONE`, before and after.
fn renumber(corners: &mut [u32], numbers: &mut [u32]) -> Vec<u32> {
    let mut used = Vec::new();
    for corner in corners {
        let number = &mut numbers[*corner as usize];
        if *number == NONE {
            *number = used.len() as u32;
            used.push(*corner);
        }
        *corner = *number;
    }
    used.iter().for_each(|&vertex| numbers[vertex as usize] = NONE);
    used
}

fn gather<T: Copy + Send + Sync + 'static>(values: &Option<Array<T>>, used: &[u32]) -> Option<Array<T>> {
    values.as_ref().map(|values| used.iter().map(|&vertex| values[vertex as usize]).collect::<Vec<T>>().into())
}
