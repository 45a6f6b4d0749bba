//! The bin's surfaces in the light's space, moved just clear of themselves.

use gigashot_lanes::{F, Mask, Simd};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::space::LightSpace;
use crate::{
    fragments::{Packet, Surface},
    geometry::Bounds,
    job::Bin,
    projection::Projection,
    surface::{Offset, Plane},
    vector::{Length, Triple, dot, inverse_sqrt},
};

/// Points move this many pixels towards the eye, through space known to be empty. That brings back any that the
/// snapping of corners, by up to 1/360 px, had put behind a neighbouring wall.
const PULL: f64 = 1.0 / 32.0;
/// And by this many steps of depth, since the farther of two surfaces may have won a tie.
const PULL_IN_DEPTH_STEPS: f64 = 3.5;
/// They move off their own plane by this many pixels,
pub const CLEARANCE: f64 = 1.0 / 256.0;
/// and by this share of their coordinates, which is twice what `f32` rounding can reach.
const ROUNDING: f64 = 1e-6;

/// How many pixels points move towards the eye.
#[inline(always)]
pub fn pull(projection: &Projection) -> f64 {
    PULL + PULL_IN_DEPTH_STEPS * projection.depth_step() / projection.pixel_size
}

/// How a surface meets the light.
#[derive(Clone, Copy, PartialEq)]
pub enum Facing {
    /// It takes none.
    Away,
    /// It faces the light, with this unit normal.
    Toward(Vec3),
    /// A facet that is turned from the light, of a smooth surface that is not. Unless its points are lifted towards
    /// that surface, exact shadows show a jagged terminator.
    Grazed,
}

#[derive(Default)]
pub struct Surfaces {
    pub facings: Vec<Facing>,
    /// Position; and at the anchor 1 where it faces the light, -1 where it does not and 0 where it is grazed.
    pub positions: Vec<Plane>,
    /// For grazed surfaces: the normal and the second corner's weight; the third corner's weight and each edge's bulge.
    smooth: [Vec<Plane>; 2],
    transforms: Vec<DAffine3>,
    /// How many pixels a point may be from its triangle.
    room: f64,
}

impl Surfaces {
    #[inline(always)]
    pub fn prepare(&mut self, bin: Bin<'_, '_>, space: &LightSpace) {
        let (projection, surfaces) = (&bin.job.projection, &bin.fragments.surfaces);
        self.transforms.clear();
        self.transforms.extend(bin.visibility.drawn.iter().map(|drawn| space.from_world * drawn.placed.transform));
        self.facings.clear();
        self.positions.clear();
        self.smooth.iter_mut().for_each(|table| table.resize(table.len().max(surfaces.len()), Plane::default()));
        let rotation = space.rotation.as_mat3();
        let toward = rotation.row(2);
        let rays = projection.rays(bin.corner).map(|ray| space.rotation * ray);
        let pull = pull(projection);
        self.room = 0.1 + pull * rays[0].size();
        for (index, surface) in surfaces.iter().enumerate() {
            let takes_shadows = bin.visibility.drawn[surface.drawn].stroke.is_none_or(|stroke| stroke.takes_shadows());
            // One that shows only in sheets has no stamps.
            let has_stamps = bin.fragments.stamps[index] != [0; 16];
            let normals = surface.normals.filter(|_| takes_shadows && has_stamps).unwrap_or_default();
            let cosines = each!(corner in 3 => normals[corner].dot(toward));
            if cosines.iter().all(|&cosine| cosine <= 0.0) {
                self.facings.push(Facing::Away);
                self.positions.push([[0.0, 0.0, 0.0, -1.0], [0.0; 4], [0.0; 4]]);
                continue;
            }
            let (anchored, transform) = (&surface.anchored, &self.transforms[surface.drawn]);
            let face = (rotation * anchored.face_normal(&bin.fragments.normal_matrices[surface.drawn])).as_dvec3();
            let facing = if face.z > 0.0 { Facing::Toward(face.as_vec3()) } else { Facing::Grazed };
            if facing == Facing::Grazed {
                [self.smooth[0][index], self.smooth[1][index]] =
                    smoothing(surface, transform, normals.map(|normal| (rotation * normal).unit()));
            }

            let [point, across, down] = anchored.position();
            let (point, steps) =
                (transform.transform_point3(point), [across, down].map(|step| transform.matrix3 * step));
            let [x, y, tilt @ ..] = anchored.frame.map(f64::from);
            let magnitude = |vector: DVec3| vector.abs().dot(face.abs());
            let rounding = ROUNDING * (magnitude(point) + 64.0 * (magnitude(steps[0]) + magnitude(steps[1])));
            // This part grows with distance, as pixels do, and distance is linear across the triangle.
            let pixel = anchored.w * projection.pixel_size * space.scale;
            let growing =
                face * (CLEARANCE * pixel + rounding) - (rays[0] + x * rays[1] + y * rays[2]) * (pull * pixel);
            let rows = [point + growing + face * rounding, steps[0] - growing * tilt[0], steps[1] - growing * tilt[1]];
            let mut plane = each!(row in 3 => rows[row].as_vec3().extend(0.0).to_array());
            plane[0][3] = if facing == Facing::Grazed { 0.0 } else { 1.0 };
            self.facings.push(facing);
            self.positions.push(plane);
        }
    }

