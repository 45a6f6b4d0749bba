//! The riverside park and the football pitch.

use glam::{Vec2, vec2};

use super::{
    Kind, Site,
    ground::{GRAVEL, LAWN, fill, oval, ribbon, sheet},
    river::{DEEP, SHALLOW},
    streets::MARKING,
};
use crate::demo::{
    city::{
        models::{fair, palette::ACCENTS},
        plan::KERB,
    },
    kit::{Finish, Rect, noise, pairs, raised, spaced, steps},
};

impl Site {
    pub(super) fn park(&mut self, rect: Rect) {
        let lawn = |point: Vec2| Finish::Grass.of(LAWN).toward(Finish::Grass.of(0xb4c35c), noise(point / 22.0, 256));
        self.pavement(rect, 3.0, 1.0, lawn);
        let (pond, radii) = (rect.centre() + vec2(-20.0, -2.0), vec2(33.0, 21.0));
        let fairground = rect.max - vec2(33.0, 25.0);
        let mut paths = vec![oval(pond, radii + 8.0, 0.08)];
        for (corner, start) in rect.inset(3.0).sides().map(|side| side.start).into_iter().zip([40, 58, 8, 25]) {
            let (start, bow) = (paths[0][start], (corner - paths[0][start]).perp() * 0.35);
            paths.push(
                steps(0.0, 1.0, 20).map(|share| start.lerp(corner, share) + bow * share * (1.0 - share)).collect(),
            );
        }
        let gravel = Finish::Plaster.of(GRAVEL);
        for (index, path) in paths.iter().enumerate() {
            ribbon(&mut self.ground, gravel, path, 3.6, KERB - if index == 0 { 0.002 } else { 0.01 });
            for (step, (from, to)) in pairs(path.iter().copied()).enumerate() {
                let heading = (to - from).normalize();
                if self.dice.chance(0.4) {
                    self.walkers(from, heading);
                }
                if step % 5 == 2 {
                    self.stand(
                        if step % 2 == 0 { Kind::Bench } else { Kind::Lamp },
                        from + heading.perp() * 2.3,
                        -heading,
                    );
                }
            }
        }
        self.pond(pond, radii);
        fill(&mut self.ground, [gravel; 2], fairground, &oval(fairground, vec2(27.0, 19.0), 0.03), KERB + 0.01);
        self.landmark("ferris wheel", fairground + vec2(0.0, -7.0), vec2(1.0, -0.25), fair::wheel());
        self.landmark("carousel", fairground + vec2(12.0, 9.0), Vec2::X, fair::carousel());
        steps(-18.0, 0.0, 3).for_each(|x| self.stand(Kind::Stall, fairground + vec2(x, 6.0), Vec2::X));
        self.crowd(Rect { min: fairground - vec2(18.0, 0.0), max: fairground + vec2(18.0, 14.0) }, 30);
        let is_clear = |point: Vec2| {
            ((point - pond) / (radii + 8.0)).length() > 1.0
                && ((point - fairground) / vec2(30.0, 23.0)).length() > 1.0
                && paths.iter().flatten().all(|step| step.distance(point) > 3.6)
        };
        self.plant(rect.inset(4.0), is_clear);
    }

    fn pond(&mut self, centre: Vec2, radii: Vec2) {
        let (shore, islet) = (oval(centre, radii, 0.11), centre + vec2(-7.0, -2.0));
        fill(&mut self.ground, [DEEP, SHALLOW].map(|srgb| Finish::Water.of(srgb)), centre, &shore, KERB);
        ribbon(&mut self.ground, Finish::Matte.of(0xd8ccb4), &shore, 0.9, KERB + 0.08);
        fill(&mut self.ground, [Finish::Grass.of(LAWN); 2], islet, &oval(islet, vec2(9.0, 6.5), 0.06), KERB + 0.1);
        self.landmark("temple", islet + vec2(1.5, 0.5), Vec2::X, fair::temple());
        self.scatter(Kind::BrightTree, islet + vec2(-5.5, -2.0), 0.9);
        for point in shore.iter().step_by(9) {
            self.scatter(Kind::RowingBoat, centre.lerp(*point, 0.72), 1.0);
        }
    }

    /// Groves, with picnics and flowers in the glades between them.
    fn plant(&mut self, rect: Rect, is_clear: impl Fn(Vec2) -> bool) {
        for x in spaced(rect.min.x, rect.max.x, 6.5) {
            for z in spaced(rect.min.y, rect.max.y, 6.5) {
                let point = vec2(x + self.dice.within(2.2), z + self.dice.within(2.2));
                if !is_clear(point) {
                    continue;
                }
                // The trees thin out toward the river, so that the pond shows.
                if noise(point / 20.0, 256) > 0.15 + 0.5 * (z - rect.min.y) / rect.size().y {
                    let kind = self.dice.pick(&[
                        Kind::Tree,
                        Kind::Tree,
                        Kind::Tree,
                        Kind::Tree,
                        Kind::BrightTree,
                        Kind::Poplar,
                    ]);
                    self.scatter(kind, point, 1.25);
                } else if self.dice.chance(0.3) {
                    let rug = Rect { min: point, max: point + vec2(2.2, 1.7) };
                    self.ground.face(Finish::Matte.of(self.dice.pick(&ACCENTS)), rug.ring(KERB + 0.02));
                    self.walkers(point - 0.5, Vec2::X);
                } else if self.dice.chance(0.4) {
                    let kind = self.dice.pick(&[Kind::Shrub, Kind::FlowerBed]);
                    self.scatter(kind, point, 1.0);
                }
            }
        }
    }

    pub(super) fn pitch(&mut self, rect: Rect) {
        self.pavement(rect, 3.0, 1.0, |_| Finish::Plaster.of(0xc9765a));
        let (field, white) = (rect.inset(8.0), Finish::Matte.of(MARKING));
        let turf = field.inset(-1.5);
        for (index, (west, east)) in pairs(steps(turf.min.x, turf.max.x, 12)).enumerate() {
            let mown = Finish::Grass.of(0x7cae50).shade(if index % 2 == 0 { 1.0 } else { 0.85 });
            sheet(&mut self.ground, Rect::new([west, east], [turf.min.y, turf.max.y]), KERB, |_| mown);
        }
        let Vec2 { x: middle, y: centre } = field.centre();
        let mut boxes = vec![field, Rect::new([field.min.x, middle], [field.min.y, field.max.y])];
        for (goal, inward) in [(field.min.x, 9.0), (field.max.x, -9.0)] {
            boxes.push(Rect::new([goal, goal + inward], [centre - 10.0, centre + 10.0]));
            let posts =
                [(-3.0, 0.0), (-3.0, 2.3), (3.0, 2.3), (3.0, 0.0)].map(|(z, y)| raised(vec2(goal, centre + z), y));
            pairs(posts.into_iter()).for_each(|(from, to)| self.ground.rod(white, from, to, [0.07; 2]));
        }
        for (index, side) in boxes.into_iter().flat_map(Rect::sides).enumerate() {
            let line: Vec<Vec2> = steps(0.0, side.length, 8).map(|along| side.point(along, 0.0)).collect();
            ribbon(&mut self.ground, white, &line, 0.22, KERB + 0.012 + 0.002 * index as f32);
        }
        ribbon(&mut self.ground, white, &oval(field.centre(), Vec2::splat(6.0), 0.0), 0.22, KERB + 0.01);
        self.crowd(field, 12);
    }
}
