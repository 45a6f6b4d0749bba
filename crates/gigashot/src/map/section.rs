//! Where a level cut meets the walls: lines for all of them, and the insides of those that are solid.

use std::collections::HashMap;

use gigashot_draw::{Cap, Shape};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{
    frame::Frame,
    triangles::{Triangle, survey, upward_area},
};
use crate::subject::Subject;

/// A loop that is thinner than this many head heights cannot be a room.
const SLIM: f64 = 0.4;
/// What is thicker than this around rooms is not wall but the rock that they are dug from, which is outside.
const MASSIVE: f64 = 1.5;

/// What the cut found in some of one node's triangles. In pixels.
#[derive(Default)]
struct Cut {
    /// They run clockwise around what is solid.
    edges: Vec<[DVec2; 2]>,
    /// Twice the area that faces up above the cut, less that which faces down. For a body with a top, it is that of
    /// the section.
    lid: f64,
    is_double_sided: bool,
}

/// Edges end to end.
struct Chain {
    points: Vec<DVec2>,
    /// Twice the area that it encloses clockwise; zero if it is open.
    area: f64,
    length: f64,
    low: DVec2,
    high: DVec2,
}

/// The chains of one node.
struct Body {
    chains: Vec<Chain>,
    /// Slim spaces between walls that meet.
    cells: Vec<Chain>,
    has_lid: bool,
    is_double_sided: bool,
}

pub(super) struct Section {
    bodies: Vec<Body>,
    /// The height of a person, in pixels.
    head: f64,
}

impl Section {
    /// `head` is the height of a person, which tells walls from rooms.
    pub fn new(subject: &Subject, frame: &Frame, height: f64, head: f64) -> Self {
        let scene = subject.scene();
        let mut nodes: Vec<(usize, Cut)> = Vec::new();
        // A body with several materials is several instances of one node.
        for (index, mut cut) in survey(subject, frame, [height; 2], |cut: &mut Cut, triangle| cut.add(triangle, height))
        {
            let instance = &scene.instances()[index];
            cut.is_double_sided = scene.materials()[scene.meshes()[instance.mesh].material].double_sided;
            match nodes.last_mut().filter(|(node, _)| *node == instance.node) {
                Some((_, whole)) => whole.join(cut),
                None => nodes.push((instance.node, cut)),
            }
        }
        let head = head / frame.resolution;
        let bodies = nodes.into_par_iter().filter(|(_, cut)| !cut.edges.is_empty()).map(|(_, cut)| cut.into_body(head));
        Self { bodies: bodies.collect(), head }
    }

    fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.bodies.iter().flat_map(|body| &body.chains)
    }

    /// Every line, `width` pixels wide, so that a wall with no thickness shows too.
    pub fn lines(&self, width: f64) -> Shape {
        self.chains().fold(Shape::new(), |shape, chain| shape.polyline(chain.corners(), width, Cap::Round))
    }

    /// What is solid. A loop may also be a room seen from outside or from inside, which must stay open.
    pub fn solids(&self) -> Shape {
        let mut starts: Vec<_> = self.chains().map(|chain| chain.points[0]).collect();
        starts.sort_by(|a, b| a.x.total_cmp(&b.x));
        let holds_others = |chain: &Chain| {
            let across = &starts[starts.partition_point(|start| start.x <= chain.low.x)..];
            across
                .iter()
                .take_while(|start| start.x < chain.high.x)
                .any(|&start| start != chain.points[0] && chain.holds(start))
        };
        let mut edges = Vec::new();
        for body in &self.bodies {
            edges.extend(body.cells.iter().flat_map(Chain::edges));
            let outer: Vec<_> = body.chains.iter().filter(|chain| chain.area > 0.0).collect();
            let mut hollows = vec![Vec::new(); outer.len()];
            for hollow in body.chains.iter().filter(|chain| chain.area < 0.0) {
                let around =
                    (0..outer.len()).filter(|&at| outer[at].area > -hollow.area && outer[at].holds(hollow.points[0]));
                if let Some(nearest) = around.min_by(|&a, &b| outer[a].area.total_cmp(&outer[b].area)) {
                    hollows[nearest].push(hollow);
                } else if body.is_double_sided && -hollow.area / hollow.length < SLIM * self.head {
                    // A post that is wound inside out.
                    edges.extend(hollow.edges().map(|[from, to]| [to, from]));
                }
            }
            for (outer, hollows) in outer.into_iter().zip(hollows) {
                // Twice the area over the perimeter is a long wall's thickness, and half the side of a square.
                let (area, length) = hollows
                    .iter()
                    .fold((outer.area, outer.length), |sum, hollow| (sum.0 + hollow.area, sum.1 + hollow.length));
                let thickness = area / length / self.head;
                let is_broken = || body.chains.iter().any(|chain| chain.area == 0.0 && outer.holds(chain.points[0]));
                let is_block = || body.has_lid && !(body.is_double_sided && holds_others(outer));
                if thickness < SLIM || !is_broken() && if hollows.is_empty() { is_block() } else { thickness < MASSIVE }
                {
                    edges.extend(hollows.into_iter().chain([outer]).flat_map(Chain::edges));
                }
            }
        }
        Shape::new().edges(edges)
    }
}

