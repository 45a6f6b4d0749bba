//! A shape under construction: polygons, gathered into one mesh a finish.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;

use super::{Finish, Paint};
use crate::Mesh;

/// A corner of a polygon. Without a normal the polygon is flat; without UVs its texture lies level and to scale.
#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub paint: Paint,
    pub normal: Option<Vec3>,
    pub uv: Option<Vec2>,
}

impl Vertex {
    pub fn new(position: impl Into<Vec3>, paint: Paint) -> Self {
        Self { position: position.into(), paint, normal: None, uv: None }
    }
}

#[derive(Default)]
struct Part {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    colours: Vec<[f32; 4]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    is_smooth: bool,
}

#[derive(Default)]
pub struct Model {
    parts: BTreeMap<Finish, Part>,
    /// Takes what is being drawn to the model's space. It must not mirror.
    frame: Affine3A,
}

impl Model {
    pub fn new(draw: impl FnOnce(&mut Self)) -> Self {
        let mut model = Self::default();
        draw(&mut model);
        model
    }

    /// Draws in another frame.
    pub fn within(&mut self, frame: Affine3A, draw: impl FnOnce(&mut Self)) {
        let outer = self.frame;
        self.frame = outer * frame;
        draw(self);
        self.frame = outer;
    }

    /// A polygon whose corners run anticlockwise and can all be seen from the first, which sets the finish.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Vertex, IntoIter: Clone>) {
        let (corners, frame) = (corners.into_iter(), self.frame);
        let points = corners.clone().map(|corner| frame.transform_point3(corner.position));
        let Some((first, origin)) = corners.clone().zip(points.clone()).next() else { return };
        let spokes = points.clone().map(|point| point - origin);
        let area: Vec3 = spokes.clone().zip(spokes.skip(1)).map(|(a, b)| a.cross(b)).sum();
        let Some(facing) = area.try_normalize() else { return };
        let (right, down) = match Vec3::Y.cross(facing) {
            level if level.length_squared() < 0.02 => (Vec3::X, Vec3::Z),
            level => (level.normalize(), level.normalize().cross(facing)),
        };
        let part = self.parts.entry(first.paint.finish).or_default();
        let start = part.positions.len();
        for (corner, point) in corners.zip(points) {
            if part.positions.len() > start && part.positions.last() == Some(&point.into()) {
                continue;
            }
            part.positions.push(point.into());
            part.colours.push(corner.paint.colour.min(Vec3::ONE).extend(1.0).into());
            part.normals
                .push(corner.normal.map_or(facing, |normal| frame.transform_vector3(normal).normalize()).into());
            part.is_smooth |= corner.normal.is_some();
            if let Some(repeat) = first.paint.finish.repeat() {
                part.uvs.push(corner.uv.unwrap_or(Vec2::new(point.dot(right), point.dot(down)) / repeat).into());
            }
        }
        let (start, end) = (start as u32, part.positions.len() as u32);
        part.triangles.extend((start + 2..end).map(|corner| [start, corner - 1, corner]));
    }

    /// A flat polygon in one paint.
    pub fn face<P: Into<Vec3>>(&mut self, paint: Paint, corners: impl IntoIterator<Item = P, IntoIter: Clone>) {
        self.polygon(corners.into_iter().map(move |corner| Vertex::new(corner, paint)));
    }

    /// Darkens toward the ground, in place of ambient occlusion: to `least` at height 0, and not at all from `height`.
    pub fn darken_foot(&mut self, height: f32, least: f32) {
        for part in self.parts.values_mut() {
            for (colour, position) in part.colours.iter_mut().zip(&part.positions) {
                let depth = 1.0 - (position[1] / height).clamp(0.0, 1.0);
                colour[..3].iter_mut().for_each(|channel| *channel *= 1.0 - (1.0 - least) * depth * depth);
            }
        }
    }

    /// Moves every point in the ground plane. Long edges stay straight, so draw them in pieces.
    pub fn bend(&mut self, to: impl Fn(Vec2) -> Vec2 + Sync) {
        for part in self.parts.values_mut() {
            part.positions.par_iter_mut().for_each(|[x, _, z]| [*x, *z] = to(Vec2::new(*x, *z)).into());
        }
    }

    /// The meshes, with the material still to be set.
    pub(super) fn into_meshes(self) -> Vec<(Finish, Mesh)> {
        let meshes = self.parts.into_par_iter().map(|(finish, part)| {
            // Water is level, so its U always runs along X.
            let tangents = (finish == Finish::Water).then(|| vec![[1.0, 0.0, 0.0, 1.0]; part.positions.len()].into());
            let mesh = Mesh {
                normals: (part.is_smooth || tangents.is_some()).then(|| part.normals[..].into()),
                tangents,
                uvs: [finish.repeat().map(|_| part.uvs[..].into()), None],
                colours: Some(part.colours[..].into()),
                ..Mesh::new(&part.positions[..], &part.triangles[..], 0)
            };
            (finish, mesh)
        });
        meshes.collect()
    }
}
