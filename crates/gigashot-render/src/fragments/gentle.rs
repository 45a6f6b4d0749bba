//! The triangles of lit meshes that may be part of a sheet: small, smooth, and clear of each sun's terminator.
//!
//! Their normals can be carried on to the middle of a pixel, and their samples take shadows from their depths alone.

use gigashot_lanes::{I, Simd};
use gigashot_scene::Mesh;
use glam::{DMat3, DVec3, Vec3};

use crate::visibility::{Drawn, Row, Slot};

/// A triangle's normals may differ by this many radians for each pixel of its thickness, up to so many pixels.
const TURN: [f32; 2] = [0.08, 2.0];
/// On the dark side, normals must be turned this far from a sun, so that none is carried on into its light.
const DUSK: f32 = 0.06;
/// A triangle that spans more pixels has few on its edges, and is quicker to shadow as a plane.
const WIDEST: i32 = 16;

/// A triangle's mean normal, in ten bits an axis of which it uses eight; negative if it is not gentle.
pub type Bearing = i32;
pub const ROUGH: Bearing = i32::MIN;
/// Set if it faces a sun that casts shadows.
const SUNWARD: Bearing = 1 << 30;
/// One in each axis.
const AXES: i32 = 1 | 1 << 10 | 1 << 20;
/// Bearings in one pixel may differ by this much along each axis. More is where the mesh passes through itself.
const ALIKE: i32 = 32;

pub struct Gentle {
    /// The way to each sun that casts shadows.
    suns: Vec<DVec3>,
    /// For the instance in hand: those in its mesh's space, and as the `x`, `y`, `w` and `z` of its window.
    local_suns: Vec<(Vec3, [f64; 4])>,
    is_mirrored: bool,
}

impl Gentle {
    pub fn new(suns: Vec<DVec3>) -> Self {
        Self { suns, local_suns: Vec::new(), is_mirrored: false }
    }

    /// Takes up an instance, unless it is stretched, which would turn its normals.
    #[inline(always)]
    pub fn enter(&mut self, Drawn { placed, window, .. }: &Drawn<'_>) -> bool {
        let matrix = placed.transform.matrix3;
        self.is_mirrored = matrix.determinant() < 0.0;
        self.local_suns.clear();
        self.local_suns.extend(self.suns.iter().map(|&sun| {
            let sun = (matrix.transpose() * sun).normalize_or_zero();
            (sun.as_vec3(), [window.x, window.y, window.w, window.z].map(|form| form.slope.dot(sun)))
        }));
        (matrix.transpose() * matrix / matrix.x_axis.length_squared()).abs_diff_eq(DMat3::IDENTITY, 1e-4)
    }

    /// For a triangle of that instance.
    #[inline(always)]
    pub fn bearing(&self, mesh: &Mesh, slot: &Slot) -> Bearing {
        let (plane, area) = (&slot.depth, slot.doubled_area());
        let side = (i32::from(slot.last[0]) - plane.anchor[0]).max(i32::from(slot.last[1]) - plane.anchor[1]) + 1;
        let Some(normals) = mesh.normals.as_deref().filter(|_| side <= WIDEST && slot.fourth.is_none()) else {
            return ROUGH;
        };
        let vertices = mesh.triangles[slot.source.1 as usize];
        let [a, b, c] = each!(at in 3 => Vec3::from(normals[vertices[at] as usize]));
        let most = TURN[0] * (area.abs() / side as f32).min(TURN[1]);
        let turn = a.distance_squared(b).max(a.distance_squared(c)).max(b.distance_squared(c));
        // Flat ones take their shadows together, as one plane.
        let mut is_gentle = (turn > 0.0) & (turn <= most * most);
        is_gentle &= (a.length_squared() - 1.0).abs() < 0.02;
        let sign = if (area > 0.0) == self.is_mirrored { 1.0 } else { -1.0 };
        let mut is_sunward = false;
        for &(sun, [x, y, w, z]) in &self.local_suns {
            let [p, q, r] = [a, b, c].map(|normal| normal.dot(sun) * sign);
            let [across, down] = [x - w * f64::from(plane.anchor[0]), y - w * f64::from(plane.anchor[1])];
            let rise = across * f64::from(plane.slopes[0]) + down * f64::from(plane.slopes[1]);
            let faces_sun = z > w * f64::from(plane.at_anchor) + rise;
            is_gentle &= (p < -DUSK) & (q < -DUSK) & (r < -DUSK) | (p > 0.0) & (q > 0.0) & (r > 0.0) & faces_sun;
            is_sunward |= p > 0.0;
        }
        let [x, y, z] = ((a + b + c) * (sign * 110.0 / 3.0) + 128.0).to_array().map(|part| i32::from(part as u8));
        if is_gentle { x | y << 10 | z << 20 | (SUNWARD * i32::from(is_sunward)) } else { ROUGH }
    }
}

/// If all these samples are of gentle triangles, and those of each pixel face alike: whether any faces a sun that
/// casts shadows. `bearings` are by slot.
#[inline(always)]
pub fn faces_sun<S: Simd>(simd: S, rows: &[Row], bearings: &[Bearing]) -> Option<bool> {
    let first = I::new(simd, rows[0].slots).gather(bearings);
    let (mut signs, mut differences) = (first, I::splat(simd, 0));
    for row in &rows[1..] {
        let bearing = I::new(simd, row.slots).gather(bearings);
        // Each axis borrows from its own top bit alone.
        let difference = (bearing & (SUNWARD - 1)) + (512 + ALIKE) * AXES - (first & (SUNWARD - 1));
        (signs, differences) = (signs | bearing, differences | difference ^ (512 * AXES));
    }
    (signs & i32::MIN | differences & !((2 * ALIKE - 1) * AXES)).eq(0).all().then(|| (signs & SUNWARD).gt(0).any())
}
