//! Terraces round a courtyard.

use glam::{Affine3A, Vec2, vec3};

use super::{
    Kind, Site,
    catalogue::Item,
    ground::{LAWN, PAVEMENT},
};
use crate::demo::{
    city::{
        models::{flats, houses},
        plan,
    },
    kit::{Finish, Rect, Side, spaced},
};

impl Site {
    pub(super) fn terraces(&mut self, rect: Rect, [corner, terraced]: [Kind; 2]) {
        let is_flats = terraced == Kind::Flats;
        let (depth, footway) =
            (if is_flats { flats::DEPTH } else { houses::DEPTH }, if rect.min.y < 0.0 { 3.2 } else { 1.5 });
        let (front, court) = (rect.inset(footway), rect.inset(footway + depth));
        let is_green = self.dice.chance(0.8);
        let floor = if is_green { Finish::Grass.of(LAWN) } else { Finish::Paving.of(PAVEMENT) };
        self.pavement(rect, footway, 0.62, |point| {
            floor.shade(if court.inset(2.5).contains(point) { 0.9 } else { 0.5 })
        });
        for side in front.sides() {
            let first = self.dice.pick(&self.catalogue.shelf(corner).items);
            self.building(corner, first, side, [0.0, depth], depth);
            self.row(terraced, side, depth);
        }
        for x in spaced(court.min.x + 1.5, court.max.x - 1.5, 7.0) {
            for z in spaced(court.min.y + 1.5, court.max.y - 1.5, 7.0) {
                let point = Vec2::new(x + self.dice.within(1.5), z + self.dice.within(1.5));
                let (kind, size) = self.dice.pick(&COURTYARD);
                if is_green || kind != Kind::Tree {
                    self.scatter(kind, point, size);
                }
            }
        }
    }

    /// Fills a side between its corners, stretching the buildings a little to fit.
    fn row(&mut self, kind: Kind, side: Side, depth: f32) {
        let stretch = plan::bend(side.start).distance(plan::bend(side.point(side.length, 0.0))) / side.length;
        let (room, mut items, mut total) = (side.length - 2.0 * depth, Vec::<Item>::new(), 0.0);
        while total < room * stretch - 4.0 || items.is_empty() {
            let item = self.dice.pick(&self.catalogue.shelf(kind).items);
            if items.iter().all(|other| other.prop != item.prop) {
                total += item.size.x;
                items.push(item);
            }
        }
        let mut along = depth;
        for item in items {
            let end = along + item.size.x * room / total;
            self.building(kind, item, side, [along, end], depth);
            along = end;
        }
    }

    fn building(&mut self, kind: Kind, item: Item, side: Side, span: [f32; 2], depth: f32) {
        let lot = plan::fit(span.map(|along| side.point(along, 0.0)), -side.outward() * depth, item.size);
        // Unequal heights keep neighbours' roofs and ledges out of each other's planes.
        let height = Affine3A::from_scale(vec3(1.0, self.dice.between(0.95, 1.07), 1.0));
        self.stage.put(self.catalogue.shelf(kind).node, item.prop, lot * height);
    }
}

/// What may stand in a courtyard, and at what size.
const COURTYARD: [(Kind, f32); 8] = [
    (Kind::Tree, 1.3),
    (Kind::Tree, 1.15),
    (Kind::Tree, 0.9),
    (Kind::BrightTree, 1.05),
    (Kind::Poplar, 1.3),
    (Kind::Shrub, 1.3),
    (Kind::Parasol, 1.0),
    (Kind::Shrub, 1.0),
];
