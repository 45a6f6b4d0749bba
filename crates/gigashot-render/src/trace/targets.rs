//! A batch of triangles, and the one test of whether a ray passes through one.

use gigashot_lanes::{F, Mask, Simd};
use glam::{DVec3, Vec3};

use super::{Beam, Obstacle};
use crate::{
    geometry::{Batch, Form},
    grid::Sixteen,
    material::Program,
    surface::{Anchored, Cutout},
    vector::{Triple, cross, dot, inverse_sqrt, load, splat, store},
};

#[derive(Default)]
#[repr(C, align(64))]
pub struct Targets<'a> {
    corner: [Sixteen<f32>; 3],
    /// The slopes of height above each triangle, and of the weights of its second and third corner.
    slopes: [[Sixteen<f32>; 3]; 3],
    boxes: [[Sixteen<f32>; 3]; 2],
    /// A point this near a triangle's plane may be on it.
    slack: Sixteen<f32>,
    triangles: Sixteen<u32>,
    pub live: u32,
    obstacle: Option<Obstacle<'a>>,
    /// Each with the two axes that it lies across; made when first needed.
    cutouts: Sixteen<Option<(Cutout<'a>, [usize; 2])>>,
    made: u32,
}

/// Triangles as seen from points: each triangle from one point, or one triangle from each.
#[derive(Clone, Copy)]
pub struct Crossing<S: Simd> {
    slopes: [Triple<S>; 3],
    /// The height without its sign, and the two weights.
    values: Triple<S>,
    /// 1 behind the triangle and -1 in front.
    pub side: F<S>,
    /// Whether the point is truly off the plane.
    pub is_clear: Mask<S>,
}

impl<S: Simd> Crossing<S> {
    /// For a step: three numbers that are all positive if its line passes through the triangle, and how much nearer
    /// it comes to the plane. Each is linear in the step.
    #[inline(always)]
    pub fn terms(&self, step: Triple<S>) -> [F<S>; 4] {
        let approach = dot(self.slopes[0], step) * self.side;
        let [second, third] =
            each!(at in 2 => self.values[at + 1].mul_add(approach, self.values[0] * dot(self.slopes[at + 1], step)));
        [approach - second - third, second, third, approach]
    }

    /// Whether the step passes through, and at what share of its length. `overlap` widens the triangle, so that
    /// nothing slips between neighbours.
    #[inline(always)]
    pub fn hit(&self, step: Triple<S>, overlap: f32) -> (Mask<S>, [F<S>; 2]) {
        let [first, second, third, approach] = self.terms(step);
        let is_inside = first.min(second).min(third).ge(approach * -overlap);
        (is_inside & approach.gt(self.values[0]) & self.is_clear, [self.values[0], approach])
    }

    /// The distance from the plane.
    #[inline(always)]
    pub fn height(&self) -> F<S> {
        self.values[0]
    }
}

