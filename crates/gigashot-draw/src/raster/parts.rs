//! The parts of a shape that matter to one cell, measured from its corner so that `f32` is enough.

use gigashot_lanes::{D, F, Simd};
use glam::DVec2;

use super::CELL;
use crate::bounds::Bounds;
use crate::layers::Layer;
use crate::shape::{Edge, Segment};

/// How far above an area its winding is probed. An odd number, since edges that only nearly meet do so at round ones.
const PROBE: f64 = 0.000_731;

/// Whether the layer may colour some of `area`.
pub fn inks(layer: &Layer, area: Bounds) -> bool {
    layer.bounds().meets(area)
        && (layer.segments.any(area, |segment| segment.is_near(area))
            || layer.edges.any(area, |&[a, b]| Bounds::between(a, b).meets(area) && area.is_near_line(a, b, 0.0))
            || winding_at(layer, area.min + PROBE) & layer.rule != 0)
}

/// The ends from left to right, so that an edge and its reverse round alike, and 1 if that is its direction or else -1.
fn rightwards([a, b]: Edge) -> (Edge, i32) {
    if (a.x, a.y) <= (b.x, b.y) { ([a, b], 1) } else { ([b, a], -1) }
}

/// Where a rightward edge crosses column `x`.
fn crossing([a, b]: Edge, x: f64) -> DVec2 {
    DVec2::new(x, (a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x))).clamp(a.y.min(b.y), a.y.max(b.y)))
}

/// Counts the edges that pass to the left of `point`: downward ones add 1.
fn winding_at(layer: &Layer, point: DVec2) -> i32 {
    let mut winding = 0;
    layer.edges.visit(Bounds { min: point.with_x(f64::NEG_INFINITY), max: point }, |&edge| {
        let ([a, b], sign) = rightwards(edge);
        if a.x < point.x {
            let end = if b.x < point.x { b } else { crossing([a, b], point.x) };
            winding += sign * (i32::from(point.y >= a.y) - i32::from(point.y >= end.y));
        }
    });
    winding
}

/// From height `y` down, the winding at the cell's left side differs by `change`.
pub struct Step {
    pub y: f32,
    pub change: i32,
}

/// An edge: between `top` and `bottom`, the winding to its right differs by `change`.
pub struct Side {
    pub top: f32,
    pub bottom: f32,
    pub top_x: f32,
    pub slope: f32,
    pub change: i32,
}

/// The strip between two parallel lines.
struct Slab {
    limits: [f32; 2],
    normal_y: f32,
    per_normal_x: f32,
}

impl Slab {
    /// The points whose product with the unit vector `normal` is from `low` to `high`.
    fn new(normal: DVec2, low: f64, high: f64) -> Self {
        let (normal, limits) = if normal.x < 0.0 { (-normal, [-high, -low]) } else { (normal, [low, high]) };
        let limits = limits.map(|limit| limit.clamp(-1e6, 1e6) as f32);
        Self { limits, normal_y: normal.y as f32, per_normal_x: 1.0 / normal.x.max(1e-12) as f32 }
    }

    #[inline(always)]
    fn span<S: Simd>(&self, y: F<S>) -> [F<S>; 2] {
        let rise = y * -self.normal_y;
        [(rise + self.limits[0]) * self.per_normal_x, (rise + self.limits[1]) * self.per_normal_x]
    }
}

/// A segment: a rectangle, with up to two discs.
pub struct Capsule {
    body: Option<[Slab; 2]>,
    centres: [Option<DVec2>; 2],
    radius: f64,
}

impl Capsule {
    /// Where it begins and ends at each height. If it is not there, it begins after it ends.
    #[inline(always)]
    pub fn span<S: Simd>(&self, y: F<S>) -> [F<S>; 2] {
        let simd = y.simd();
        let far = F::splat(simd, 1e30);
        let [mut left, mut right] = [far, -far];
        if let Some([along, across]) = &self.body {
            let (along, across) = (along.span(y), across.span(y));
            let [from, to] = [along[0].max(across[0]), along[1].min(across[1])];
            [left, right] = [from.lt(to).select(from, left), from.lt(to).select(to, right)];
        }
        for centre in self.centres.iter().flatten() {
            let (top, bottom) = (centre.y - self.radius, centre.y + self.radius);
            // The root of a negative number is NaN, which `min` and `max` pass over.
            let [from, to] = if self.radius <= 1024.0 {
                let half = ((y - top as f32) * (-y + bottom as f32)).sqrt();
                [-half + centre.x as f32, half + centre.x as f32]
            } else {
                let [a, b] = y.to_doubles();
                let [a, b]: [D<S>; 2] = [((a - top) * (-a + bottom)).sqrt(), ((b - top) * (-b + bottom)).sqrt()];
                [F::from_doubles([-a + centre.x, -b + centre.x]), F::from_doubles([a + centre.x, b + centre.x])]
            };
            [left, right] = [from.min(left), to.max(right)];
        }
        [left, right]
    }
}

