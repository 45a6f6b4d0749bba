//! Projects a batch of triangles or quadrilaterals, and turns those that may cover a sample into edges and depth planes.
//!
//! Corners snap to 1/256 px. All arithmetic is on whole numbers in `f64`, exact for every edge that is short enough
//! to need no scaling, and symmetric for all, so triangles that share an edge leave no gap. No guard band is needed.

use gigashot_lanes::{D, F, I, Simd};

use super::buffer::{DepthPlane, Slot};
use crate::{
    geometry::Batch,
    grid::{BIN, Pattern, SAMPLE_STEPS, Sixteen, halves},
    projection::Window,
    stage::Placed,
};

const SUBPIXEL_BITS: u32 = 8;
const SUBPIXELS: f64 = (1 << SUBPIXEL_BITS) as f64;
const SUBPIXELS_A_STEP: i32 = SUBPIXELS as i32 / SAMPLE_STEPS;
/// A bin is 2^11 sample steps wide, so an edge whose slopes sum to no more than this changes by at most 2^29 in it.
const STEEPEST: f64 = (1 << 18) as f64;
const FAR_FROM_EDGE: f64 = (1 << 30) as f64;

/// Which triangles are drawn, by their winding in the image.
#[derive(Clone, Copy, PartialEq)]
pub enum Sides {
    Clockwise,
    Anticlockwise,
    Both,
}

impl Sides {
    #[inline(always)]
    pub fn front(placed: &Placed<'_>) -> Self {
        if placed.transform.matrix3.determinant() < 0.0 { Self::Clockwise } else { Self::Anticlockwise }
    }
}

/// What a triangle covers.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Outline {
    /// A sample at (x, y) steps from the bin's corner is inside if `[0] * x + [1] * y + [2]` is not negative for all.
    /// Only a quadrilateral has the last.
    pub edges: [[i32; 3]; 4],
    /// The first and last pixel of its box within the bin.
    pub first: [i32; 2],
    pub last: [i32; 2],
}

#[derive(Default)]
#[repr(C, align(64))]
pub struct Setup {
    outlines: Sixteen<Outline>,
    /// On the way to those and the depths: for each half, a [`Projected`]; and by term and half, edges and planes.
    corners: [[[[f64; 8]; 3]; 5]; 2],
    edges: [[[[f64; 8]; 2]; 3]; 4],
    planes: [[[f64; 8]; 2]; 5],
    /// At the box's first pixel, across, down, least and greatest.
    depth: [Sixteen<f32>; 5],
    /// Doubled, in pixels.
    areas: Sixteen<f32>,
    /// A bit for each triangle whose box touches the bin, and for each that shows a side that is drawn.
    pub touching: u32,
    pub facing: u32,
    /// A bit for each quadrilateral that snapping has bent inward, which must be drawn as two triangles.
    pub bent: u32,
}

/// Eight triangles or quadrilaterals in subpixels. A triangle repeats its last corner.
struct Projected<S: Simd, const QUADS: bool> {
    exact: [[D<S>; 2]; 4],
    snapped: [[D<S>; 2]; 4],
    depth: [D<S>; 4],
    /// Twice the snapped area; positive if clockwise.
    area: D<S>,
}

