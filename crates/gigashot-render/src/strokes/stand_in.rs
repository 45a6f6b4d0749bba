//! The triangle that stands in for a stroke once it shows, so that it is coloured, lit and measured as any surface.

use glam::{DMat3, DVec3, Vec3};

use super::{
    Cloud,
    discs::THICKNESS,
    lines::{self, BODY, PARTS},
};
use crate::{
    projection::Window,
    surface::Anchored,
    visibility::{DepthPlane, Drawn, Slot},
};

/// What was drawn of an instance that has no triangles.
#[derive(Clone, Copy)]
pub enum Stroke<'a> {
    Line,
    /// Points with a width in the image.
    Dot(&'a Cloud),
    /// Points with a size in the world.
    Disc(&'a Cloud),
    Outline,
}

/// A triangle's first corner, and the edges from there.
type Triangle = (DVec3, [DVec3; 2]);

impl Stroke<'_> {
    /// Only what has a size in the world has a place in the light.
    pub fn takes_shadows(self) -> bool {
        matches!(self, Self::Disc(_))
    }

    #[inline(never)]
    pub fn anchor(self, drawn: &Drawn<'_>, slot: &Slot, anchor: [f32; 2]) -> Anchored {
        let (mesh, window, number) = (drawn.placed.mesh, &drawn.window, slot.source.1);
        let (mut vertices, (corner, mut edges)) = match self {
            Self::Line => match (lines::ends(mesh, number / PARTS), number % PARTS) {
                (([from, to], ends), BODY) => ([from, to, from], body(window, ends)),
                ((vertices, ends), end) => ([vertices[end as usize]; 3], (ends[end as usize], image_axes(window))),
            },
            Self::Dot(cloud) | Self::Disc(cloud) => {
                let (vertex, centre, normal, radius) = cloud.point(number);
                let triangle =
                    if cloud.is_surface { disc(window, centre, normal, radius) } else { (centre, image_axes(window)) };
                ([vertex; 3], triangle)
            }
            Self::Outline => ([0; 3], unprojected(window, &slot.depth, anchor)),
        };
        // Its front is on the side of the vertex's normal, which is then reversed when it is seen from behind.
        let given = mesh.normals.as_ref().map_or(DVec3::ZERO, |normals| Vec3::from(normals[vertices[0]]).as_dvec3());
        if edges[0].cross(edges[1]).dot(given) < 0.0 {
            (vertices, edges) = ([vertices[0], vertices[2], vertices[1]], [edges[1], edges[0]]);
        }
        Anchored::spanning(vertices, corner, edges, [&window.x, &window.y, &window.w], anchor)
    }
}

/// The unit directions, in a mesh's space, that run across and down the image at one distance.
fn image_axes(window: &Window) -> [DVec3; 2] {
    // One of these two slopes is zero.
    let ahead = window.w.slope + window.z.slope;
    [window.y.slope.cross(ahead), ahead.cross(window.x.slope)].map(DVec3::normalize_or_zero)
}

/// A line, and the way along which it looks the same: square to it in the image.
fn body(window: &Window, [from, to]: [DVec3; 2]) -> Triangle {
    let [x, y] = [&window.x, &window.y].map(|form| form.at(to) * window.w.at(from) - form.at(from) * window.w.at(to));
    let [across, down] = image_axes(window);
    let aside = down * (x * window.x.slope.dot(across)) - across * (y * window.y.slope.dot(down));
    (from, [to - from, aside.normalize_or_zero()])
}

/// A triangle around a disc. One that is nearly edge-on is turned as far towards the eye as its lens is thick.
fn disc(window: &Window, centre: DVec3, normal: DVec3, radius: f64) -> Triangle {
    let w = window.w.at(centre);
    let [x, y] = [&window.x, &window.y].map(|form| form.slope * w - window.w.slope * form.at(centre));
    let sight = x.cross(y).normalize_or_zero();
    let cosine = normal.dot(sight);
    let normal = (normal + sight * (f64::from(THICKNESS) - cosine.abs()).max(0.0).copysign(cosine)).normalize();
    let (first, second) = normal.any_orthonormal_pair();
    let (first, second) = (first * (1.5 * radius), second * (1.5 * radius));
    (centre - first - second, [first * 3.5, second * 3.5])
}

/// The plane that has a stroke's depth. Where that is so steep that its horizon may be in the bin, it faces the eye.
fn unprojected(window: &Window, plane: &DepthPlane, anchor: [f32; 2]) -> Triangle {
    let [x, y] = each!(axis in 2 => (anchor[axis] - plane.anchor[axis] as f32) * plane.slopes[axis]);
    let depth = f64::from((plane.at_anchor + (x + y)).max(plane.range[0]).min(plane.range[1]));
    let is_steep = f64::from(plane.slopes[0].abs() + plane.slopes[1].abs()) * 128.0 > depth;
    let [across, down] = if is_steep { [0.0; 2] } else { plane.slopes.map(f64::from) };
    let [corner, second, third] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| {
        let spot = [f64::from(anchor[0]) + x, f64::from(anchor[1]) + y, depth + x * across + y * down];
        let [a, b, c] = each!(axis in 3 => [&window.x, &window.y, &window.z][axis].plus(-spot[axis], &window.w));
        DMat3::from_cols(a.slope, b.slope, c.slope).transpose().inverse() * -DVec3::new(a.offset, b.offset, c.offset)
    });
    (corner, [second - corner, third - corner])
}
