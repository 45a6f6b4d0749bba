//! Finds the triangles of a mesh that can be seen from far along the third axis.
//!
//! A triangle is left out only with proof: the prisms behind others are cut away from it until nothing is left.

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::Form;

/// In the mesh's size: what is thinner than this has no width, and what is less far under a triangle is level with it.
const THIN: f64 = 1e-11;
const LEVEL: f64 = 1e-5;
/// A triangle is kept if the proof takes more cuts, or more looks at others, than this.
const MOST_CUTS: usize = 12;
const MOST_LOOKS: usize = 400;
/// The mesh is divided into this many slices along each axis.
const SLICES: usize = 64;

/// What counts besides fronts.
#[derive(Clone, Copy)]
pub struct Keep {
    pub backs: bool,
    /// Triangles that are edge-on, but may have to close a gap that snapping to a grid opens.
    pub edge_on: bool,
    /// Whether that grid is square to the first two axes.
    pub is_square: bool,
}

/// `corners` lie in the unit cube.
pub fn find(corners: &[[DVec3; 3]], keep: Keep) -> Vec<u32> {
    let (mut shown, mut faces) = (Vec::new(), Vec::new());
    for (triangle, &[a, b, c]) in (0..).zip(corners) {
        let (area, sides) = ((b - a).xy().perp_dot((c - a).xy()), [b - a, c - b, a - c].map(|side| side.xy().abs()));
        let extent = sides[0].max(sides[1]).max(sides[2]);
        if area.abs() > THIN * extent.max_element() {
            faces.extend((area > 0.0 || keep.backs).then_some((!(area.abs() as f32).to_bits(), triangle)));
        } else if keep.edge_on {
            let stays_flat =
                sides.iter().any(|side| side.max_element() <= THIN) || keep.is_square && extent.min_element() <= THIN;
            shown.extend((!stays_flat).then_some(triangle));
        }
    }
    faces.sort_unstable();
    let faces = faces.into_iter().map(|(_, triangle)| triangle);
    let mut covers = Covers::new(faces.clone().map(|triangle| corners[triangle as usize]));
    shown.extend(faces.filter(|&triangle| !covers.hide(corners[triangle as usize])));
    shown
}

/// Triangles, largest first, as things that hide others.
struct Covers {
    /// For each, the three edges and the plane of the prism behind it. They are positive inside.
    prisms: Vec<[Form; 4]>,
    /// For each axis and slice, a bit for each prism that reaches into it.
    slices: Vec<u64>,
    words: usize,
    /// The corners of the convex pieces that are left of the triangle in hand, and where each piece starts.
    points: Vec<DVec3>,
    starts: Vec<usize>,
    polygons: [Vec<DVec3>; 2],
}

fn slice(coordinate: f64) -> usize {
    ((coordinate * SLICES as f64) as i32).clamp(0, SLICES as i32 - 1) as usize
}

impl Covers {
    fn new(triangles: impl ExactSizeIterator<Item = [DVec3; 3]>) -> Self {
        let words = triangles.len().div_ceil(64);
        let (mut prisms, mut slices) = (Vec::with_capacity(triangles.len()), vec![0; (3 * SLICES + 1) * words]);
        for (index, [a, b, c]) in triangles.enumerate() {
            let (normal, low, high) = ((b - a).cross(c - a), a.min(b).min(c).with_z(0.0), a.max(b).max(c));
            let side = |point: DVec3, slope: DVec3| {
                let slope = slope * (normal.z.signum() / slope.abs().max_element());
                Form::new(slope, -slope.dot(point))
            };
            let edge = |from: DVec3, to: DVec3| side(from, (to - from).xy().perp().extend(0.0));
            prisms.push([edge(a, b), edge(b, c), edge(c, a), side(a, -normal)]);
            // Only where each run of bits starts and ends.
            for axis in 0..3 {
                for place in [slice(low[axis]), slice(high[axis]) + 1] {
                    slices[(axis * SLICES + place) * words + index / 64] ^= 1 << (index % 64);
                }
            }
        }
        (words..slices.len()).for_each(|at| slices[at] ^= slices[at - words]);
        Self { prisms, slices, words, points: Vec::new(), starts: Vec::new(), polygons: Default::default() }
    }

    /// A prism that holds a point. Each that is looked at is taken from `looks`.
    fn over(&self, point: DVec3, looks: &mut usize) -> Option<[Form; 4]> {
        let [u, v, w] =
            each!(axis in 3 => &self.slices[(axis * SLICES + slice(point[axis])) * self.words..][..self.words]);
        for (word, prisms) in self.prisms.chunks(64).enumerate() {
            let mut bits = u[word] & v[word] & w[word];
            while bits != 0 {
                let prism = &prisms[bits.trailing_zeros() as usize];
                let [a, b, c, plane] = each!(side in 4 => prism[side].at(point));
                if (a >= -THIN) & (b >= -THIN) & (c >= -THIN) & (plane > LEVEL) {
                    return Some(*prism);
                }
                (bits, *looks) = (bits & (bits - 1), looks.checked_sub(1)?);
            }
        }
        None
    }

    fn hide(&mut self, triangle: [DVec3; 3]) -> bool {
        let mut looks = MOST_LOOKS;
        self.points.clear();
        self.points.extend(triangle);
        self.starts.clear();
        self.starts.push(0);
        for _ in 0..MOST_CUTS {
            let Some(start) = self.starts.pop() else { return true };
            let piece = &self.points[start..];
            let middle = piece.iter().sum::<DVec3>() / piece.len() as f64;
            let Some(prism) = self.over(middle, &mut looks) else { return false };
            let [inside, next] = &mut self.polygons;
            inside.clear();
            inside.extend(self.points.drain(start..));
            for side in &prism {
                if inside.iter().any(|&point| side.at(point) < -THIN) {
                    self.starts.push(self.points.len());
                    side.scaled(-1.0).clip(inside, &mut self.points);
                    next.clear();
                    side.clip(inside, next);
                    std::mem::swap(inside, next);
                }
            }
        }
        self.starts.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The highest triangle over a point.
    fn top(triangles: impl Iterator<Item = [DVec3; 3]>, point: glam::DVec2) -> Option<f64> {
        let height = |[a, b, c]: [DVec3; 3]| {
            let weights = DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (p.xy() - point).perp_dot(q.xy() - point)));
            let weights = weights / weights.element_sum();
            (weights.min_element() >= 0.0).then(|| weights.dot(DVec3::new(a.z, b.z, c.z)))
        };
        triangles.filter_map(height).reduce(f64::max)
    }

    #[test]
    fn only_hidden_triangles_go_and_most_of_those_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
        let all = Vec::from_iter((0..600).map(|_| {
            let centre = 0.7 * point();
            [(); 3].map(|()| centre + 0.3 * point())
        }));
        let shown = find(&all, Keep { backs: true, edge_on: false, is_square: false });
        assert!(shown.len() < 400, "{}", shown.len());
        for _ in 0..5000 {
            let place = point().xy();
            assert_eq!(top(shown.iter().map(|&at| all[at as usize]), place), top(all.iter().copied(), place));
        }
    }
}