impl Cut {
    fn add(&mut self, triangle: &Triangle, height: f64) {
        let is_above = triangle.map(|corner| corner.z > height);
        let Some(alone) =
            (0..3).find(|&at| is_above[at] != is_above[(at + 1) % 3] && is_above[at] != is_above[(at + 2) % 3])
        else {
            self.lid += if is_above[0] { upward_area(triangle) } else { 0.0 };
            return;
        };
        // Always from the lower end, so that both triangles on an edge find the same point.
        let [next, previous] = [1, 2].map(|step| {
            let [a, b] = [triangle[alone], triangle[(alone + step) % 3]];
            let (low, high): (DVec3, DVec3) = if is_above[alone] { (b, a) } else { (a, b) };
            low + (high - low) * ((height - low.z) / (high.z - low.z))
        });
        let tip = upward_area(&[triangle[alone], next, previous]);
        let (edge, lid) =
            if is_above[alone] { ([next, previous], tip) } else { ([previous, next], upward_area(triangle) - tip) };
        self.edges.push(edge.map(DVec3::truncate));
        self.lid += lid;
    }

    fn join(&mut self, other: Self) {
        self.edges.extend(other.edges);
        self.lid += other.lid;
        self.is_double_sided |= other.is_double_sided;
    }

    /// `head` is in pixels.
    fn into_body(mut self, head: f64) -> Body {
        let key =
            |point: DVec2| (point * (4096.0 / head).max(4.0)).round().to_array().map(|coordinate| coordinate as i64);
        self.edges.retain(|edge| key(edge[0]) != key(edge[1]));
        // At each point, the edges that a chain may go on along, and whether that is against their direction. Nothing
        // makes the faces of a double-sided mesh wind the same way.
        let mut leaving: HashMap<_, Vec<(usize, bool)>> = HashMap::new();
        for (index, edge) in self.edges.iter().enumerate() {
            for (end, &point) in edge.iter().enumerate().take(1 + usize::from(self.is_double_sided)) {
                leaving.entry(key(point)).or_default().push((index, end == 1));
            }
        }
        let (mut chains, mut is_used) = (Vec::new(), vec![false; self.edges.len()]);
        for first in 0..self.edges.len() {
            let (mut points, mut is_mixed) = (vec![self.edges[first][0]], false);
            let mut next = Some((first, false)).filter(|_| !is_used[first]);
            while let Some((index, is_reversed)) = next {
                let end = self.edges[index][usize::from(!is_reversed)];
                let is_closed = key(end) == key(points[0]);
                (is_used[index], is_mixed) = (true, is_mixed || is_reversed);
                points.push(if is_closed { points[0] } else { end });
                // Where bodies touch, the edge that is nearest in the mesh most likely belongs to this one.
                let onward = leaving.get(&key(end)).filter(|_| !is_closed).into_iter().flatten();
                next = onward
                    .copied()
                    .filter(|&(other, _)| !is_used[other])
                    .min_by_key(|&(other, _)| other.abs_diff(index));
            }
            if points.len() > 1 {
                let chain = Chain::new(points);
                chains.push(if is_mixed { chain.of_unknown_winding(head) } else { chain });
            }
        }
        let area: f64 = chains.iter().map(|chain| chain.area).sum();
        let has_junctions = self.is_double_sided && leaving.values().any(|edges| edges.len() > 2);
        let cells = if has_junctions { self.slim_cells(key, head) } else { Vec::new() };
        Body { chains, cells, has_lid: self.lid > 0.9 * area, is_double_sided: self.is_double_sided }
    }

