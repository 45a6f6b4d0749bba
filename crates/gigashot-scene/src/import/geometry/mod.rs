//! From shapes as files store them to meshes.

mod polygons;
mod smooth;
mod split;
mod weld;

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use self::weld::Welded;
use crate::{
    Array, Marks, Mesh, Up,
    anchor::{Anchors, offset},
    error::{Result, intact, require},
    limits,
    mesh::{CHUNK, all_finite, highest_index},
};

/// The index of a corner that has no such attribute.
pub(crate) const NONE: u32 = u32::MAX;

/// Shapes whose corners index each attribute apart. Nothing in it has been checked.
#[derive(Default)]
pub(crate) struct Soup {
    pub positions: Positions,
    pub normals: Attribute<[f32; 3]>,
    /// With V downward.
    pub uvs: [Attribute<[f32; 2]>; 2],
    /// In sRGB.
    pub colours: Attribute<[u8; 4]>,
    /// A polygon is a fan about its first corner, until it is found to be concave.
    pub triangles: Shapes,
    /// The first triangle of each polygon of more than three corners, and how many it has.
    pub polygons: Vec<[u32; 2]>,
    /// From which triangle on each smoothing group holds. They make normals where there are none; 0 is flat.
    pub smoothing: Vec<Run>,
    pub lines: Shapes,
    /// With no shapes at all, every position is a point of part 0.
    pub points: Shapes,
}

/// As precise as the file has them.
pub(crate) enum Positions {
    Narrow(Vec<[f32; 3]>),
    Wide(Vec<[f64; 3]>),
}

/// Without values, there is no such attribute.
#[derive(Default)]
pub(crate) struct Attribute<T> {
    pub values: Vec<T>,
    /// The value at each corner of the triangles, or [`NONE`]. Without them, there is a value for each position.
    pub indices: Option<Vec<u32>>,
}

/// Triangles, lines or points.
#[derive(Default)]
pub(crate) struct Shapes {
    /// Indices of positions.
    pub corners: Vec<u32>,
    /// In order. Shapes before the first run are of part 0.
    pub runs: Vec<Run>,
}

/// The shapes from `start` to the next run belong to `part`: to one node and material.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub start: usize,
    pub part: usize,
}

/// A valid mesh that has yet to get its material.
pub(crate) struct Piece {
    pub part: usize,
    pub mesh: Mesh,
    /// Where the mesh's origin lies in the file's coordinates.
    pub anchor: DVec3,
}

/// Red, green, blue and alpha before their scale is known: bytes, or 255 times a number.
pub(crate) type Levels = [u16; 4];

/// A colour channel that a file gives as a number from 0 to 1, or from 0 to 255.
#[inline(always)]
pub(crate) fn level(channel: f64) -> u16 {
    (channel * 255.0 + 0.5) as u16
}

/// Colours as bytes. If any level is far over 255, all are in these steps; alpha has a scale of its own.
pub(crate) fn colour_bytes(levels: Vec<Levels>, step: u32) -> Vec<[u8; 4]> {
    let higher = |a: Levels, b: Levels| std::array::from_fn(|channel| a[channel].max(b[channel]));
    let highest = levels.par_chunks(CHUNK).map(|chunk| chunk.iter().copied().fold([0; 4], higher));
    let [red, green, blue, alpha] = highest.reduce(|| [0; 4], higher);
    let brightest = red.max(green).max(blue);
    let scales = [brightest, brightest, brightest, alpha].map(|top| if top > 1024 { 1.0 / step as f32 } else { 1.0 });
    let bytes = |colour: Levels| std::array::from_fn(|at| (f32::from(colour[at]) * scales[at] + 0.5) as u8);
    levels.into_par_iter().with_min_len(CHUNK).map(bytes).collect()
}

impl Soup {
    /// Z, if the coordinates are a survey's: the northing is far from zero, and the third could be a height.
    pub fn surveyed_up(&self) -> Option<Up> {
        let count = self.positions.len();
        let sample = (0..count).step_by(count / 256 + 1).map(|at| self.positions.get(at as u32));
        let sample: Vec<DVec3> = sample.filter(|place| place.is_finite()).collect();
        let [[low, north, high], [_, height, _]] = [1, 2].map(|axis| {
            let mut values: Vec<f64> = sample.iter().map(|place| place[axis]).collect();
            values.sort_by(f64::total_cmp);
            [1, 4, 7].map(|eighths| values.get(values.len() * eighths / 8).copied().unwrap_or(0.0))
        });
        let (north, height) = (north.abs(), height.abs());
        (north > 1e4 && north > 8.0 * (high - low) && north > 4.0 * height && height < 3e4).then_some(Up::Z)
    }

