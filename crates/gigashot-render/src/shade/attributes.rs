//! The planes of each surface's attributes: only those that its material reads.

use gigashot_lanes::{Simd, outlined};
use glam::{Vec3, Vec4};

use crate::{
    fragments::Surface,
    job::Bin,
    material::{Channel, ROLES, Role},
    stage::Placed,
    surface::{NormalMatrix, Plane},
};

/// Tables indexed by surface. Entries that a surface's material does not read are stale.
#[derive(Default)]
pub struct Attributes {
    pub normals: Vec<Plane>,
    pub tangents: Vec<Plane>,
    pub colours: Vec<Plane>,
    /// See [`super::relief`].
    pub heights: Vec<Plane>,
    /// For each of the material's channels.
    pub uvs: [Vec<Plane>; ROLES],
}

#[inline(always)]
fn put(table: &mut Vec<Plane>, index: usize, plane: Plane) {
    if table.len() <= index {
        table.resize(2 * index + 1, Plane::default());
    }
    table[index] = plane;
}

impl Attributes {
    #[inline(never)]
    pub fn prepare<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>) {
        outlined!(simd, {
            for (index, surface) in bin.fragments.surfaces.iter().enumerate() {
                let (placed, anchored) = (&bin.visibility.drawn[surface.drawn].placed, &surface.anchored);
                let program = &bin.job.programs[placed.mesh.material];
                if let Some(normals) = surface.normals {
                    put(&mut self.normals, index, anchored.plane(each!(corner in 3 => normals[corner].extend(0.0))));
                }
                if program.is_ramped || bin.job.settings.dim_below.is_some() {
                    put(&mut self.heights, index, super::relief::heights(bin, surface));
                }
                if program.has_colours {
                    put(&mut self.colours, index, anchored.colour(placed.mesh));
                }
                for (table, channel) in self.uvs.iter_mut().zip(&program.channels) {
                    put(table, index, anchored.uv(placed.mesh, channel));
                }
                if let Some(map) = program.map(Role::Normal) {
                    let matrix = &bin.fragments.normal_matrices[surface.drawn];
                    let corners = tangents(surface, placed, matrix, &program.channels[map.channel]);
                    put(&mut self.tangents, index, anchored.plane(corners));
                }
            }
        })
    }
}

/// At each corner, the direction of rising U and the sign that makes normal x tangent point up the image. On a back
/// face the whole frame is reversed, as glTF says of the normal that it gives.
#[inline(always)]
fn tangents(surface: &Surface, placed: &Placed<'_>, matrix: &NormalMatrix, channel: &Channel) -> [Vec4; 3] {
    let anchored = &surface.anchored;
    let side = if anchored.is_back(matrix) { -1.0 } else { 1.0 };
    let mirror = if matrix.is_mirrored { -1.0 } else { 1.0 };
    let to_world = |tangent: glam::DVec3| (placed.transform.matrix3 * tangent).normalize_or_zero().as_vec3() * side;
    if let (Some(given), Some(_)) = (&placed.mesh.tangents, &placed.mesh.normals) {
        let given = anchored.corners(given);
        return each!(corner in 3 => {
            let [x, y, z, sign] = given[corner];
            to_world(Vec3::new(x, y, z).as_dvec3()).extend(if sign < 0.0 { -mirror * side } else { mirror * side })
        });
    }
    let [_, first, second] = anchored.uv_edges(placed.mesh, channel);
    // V runs down the image, so an unmirrored mapping has a negative determinant.
    let turn = first.perp_dot(second).signum();
    let tangent = to_world((anchored.edges[0] * second.y - anchored.edges[1] * first.y) * turn);
    [tangent.extend(-turn as f32 * mirror * side); 3]
}
