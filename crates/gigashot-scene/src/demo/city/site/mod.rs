//! Puts the city together. The ground is drawn on the plan and bent at the end; everything else is an instance.

mod blocks;
mod bridges;
mod catalogue;
mod ground;
mod parks;
mod river;
mod squares;
mod streets;

use glam::{Affine3A, Vec2};

use self::catalogue::{Catalogue, Kind};
use super::plan::{self, KERB, Use};
use crate::{
    Scene,
    demo::kit::{Dice, Finish, Model, Rect, Stage, scale},
};

struct Site {
    stage: Stage,
    dice: Dice,
    catalogue: Catalogue,
    /// On the plan.
    ground: Model,
    landmarks: usize,
}

pub fn build() -> Scene {
    use Finish::{Brick, Cobbles, Grass, Paving, Planks, Plaster, Stone, Tiles, Water};
    Stage::build(&[Water, Brick, Cobbles, Grass, Paving, Planks, Plaster, Stone, Tiles], lay_out)
}

fn lay_out(mut stage: Stage) -> Stage {
    let (catalogue, landmarks) = (Catalogue::new(&mut stage), stage.group("landmarks", None));
    let mut site = Site { stage, dice: Dice(7), catalogue, ground: Model::default(), landmarks };
    site.roads();
    for block in plan::blocks(&mut site.dice) {
        site.street(&block);
        match block.used_as {
            Use::Houses => site.terraces(block.rect, [Kind::CornerHouse, Kind::House]),
            Use::Merchants => site.terraces(block.rect, [Kind::CornerHouse, Kind::Merchant]),
            Use::Flats => site.terraces(block.rect, [Kind::CornerFlats, Kind::Flats]),
            Use::Towers => site.towers(block.rect),
            Use::Cathedral => site.cathedral(block.rect),
            Use::Palace => site.palace(block.rect),
            Use::Market => site.market(block.rect),
            Use::Park => site.park(block.rect),
            Use::Garden => site.garden(block.rect),
            Use::Pitch => site.pitch(block.rect),
            Use::Tramway => site.tramway(block.rect),
        }
    }
    site.river();
    site.bridges();
    site.ground.bend(plan::bend);
    site.stage.feature("ground", None, Affine3A::IDENTITY, site.ground);
    site.stage
}

impl Site {
    /// Places any one of a kind.
    fn put(&mut self, kind: Kind, frame: Affine3A) {
        let shelf = self.catalogue.shelf(kind);
        self.stage.put(shelf.node, self.dice.pick(&shelf.items).prop, frame);
    }

    /// Stands any one of a kind on the pavement, with its +X along `heading`.
    fn stand(&mut self, kind: Kind, point: Vec2, heading: Vec2) {
        self.put(kind, plan::stand(point, KERB, heading));
    }

    /// Like `stand`, but facing any way and of about this size.
    fn scatter(&mut self, kind: Kind, point: Vec2, size: f32) {
        let frame = plan::stand(point, KERB, Vec2::from_angle(self.dice.angle()));
        let size = size * self.dice.between(0.85, 1.15);
        self.put(kind, frame * scale(size));
    }

    /// People in ones, twos and threes.
    fn crowd(&mut self, area: Rect, groups: u32) {
        for _ in 0..groups {
            let (point, heading) = (area.anywhere(&mut self.dice), Vec2::from_angle(self.dice.angle()));
            self.walkers(point, heading);
        }
    }

    fn walkers(&mut self, point: Vec2, heading: Vec2) {
        for place in 0..self.dice.pick(&[1, 1, 2, 2, 3]) {
            let frame = plan::stand(point + heading.perp() * [0.0, 0.65, -0.6][place], KERB, heading);
            let size = if place == 2 { 0.68 } else { self.dice.between(0.95, 1.08) };
            self.put(Kind::Person, frame * scale(size));
        }
    }

    fn landmark(&mut self, name: &str, point: Vec2, heading: Vec2, model: Model) {
        self.stage.feature(name, Some(self.landmarks), plan::stand(point, 0.0, heading), model);
    }
}