    /// The meshes, part by part. They share their vertices, unless one anchor is not enough.
    pub fn into_pieces(mut self, warnings: &mut Vec<String>) -> Result<Vec<Piece>> {
        self.check()?;
        polygons::cut_concave(&mut self)?;
        if self.normals.values.is_empty() && self.smoothing.iter().any(|run| run.part != 0) {
            self.normals = smooth::normals(&self);
        }
        let Self { mut positions, normals, uvs, colours, mut triangles, lines, points, .. } = self;
        let (count, is_painted_by_vertex) = (positions.len(), colours.indices.is_none());
        let is_cloud = [&triangles, &lines, &points].iter().all(|shapes| shapes.corners.is_empty());
        let welded = if [&normals.indices, &uvs[0].indices, &uvs[1].indices, &colours.indices] == [&None; 4] {
            Welded::default()
        } else {
            weld::weld(&mut triangles.corners, count, |a, b| {
                uvs[0].agrees(a, b) && normals.agrees(a, b) && uvs[1].agrees(a, b) && colours.agrees(a, b)
            })
        };
        match &mut positions {
            Positions::Narrow(values) => welded.append_copies(values),
            Positions::Wide(values) => welded.append_copies(values),
        }
        let vertices = Mesh {
            normals: normals.by_vertex(&welded, count, [0.0; 3], finite),
            uvs: uvs.map(|uvs| uvs.by_vertex(&welded, count, [0.0; 2], finite)),
            srgb_colours: colours.by_vertex(&welded, count, [255; 4], |colour| colour),
            ..Mesh::new([], [], 0)
        };
        let srgb_colours = vertices.srgb_colours.clone().filter(|_| is_painted_by_vertex);
        let bare = if is_cloud { vertices.clone() } else { Mesh { srgb_colours, ..Mesh::new([], [], 0) } };
        let kinds = [Kind::new(3, triangles, vertices), Kind::new(2, lines, bare.clone()), Kind::new(1, points, bare)];

        let (anchors, is_finite) = match &positions {
            Positions::Narrow(values) => (None, all_finite(values.as_flattened())),
            Positions::Wide(values) => {
                let is_finite = values.as_flattened().par_chunks(CHUNK).all(|run| run.iter().all(|n| n.is_finite()));
                (Some(Anchors::around(values)?), is_finite)
            }
        };
        if !is_finite || anchors.is_some_and(|anchors| split::is_needed(&anchors, &positions, &kinds, is_cloud)) {
            let originals = |vertex: u32| (vertex as usize).checked_sub(count).map_or(vertex, |at| welded.copies[at]);
            return Ok(split::by_anchor(anchors, &positions, originals, kinds, is_cloud, warnings));
        }
        let anchor = anchors.map_or(DVec3::ZERO, |anchors| anchors.centre);
        let positions: Array<[f32; 3]> = match positions {
            Positions::Narrow(values) => values,
            Positions::Wide(values) => values.par_iter().with_min_len(CHUNK).map(|&at| offset(at, anchor)).collect(),
        }
        .into();
        if is_cloud {
            let [.., Kind { vertices, .. }] = kinds;
            let mesh = Mesh { positions, marks: Some(Marks::Points(None)), ..vertices };
            return Ok(Vec::from_iter((count > 0).then_some(Piece { part: 0, mesh, anchor })));
        }
        let pieces = kinds.iter().flat_map(|kind| {
            kind.parts.iter().map(|(part, range)| {
                let corners = kind.corners.slice(range.start, range.len()).expect("a part lies among the corners");
                let vertices = Mesh { positions: positions.clone(), ..kind.vertices.clone() };
                Piece { part: *part, mesh: kind.mesh(vertices, corners), anchor }
            })
        });
        Ok(pieces.collect())
    }

    fn check(&mut self) -> Result<()> {
        let (count, corners) = (self.positions.len(), self.triangles.corners.len());
        check_count("vertices", count)?;
        check_count("triangles", corners / 3)?;
        for shapes in [&self.triangles, &self.lines, &self.points] {
            let is_known = shapes.corners.is_empty() || (highest_index(&shapes.corners) as usize) < count;
            intact!(is_known, "a face, line or point uses a vertex that is not among the {count} in the file");
        }
        self.normals.check("normal", corners)?;
        self.colours.check("colour", corners)?;
        self.uvs.iter_mut().try_for_each(|uvs| uvs.check("texture coordinate", corners))
    }
}

fn check_count(things: &str, count: usize) -> Result<()> {
    let limit = limits::SHAPES;
    require!(count <= limit, "the file has {count} {things}, over the limit of {limit}; export it in parts");
    Ok(())
}

/// The shapes that have one number of corners, sorted by part.
struct Kind {
    sides: usize,
    corners: Array<u32>,
    /// Each part that has any, and its range of corners.
    parts: Vec<(usize, Range<usize>)>,
    /// The attributes of their vertices.
    vertices: Mesh,
}

