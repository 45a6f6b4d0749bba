//! Solves a triangle at a point of the image.

use gigashot_scene::Mesh;
use glam::{DMat3, DVec2, DVec3, Mat3, Vec2, Vec3, Vec4};

use crate::{geometry::Form, material::Channel, vector::Length};

/// Four components of an attribute at the anchor, and their change with each pixel across and down.
pub type Plane = [[f32; 4]; 3];

/// A triangle seen at one point.
pub struct Anchored {
    vertices: [usize; 3],
    /// The first corner, and the edges from it to the other two, in the mesh's space.
    pub corner: DVec3,
    pub edges: [DVec3; 2],
    /// If it stands for a flat quadrilateral: the weights of its second and third corner at the fourth.
    pub fourth: Option<[f32; 2]>,
    /// The weights of the second and third corner at the anchor, and their change across and down.
    pub weights: [DVec2; 3],
    /// The anchor in pixels, and the change in `w` at the anchor over `w`, across and down.
    pub frame: [f32; 4],
    pub w: f64,
    /// Whether the corners run clockwise in the image.
    pub is_clockwise: bool,
}

impl Anchored {
    /// `forms` are the `x`, `y` and `w` that take the mesh to homogeneous pixels.
    #[inline(always)]
    pub fn new(mesh: &Mesh, triangle: u32, forms: [&Form; 3], anchor: [f32; 2]) -> Self {
        let vertices = mesh.triangles[triangle as usize].map(|vertex| vertex as usize);
        let [corner, second, third] = each!(at in 3 => Vec3::from(mesh.positions[vertices[at]]).as_dvec3());
        Self::spanning(vertices, corner, [second - corner, third - corner], forms, anchor)
    }

    /// The same for any triangle in the mesh's space, whose corners have the attributes of these vertices.
    #[inline(always)]
    pub fn spanning(
        vertices: [usize; 3],
        corner: DVec3,
        edges: [DVec3; 2],
        forms: [&Form; 3],
        anchor: [f32; 2],
    ) -> Self {
        let [x, y, w] = forms;
        let [x, y] = [x.plus(-f64::from(anchor[0]), w), y.plus(-f64::from(anchor[1]), w)];
        let [dx, dy, dw] = each!(at in 3 => {
            let slope = [x.slope, y.slope, w.slope][at];
            DVec2::new(slope.dot(edges[0]), slope.dot(edges[1]))
        });
        let determinant = dx.perp_dot(dy);
        let scale = if determinant == 0.0 { 0.0 } else { 1.0 / determinant };
        let [across, down] = [DVec2::new(dy.y, -dy.x) * scale, DVec2::new(-dx.y, dx.x) * scale];
        let at_anchor = -(across * x.at(corner) + down * y.at(corner));
        let w = w.at(corner) + dw.dot(at_anchor);
        Self {
            vertices,
            corner,
            edges,
            fourth: None,
            weights: [at_anchor, across * w, down * w],
            frame: [anchor[0], anchor[1], -dw.dot(across) as f32, -dw.dot(down) as f32],
            w,
            is_clockwise: determinant > 0.0,
        }
    }

    /// For an anchor that the triangle covers once its corners are snapped. That can be far outside a true sliver,
    /// which then shows what is at its middle.
    #[inline(always)]
    pub fn covering(mut self, w: &Form, fourth: Option<[f32; 2]>) -> Self {
        let at = self.weights[0];
        self.fourth = fourth;
        if !(at.x.min(at.y).min(1.0 - at.x - at.y) > if fourth.is_some() { -1.5 } else { -0.5 } && self.w > 0.0) {
            self.weights = [DVec2::splat(1.0 / 3.0), DVec2::ZERO, DVec2::ZERO];
            (self.frame[2], self.frame[3]) = (0.0, 0.0);
            self.w = w.at(self.position()[0]).abs();
        }
        self
    }

    /// The weights of the second and third corner at each corner, in turn. A triangle repeats its last.
    #[inline(always)]
    pub fn ring(&self) -> [Vec2; 4] {
        let [a, b, c] = [Vec2::ZERO, Vec2::X, Vec2::Y];
        match self.fourth.map(Vec2::from) {
            None => [a, b, c, c],
            Some(d) if d.x < 0.0 => [a, b, c, d],
            Some(d) if d.y < 0.0 => [a, d, b, c],
            Some(d) => [a, b, d, c],
        }
    }

    /// The position in the mesh's space, and its change across and down.
    #[inline(always)]
    pub fn position(&self) -> [DVec3; 3] {
        let [offset, across, down] =
            each!(at in 3 => self.edges[0] * self.weights[at].x + self.edges[1] * self.weights[at].y);
        [self.corner + offset, across, down]
    }