/// What reaches into one row of pixels.
#[derive(Default)]
pub struct Row {
    pub steps: Vec<Step>,
    pub sides: Vec<u32>,
    pub capsules: Vec<u32>,
    /// Whether an outline ends here or runs nearly level, which takes many lines to measure.
    pub is_intricate: bool,
    /// Whether an outline is other than upright.
    is_slanted: bool,
}

impl Row {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.sides.is_empty() && self.capsules.is_empty()
    }

    /// Whether the same upright outlines pass through both rows, which so have the same coverage.
    pub fn repeats(&self, above: &Self) -> bool {
        !(self.is_intricate || self.is_slanted || above.is_intricate)
            && (&self.sides, &self.capsules) == (&above.sides, &above.capsules)
    }
}

pub struct Parts {
    pub sides: Vec<Side>,
    pub capsules: Vec<Capsule>,
    pub rows: [Row; CELL],
}

/// The rows between two heights.
fn rows_between(top: f64, bottom: f64) -> std::ops::Range<usize> {
    (top as usize).min(CELL)..((bottom + 1.0) as usize).min(CELL)
}

fn is_shallow(direction: DVec2) -> bool {
    direction.x.abs() > 4.0 * direction.y.abs()
}

impl Parts {
    pub fn new() -> Self {
        Self { sides: Vec::new(), capsules: Vec::new(), rows: std::array::from_fn(|_| Row::default()) }
    }

    /// Takes the layer's parts in `cell`, and returns the winding at the top of its left side.
    ///
    /// Loops close, so down that side the winding changes only where an edge crosses it.
    pub fn gather(&mut self, layer: &Layer, cell: Bounds) -> i32 {
        self.sides.clear();
        self.capsules.clear();
        for row in &mut self.rows {
            row.steps.clear();
            row.sides.clear();
            row.capsules.clear();
            (row.is_intricate, row.is_slanted) = (false, false);
        }
        let probed = Bounds { min: cell.min - DVec2::Y * PROBE, ..cell };
        layer.edges.visit(probed, |&edge| self.add_edge(edge, cell, probed.min.y));
        layer.segments.visit(cell, |segment| {
            if segment.is_near(cell) {
                self.add_segment(segment, cell.min);
            }
        });
        winding_at(layer, probed.min)
    }

    fn add_edge(&mut self, edge: Edge, cell: Bounds, probe_y: f64) {
        let (edge @ [mut a, mut b], sign) = rightwards(edge);
        if b.x < cell.min.x || a.x >= cell.max.x {
            return;
        }
        if a.x < cell.min.x {
            a = crossing(edge, cell.min.x);
            if a.y > probe_y && a.y < cell.max.y {
                let y = a.y - cell.min.y;
                let row = &mut self.rows[y as usize];
                row.steps.push(Step { y: y as f32, change: -sign });
                row.is_intricate = true;
            }
        }
        if b.x > cell.max.x {
            b = crossing(edge, cell.max.x);
        }
        let (upper, lower, change) = if a.y < b.y { (a, b, sign) } else { (b, a, -sign) };
        let (upper, lower) = (upper - cell.min, lower - cell.min);
        let (top, bottom) = (upper.y.max(0.0), lower.y.min(CELL as f64));
        if top < bottom {
            let slope = (lower.x - upper.x) / (lower.y - upper.y);
            let top_x = (upper.x + (top - upper.y) * slope) as f32;
            for y in rows_between(top, bottom) {
                self.rows[y].sides.push(self.sides.len() as u32);
                self.rows[y].is_slanted |= a.x != b.x;
                self.rows[y].is_intricate |= is_shallow(b - a) || upper.y > y as f64 || lower.y < (y + 1) as f64;
            }
            let slope = slope.clamp(-1e12, 1e12) as f32;
            self.sides.push(Side { top: top as f32, bottom: bottom as f32, top_x, slope, change });
        }
    }

    fn add_segment(&mut self, segment: &Segment, corner: DVec2) {
        let (radius, ends @ [a, b]) = (segment.radius, segment.ends.map(|end| end - corner));
        let direction = (b - a).try_normalize();
        let body = direction.map(|along| {
            let across = along.perp();
            let middle = across.dot(a);
            [Slab::new(along, along.dot(a), along.dot(b)), Slab::new(across, middle - radius, middle + radius)]
        });
        let reach = Bounds { min: DVec2::ZERO, max: DVec2::splat(CELL as f64) }.grown(radius);
        let is_in_reach = ends.map(|end| reach.holds(Bounds::between(end, end)));
        let has_disc = [segment.is_round[0], segment.is_round[1] && body.is_some()];
        let centres = [0, 1].map(|end| (has_disc[end] && is_in_reach[end]).then_some(ends[end]));
        let is_shallow = direction.is_none_or(is_shallow);
        for y in rows_between(a.y.min(b.y) - radius, a.y.max(b.y) + radius) {
            let is_at = |end: usize| is_in_reach[end] && (ends[end].y - (y as f64 + 0.5)).abs() < radius + 0.5;
            self.rows[y].capsules.push(self.capsules.len() as u32);
            self.rows[y].is_slanted |= a.x != b.x;
            self.rows[y].is_intricate |= is_shallow || is_at(0) || is_at(1);
        }
        self.capsules.push(Capsule { body, centres, radius });
    }
}