impl Setup {
    /// Gives a bit for each lane whose triangle must be drawn.
    #[inline(always)]
    pub fn prepare<S: Simd, const QUADS: bool>(
        &mut self,
        simd: S,
        batch: &Batch,
        window: &Window,
        is_perspective: bool,
        sides: Sides,
        pattern: &Pattern,
    ) -> u32 {
        // Many leaves fill only the first half of the lanes, and often only one half has anything to draw.
        let (zero, mut facing, mut bent) = (D::splat(simd, 0.0), 0, 0);
        let mut boxes = [[[zero; 2]; 2]; 2];
        for half in halves(batch.live) {
            let projected = Projected::<S, QUADS>::new(simd, batch, half, window, is_perspective);
            let faces = match sides {
                Sides::Clockwise => projected.area.gt(0.0),
                Sides::Anticlockwise => projected.area.lt(0.0),
                Sides::Both => projected.area.abs().gt(0.0),
            };
            (facing, boxes[half]) = (facing | faces.bits() << (8 * half), projected.bounds());
            projected.store(&mut self.corners[half]);
        }
        let [low, high] =
            each!(end in 2 => each!(axis in 2 => I::from_doubles(each!(half in 2 => boxes[half][end][axis]))));
        let outside = high[0] | high[1] | (-low[0].max(low[1]) + (BIN << SUBPIXEL_BITS) as i32);
        (self.touching, self.facing) = (batch.live & outside.gt(-1).bits(), facing);
        let mut live = batch.live & holds_a_sample(low, high, pattern);
        for half in halves(if QUADS { live } else { live & facing }) {
            let projected = Projected::<S, QUADS>::load(simd, &self.corners[half]);
            if QUADS {
                bent |= projected.bent() << (8 * half);
            }
            if (live & facing) >> (8 * half) & 0xFF == 0 {
                continue;
            }
            for (edge, terms) in self.edges[..3 + usize::from(QUADS)].iter_mut().enumerate() {
                let found = projected.edge(edge);
                each!(term in 3 => terms[term][half] = found[term].array());
            }
            for (stored, term) in self.planes.iter_mut().zip(projected.depth_plane(boxes[half][0])) {
                stored[half] = term.array();
            }
        }
        self.bent = live & bent;
        live &= facing & !bent;
        if live == 0 {
            return 0;
        }
        // The words of each outline, in its order.
        let mut words = [I::splat(simd, 0); 16];
        for (word, halves) in words.iter_mut().zip(self.edges[..3 + usize::from(QUADS)].as_flattened()) {
            *word = I::from_doubles(each!(half in 2 => D::new(simd, halves[half])));
        }
        each!(axis in 2 => words[12 + axis] = (low[axis] >> SUBPIXEL_BITS).max(0));
        each!(axis in 2 => words[14 + axis] = (high[axis] >> SUBPIXEL_BITS).min(BIN as i32 - 1));
        let outlines: &mut Sixteen<[[f32; 4]; 4]> = bytemuck::cast_mut(&mut self.outlines);
        each!(part in 4 => {
            let quads = F::to_quads(each!(at in 4 => words[4 * part + at].as_float()));
            outlines.iter_mut().zip(quads).for_each(|(outline, quad)| outline[part] = quad);
        });
        for (stored, halves) in self.depth.iter_mut().zip(&self.planes) {
            *stored = F::from_doubles(each!(half in 2 => D::new(simd, halves[half]))).array();
        }
        let areas = F::from_doubles(each!(half in 2 => D::new(simd, self.corners[half][4][0])));
        self.areas = (areas * (1.0 / (SUBPIXELS * SUBPIXELS)) as f32).array();
        live
    }

    /// A lane's outline, and what the buffer is to keep of it.
    #[inline(always)]
    pub fn slot(&self, lane: usize, source: (u32, u32), drawn: usize, fourth: Option<[f32; 2]>) -> (&Outline, Slot) {
        let (outline, depth) = self.triangle(lane);
        let last = each!(axis in 2 => outline.last[axis] as u8);
        (
            outline,
            Slot { source, drawn: drawn as u32, depth, last, area: (self.areas[lane].to_bits() >> 16) as u16, fourth },
        )
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> (&Outline, DepthPlane) {
        let [at_anchor, across, down, least, greatest] = &self.depth;
        let depth = DepthPlane {
            anchor: self.outlines[lane].first,
            at_anchor: at_anchor[lane],
            slopes: [across[lane], down[lane]],
            range: [least[lane], greatest[lane]],
        };
        (&self.outlines[lane], depth)
    }
}

/// A bit for each box that holds a sample of the bin.
#[inline(always)]
fn holds_a_sample<S: Simd>(low: [I<S>; 2], high: [I<S>; 2], pattern: &Pattern) -> u32 {
    let end = (BIN << SUBPIXEL_BITS) as i32 - 1;
    let low = each!(axis in 2 => low[axis].max(0));
    let sides = each!(axis in 2 => high[axis].min(end) - low[axis]);
    let mut room = I::splat(low[0].simd(), -1);
    for sample in 0..pattern.count {
        let [x, y] = each!(axis in 2 => {
            let to_sample = (-low[axis] + pattern.steps[axis][sample] * SUBPIXELS_A_STEP) & (SUBPIXELS as i32 - 1);
            sides[axis] - to_sample
        });
        room = room & (x | y);
    }
    room.ge(0).bits()
}

impl<S: Simd, const QUADS: bool> Projected<S, QUADS> {
    #[inline(always)]
    fn new(simd: S, batch: &Batch, half: usize, window: &Window, is_perspective: bool) -> Self {
        let corners = each!(corner in 4 => {
            let point = batch.corner(simd, if QUADS { corner } else { corner.min(2) }, half);
            let (scale, depth) = if is_perspective {
                let depth = window.w.at_lanes(point).recip();
                (depth * SUBPIXELS, depth)
            } else {
                (D::splat(simd, SUBPIXELS), window.z.at_lanes(point))
            };
            ([window.x.at_lanes(point) * scale, window.y.at_lanes(point) * scale], depth)
        });
        let (exact, depth) = (each!(corner in 4 => corners[corner].0), each!(corner in 4 => corners[corner].1));
        let snapped = each!(corner in 4 => each!(axis in 2 => exact[corner][axis].round()));
        let [a, b, c, d] = snapped;
        Self { exact, snapped, depth, area: if QUADS { turn(a, b, c) + turn(c, d, a) } else { turn(a, b, c) } }
    }

    /// A row for each corner, and one for the area.
    #[inline(always)]
    fn store(&self, rows: &mut [[[f64; 8]; 3]; 5]) {
        for (corner, row) in rows[..3 + usize::from(QUADS)].iter_mut().enumerate() {
            *row = [self.exact[corner][0].array(), self.exact[corner][1].array(), self.depth[corner].array()];
        }
        rows[4][0] = self.area.array();
    }

