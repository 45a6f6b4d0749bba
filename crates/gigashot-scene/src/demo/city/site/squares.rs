//! The open places, and the landmarks that stand in them.

use glam::{Vec2, vec2};

use super::{
    Kind, Site,
    ground::{GRAVEL, LAWN, fill, oval, ribbon, sheet, wall},
};
use crate::demo::{
    city::{
        models::{cathedral, palace, towers},
        plan::KERB,
    },
    kit::{Finish, Rect, Side, spaced},
};

const FLAGSTONES: u32 = 0xe9d9bd;

impl Site {
    /// Paving with a grid of darker lines.
    fn square(&mut self, rect: Rect) {
        self.pavement(rect, 2.0, 1.0, |_| Finish::Paving.of(FLAGSTONES));
        let (inner, inlay) = (rect.inset(2.0), Finish::Paving.of(0xcfae92));
        for x in spaced(inner.min.x, inner.max.x, 7.0) {
            sheet(&mut self.ground, Rect::new([x - 0.3, x + 0.3], [inner.min.y, inner.max.y]), KERB - 0.01, |_| inlay);
        }
        for z in spaced(inner.min.y, inner.max.y, 7.0) {
            sheet(&mut self.ground, Rect::new([inner.min.x, inner.max.x], [z - 0.3, z + 0.3]), KERB, |_| inlay);
        }
        self.crowd(inner, (inner.size().element_product() / 45.0) as u32);
    }

    /// A row of one kind along a side, this far in from the kerb.
    pub(super) fn line(&mut self, kind: Kind, side: Side, inset: f32, pitch: f32, size: f32) {
        spaced(inset, side.length - inset, pitch).for_each(|along| self.scatter(kind, side.point(along, -inset), size));
    }

    pub(super) fn market(&mut self, rect: Rect) {
        self.square(rect);
        let (centre, [south, east, north, west]) = (rect.centre(), rect.sides());
        self.stand(Kind::Fountain, centre, Vec2::X);
        for x in spaced(rect.min.x + 8.0, rect.max.x - 8.0, 5.2) {
            for z in spaced(rect.min.y + 6.0, rect.max.y - 8.0, 7.0) {
                if centre.distance(vec2(x, z)) > 10.0 && self.dice.chance(0.85) {
                    self.stand(Kind::Stall, vec2(x, z), Vec2::X);
                }
            }
        }
        [east, west].into_iter().for_each(|side| self.line(Kind::Tree, side, 3.5, 9.0, 0.8));
        [south, north].into_iter().for_each(|side| self.line(Kind::Parasol, side, 4.0, 4.0, 1.0));
    }

    pub(super) fn cathedral(&mut self, rect: Rect) {
        self.square(rect);
        let [south, east, _, west] = rect.sides();
        self.landmark("cathedral", rect.centre() + vec2(10.0, -3.0), Vec2::X, cathedral::cathedral());
        self.stand(Kind::Fountain, vec2(rect.min.x + 17.0, rect.centre().y), Vec2::X);
        self.line(Kind::Tree, south, 3.5, 11.0, 0.8);
        self.line(Kind::BrightTree, east, 4.0, 10.0, 0.9);
        self.line(Kind::Parasol, west, 4.5, 4.0, 1.0);
    }

    pub(super) fn palace(&mut self, rect: Rect) {
        self.square(rect);
        let model = palace::palace(&mut self.dice);
        self.landmark("palace", rect.centre() + vec2(0.0, -5.0), Vec2::X, model);
        for side in [-1.0, 1.0] {
            let at = |x: f32| rect.centre().x + side * x;
            self.parterre(Rect::new([at(16.0), at(52.0)], [rect.max.y - 12.0, rect.max.y - 4.0]), Kind::FlowerBed);
            self.parterre(Rect::new([at(58.0), at(75.0)], [rect.min.y + 4.0, rect.max.y - 4.0]), Kind::BrightTree);
            self.stand(Kind::Statue, vec2(at(13.0), rect.max.y - 5.0), Vec2::X);
        }
    }

    /// A lawn in a hedge, planted in rows.
    fn parterre(&mut self, rect: Rect, plant: Kind) {
        wall(&mut self.ground, Finish::Grass.of(LAWN), rect, [0.0, KERB + 0.06]);
        for side in rect.sides() {
            let (from, to) = (side.start, side.point(side.length - 0.7, -0.7));
            let edge = Rect::new([from.x, to.x], [from.y, to.y]);
            wall(&mut self.ground, Finish::Grass.of(0x4f8040), edge.inset(-0.02), [0.0, 0.9 + 0.01 * side.along.x]);
        }
        for x in spaced(rect.min.x, rect.max.x, 7.5) {
            spaced(rect.min.y, rect.max.y, 7.5).for_each(|z| self.scatter(plant, vec2(x, z), 0.85));
        }
    }

    pub(super) fn towers(&mut self, rect: Rect) {
        self.square(rect);
        let dice = &mut self.dice;
        let pair = if rect.centre().x < 175.0 {
            [("ziggurat", towers::ziggurat(dice)), ("spindle", towers::spindle(dice))]
        } else {
            let twisted = towers::stack(dice, 21, 0.055, [0x3a6f96, 0x9cc8e2], 0.0);
            [("twisted tower", twisted), ("garden tower", towers::stack(dice, 15, 0.0, [0x3f6468, 0x7fa8a8], 0.6))]
        };
        for ((name, model), offset) in pair.into_iter().zip([vec2(-18.0, -7.0), vec2(19.0, 6.0)]) {
            self.landmark(name, rect.centre() + offset, Vec2::X, model);
        }
        rect.sides().into_iter().for_each(|side| self.line(Kind::Tree, side, 3.0, 11.0, 0.75));
    }

    /// A green square with a fountain.
    pub(super) fn garden(&mut self, rect: Rect) {
        self.pavement(rect, 2.0, 1.0, |_| Finish::Grass.of(LAWN));
        let (centre, gravel) = (rect.centre(), Finish::Plaster.of(GRAVEL));
        fill(&mut self.ground, [gravel; 2], centre, &oval(centre, Vec2::splat(10.0), 0.0), KERB + 0.01);
        self.stand(Kind::Fountain, centre, Vec2::X);
        for side in rect.inset(2.0).sides() {
            let gate = side.point(side.length / 2.0, 0.0);
            ribbon(
                &mut self.ground,
                gravel,
                &[gate, gate.midpoint(centre), centre.lerp(gate, 0.25)],
                3.0,
                KERB - 0.005,
            );
            self.line(Kind::Tree, side, 3.5, 9.5, 1.05);
            self.walkers(gate.midpoint(centre), side.outward());
            self.scatter(Kind::FlowerBed, centre + (side.along + side.outward()) * 9.6, 1.0);
            self.stand(Kind::Bench, centre + (side.along + side.outward()) * 6.3, side.outward() - side.along);
        }
    }
}