    /// At another point of the image: the position in the mesh's space, each corner's weight, and `w`.
    #[inline(always)]
    pub fn at(&self, pixel: [f32; 2]) -> (DVec3, Vec3, f64) {
        let [x, y] = each!(axis in 2 => pixel[axis] - self.frame[axis]);
        let stretch = 1.0 / f64::from(1.0 + x * self.frame[2] + y * self.frame[3]).max(1e-7);
        let weights = self.weights[0] + (self.weights[1] * f64::from(x) + self.weights[2] * f64::from(y)) * stretch;
        let position = self.corner + self.edges[0] * weights.x + self.edges[1] * weights.y;
        (position, DVec3::new(1.0 - weights.x - weights.y, weights.x, weights.y).as_vec3(), self.w * stretch)
    }

    /// An attribute's values at the three corners.
    #[inline(always)]
    pub fn corners<T: Copy>(&self, values: &[T]) -> [T; 3] {
        each!(at in 3 => values[self.vertices[at]])
    }

    #[inline(always)]
    pub fn plane(&self, [first, second, third]: [Vec4; 3]) -> Plane {
        let [offset, across, down] = each!(at in 3 => {
            let weights = self.weights[at].as_vec2();
            (second - first) * weights.x + (third - first) * weights.y
        });
        [(first + offset).into(), across.into(), down.into()]
    }

    /// A channel's coordinates at the first corner, and their change along the two edges.
    #[inline(always)]
    pub fn uv_edges(&self, mesh: &Mesh, channel: &Channel) -> [DVec2; 3] {
        let corners = mesh.uvs[channel.uv_set].as_deref().map_or([[0.0; 2]; 3], |uvs| self.corners(uvs));
        let [first, second, third] = each!(at in 3 => channel.apply(corners[at]));
        [first, second - first, third - first]
    }

    /// A channel's coordinates, in the first two components. Whole turns are taken out while still in `f64`.
    #[inline(always)]
    pub fn uv(&self, mesh: &Mesh, channel: &Channel) -> Plane {
        let [first, second, third] = self.uv_edges(mesh, channel);
        let mut plane = each!(at in 3 => second * self.weights[at].x + third * self.weights[at].y);
        plane[0] += first;
        for axis in (0..2).filter(|&axis| channel.periodic[axis]) {
            plane[0][axis] -= 2.0 * (0.5 * plane[0][axis]).round_ties_even();
        }
        each!(at in 3 => [plane[at].x as f32, plane[at].y as f32, 0.0, 0.0])
    }

    /// The vertex colours, or white.
    #[inline(always)]
    pub fn colour(&self, mesh: &Mesh) -> Plane {
        self.plane(each!(at in 3 => mesh.colour(self.vertices[at]).into()))
    }

    /// Whether the eye is behind the triangle.
    #[inline(always)]
    pub fn is_back(&self, matrix: &NormalMatrix) -> bool {
        self.is_clockwise != matrix.is_mirrored
    }

    /// The face's unit normal on the side that is seen.
    #[inline(always)]
    pub fn face_normal(&self, matrix: &NormalMatrix) -> Vec3 {
        let normal = (matrix.exact * self.edges[0].cross(self.edges[1])).unit().as_vec3();
        if self.is_back(matrix) { -normal } else { normal }
    }

    /// The normals at the corners on the side that is seen, not of unit length. They are the face's if the mesh's
    /// are missing or unusable.
    #[inline(always)]
    pub fn normals(&self, mesh: &Mesh, matrix: &NormalMatrix) -> [Vec3; 3] {
        if let Some(normals) = &mesh.normals {
            let (given, side) = (self.corners(normals), if self.is_back(matrix) { -1.0 } else { 1.0 });
            let normals = each!(at in 3 => matrix.rounded * Vec3::from(given[at]) * side);
            if normals.iter().all(|normal| (1e-20..1e20).contains(&normal.length_squared())) {
                return normals;
            }
        }
        [self.face_normal(matrix); 3]
    }
}

/// Carries normals along with a transform.
#[derive(Clone, Copy)]
pub struct NormalMatrix {
    exact: DMat3,
    rounded: Mat3,
    /// The transform itself, for tangents, scaled to suit `f32`.
    pub turn: Mat3,
    pub is_mirrored: bool,
}

impl NormalMatrix {
    /// Cofactors, which unlike an inverse also exist for a mesh that is squashed flat.
    pub fn new(transform: &DMat3) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = *transform;
        let cofactors = [y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis)];
        let is_mirrored = x_axis.dot(cofactors[0]) < 0.0;
        let size = cofactors.iter().fold(f64::MIN_POSITIVE, |size, column| size.max(column.abs().max_element()));
        let exact =
            DMat3::from_cols(cofactors[0], cofactors[1], cofactors[2]) * (if is_mirrored { -1.0 } else { 1.0 } / size);
        Self { exact, rounded: exact.as_mat3(), turn: (*transform * size.sqrt().recip()).as_mat3(), is_mirrored }
    }
}
