//! Tells the roofs of a level from its floors.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DVec2, DVec3};

use super::{
    frame::Frame,
    triangles::{Triangle, is_upright, survey, upward_area},
};
use crate::subject::Subject;

/// Cells to a head's height, and the most along a side.
const CELLS: f64 = 8.0;
const MOST_CELLS: f64 = 512.0;

/// How many of the floors, each an area in pixels and a height, sorted upward, lie below the roofs.
pub(super) fn floors_below(subject: &Subject, frame: &Frame, floors: &[(f64, f64)], head: f64) -> usize {
    // One kind of roof has no walls on it, in a level whose floors have them.
    let has_walls = |&(area, height): &(f64, f64)| {
        let height = height + 0.95 * head;
        let runs = survey(subject, frame, [height; 2], |length: &mut f64, triangle @ [a, b, c]| {
            let (low, high) = (a.min(*b).min(*c), a.max(*b).max(*c));
            let span = (high - low).truncate().length();
            *length += if is_upright(triangle, frame) && low.z < height && height < high.z { span / 2.0 } else { 0.0 };
        });
        runs.iter().map(|(_, length)| length).sum::<f64>() > area.sqrt()
    };
    let count = floors.iter().rposition(has_walls).map_or(floors.len(), |highest| highest + 1);
    if count < 2 {
        return count;
    }
    // The other, over an interior, has higher buildings on it; but it is open, has no rim, and no stairs lead there.
    let ground = Ground::new(subject, frame, head);
    let is_indoors = |height| ground.share(height, |at| ground.rises_over(ground.spots[at], head / 2.0)) >= 0.5;
    if !is_indoors(floors[0].1) {
        return count;
    }
    let is_reached = ground.reached_from(floors[0].1);
    let is_floor = |&(_, height): &(f64, f64)| {
        is_indoors(height) || ground.share(height, |at| is_reached[at]) >= 0.25 || ground.is_walled(height)
    };
    floors[..count].iter().rposition(is_floor).map_or(count, |highest| highest + 1)
}

/// A row and a column.
type Cell = [i32; 2];
/// A cell, and a height in it.
type Spot = (Cell, f64);

/// Where one can stand in a level, on a grid.
struct Ground {
    frame: Frame,
    head: f64,
    /// Row by row.
    spots: Vec<Spot>,
    /// The bits of each cell's greatest height over the level's least.
    tops: Vec<AtomicU32>,
}

impl Ground {
    fn new(subject: &Subject, map: &Frame, head: f64) -> Self {
        let frame = map.scaled((map.resolution * CELLS / head).min(MOST_CELLS / map.longer_side()));
        let tops = (0..frame.size.area()).map(|_| AtomicU32::new(0)).collect();
        let ground = Self { frame, head, spots: Vec::new(), tops };
        let runs =
            survey(subject, &frame, [f64::NEG_INFINITY, f64::INFINITY], |spots, triangle| ground.add(triangle, spots));
        let mut spots = Vec::from_iter(runs.into_iter().flat_map(|(_, spots): (_, Vec<Spot>)| spots));
        spots.sort_by_key(|&(cell, _)| cell);
        Self { spots, ..ground }
    }

    fn top(&self, cell: Cell) -> Option<&AtomicU32> {
        let ([y, x], size) = (cell.map(i32::cast_unsigned), self.frame.size);
        (x < size.width && y < size.height).then(|| &self.tops[(y * size.width + x) as usize])
    }

