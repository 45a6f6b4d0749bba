//! Roads, their markings and their traffic. Each block looks after the half of each street that is next to it.

use glam::{Vec2, vec2};

use super::{
    Kind, Site,
    ground::{LAWN, pieces, ribbon, sheet},
};
use crate::demo::{
    city::plan::{self, BANK, Block, HALF_WIDTH, KERB, LANE, NORTH_EDGE, SOUTH_EDGE, STREET, Use},
    kit::{Finish, Rect, Side, noise, spaced},
};

pub const ASPHALT: u32 = 0x979490;
pub const COBBLES: u32 = 0xd6c6ae;
pub const MARKING: u32 = 0xf4f0e4;

impl Site {
    pub(super) fn roads(&mut self) {
        for (paint, span) in
            [(Finish::Plaster.of(ASPHALT), [NORTH_EDGE, -BANK]), (Finish::Cobbles.of(COBBLES), [BANK, SOUTH_EDGE])]
        {
            let worn = |point: Vec2| paint.shade(0.88 + 0.24 * noise(point / 19.0, 256));
            sheet(&mut self.ground, Rect::new([-HALF_WIDTH, HALF_WIDTH], span), 0.0, worn);
        }
    }

    pub(super) fn street(&mut self, block: &Block) {
        let is_old = block.rect.min.y > 0.0;
        for (index, side) in block.rect.sides().into_iter().enumerate() {
            if side.point(side.length / 2.0, STREET).x.abs() > HALF_WIDTH {
                continue;
            }
            if is_old {
                self.lane(side);
                continue;
            }
            let is_on_river = index == 0 && side.start.y > -2.0 * BANK;
            if index >= 2 || is_on_river {
                self.markings(side);
            }
            self.traffic(side, block.used_as != Use::Tramway);
            if side.length > 20.0 && block.used_as != Use::Tramway {
                self.stand(Kind::TrafficLight, side.point(3.6, -0.5), side.along);
                self.footway(side, 1.9);
            }
        }
    }

    fn lane(&mut self, side: Side) {
        self.footway(side, 0.8);
        for along in spaced(5.0, side.length - 5.0, 5.5) {
            if self.dice.chance(0.1) {
                self.put(Kind::Car, plan::stand(side.point(along, 1.1), 0.0, -side.along));
            } else if self.dice.chance(0.15) {
                self.walkers(side.point(along, LANE * 0.35), side.along);
            }
        }
    }

    /// Lamps, and people who walk this far from the kerb.
    fn footway(&mut self, side: Side, inset: f32) {
        spaced(4.0, side.length - 4.0, 22.0)
            .for_each(|along| self.stand(Kind::Lamp, side.point(along, -0.5), side.along));
        for along in spaced(3.0, side.length - 3.0, 4.0) {
            if self.dice.chance(0.17) {
                let heading = side.along * self.dice.pick(&[-1.0, 1.0]);
                self.walkers(side.point(along, -inset), heading);
            }
        }
    }

    /// A dashed middle line, with a crossing at each end.
    fn markings(&mut self, side: Side) {
        let paint = Finish::Matte.of(MARKING);
        let mut stripe = |along: [f32; 2], outward: [f32; 2]| {
            self.ground.within(side.frame(0.0), |model| model.face(paint, Rect::new(along, outward).ring(0.015)));
        };
        if side.length < 20.0 {
            return;
        }
        for along in spaced(8.0, side.length - 8.0, 5.0) {
            stripe([along - 1.3, along + 1.3], [STREET / 2.0 - 0.09, STREET / 2.0 + 0.09]);
        }
        for start in [2.5, side.length - 5.5] {
            spaced(0.4, STREET - 0.4, 1.05).for_each(|out| stripe([start, start + 3.0], [out - 0.27, out + 0.27]));
        }
        stripe([6.5, 6.85], [0.3, STREET / 2.0]);
        stripe([side.length - 6.85, side.length - 6.5], [STREET / 2.0, STREET - 0.3]);
    }

    /// Vehicles keep to the right.
    pub(super) fn traffic(&mut self, side: Side, has_parking: bool) {
        for along in spaced(8.0, side.length - 8.0, 5.4).filter(|_| has_parking) {
            if self.dice.chance(0.4) {
                self.put(Kind::Car, plan::stand(side.point(along, 1.05), 0.0, -side.along));
            }
        }
        for along in spaced(7.0, side.length - 7.0, 14.0) {
            if self.dice.chance(0.42) {
                let kind = if self.dice.chance(0.09) { Kind::Bus } else { Kind::Car };
                let point = side.point(along + self.dice.within(1.5), 3.8);
                self.put(kind, plan::stand(point, 0.0, -side.along));
            }
        }
    }

    /// The middle of the boulevard: rails in a lawn, between two rows of trees.
    pub(super) fn tramway(&mut self, rect: Rect) {
        self.pavement(rect, 1.0, 1.0, |_| Finish::Grass.of(LAWN));
        let (middle, reach) = (rect.centre(), rect.size().x / 2.0);
        for offset in [-2.3, -0.9, 0.9, 2.3] {
            for (half, height) in [(reach, KERB + 0.03), (reach + STREET / 2.0, 0.03)] {
                let line: Vec<Vec2> = pieces(-half, half).map(|x| middle + vec2(x, offset)).collect();
                ribbon(&mut self.ground, Finish::Matte.of(0x55524e), &line, 0.16, height);
            }
        }
        for x in spaced(-reach, reach, 9.0) {
            [-5.4, 5.4].into_iter().for_each(|z| self.scatter(Kind::Tree, middle + vec2(x, z), 0.85));
        }
        if self.dice.chance(0.6) {
            let track = self.dice.pick(&[-1.6, 1.6]);
            self.stand(Kind::Tram, middle + vec2(0.0, track), Vec2::X);
        }
    }
}
