//! The planes of each surface's attributes: only those that its material reads.

use gigashot_lanes::{Simd, outlined};
use glam::{DVec3, Vec3, Vec4};

use crate::{
    Pass, Stage,
    fragments::Surface,
    job::Bin,
    material::{Channel, Clarity, ROLES},
    stage::Placed,
    surface::{NormalMatrix, Pairs, Plane},
    vector::Length,
};

/// Tables indexed by surface. Entries that a surface's material does not read are stale.
#[derive(Default)]
pub struct Attributes {
    /// The last component is how far the normal spreads within a pixel, as a variance, before it is made a unit.
    pub normals: Vec<Plane>,
    /// Position from `origin`, and distance along the view from the job's zero. Only if the job needs places.
    pub places: Vec<Plane>,
    /// The face's unit normal, and a pixel's size at the anchor. Likewise.
    pub faces: Vec<[f32; 4]>,
    /// What a node pass shows, and the instance's scale. Only for that pass, and for glass.
    pub constants: Vec<[f32; 4]>,
    /// A point of the nearest surface, from the eye, so that `f32` is most precise where pixels are smallest.
    pub origin: DVec3,
    pub tangents: Vec<Plane>,
    /// The unit normal and tangent of a surface that needs a tangent, if they are the same all over it.
    pub flats: Vec<Option<[[f32; 4]; 2]>>,
    /// Vertex colours, or the square roots of a swatch's.
    pub colours: Vec<Plane>,
    /// See [`super::relief`].
    pub heights: Vec<Plane>,
    /// For each of the material's channels.
    pub uvs: [Vec<Pairs>; ROLES],
}

#[inline(always)]
fn put<T: Copy + Default>(table: &mut Vec<T>, index: usize, entry: T) {
    if table.len() <= index {
        table.resize(2 * index + 1, T::default());
    }
    table[index] = entry;
}

impl Attributes {
    /// The surfaces before `first` are prepared already.
    #[inline(never)]
    pub fn prepare<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, first: usize) {
        outlined!(simd, {
            if bin.job.needs_places {
                self.place(bin);
            }
            for (index, surface) in bin.fragments.surfaces.iter().enumerate().skip(first) {
                let (placed, anchored) = (&bin.visibility.drawn[surface.drawn].placed, &surface.anchored);
                let program = &bin.job.set.programs[placed.mesh.material];
                if let Some(normals) = surface.normals {
                    let mut plane = anchored.plane(each!(corner in 3 => normals[corner].extend(0.0)));
                    plane[0][3] = Vec4::from(plane[1]).length_squared() + Vec4::from(plane[2]).length_squared();
                    put(&mut self.normals, index, plane);
                }
                if program.is_ramped || bin.job.settings.dim_below.is_some() {
                    put(&mut self.heights, index, super::relief::heights(bin, surface));
                }
                if program.clarity == Clarity::Refracting || bin.job.settings.pass == Pass::Node {
                    put(&mut self.constants, index, constants(bin, placed));
                }
                if let Some(swatch) = surface.swatch {
                    put(&mut self.colours, index, anchored.plane(swatch.roots().map(|roots| roots.extend(0.0))));
                } else if program.has_colours {
                    put(&mut self.colours, index, anchored.colour(placed.mesh));
                }
                for (table, channel) in self.uvs.iter_mut().zip(&program.channels).filter(|_| surface.swatch.is_none())
                {
                    put(table, index, anchored.uv(placed.mesh, channel).map(|[u, v, ..]| [u, v]));
                }
                put(&mut self.flats, index, None);
                if let Some(channel) = &program.tangent_channel {
                    let matrix = &bin.fragments.normal_matrices[surface.drawn];
                    let corners = tangents(bin.job.set.stage, surface, placed, matrix, channel);
                    put(&mut self.tangents, index, anchored.plane(corners));
                    self.flats[index] = surface.normals.and_then(|normals| flat(normals, corners));
                }
            }
        })
    }

    #[inline(always)]
    fn place(&mut self, bin: Bin<'_, '_>) {
        let (projection, surfaces) = (&bin.job.projection, &bin.fragments.surfaces);
        let transform = |surface: &Surface| &bin.visibility.drawn[surface.drawn].placed.transform;
        let Some(nearest) = surfaces.iter().min_by(|a, b| a.anchored.w.total_cmp(&b.anchored.w)) else { return };
        self.origin = transform(nearest).transform_point3(nearest.anchored.position()[0]);
        for (index, surface) in surfaces.iter().enumerate() {
            let ([point, across, down], transform) = (surface.anchored.position(), transform(surface));
            let point = transform.transform_point3(point);
            let [across, down] = [across, down]
                .map(|step| transform.matrix3 * step)
                .map(|step| step.extend(step.dot(projection.forward)));
            let point = (point - self.origin).extend(point.dot(projection.forward) - bin.job.zero_distance);
            put(&mut self.places, index, [point, across, down].map(|row| row.as_vec4().into()));
            let face = surface.anchored.face_normal(&bin.fragments.normal_matrices[surface.drawn]);
            put(&mut self.faces, index, face.extend((surface.anchored.w * projection.pixel_size) as f32).into());
        }
    }
}