    /// The smallest loops that the edges make, whichever way they run, that are too slim for rooms. Blocks that share
    /// one wall make no loops of their own, since a chain takes each edge once.
    fn slim_cells(&self, key: impl Fn(DVec2) -> [i64; 2], head: f64) -> Vec<Chain> {
        // Each edge has a side 2n that runs its way, and a side 2n + 1 that runs back.
        let start = |side: usize| self.edges[side / 2][side % 2];
        let bearing = |side: usize| {
            let [from, to] = [side, side ^ 1].map(|side| key(start(side)));
            libm::atan2((to[1] - from[1]) as f64, (to[0] - from[0]) as f64)
        };
        let mut sides = Vec::from_iter((0..2 * self.edges.len()).map(|side| (key(start(side)), bearing(side), side)));
        sides.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // At its end a side takes the sharpest turn toward its own hand.
        let mut next = vec![0; sides.len()];
        for fan in sides.chunk_by(|a, b| a.0 == b.0) {
            fan.iter()
                .zip(fan.iter().cycle().skip(fan.len() - 1))
                .for_each(|(side, before)| next[side.2 ^ 1] = before.2);
        }
        let (mut cells, mut owners) = (Vec::new(), vec![None; next.len()]);
        for first in 0..next.len() {
            let (mut round, mut side) = (Vec::new(), first);
            while owners[side].is_none() {
                round.push(side);
                (owners[side], side) = (Some(first), next[side]);
            }
            // A space that every wall faces is a gap between blocks.
            if round.iter().any(|side| side % 2 == 0) {
                let cell = Chain::new(round.iter().chain([&first]).map(|&side| start(side)).collect());
                let bounding = round.iter().filter(|&&side| owners[side ^ 1] != Some(first));
                let length: f64 = bounding.map(|&side| start(side).distance(start(side ^ 1))).sum();
                cells.extend((cell.area > 0.0 && cell.area < SLIM * head * length).then_some(cell));
            }
        }
        cells
    }
}

impl Chain {
    fn new(points: Vec<DVec2>) -> Self {
        let swept = points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0]));
        let area = if points.first() == points.last() { swept.sum() } else { 0.0 };
        let (low, high) =
            points.iter().fold((points[0], points[0]), |(low, high), &point| (low.min(point), high.max(point)));
        Self { length: points.windows(2).map(|edge| edge[0].distance(edge[1])).sum(), points, area, low, high }
    }

    /// Solid if it is too slim for a room; otherwise there is no telling, and it counts as open.
    fn of_unknown_winding(mut self, head: f64) -> Self {
        if self.area < 0.0 {
            self.points.reverse();
        }
        Self { area: Some(self.area.abs()).filter(|area| area / self.length < SLIM * head).unwrap_or(0.0), ..self }
    }

    fn holds(&self, point: DVec2) -> bool {
        let crosses = |edge: &&[DVec2]| {
            (edge[0].y > point.y) != (edge[1].y > point.y)
                && ((edge[1] - edge[0]).perp_dot(point - edge[0]) > 0.0) == (edge[1].y > edge[0].y)
        };
        point.cmpgt(self.low).all()
            && point.cmplt(self.high).all()
            && self.points.windows(2).filter(crosses).count() % 2 == 1
    }

    fn edges(&self) -> impl Iterator<Item = [[f64; 2]; 2]> {
        self.corners().zip(self.corners().skip(1)).map(|(from, to)| [from, to])
    }

    /// Its points, less those within a hundredth of a pixel of the last, which would only cost time.
    fn corners(&self) -> impl Iterator<Item = [f64; 2]> {
        let (mut last, end) = (DVec2::INFINITY, self.points.len() - 1);
        let is_apart = move |&(index, &point): &(usize, &DVec2)| {
            let is_apart = index == end || point.distance_squared(last) > 1e-4;
            last = if is_apart { point } else { last };
            is_apart
        };
        self.points.iter().enumerate().filter(is_apart).map(|(_, point)| point.to_array())
    }
}
