//! Rough copies of a scene, which are quick to draw while somebody moves a camera.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use crate::{AlphaMode, Image, Mesh, Scene};

impl Scene {
    /// A copy without the detail that is smaller than about `cell`, in world units. Lines and points stay as they are.
    #[must_use]
    pub fn coarsened(&self, cell: f64) -> Self {
        let mut scales = vec![0.0_f64; self.meshes.len()];
        for instance in &self.instances {
            let axes = instance.world_from_mesh.matrix3;
            scales[instance.mesh] = (0..3).map(|axis| axes.col(axis).length()).fold(scales[instance.mesh], f64::max);
        }
        let coarsen = |(mesh, scale): (&Mesh, f64)| {
            let cell = (cell / scale) as f32;
            match self.materials[mesh.material].alpha {
                _ if mesh.marks.is_some() => Some(mesh.clone()),
                // Leaves are small pieces, and together are the tree.
                AlphaMode::Mask(_) => cluster(mesh, &mesh.triangles, cell),
                _ => cluster(mesh, &without_crumbs(mesh, 4.0 * cell * cell), cell),
            }
        };
        let coarse: Vec<_> = self.meshes.par_iter().zip(scales).map(coarsen).collect();
        let mut scene = Self { edited: true, ..self.clone() };
        scene.instances.retain(|instance| coarse[instance.mesh].is_some());
        for (mesh, coarse) in scene.meshes.iter_mut().zip(coarse) {
            coarse.into_iter().for_each(|coarse| *mesh = coarse);
        }
        scene
    }

    /// A copy whose images have at most `side` pixels each way.
    #[must_use]
    pub fn with_small_images(&self, side: u32) -> Self {
        let images = self.images.par_iter().map(|image| shrink(image, side).unwrap_or_else(|| image.clone())).collect();
        Self { images, edited: true, ..self.clone() }
    }
}

/// The triangles of the connected pieces that have this much area: walls, but not each window or passer-by. Clustering
/// alone would keep, and inflate, every such piece that lies across the corner of a cell.
fn without_crumbs(mesh: &Mesh, least: f32) -> Vec<[u32; 3]> {
    let mut firsts = HashMap::new();
    let mut parents: Vec<u32> = mesh
        .positions
        .iter()
        .zip(0..)
        .map(|(position, vertex)| *firsts.entry(position.map(f32::to_bits)).or_insert(vertex))
        .collect();
    for &[first, second, third] in mesh.triangles.iter() {
        for other in [second, third] {
            let [a, b] = [first, other].map(|vertex| piece_of(&mut parents, vertex));
            parents[a.max(b)] = a.min(b) as u32;
        }
    }
    let mut areas = vec![0.0; parents.len()];
    mesh.triangles.iter().for_each(|triangle| areas[piece_of(&mut parents, triangle[0])] += area(mesh, triangle));
    let (total, kept): (f32, f32) = (areas.iter().sum(), areas.iter().filter(|&&area| area >= least).sum());
    // Something large that is made of crumbs, such as a pile of bricks, must not vanish.
    let least = if kept < total / 2.0 && total > 64.0 * least { 0.0 } else { least };
    mesh.triangles.iter().copied().filter(|triangle| areas[piece_of(&mut parents, triangle[0])] >= least).collect()
}

/// The root of a vertex's tree. Halves the way there.
fn piece_of(parents: &mut [u32], vertex: u32) -> usize {
    let mut at = vertex as usize;
    while parents[at] as usize != at {
        parents[at] = parents[parents[at] as usize];
        at = parents[at] as usize;
    }
    at
}

fn area(mesh: &Mesh, triangle: &[u32; 3]) -> f32 {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize]));
    (b - a).cross(c - a).length() / 2.0
}

/// Vertex clustering (Rossignac and Borrel 1993). Only positions move, so a face keeps its own normals and colours.
fn cluster(mesh: &Mesh, wanted: &[[u32; 3]], cell: f32) -> Option<Mesh> {
    let mut numbers = HashMap::new();
    let mut number_of = |position: &[f32; 3]| {
        let next = numbers.len() as u32;
        *numbers.entry(position.map(|coordinate| (coordinate / cell).floor() as i32)).or_insert(next)
    };
    let cells: Vec<u32> = mesh.positions.iter().map(&mut number_of).collect();
    // A cell goes to a corner of its largest triangle, which keeps walls and the ground in their planes.
    let mut leaders = vec![(-1.0, [0.0; 3]); numbers.len()];
    let (mut triangles, mut taken) = (Vec::new(), HashSet::new());
    for triangle in wanted {
        let mut places = triangle.map(|vertex| cells[vertex as usize]);
        if places[0] == places[1] || places[1] == places[2] || places[2] == places[0] {
            continue;
        }
        let area = area(mesh, triangle);
        for (place, &vertex) in places.into_iter().zip(triangle) {
            if area > leaders[place as usize].0 {
                leaders[place as usize] = (area, mesh.positions[vertex as usize]);
            }
        }
        let least = (0..3).min_by_key(|&corner| places[corner]).unwrap_or(0);
        places.rotate_left(least);
        triangles.extend(taken.insert(places).then_some(*triangle));
    }
    let positions: Vec<_> = cells.iter().map(|&cell| leaders[cell as usize].1).collect();
    (!triangles.is_empty()).then(|| Mesh { positions: positions.into(), triangles: triangles.into(), ..mesh.clone() })
}

/// `None` if it is small already, or cannot be decoded.
fn shrink(image: &Image, side: u32) -> Option<Image> {
    let [width, height] = image.size().map(|length| length as usize);
    let step = Some(width.max(height).div_ceil(side as usize)).filter(|&step| step > 1)?;
    let mut texels = vec![[0_u8; 4]; width * height];
    image.decode_into(texels.as_flattened_mut()).ok()?;
    let [across, down] = [width, height].map(|length| length.div_ceil(step));
    let mean = |at: usize| {
        let (left, top) = (at % across * step, at / across * step);
        let rows = texels.chunks(width).skip(top).take(step);
        let (mut sums, mut count) = ([0_usize; 4], 0);
        for texel in rows.flat_map(|row| &row[left..width.min(left + step)]) {
            (sums, count) = (std::array::from_fn(|channel| sums[channel] + usize::from(texel[channel])), count + 1);
        }
        sums.map(|sum| (sum / count) as u8)
    };
    Image::from_rgba(across as u32, down as u32, (0..across * down).flat_map(mean).collect()).ok()
}