    #[inline(always)]
    fn load(simd: S, rows: &[[[f64; 8]; 3]; 5]) -> Self {
        let corners =
            each!(corner in 4 => each!(at in 3 => D::new(simd, rows[if QUADS { corner } else { corner.min(2) }][at])));
        Self {
            exact: each!(corner in 4 => [corners[corner][0], corners[corner][1]]),
            snapped: each!(corner in 4 => each!(axis in 2 => corners[corner][axis].round())),
            depth: each!(corner in 4 => corners[corner][2]),
            area: D::new(simd, rows[4][0]),
        }
    }

    /// The two ends of the box, kept within a pixel of the bin.
    #[inline(always)]
    fn bounds(&self) -> [[D<S>; 2]; 2] {
        let ends = each!(axis in 2 => Self::ends(each!(corner in 4 => self.snapped[corner][axis])));
        each!(end in 2 => each!(axis in 2 => ends[axis][end].clamp(-SUBPIXELS, f64::from(BIN + 1) * SUBPIXELS)))
    }

    /// The least and greatest of the corners' values.
    #[inline(always)]
    fn ends([a, b, c, d]: [D<S>; 4]) -> [D<S>; 2] {
        let [least, greatest] = [a.min(b).min(c), a.max(b).max(c)];
        if QUADS { [least.min(d), greatest.max(d)] } else { [least, greatest] }
    }

    /// A bit for each that turns both ways.
    #[inline(always)]
    fn bent(&self) -> u32 {
        let [a, b, c, d] = self.snapped;
        let [least, greatest] = Self::ends([turn(a, b, c), turn(b, c, d), turn(c, d, a), turn(d, a, b)]);
        (least.lt(0.0) & greatest.gt(0.0)).bits()
    }

    #[inline(always)]
    fn edge(&self, edge: usize) -> [D<S>; 3] {
        let (from, to, simd) =
            (self.snapped[edge], self.snapped[(edge + 1) % (3 + usize::from(QUADS))], self.area.simd());
        let (zero, one) = (D::splat(simd, 0.0), D::splat(simd, 1.0));
        let sign = self.area.gt(0.0).select(one, -one);
        let (mut x, mut y) = ((from[1] - to[1]) * sign, (to[0] - from[0]) * sign);
        // A sample exactly on an edge belongs to the triangle whose top or left edge it is. An edge of no length has all.
        let owns_edge = x.gt(0.0) | x.eq(0.0) & y.ge(0.0);
        let at_corner = (from[0] * to[1] - from[1] * to[0]) * sign - owns_edge.select(zero, one);
        let mut constant = at_corner * (1.0 / f64::from(SUBPIXELS_A_STEP));
        let steepness = x.abs() + y.abs();
        let is_long = steepness.gt(STEEPEST);
        if is_long.any() {
            // Scaled to fit, and moved outward by the most that rounding can cost: under 1/2000 px in all.
            let scale = is_long.select(D::splat(simd, STEEPEST) / steepness, one);
            let slack = D::splat(simd, f64::from(BIN as i32 * SAMPLE_STEPS));
            (x, y, constant) =
                ((x * scale).round(), (y * scale).round(), constant * scale + is_long.select(slack, zero));
        }
        [x, y, constant.floor().clamp(-FAR_FROM_EDGE, FAR_FROM_EDGE)]
    }

    /// From the unsnapped corners, so that triangles in one plane agree. `low` is the start of the box.
    #[inline(always)]
    fn depth_plane(&self, low: [D<S>; 2]) -> [D<S>; 5] {
        let ([a, b, c, _], [za, zb, zc, _]) = (self.exact, self.depth);
        let (ab, ac) = (each!(axis in 2 => b[axis] - a[axis]), each!(axis in 2 => c[axis] - a[axis]));
        let area = ab[0] * ac[1] - ab[1] * ac[0];
        let scale = area.abs().gt(1e-9).select(area.recip(), D::splat(area.simd(), 0.0));
        let across = ((zb - za) * ac[1] - (zc - za) * ab[1]) * scale;
        let down = ((zc - za) * ab[0] - (zb - za) * ac[0]) * scale;
        let [x, y] = each!(axis in 2 => (low[axis].max(0.0) * (1.0 / SUBPIXELS)).floor() * SUBPIXELS - a[axis]);
        let at_anchor = za + (across * x + down * y);
        let [least, greatest] = Self::ends(self.depth);
        [at_anchor, across * SUBPIXELS, down * SUBPIXELS, least.max(1e-30), greatest.max(1e-30)]
    }
}

/// Twice the area of three points; positive if clockwise.
#[inline(always)]
fn turn<S: Simd>(a: [D<S>; 2], b: [D<S>; 2], c: [D<S>; 2]) -> D<S> {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
