//! The river, its quays and its boats.

use glam::{Vec2, vec2};

use super::{
    Kind, Site,
    ground::{PAVEMENT, sheet, wall},
};
use crate::demo::{
    city::{
        models::{
            boats,
            palette::{LIMESTONE, TIMBER},
        },
        plan::{self, AVENUES, BANK, HALF_WIDTH, PROMENADE, STREET, WATER_LEVEL},
    },
    kit::{Finish, Rect, noise, spaced},
};

pub const DEEP: u32 = 0x4a9db4;
pub const SHALLOW: u32 = 0x74c2bc;

/// What is under way: its kind, where it is on the plan, and its heading.
const SHIPPING: [(Kind, [f32; 2], [f32; 2]); 14] = [
    (Kind::Ferry, [-8.0, 8.0], [1.0, 0.0]),
    (Kind::Ferry, [-185.0, -8.0], [-1.0, 0.0]),
    (Kind::Ferry, [370.0, -6.0], [-1.0, 0.0]),
    (Kind::Launch, [-48.0, -10.0], [-1.0, 0.05]),
    (Kind::Launch, [-122.0, 9.0], [1.0, -0.1]),
    (Kind::Launch, [112.0, 2.0], [-1.0, 0.1]),
    (Kind::Launch, [-330.0, 6.0], [1.0, 0.0]),
    (Kind::Yacht, [48.0, -8.0], [-1.0, 0.2]),
    (Kind::Yacht, [66.0, 12.0], [1.0, -0.15]),
    (Kind::Yacht, [216.0, 14.0], [1.0, -0.2]),
    (Kind::Yacht, [228.0, 1.0], [-1.0, -0.1]),
    (Kind::Yacht, [315.0, 10.0], [1.0, 0.1]),
    (Kind::RowingBoat, [14.0, -14.0], [1.0, 0.4]),
    (Kind::RowingBoat, [-150.0, 15.0], [1.0, -0.3]),
];

impl Site {
    pub(super) fn river(&mut self) {
        let water = |point: Vec2| {
            let shore = point.y.abs() / BANK;
            let paint = Finish::Water.of(DEEP).toward(
                Finish::Water.of(SHALLOW),
                shore * shore * 0.7 + 0.4 * noise(point / vec2(50.0, 14.0), 256) - 0.1,
            );
            paint.shade(if shore > 0.95 { 0.6 } else { 1.0 })
        };
        sheet(&mut self.ground, Rect::new([-HALF_WIDTH, HALF_WIDTH], [-BANK, BANK]), WATER_LEVEL, water);
        for side in [-1.0, 1.0] {
            let across =
                |from: f32, to: f32| Rect::new([-HALF_WIDTH, HALF_WIDTH], [side * (BANK + from), side * (BANK + to)]);
            wall(&mut self.ground, Finish::Stone.of(0xd4c0a0), across(-0.2, 0.5), [WATER_LEVEL, -0.03]);
            wall(
                &mut self.ground,
                Finish::Stone.of(0x77805f),
                across(-0.3, 0.4),
                [WATER_LEVEL - 0.1, WATER_LEVEL + 0.6],
            );
            for (reach, ends) in AVENUES.windows(2).enumerate() {
                let span = [ends[0] + STREET / 2.0, ends[1] - STREET / 2.0];
                self.promenade(span, side);
                if reach == 3 && side < 0.0 {
                    self.marina(span);
                } else {
                    self.moorings(span, side);
                }
            }
        }
        for (kind, point, heading) in SHIPPING {
            self.put(kind, plan::stand(point.into(), WATER_LEVEL, heading.into()));
        }
        let ship = boats::tall_ship(&mut self.dice);
        self.stage.feature(
            "tall ship",
            Some(self.landmarks),
            plan::stand(vec2(168.0, 9.0), WATER_LEVEL, Vec2::X),
            ship,
        );
    }

    fn promenade(&mut self, span: [f32; 2], side: f32) {
        let across = |from: f32, to: f32| Rect::new(span, [side * (BANK + from), side * (BANK + to)]);
        let point = |x: f32, inland: f32| vec2(x, side * (BANK + inland));
        self.pavement(across(0.0, PROMENADE), 0.6, 1.0, |_| Finish::Paving.of(PAVEMENT).shade(1.1));
        wall(&mut self.ground, Finish::Stone.of(LIMESTONE), across(-0.35, 0.3), [-0.3, 0.95]);
        let has_cafes = side < 0.0 && span[0] > -100.0;
        for (index, x) in spaced(span[0] + 3.0, span[1] - 3.0, 5.0).enumerate() {
            match index % 4 {
                0 | 2 if has_cafes => self.scatter(Kind::Parasol, point(x, 6.5), 1.1),
                0 | 2 => self.scatter(Kind::Tree, point(x, 7.0), 0.85),
                1 => self.stand(Kind::Lamp, point(x, 0.9), Vec2::X),
                _ => self.stand(Kind::Bench, point(x, 6.0), Vec2::X * -side),
            }
        }
        self.crowd(across(1.8, 4.6), 34);
        self.traffic(across(0.0, PROMENADE).sides()[if side < 0.0 { 2 } else { 0 }], false);
    }

    fn moorings(&mut self, [west, east]: [f32; 2], side: f32) {
        for x in spaced(west + 8.0, east - 8.0, 23.0) {
            if self.dice.chance(0.6) {
                let kind = self.dice.pick(&[Kind::Houseboat, Kind::Houseboat, Kind::MooredYacht]);
                self.put(kind, plan::stand(vec2(x, side * (BANK - 2.9)), WATER_LEVEL, Vec2::X * side));
            }
        }
    }

    fn marina(&mut self, [west, east]: [f32; 2]) {
        let mut pontoon = |rect: Rect, height: f32| {
            wall(
                &mut self.ground,
                Finish::Planks.of(TIMBER).shade(1.5),
                rect,
                [WATER_LEVEL - 0.1, WATER_LEVEL + height],
            );
        };
        let piers = spaced(west + 12.0, east - 8.0, 28.0);
        pontoon(Rect::new([west + 12.0, east - 8.0], [0.4 - BANK, 2.2 - BANK]), 0.55);
        piers.clone().for_each(|x| pontoon(Rect::new([x - 1.0, x + 1.0], [1.0 - BANK, 20.0 - BANK]), 0.5));
        for (x, z) in piers.flat_map(|x| spaced(4.0 - BANK, 20.0 - BANK, 2.7).map(move |z| (x, z))) {
            for side in [-1.0, 1.0] {
                if self.dice.chance(0.72) {
                    self.put(Kind::MooredYacht, plan::stand(vec2(x + side * 6.4, z), WATER_LEVEL, Vec2::X * side));
                }
            }
        }
    }
}
