//! The planes that show on one page.

use glam::{Vec2, Vec3};

use crate::{
    grid::{BIN, STAMPS, stamp_corner},
    projection::Projection,
    visibility::{BACKGROUND, Buffer, DepthPlane, SPLIT},
};

/// A point lies in a plane that is no more than this many pixels away,
pub const FLUSH: f32 = 0.1;
/// besides this share of its depth, which rounding can reach.
const ROUNDING: f32 = 6e-7;

pub struct Page<'a> {
    buffer: &'a Buffer,
    /// By row and column.
    pub slots: [[i32; BIN as usize]; BIN as usize],
    /// Coming one pixel nearer adds this share of a depth, and this much more.
    step: [f32; 2],
    /// The middle of the image, in perspective.
    middle: Option<Vec2>,
    /// The cosine of the least angle of a crease.
    crease: f32,
}

impl<'a> Page<'a> {
    /// `buffer` has one sample a pixel.
    pub fn new(buffer: &'a Buffer, projection: &Projection, corner: [u32; 2], crease: f64) -> Self {
        let mut slots = [[BACKGROUND; BIN as usize]; BIN as usize];
        for stamp in 0..STAMPS {
            let (owner, [x, y]) = (buffer.owners[stamp], stamp_corner(stamp));
            let cells = if owner == SPLIT { buffer.rows(stamp)[0].slots } else { [owner; 16] };
            for (row, cells) in slots[y as usize..].iter_mut().zip(cells.as_chunks::<4>().0) {
                row[x as usize..][..4].copy_from_slice(cells);
            }
        }
        let window = projection.window(corner);
        let middle = Vec2::from([window.x, window.y].map(|form| form.slope.dot(projection.forward) as f32));
        let (step, crease) =
            (projection.depth_a_pixel().map(|term| term as f32), libm::cos(crease.to_radians()) as f32);
        Self { buffer, slots, step, middle: projection.is_perspective.then_some(middle), crease }
    }

    /// How much a depth changes over this many pixels towards the eye.
    #[inline(always)]
    pub fn room(&self, depth: f32, pixels: f32) -> f32 {
        pixels * (depth * self.step[0] + self.step[1]) + depth * ROUNDING
    }

    #[inline(always)]
    pub fn plane_of(&self, slot: i32) -> &'a DepthPlane {
        &self.buffer.slots[slot as usize].depth
    }

    /// The plane of the triangle that shows in a pixel.
    #[inline(always)]
    pub fn plane_at(&self, place: Vec2) -> Option<&'a DepthPlane> {
        let [x, y] = each!(axis in 2 => (place[axis] as i32).clamp(0, BIN as i32 - 1) as usize);
        (self.slots[y][x] != BACKGROUND).then(|| self.plane_of(self.slots[y][x]))
    }

    /// Whether one surface shows at both places, and goes on through a point or passes in front of it.
    #[inline(always)]
    pub fn is_unbroken(&self, places: [Vec2; 2], point: Vec3) -> bool {
        let (Some(left), Some(right)) = (self.plane_at(places[0]), self.plane_at(places[1])) else { return false };
        let ([first, second], room) =
            (each!(side in 2 => level([left, right][side], point.truncate())), self.room(point.z, FLUSH));
        (first - second).abs() <= 2.0 * room
            && first.min(second) >= point.z - room
            && !self.is_crease([left, right], point)
    }

    /// Whether two planes through a point meet at more than the angle of a crease.
    #[inline(always)]
    pub fn is_crease(&self, planes: [&DepthPlane; 2], point: Vec3) -> bool {
        // Their normals in the camera's axes, at some length near one.
        let [left, right] = each!(side in 2 => {
            let slopes = Vec2::from(planes[side].slopes);
            let at_middle = self.middle.map_or(0.0, |middle| point.z + slopes.dot(middle - point.truncate()));
            slopes.extend(at_middle * self.step[0] + self.step[1]) / self.room(point.z, 1.0)
        });
        left.dot(right) < self.crease * (left.length_squared() * right.length_squared()).sqrt()
    }
}

/// A plane's depth at a place, even beyond its triangle.
#[inline(always)]
pub fn level(plane: &DepthPlane, place: Vec2) -> f32 {
    plane.at_anchor + (place - Vec2::new(plane.anchor[0] as f32, plane.anchor[1] as f32)).dot(plane.slopes.into())
}