impl Kind {
    fn new(sides: usize, Shapes { mut corners, runs }: Shapes, vertices: Mesh) -> Self {
        let mut runs: Vec<_> = ranges(&runs, sides, corners.len()).collect();
        if !runs.is_sorted_by_key(|run| run.0) {
            runs.sort_by_key(|run| run.0);
            let mut sorted = Vec::with_capacity(corners.len());
            runs.iter().for_each(|(_, range)| sorted.extend_from_slice(&corners[range.clone()]));
            corners = sorted;
        }
        let mut end = 0;
        let parts = runs.chunk_by(|a, b| a.0 == b.0).map(|runs| {
            let start = end;
            end += runs.iter().map(|(_, range)| range.len()).sum::<usize>();
            (runs[0].0, start..end)
        });
        Self { sides, parts: parts.collect(), corners: corners.into(), vertices }
    }

    fn mesh(&self, vertices: Mesh, corners: Array<u32>) -> Mesh {
        const WHOLE: &str = "shapes have all their corners";
        match self.sides {
            3 => Mesh { triangles: corners.cast().expect(WHOLE), ..vertices },
            2 => Mesh { marks: Some(Marks::Lines(corners.cast().expect(WHOLE))), ..vertices },
            _ => Mesh { marks: Some(Marks::Points(Some(corners))), ..vertices },
        }
    }
}

/// The part and the corners of each run that has any.
fn ranges(runs: &[Run], sides: usize, corners: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let starts = [(0, 0)].into_iter().chain(runs.iter().map(move |run| (run.part, run.start * sides)));
    let ends = runs.iter().map(move |run| run.start * sides).chain([corners]);
    starts.zip(ends).map(|((part, start), end)| (part, start..end)).filter(|(_, range)| !range.is_empty())
}

impl Shapes {
    /// The shapes from `start` on belong to `part`.
    pub fn begin(&mut self, start: usize, part: usize) {
        self.runs.pop_if(|last| last.start == start);
        if self.runs.last().map_or(0, |last| last.part) != part {
            self.runs.push(Run { start, part });
        }
    }
}

impl Default for Positions {
    fn default() -> Self {
        Self::Wide(Vec::new())
    }
}

impl Positions {
    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(values) => values.len(),
            Self::Wide(values) => values.len(),
        }
    }

    pub fn extend(&mut self, more: &[[f64; 3]]) {
        match self {
            Self::Narrow(values) => values.extend(more.iter().map(|place| place.map(|number| number as f32))),
            Self::Wide(values) => values.extend_from_slice(more),
        }
    }

    #[inline(always)]
    fn get(&self, index: u32) -> DVec3 {
        match self {
            Self::Narrow(values) => Vec3::from(values[index as usize]).as_dvec3(),
            Self::Wide(values) => values[index as usize].into(),
        }
    }
}

impl<T: Copy + PartialEq + Send + Sync + 'static> Attribute<T> {
    fn check(&mut self, name: &str, corners: usize) -> Result<()> {
        // Some exporters number what they never wrote.
        self.indices.take_if(|_| self.values.is_empty());
        let (Some(indices), count) = (&mut self.indices, self.values.len()) else { return Ok(()) };
        indices.resize(corners, NONE);
        let needed = |run: &[u32]| run.iter().fold(0, |needed, index| index.wrapping_add(1).max(needed));
        let needed = indices.par_chunks(CHUNK).map(needed).max().unwrap_or(0);
        intact!(needed as usize <= count, "a face uses a {name} that is not among the {count} in the file");
        Ok(())
    }

    /// Whether two corners at one position have the same value.
    #[inline(always)]
    fn agrees(&self, a: usize, b: usize) -> bool {
        let value = |index: u32| self.values.get(index as usize);
        self.indices.as_ref().is_none_or(|indices| indices[a] == indices[b] || value(indices[a]) == value(indices[b]))
    }

    /// A value for each of `count` positions and for each copy.
    fn by_vertex(self, welded: &Welded, count: usize, missing: T, clean: impl Fn(T) -> T + Sync) -> Option<Array<T>> {
        let Self { mut values, indices } = self;
        if values.is_empty() {
            return None;
        }
        values.par_chunks_mut(CHUNK).for_each(|run| run.iter_mut().for_each(|value| *value = clean(*value)));
        if let Some(indices) = indices {
            let value = |&corner: &u32| {
                *indices.get(corner as usize).and_then(|&at| values.get(at as usize)).unwrap_or(&missing)
            };
            return Some(welded.sources.par_iter().with_min_len(CHUNK).map(value).collect::<Vec<T>>().into());
        }
        values.resize(count, missing);
        welded.append_copies(&mut values);
        Some(values.into())
    }
}

/// Zero, if any part is not finite.
fn finite<const N: usize>(value: [f32; N]) -> [f32; N] {
    if value.iter().all(|number| number.is_finite()) { value } else { [0.0; N] }
}
