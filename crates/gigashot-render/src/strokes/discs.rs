//! Points as the eye sees them, and as the light does.

use gigashot_lanes::{D, F, Simd, outlined};
use glam::DVec3;

use super::{
    cloud::{Cloud, Discs},
    pen::Pen,
};
use crate::{
    geometry::{Batch, Form, Leaf},
    projection::Window,
    vector::{Length, Triple, cross, dot, normalise, splat},
    visibility::{Oval, Ovals},
};

/// A disc is a lens whose thickness is this share of its width, so that a wall still shows from straight above.
pub const THICKNESS: f32 = 0.25;
/// Its rim falls back by this many times the lens's bulge. That hides the noise of a scan from the depth test.
const DOME: f32 = 2.0;
/// A disc that is fewer of its radii from the eye is left out: it would not look like an ellipse.
const NEAREST: f32 = 4.0;

/// Its shadow is that of a square with this half side,
const CASTER: f32 = 0.7;
/// which lies this far under it and this far away from the light, clear of its neighbours. All are in radii.
const SUNK: [f32; 2] = [0.5, 0.75];
/// Where light has no one direction the square is not sunk. A ray then ignores it if it starts within this share of
/// its diagonal, which is each triangle's first edge, from its plane.
pub const CLEARANCE: f32 = 0.25;

/// Turns up to 16 points into ovals: dots of the pen's width, or else discs. Gives a bit for each that is kept.
#[inline(always)]
pub fn prepare<S: Simd>(
    simd: S,
    cloud: &Cloud,
    part: Leaf,
    (window, keep): (&Window, &[Form]),
    pen: Option<Pen>,
    ovals: &mut Ovals,
) -> u32 {
    let discs = cloud.discs(simd, part);
    let halves = halves(discs.centre);
    let scale = each!(half in 2 => window.w.at_lanes(halves[half]).recip());
    let [x, y, depth] = each!(axis in 3 => {
        let form = [&window.x, &window.y, &window.z][axis];
        F::from_doubles(each!(half in 2 => form.at_lanes(halves[half]) * scale[half]))
    });
    let (scale, zero) = (F::from_doubles(scale), F::splat(simd, 0.0));
    let (mut live, range) = (kept(&halves, part, keep) & scale.gt(0.0).bits(), [zero, F::splat(simd, f32::MAX)]);
    ovals.numbers = std::array::from_fn(|lane| part.first.wrapping_add(lane as u32));
    if let Some(pen) = pen {
        let ([factor, term], radius) = (pen.pull(), F::splat(simd, pen.radius));
        ovals.set(&Oval {
            centre: [x, y],
            axes: [[radius.recip(), zero], [zero, radius.recip()]],
            straight: zero,
            reach: [radius; 2],
            depth: depth.mul_add(factor, term),
            slopes: [zero; 2],
            range,
            dome: depth.mul_add(pen.step[0], pen.step[1]),
        });
        return live;
    }

    // The change over a radius, along each axis, in column, row and the logarithm of depth.
    let [across, down, nearer, farther] =
        each!(at in 4 => splat(simd, [&window.x, &window.y, &window.z, &window.w][at].slope.as_vec3().into()));
    let (step, distance) = (scale * discs.radius, depth.recip());
    let changes = [
        each!(axis in 3 => x.mul_add(-farther[axis], across[axis]) * step),
        each!(axis in 3 => y.mul_add(-farther[axis], down[axis]) * step),
        each!(axis in 3 => distance.mul_add(nearer[axis], -farther[axis]) * step),
    ];
    live &= (step * (NEAREST * window.w.slope.size() as f32)).lt(1.0).bits();
    // The lens's second moments in those three, and then their Cholesky factors.
    let rises = each!(at in 3 => dot(changes[at], discs.normal) * (1.0 - THICKNESS * THICKNESS).sqrt());
    let [xx, yy, zz] = each!(at in 3 => rises[at].mul_add(-rises[at], dot(changes[at], changes[at])).max(1e-20));
    let [xy, yz, zx] =
        each!(at in 3 => rises[at].mul_add(-rises[(at + 1) % 3], dot(changes[at], changes[(at + 1) % 3])));
    let reach = [xx.sqrt(), yy.sqrt()];
    let (first, shear) = (reach[0].recip(), xy / xx);
    let second = shear.mul_add(-xy, yy).max(1e-20).sqrt().recip();
    let axes = [[first, zero], [-shear * second, second]];
    let tilts = [zx * first, shear.mul_add(-zx, yz) * second];
    let bulge = tilts[0].mul_add(-tilts[0], tilts[1].mul_add(-tilts[1], zz)).max(0.0).sqrt();
    ovals.set(&Oval {
        centre: [x, y],
        axes,
        straight: zero,
        reach,
        depth,
        slopes: each!(axis in 2 => tilts[0].mul_add(axes[0][axis], tilts[1] * axes[1][axis]) * depth),
        range,
        dome: bulge * depth * DOME,
    });
    live
}