#[inline(always)]
fn flat([normal, normals @ ..]: [Vec3; 3], [tangent, tangents @ ..]: [Vec4; 3]) -> Option<[[f32; 4]; 2]> {
    (normals == [normal; 2] && tangents.iter().all(|other| other.abs_diff_eq(tangent, 1e-6))).then(|| {
        let normal = normal.unit();
        let along = (tangent.truncate() - normal * tangent.truncate().dot(normal)).unit();
        [normal.extend(0.0).into(), along.extend(tangent.w).into()]
    })
}

fn constants(bin: Bin<'_, '_>, placed: &Placed<'_>) -> [f32; 4] {
    let (node, axes) =
        (bin.job.set.stage.scene().instances()[placed.instance as usize].node, &placed.transform.matrix3);
    let [red, green, blue] = Pass::node_colour(node).map(|code| f32::from(code) / 255.0);
    [red, green, blue, ((axes.x_axis.size() + axes.y_axis.size() + axes.z_axis.size()) / 3.0) as f32]
}

/// At each corner, the direction of rising U and the sign that makes normal x tangent point up the image. On a back
/// face the whole frame is reversed, as glTF says of the normal that it gives.
#[inline(always)]
fn tangents(
    stage: &Stage,
    surface: &Surface,
    placed: &Placed<'_>,
    matrix: &NormalMatrix,
    channel: &Channel,
) -> [Vec4; 3] {
    let anchored = &surface.anchored;
    let side = if anchored.is_back(matrix) { -1.0 } else { 1.0 };
    let mirror = if matrix.is_mirrored { -1.0 } else { 1.0 };
    let to_world = |tangent: glam::DVec3| (placed.transform.matrix3 * tangent).unit().as_vec3() * side;
    let given = match &placed.mesh.tangents {
        Some(given) => placed.mesh.normals.is_some().then(|| anchored.corners(given)),
        None => {
            let generated = stage.tangents(stage.scene().instances()[placed.instance as usize].mesh);
            generated.map(|tangents| tangents.at(surface.triangle as usize))
        }
    };
    if let Some(given) = given {
        let turn = matrix.turn * side;
        return each!(corner in 3 => {
            let [x, y, z, sign] = given[corner];
            (turn * Vec3::new(x, y, z)).unit().extend(if sign < 0.0 { -mirror * side } else { mirror * side })
        });
    }
    let [_, first, second] = anchored.uv_edges(placed.mesh, channel);
    // V runs down the image, so an unmirrored mapping has a negative determinant.
    let turn = first.perp_dot(second).signum();
    let tangent = to_world((anchored.edges[0] * second.y - anchored.edges[1] * first.y) * turn);
    [tangent.extend(-turn as f32 * mirror * side); 3]
}