impl<'a> Targets<'a> {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&mut self, simd: S, batch: &Batch, obstacle: &Obstacle<'a>) {
        let [a, b, c] = each!(corner in 3 => {
            let [first, second] = each!(half in 2 => batch.corner(simd, corner, half));
            let point = each!(axis in 3 => F::from_doubles([first[axis], second[axis]]));
            each!(axis in 3 => obstacle.axes[axis].at(point))
        });
        let [ab, ac] = each!(edge in 2 => each!(axis in 3 => [b, c][edge][axis] - a[axis]));
        let normal = cross(ab, ac);
        let size = dot(normal, normal);
        let scale = inverse_sqrt(size);
        let normal = each!(axis in 3 => normal[axis] * scale);
        let [second, third] = [cross(ac, normal), cross(normal, ab)];
        // The front is the side that the mesh means, also in a mirror.
        let front = if obstacle.placed.transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        self.slopes = [
            store(each!(axis in 3 => normal[axis] * front)),
            store(each!(axis in 3 => second[axis] * scale)),
            store(each!(axis in 3 => third[axis] * scale)),
        ];
        let low = each!(axis in 3 => a[axis].min(b[axis]).min(c[axis]));
        let high = each!(axis in 3 => a[axis].max(b[axis]).max(c[axis]));
        let magnitudes = each!(axis in 3 => high[axis].max(-low[axis]));
        let slack = dot(magnitudes, each!(axis in 3 => normal[axis].abs())).mul_add(6e-7, obstacle.slack);
        self.boxes = [
            store(each!(axis in 3 => (low[axis] + high[axis]) * 0.5)),
            store(each!(axis in 3 => (high[axis] - low[axis]).mul_add(0.5, slack))),
        ];
        let is_discs = obstacle.placed.shape.cloud.is_some();
        let slack = if is_discs { dot(ab, ab).sqrt().mul_add(crate::strokes::CLEARANCE, slack) } else { slack };
        (self.corner, self.slack, self.triangles) = (store(a), slack.array(), batch.triangles);
        (self.live, self.obstacle, self.made) = (batch.live & size.gt(1e-36).bits(), Some(*obstacle), 0);
    }

    pub fn program(&self) -> &'a Program {
        self.obstacle.as_ref().expect("a batch was loaded").program
    }

    /// A triangle's unit normal, on its front.
    pub fn normal(&self, lane: usize) -> Vec3 {
        self.slopes[0].each_ref().map(|axis| axis[lane]).into()
    }

    /// Every triangle from each lane's point, or one triangle from all of them.
    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, point: Triple<S>, only: Option<usize>) -> Crossing<S> {
        let simd = point[0].simd();
        let [corner, height, second, third] = each!(row in 4 => {
            let stored = if row == 0 { &self.corner } else { &self.slopes[row - 1] };
            match only {
                Some(lane) => splat(simd, each!(axis in 3 => stored[axis][lane])),
                None => load(simd, stored),
            }
        });
        let slack = match only {
            Some(lane) => F::splat(simd, self.slack[lane]),
            None => F::new(simd, self.slack),
        };
        let (slopes, offset) = ([height, second, third], each!(axis in 3 => point[axis] - corner[axis]));
        let [height, second, third] = each!(at in 3 => dot(slopes[at], offset));
        let side = (height.to_bits() & i32::MIN ^ (-1.0_f32).to_bits() as i32).as_float();
        Crossing { slopes, values: [height.abs(), second, third], side, is_clear: height.abs().gt(slack) }
    }

    /// A bit for each triangle that a wide beam may touch, and for each that all of it passes through.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, beam: &Beam) -> (u32, u32) {
        let [centre, half] = each!(end in 2 => load(simd, &self.boxes[end]));
        let near = self.live & beam.touches([centre, half]).bits();
        if near == 0 {
            return (0, 0);
        }
        let radius = beam.radius_at(each!(axis in 3 => centre[axis] - beam.start[axis]), half);
        let Crossing { slopes, values, side, .. } = self.seen_from(splat(simd, beam.start), None);
        let changes = each!(at in 3 => dot(slopes[at], splat(simd, beam.step)));
        // The stretch of the beam's axis that comes within its radius of the plane.
        let pace =
            (changes[0].abs().max(1e-20).to_bits() | (changes[0] * side).to_bits() & i32::MIN).as_float().recip();
        let ends = each!(end in 2 => radius.mul_add([-1.0, 1.0][end], values[0]) * pace);
        let (enters, leaves) = (ends[0].min(ends[1]).max(0.0), ends[0].max(ends[1]).min(1.0));
        let mut is_near = enters.le(leaves);
        let mut is_across = is_near & values[0].gt(radius + F::new(simd, self.slack)) & leaves.lt(0.99);
        for edge in 0..3 {
            let (value, change, slope) = match edge {
                0 => (
                    -values[1] - values[2] + 1.0,
                    -changes[1] - changes[2],
                    each!(axis in 3 => slopes[1][axis] + slopes[2][axis]),
                ),
                _ => (values[edge], changes[edge], slopes[edge]),
            };
            let steepness = slope[0].abs() + slope[1].abs() + slope[2].abs();
            is_near = is_near & (change * enters).max(change * leaves).ge(radius.mul_add(-steepness, -value));
            is_across = is_across & (change * enters).min(change * leaves).gt(radius.mul_add(steepness, -value));
        }
        (near & is_near.bits(), near & is_across.bits())
    }

    /// The alpha of one triangle at points on it.
    #[inline(always)]
    pub fn alpha<S: Simd>(&mut self, lane: usize, point: Triple<S>) -> (F<S>, Mask<S>) {
        if self.made >> lane & 1 == 0 {
            self.make_cutout(lane);
        }
        let (cutout, [first, second]) = self.cutouts[lane].as_ref().expect("it was made");
        let alpha = cutout.alpha([point[*first], point[*second]]);
        (alpha, alpha.ge(cutout.cutoff))
    }

    #[inline(never)]
    fn make_cutout(&mut self, lane: usize) {
        let Obstacle { placed, program, .. } = self.obstacle.as_ref().expect("a batch was loaded");
        let steepest = self.normal(lane).abs().max_position();
        let across = [(steepest + 1) % 3, (steepest + 2) % 3];
        let [x, y] = across.map(|axis| Form::coordinate(&placed.transform, axis));
        let anchor = across.map(|axis| self.corner[axis][lane]);
        let anchored = Anchored::new(placed.mesh, self.triangles[lane], [&x, &y, &Form::new(DVec3::ZERO, 1.0)], anchor);
        self.cutouts[lane] = Some((Cutout::new(&anchored, placed.mesh, program), across));
        self.made |= 1 << lane;
    }
}
