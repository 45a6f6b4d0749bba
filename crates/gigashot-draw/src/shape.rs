//! The geometry of what is drawn.

use glam::DVec2;

use crate::bounds::Bounds;

/// A column and a row of the whole image. (0, 0) is the top-left corner of the top-left pixel.
pub type Point = [f64; 2];

/// How a stroke ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cap {
    /// With half a disc beyond the end.
    Round,
    /// Square, at the end itself.
    Butt,
}

/// A directed edge of a filled area.
pub(crate) type Edge = [DVec2; 2];

/// A straight stroke. With equal, round ends it is a disc.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub ends: [DVec2; 2],
    pub radius: f64,
    pub is_round: [bool; 2],
}

impl Segment {
    pub fn bounds(&self) -> Bounds {
        Bounds::between(self.ends[0], self.ends[1]).grown(self.radius)
    }

    /// Never false if it reaches into `area`, and seldom true if not.
    pub fn is_near(&self, area: Bounds) -> bool {
        let [a, b] = self.ends;
        self.bounds().meets(area)
            && match a == b {
                true => a.distance_squared(a.clamp(area.min, area.max)) <= self.radius * self.radius,
                false => area.is_near_line(a, b, self.radius),
            }
    }
}

/// An area of one colour: the union of a fill and any number of strokes and circles, with no seam where they abut and
/// no second coat where they overlap.
///
/// All the polygons and edges make one fill, by the non-zero rule: loops that turn the same way join, and one that
/// turns the other way inside them is a hole. Parts with a coordinate or width that is not finite are left out.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Shape {
    pub(crate) edges: Vec<Edge>,
    pub(crate) segments: Vec<Segment>,
}

/// Small enough that a product of four coordinates is finite.
fn is_usable(point: &DVec2) -> bool {
    point.abs().cmplt(DVec2::splat(1e60)).all()
}

impl Shape {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a loop to the fill. The last corner is joined to the first.
    pub fn polygon(mut self, corners: impl IntoIterator<Item = Point>) -> Self {
        let corners = Vec::from_iter(corners.into_iter().map(DVec2::from));
        if corners.iter().all(is_usable) {
            self.edges.extend(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]));
        }
        self
    }

    /// Adds directed edges to the fill, in any order. Together they must close: as many leave each point as reach it.
    pub fn edges(mut self, edges: impl IntoIterator<Item = [Point; 2]>) -> Self {
        let edges = edges.into_iter().map(|edge| edge.map(DVec2::from));
        self.edges.extend(edges.filter(|edge| edge.iter().all(is_usable)));
        self
    }

    /// Adds loose straight strokes, in any order.
    pub fn segments(mut self, segments: impl IntoIterator<Item = [Point; 2]>, width: f64, cap: Cap) -> Self {
        let segments = segments.into_iter();
        self.segments.reserve(segments.size_hint().0);
        segments.for_each(|ends| self.stroke(ends.map(DVec2::from), width / 2.0, [cap == Cap::Round; 2]));
        self
    }

    /// Adds a stroke through the points, with round joins.
    pub fn polyline(mut self, points: impl IntoIterator<Item = Point>, width: f64, cap: Cap) -> Self {
        let mut points = Vec::from_iter(points.into_iter().map(DVec2::from));
        points.dedup();
        let last = points.len().saturating_sub(1);
        for (index, &point) in points.iter().enumerate().take(last.max(1)) {
            let is_round = [index > 0 || cap == Cap::Round, index + 1 >= last && cap == Cap::Round];
            self.stroke([point, points[last.min(index + 1)]], width / 2.0, is_round);
        }
        self
    }

    /// Adds a filled circle.
    pub fn circle(self, centre: Point, radius: f64) -> Self {
        self.segments([[centre; 2]], 2.0 * radius, Cap::Round)
    }

    /// The shape with a border of `by` pixels all round it. Butt ends become round.
    pub fn grown(self, by: f64) -> Self {
        let mut grown = Self::new();
        self.segments.iter().for_each(|segment| grown.stroke(segment.ends, segment.radius + by.max(0.0), [true; 2]));
        self.edges.iter().for_each(|&edge| grown.stroke(edge, by, [true; 2]));
        Self { edges: self.edges, ..grown }
    }

    fn stroke(&mut self, ends: [DVec2; 2], radius: f64, is_round: [bool; 2]) {
        let has_area = radius > 0.0 && (ends[0] != ends[1] || is_round[0]);
        if has_area && ends.iter().all(is_usable) && is_usable(&DVec2::splat(radius)) {
            // One disc is enough for a joint.
            if let Some(last) = self.segments.last_mut()
                && is_round[0]
                && (last.ends[1], last.radius) == (ends[0], radius)
            {
                last.is_round[1] = false;
            }
            self.segments.push(Segment { ends, radius, is_round });
        }
    }
}
