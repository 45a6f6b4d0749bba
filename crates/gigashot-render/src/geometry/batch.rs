//! A leaf's triangles in lanes, clipped to a set of planes.

use gigashot_lanes::{D, F, Simd};
use gigashot_scene::Mesh;
use glam::DVec3;

use super::{Form, Leaf, Shape};
use crate::{
    grid::{Sixteen, set_bits},
    strokes::Casters,
};

/// Up to 16 triangles in their mesh's space.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Batch {
    /// By corner, axis, half and lane.
    corners: [[[[f64; 8]; 2]; 3]; 4],
    /// Whether there is a fourth corner. Such batches are never clipped.
    pub has_quads: bool,
    /// Each lane's triangle in the mesh. The pieces of a clipped triangle keep its number.
    pub triangles: Sixteen<u32>,
    /// A bit for each lane in use.
    pub live: u32,
    pieces: Vec<(u32, [DVec3; 3])>,
    polygons: [Vec<DVec3>; 2],
}

impl Batch {
    /// Fetches the parts of a leaf's triangles where no form in `keep` is negative. Those that do not fit wait for
    /// [`Self::refill`].
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, mesh: &Mesh, shape: &Shape, leaf: Leaf, keep: &[Form]) {
        self.live = (1 << leaf.count) - 1;
        self.has_quads = shape.has_quads;
        if let Some(copies) = shape.copies(leaf) {
            self.triangles.copy_from_slice(&shape.order[leaf.first as usize..][..16]);
            for (corner, axes) in self.corners[..3 + usize::from(shape.has_quads)].iter_mut().enumerate() {
                for (axis, values) in axes.iter_mut().enumerate() {
                    *values = doubles(F::load(simd, copies, (3 * corner + axis) * leaf.count as usize));
                }
            }
        } else {
            self.gather(simd, mesh, shape, leaf);
        }
        if !keep.is_empty() {
            self.clip(simd, keep);
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, mesh: &Mesh, shape: &Shape, leaf: Leaf) {
        let (positions, triangles) = (&*mesh.positions, &*mesh.triangles);
        let last = positions.last().map_or([0.0; 4], |&[x, y, z]| [x, y, z, 0.0]);
        let mut vertices = [&[0; 3]; 16];
        for (lane, (triangle, vertices)) in (0..).zip(self.triangles.iter_mut().zip(&mut vertices)) {
            let place = leaf.first + lane.min(leaf.count - 1);
            *triangle = shape.order.get(place as usize).copied().unwrap_or(place);
            *vertices = &triangles[*triangle as usize];
        }
        for (corner, axes) in self.corners[..3].iter_mut().enumerate() {
            let point = F::from_quads(
                simd,
                #[inline(always)]
                |lane| {
                    // One load, which takes in the next vertex's first number.
                    let vertex = vertices[lane][corner] as usize;
                    match positions.as_flattened().get(3 * vertex..3 * vertex + 4) {
                        Some(&[x, y, z, next]) => [x, y, z, next],
                        _ => last,
                    }
                },
            );
            *axes = each!(axis in 3 => doubles(point[axis]));
        }
    }

    /// Like [`Self::load`], for whatever stops light from the direction `toward`, which may be zero. Pass what it gives
    /// to [`Self::next_obstacles`].
    #[inline(always)]
    pub fn load_obstacles<'a, S: Simd>(
        &mut self,
        simd: S,
        (mesh, shape, leaf): (&Mesh, &'a Shape, Leaf),
        toward: DVec3,
        keep: &[Form],
    ) -> Option<Casters<'a>> {
        let mut discs = shape.cloud.as_ref().map(|cloud| cloud.casters(leaf, toward));
        match &mut discs {
            None => self.load(simd, mesh, shape, leaf, keep),
            Some(discs) => _ = discs.refill(simd, keep, self),
        }
        discs
    }

    /// Replaces the batch with more of the same leaf, if there is more.
    #[inline(always)]
    pub fn next_obstacles<S: Simd>(&mut self, simd: S, discs: &mut Option<Casters<'_>>, keep: &[Form]) -> bool {
        match discs {
            None => self.refill(),
            Some(discs) => discs.refill(simd, keep, self),
        }
    }

    /// Takes triangles that are no mesh's, by corner, axis and half.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, corners: [[[D<S>; 2]; 3]; 3], live: u32) {
        for (stored, axes) in self.corners.iter_mut().zip(corners) {
            *stored = each!(axis in 3 => each!(half in 2 => axes[axis][half].array()));
        }
        (self.live, self.has_quads) = (live, false);
    }

    /// A corner of the first or second eight triangles.
    #[inline(always)]
    pub fn corner<S: Simd>(&self, simd: S, corner: usize, half: usize) -> [D<S>; 3] {
        each!(axis in 3 => D::new(simd, self.corners[corner][axis][half]))
    }

    /// Leaves these quadrilaterals to [`Self::refill`], as two triangles each.
    #[cold]
    pub fn split(&mut self, lanes: u32) {
        for lane in set_bits(lanes) {
            let [a, b, c, d] = each!(corner in 4 => self.point(corner, lane));
            self.pieces.extend([(self.triangles[lane], [a, b, c]), (self.triangles[lane], [c, d, a])]);
        }
    }

    fn point(&self, corner: usize, lane: usize) -> DVec3 {
        each!(axis in 3 => self.corners[corner][axis].as_flattened()[lane]).into()
    }

    /// Replaces the batch with pieces that clipping left over, if there are any.
    #[inline]
    pub fn refill(&mut self) -> bool {
        (self.live, self.has_quads) = (0, false);
        for lane in 0..16 {
            let Some((triangle, corners)) = self.pieces.pop() else { break };
            for (axes, point) in self.corners.iter_mut().zip(corners) {
                for (axis, value) in axes.iter_mut().zip(point.to_array()) {
                    axis.as_flattened_mut()[lane] = value;
                }
            }
            self.triangles[lane] = triangle;
            self.live |= 1 << lane;
        }
        self.live != 0
    }

    #[inline(always)]
    fn clip<S: Simd>(&mut self, simd: S, keep: &[Form]) {
        let (mut crossed, mut outside) = (0, 0);
        for half in 0..2 {
            for plane in keep {
                let [a, b, c] = each!(corner in 3 => plane.at_lanes(self.corner(simd, corner, half)).lt(0.0));
                crossed |= (a | b | c).bits() << (8 * half);
                outside |= (a & b & c).bits() << (8 * half);
            }
        }
        for lane in set_bits(self.live & crossed & !outside) {
            self.cut(lane, keep);
        }
        self.live &= !crossed;
    }

    /// Clips a lane's triangle, and makes a fan of what is left.
    fn cut(&mut self, lane: usize, keep: &[Form]) {
        let corners = each!(corner in 3 => self.point(corner, lane));
        let [polygon, next] = &mut self.polygons;
        polygon.clear();
        polygon.extend(corners);
        for plane in keep {
            next.clear();
            plane.clip(polygon, next);
            std::mem::swap(polygon, next);
        }
        let fan = polygon.windows(2).skip(1).map(|edge| (self.triangles[lane], [polygon[0], edge[0], edge[1]]));
        self.pieces.extend(fan);
    }
}

#[inline(always)]
fn doubles<S: Simd>(values: F<S>) -> [[f64; 8]; 2] {
    let [first, second] = values.to_doubles();
    [first.array(), second.array()]
}