/// The triangles that stand for a leaf's discs against light: two for each.
pub struct Casters<'a> {
    cloud: &'a Cloud,
    leaf: Leaf,
    toward: [f32; 3],
    /// How many batches are done.
    done: u32,
}

impl Cloud {
    /// `toward` points at the light, in the mesh's space, or is zero.
    #[inline(always)]
    pub fn casters(&self, leaf: Leaf, toward: DVec3) -> Casters<'_> {
        Casters { cloud: self, leaf, toward: toward.unit().as_vec3().into(), done: 0 }
    }
}

impl Casters<'_> {
    /// Replaces a batch with the next triangles, if there are any. Discs are kept where no form in `keep` is negative.
    #[inline(never)]
    pub fn refill<S: Simd>(&mut self, simd: S, keep: &[Form], batch: &mut Batch) -> bool {
        let Some(part) = self.leaf.parts().nth(self.done as usize / 2) else { return false };
        outlined!(simd, self.load(simd, part, self.done as usize % 2, keep, batch));
        self.done += 1;
        true
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, part: Leaf, triangle: usize, keep: &[Form], batch: &mut Batch) {
        let (Discs { centre, normal, radius }, toward) = (self.cloud.discs(simd, part), splat(simd, self.toward));
        let depth = F::splat(simd, if self.toward == [0.0; 3] { 0.0 } else { SUNK[0] });
        let sunk = dot(normal, toward).gt(0.0).select(-depth, depth);
        let middle = each!(axis in 3 => normal[axis].mul_add(sunk, toward[axis] * -SUNK[1]));
        let (is_steep, [x, y, z]) = (normal[0].abs().gt(0.7), normal);
        let zero = F::splat(simd, 0.0);
        let first = normalise(each!(axis in 3 => is_steep.select([-y, x, zero][axis], [zero, -z, y][axis])));
        let (second, centres) = (cross(normal, first), halves(centre));
        let corners = [[1.0, 1.0], [-1.0, -1.0], [[1.0, -1.0], [-1.0, 1.0]][triangle]];
        let corners = each!(corner in 3 => each!(axis in 3 => {
            let [along, across] = each!(at in 2 => corners[corner][at] * CASTER);
            let offset = (first[axis].mul_add(along, second[axis].mul_add(across, middle[axis])) * radius).to_doubles();
            each!(half in 2 => centres[half][axis] + offset[half])
        }));
        batch.set(corners, kept(&centres, part, keep));
    }
}

#[inline(always)]
fn halves<S: Simd>(points: Triple<S>) -> [[D<S>; 3]; 2] {
    each!(half in 2 => each!(axis in 3 => points[axis].to_doubles()[half]))
}

/// A bit for each of a part's points where no form is negative.
#[inline(always)]
fn kept<S: Simd>(halves: &[[D<S>; 3]; 2], part: Leaf, keep: &[Form]) -> u32 {
    let mut live = (1 << part.count) - 1;
    for plane in keep {
        let [first, second] = each!(half in 2 => plane.at_lanes(halves[half]).ge(0.0).bits());
        live &= first | second << 8;
    }
    live
}