    fn add(&self, triangle @ &[a, b, c]: &Triangle, spots: &mut Vec<Spot>) {
        let raise = |cell, height: f64| {
            let rise = (height - self.frame.heights[0]).max(0.0) as f32;
            self.top(cell).inspect(|top| _ = top.fetch_max(rise.to_bits(), Relaxed));
        };
        if is_upright(triangle, &self.frame) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let steps = (to - from).truncate().length().ceil().clamp(1.0, 4.0 * MOST_CELLS);
                let points = (0..steps as u32).map(|step| from.lerp(to, f64::from(step) / steps));
                points.for_each(|point| raise([point.y, point.x].map(|at| at.floor() as i32), point.z));
            }
            return;
        }
        let (area, sides) =
            (upward_area(triangle), DVec2::new(self.frame.size.width.into(), self.frame.size.height.into()));
        let first = (a.min(b).min(c).truncate() - 0.5).ceil().max(DVec2::ZERO);
        let last = (a.max(b).max(c).truncate() - 0.5).floor().min(sides - 1.0);
        let normal = (b - a).cross(c - a);
        // Up to 50 degrees.
        let is_walkable = area > 0.0 && normal.truncate().length() < 1.2 * area * self.frame.resolution;
        let [columns, rows] = [0, 1].map(|axis| first[axis] as i32..=last[axis] as i32);
        for cell @ [y, x] in rows.flat_map(|y| columns.clone().map(move |x| [y, x])) {
            let middle = DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0);
            let shares =
                DVec3::from([[middle, b, c], [a, middle, c], [a, b, middle]].map(|part| upward_area(&part) / area));
            if shares.cmpge(DVec3::splat(-1e-9)).all() {
                let height = shares.dot(DVec3::new(a.z, b.z, c.z));
                raise(cell, height);
                spots.extend(is_walkable.then_some((cell, height)));
            }
        }
    }

    /// Whether anything in the spot's cell is more than this much higher.
    fn rises_over(&self, (cell, height): Spot, by: f64) -> bool {
        self.top(cell)
            .is_some_and(|top| f64::from(f32::from_bits(top.load(Relaxed))) + self.frame.heights[0] > height + by)
    }

    /// The indices of the spots on a floor.
    fn on_floor(&self, height: f64) -> impl Iterator<Item = usize> {
        (0..self.spots.len()).filter(move |&at| (self.spots[at].1 - height).abs() < self.head / 8.0)
    }

    /// The share of a floor's spots that pass; all, if it has none.
    fn share(&self, height: f64, test: impl Fn(usize) -> bool) -> f64 {
        1.0 - self.on_floor(height).filter(|&at| !test(at)).count() as f64 / self.on_floor(height).count().max(1) as f64
    }

    /// The indices of the spots in a cell that are within a step of a height.
    fn near(&self, (cell, height): Spot) -> impl Iterator<Item = usize> {
        let first = self.spots.partition_point(|&(other, _)| other < cell);
        let step = 0.15 * self.head + 1.2 * self.frame.resolution;
        (first..self.spots.len())
            .take_while(move |&at| self.spots[at].0 == cell)
            .filter(move |&at| (self.spots[at].1 - height).abs() <= step)
    }

    /// For each spot, whether steps lead there from a floor. Walls are no obstacle.
    fn reached_from(&self, height: f64) -> Vec<bool> {
        let (mut is_reached, mut open) = (vec![false; self.spots.len()], Vec::from_iter(self.on_floor(height)));
        while let Some(at) = open.pop() {
            if !std::mem::replace(&mut is_reached[at], true) {
                open.extend(
                    beside(self.spots[at])
                        .into_iter()
                        .flat_map(|spot| self.near(spot))
                        .filter(|&next| !is_reached[next]),
                );
            }
        }
        is_reached
    }

    /// Whether a floor nearly everywhere ends at a wall, and not at a drop.
    fn is_walled(&self, height: f64) -> bool {
        let sides = self.on_floor(height).flat_map(|at| beside(self.spots[at]).map(|next| [self.spots[at], next]));
        let ends = sides.filter(|&[_, next]| self.near(next).next().is_none());
        let balance =
            ends.map(|pair| if pair.iter().any(|&spot| self.rises_over(spot, self.head / 4.0)) { 1 } else { -3 });
        balance.sum::<i64>() >= 0
    }
}

fn beside(([y, x], height): Spot) -> [Spot; 4] {
    [[y, x + 1], [y + 1, x], [y, x - 1], [y - 1, x]].map(|cell| (cell, height))
}
