//! Flat things on the plan, drawn in pieces short enough to bend. Each layer has a height of its own.

use glam::{Vec2, Vec3, vec2};

use super::Site;
use crate::demo::{
    city::plan::KERB,
    kit::{Finish, Model, Paint, Rect, Vertex, around, pairs, raised, steps},
};

const PIECE: f32 = 6.0;

pub const PAVEMENT: u32 = 0xdccfb9;
pub const LAWN: u32 = 0x9cb862;
pub const GRAVEL: u32 = 0xe8d5ac;

/// The ends of the pieces of a span.
pub fn pieces(from: f32, to: f32) -> impl DoubleEndedIterator<Item = f32> + Clone {
    steps(from, to, ((to - from).abs() / PIECE).ceil() as u32)
}

/// A level rectangle whose paint may change from place to place.
pub fn sheet(model: &mut Model, rect: Rect, height: f32, paint: impl Fn(Vec2) -> Paint) {
    for (west, east) in pairs(pieces(rect.min.x, rect.max.x)) {
        for (north, south) in pairs(pieces(rect.min.y, rect.max.y)) {
            let corners = [vec2(west, south), vec2(east, south), vec2(east, north), vec2(west, north)];
            model.polygon(corners.map(|corner| Vertex::new(raised(corner, height), paint(corner))));
        }
    }
}

/// A wall that runs along X.
pub fn wall(model: &mut Model, paint: Paint, rect: Rect, [bottom, top]: [f32; 2]) {
    for (west, east) in pairs(pieces(rect.min.x, rect.max.x)) {
        model.block(paint, [west, bottom, rect.min.y], [east, top, rect.max.y]);
    }
}

/// A level strip of this width along a line.
pub fn ribbon(model: &mut Model, paint: Paint, line: &[Vec2], width: f32, height: f32) {
    let edges = (0..line.len()).map(|at| {
        let heading = line[(at + 1).min(line.len() - 1)] - line[at.saturating_sub(1)];
        [0.5, -0.5].map(|side| raised(line[at] + heading.normalize().perp() * width * side, height))
    });
    pairs(edges)
        .for_each(|([right, left], [next_right, next_left])| model.face(paint, [right, next_right, next_left, left]));
}

/// A closed line round `centre`, anticlockwise from above, whose radii swell by the share `lobes`.
pub fn oval(centre: Vec2, radii: Vec2, lobes: f32) -> Vec<Vec2> {
    let point = |turns: f32| {
        let (spoke, swell) = (around(turns), around(3.0 * turns + 0.2).x + 0.6 * around(2.0 * turns).z);
        centre + vec2(spoke.x, spoke.z) * radii * (1.0 + lobes * swell)
    };
    steps(0.0, 1.0, 64).map(point).collect()
}

/// Fills a line that `oval` made.
pub fn fill(model: &mut Model, [middle, edge]: [Paint; 2], centre: Vec2, line: &[Vec2], height: f32) {
    let rim = line.iter().map(|&point| Vertex::new(raised(point, height), edge));
    model.polygon([Vertex::new(raised(centre, height), middle)].into_iter().chain(rim));
}

impl Site {
    /// A kerb with round corners, a pavement of this width that darkens to `shade`, and `inside` within it.
    pub(super) fn pavement(&mut self, rect: Rect, width: f32, shade: f32, inside: impl Fn(Vec2) -> Paint) {
        let ring = |inset: f32, height: f32| -> Vec<Vec3> {
            let radius = width - inset + 0.01;
            let mut points = Vec::new();
            for side in rect.inset(width).sides() {
                points.extend(pieces(0.0, side.length).map(|along| side.point(along, radius)));
                let arc = steps(0.0, 0.25, 4).skip(1).take(3).map(around);
                points.extend(arc.map(|turn| side.point(side.length - turn.z * radius, turn.x * radius)));
            }
            points.into_iter().map(|point| raised(point, height)).collect()
        };
        let (kerb, paving) = (Finish::Matte.of(0xe6dfd2), Finish::Paving.of(PAVEMENT));
        self.ground.band((kerb.shade(0.6), &ring(0.0, -0.05)), (kerb, &ring(0.0, KERB)));
        self.ground.band((kerb, &ring(0.0, KERB)), (kerb, &ring(0.25, KERB)));
        self.ground.band((paving, &ring(0.25, KERB)), (paving.shade(shade), &ring(width, KERB)));
        sheet(&mut self.ground, rect.inset(width - 0.25), KERB - 0.02, inside);
    }
}