    /// The box around a surface's whole triangle, with room for its points being moved.
    #[inline(always)]
    pub fn triangle_bounds(&self, bin: Bin<'_, '_>, index: usize) -> Bounds {
        let Surface { drawn, anchored, .. } = &bin.fragments.surfaces[index];
        let transform = &self.transforms[*drawn];
        let corner = transform.transform_point3(anchored.corner);
        let [along, across] = anchored.edges.map(|edge| transform.matrix3 * edge);
        let [second, third] = anchored.fourth.unwrap_or_default().map(f64::from);
        let [second, third, fourth] = [corner + along, corner + across, corner + along * second + across * third];
        let (low, high) = (corner.min(second).min(third.min(fourth)), corner.max(second).max(third.max(fourth)));
        // A pixel where the triangle is farthest is no larger than one at the origin, grown by the distance to there.
        let reach = low.abs().max(high.abs()).element_sum();
        let room = self.room
            * (1.0 + reach * bin.job.projection.pixel_size * f64::from(bin.job.projection.is_perspective))
            + 4.0 * ROUNDING * reach;
        Bounds::point((low - room).as_vec3().into()).join(Bounds::point((high + room).as_vec3().into()))
    }

    /// A packet's fragments, ready to give points.
    #[inline(always)]
    pub fn pick<S: Simd>(&self, simd: S, bin: Bin<'_, '_>, packet: &Packet) -> Picked<S> {
        let picker = packet.picker(simd);
        let (frame, mut position) =
            (picker.quads(&bin.fragments.frames, |frame| *frame), picker.planes(&self.positions));
        let is_perspective = bin.job.projection.is_perspective;
        let (mut faces_light, is_grazed) = (position[0][3].gt(0.0), position[0][3].eq(0.0));
        if is_grazed.any() {
            let offset = Offset::new(frame, packet.centroids(simd, &bin.job.pattern).0, is_perspective);
            let [[x, y, z, b], [c, ab, ac, bc]] = each!(half in 2 => picker.values(&self.smooth[half], &offset));
            let (normal, height) = ([x, y, z], (-b - c + 1.0).mul_add(b.mul_add(ab, c * ac), b * c * bc).max(0.0));
            let scale = inverse_sqrt(dot(normal, normal));
            for axis in 0..3 {
                let lifted = normal[axis].mul_add(height * scale, position[0][axis]);
                position[0][axis] = is_grazed.select(lifted, position[0][axis]);
            }
            faces_light = faces_light | is_grazed & normal[2].gt(0.0);
        }
        Picked { frame, position, corners: packet.corners(simd), faces_light, is_perspective }
    }
}

/// The height of the smooth surface over a facet is quadratic in the corners' weights, with each edge bulging as the
/// normals at its ends diverge. This is the lift of Hanika, "Hacking the Shadow Terminator" (2021), along the normal.
#[inline(always)]
fn smoothing(surface: &Surface, transform: &DAffine3, normals: [Vec3; 3]) -> [Plane; 2] {
    let [ab, ac] = surface.anchored.edges.map(|edge| (transform.matrix3 * edge).as_vec3());
    let [a, b, c] = normals;
    let bulges = [ab.dot(b - a), ac.dot(c - a), (ac - ab).dot(c - b)].map(|bulge| bulge.max(0.0));
    let third = |weight| Vec4::new(weight, bulges[0], bulges[1], bulges[2]);
    [
        surface.anchored.plane([a.extend(0.0), b.extend(1.0), c.extend(0.0)]),
        surface.anchored.plane([third(0.0), third(0.0), third(1.0)]),
    ]
}

/// A packet's fragments.
pub struct Picked<S: Simd> {
    frame: [F<S>; 4],
    position: [[F<S>; 4]; 3],
    corners: [F<S>; 2],
    pub faces_light: Mask<S>,
    is_perspective: bool,
}

impl<S: Simd> Picked<S> {
    /// Where the sample at this offset in each pixel lies.
    #[inline(always)]
    pub fn point(&self, sample: [f32; 2]) -> Triple<S> {
        let offset =
            Offset::new(self.frame, each!(axis in 2 => self.corners[axis] + sample[axis]), self.is_perspective);
        let [u, v, w, _] = offset.values(&self.position);
        [u, v, w]
    }
}
