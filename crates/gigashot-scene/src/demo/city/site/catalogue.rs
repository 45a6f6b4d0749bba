//! The models that the city repeats, each in a few varieties.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use crate::demo::{
    city::models::{
        boats, flats, furniture, houses,
        palette::{ACCENTS, FLOWERS},
        vehicles,
    },
    kit::{Dice, Finish, Model, Prop, Stage, trees},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    House,
    CornerHouse,
    Merchant,
    Flats,
    CornerFlats,
    Tree,
    BrightTree,
    Poplar,
    Shrub,
    FlowerBed,
    Person,
    Lamp,
    TrafficLight,
    Bench,
    Parasol,
    Stall,
    Fountain,
    Statue,
    Car,
    Bus,
    Tram,
    RowingBoat,
    MooredYacht,
    Yacht,
    Launch,
    Ferry,
    Houseboat,
}

/// Each kind, the name of the node that holds its instances, and its number of varieties.
const STOCK: [(Kind, &str, usize); 27] = [
    (Kind::House, "houses", 44),
    (Kind::CornerHouse, "corner houses", 14),
    (Kind::Merchant, "merchants' houses", 18),
    (Kind::Flats, "flats", 16),
    (Kind::CornerFlats, "corner flats", 8),
    (Kind::Tree, "trees", 6),
    (Kind::BrightTree, "bright trees", 4),
    (Kind::Poplar, "poplars", 2),
    (Kind::Shrub, "shrubs", 4),
    (Kind::FlowerBed, "flower beds", 4),
    (Kind::Person, "people", 32),
    (Kind::Lamp, "lamps", 1),
    (Kind::TrafficLight, "traffic lights", 1),
    (Kind::Bench, "benches", 1),
    (Kind::Parasol, "parasols", 5),
    (Kind::Stall, "stalls", 5),
    (Kind::Fountain, "fountains", 1),
    (Kind::Statue, "statues", 1),
    (Kind::Car, "cars", 24),
    (Kind::Bus, "buses", 1),
    (Kind::Tram, "trams", 1),
    (Kind::RowingBoat, "rowing boats", 4),
    (Kind::MooredYacht, "moored yachts", 8),
    (Kind::Yacht, "yachts", 3),
    (Kind::Launch, "launches", 2),
    (Kind::Ferry, "ferries", 1),
    (Kind::Houseboat, "houseboats", 5),
];

#[derive(Clone, Copy)]
pub struct Item {
    pub prop: Prop,
    /// A building's width and depth.
    pub size: Vec2,
}

pub struct Shelf {
    pub node: usize,
    pub items: Vec<Item>,
}

pub struct Catalogue(BTreeMap<Kind, Shelf>);

impl Catalogue {
    pub fn new(stage: &mut Stage) -> Self {
        let shelves: Vec<Vec<(Model, Vec2)>> = (STOCK.par_iter().with_max_len(1))
            .map(|&(kind, _, varieties)| (0..varieties).into_par_iter().map(|variety| make(kind, variety)).collect())
            .collect();
        let shelves = STOCK.into_iter().zip(shelves).map(|((kind, name, _), models)| {
            let items = models.into_iter().map(|(model, size)| Item { prop: stage.prop(model), size }).collect();
            (kind, Shelf { node: stage.group(name, None), items })
        });
        Self(shelves.collect())
    }

    pub fn shelf(&self, kind: Kind) -> &Shelf {
        &self.0[&kind]
    }
}

fn make(kind: Kind, variety: usize) -> (Model, Vec2) {
    let dice = &mut Dice::of_cell(kind as i32, variety as i32);
    let model = match kind {
        Kind::House | Kind::CornerHouse => return houses::house(dice, kind == Kind::CornerHouse),
        Kind::Merchant => return houses::merchant(dice, variety),
        Kind::Flats | Kind::CornerFlats => return flats::flats(dice, kind == Kind::CornerFlats),
        Kind::Tree => Model::new(|model| trees::broadleaf(model, dice, trees::GREENS[variety])),
        Kind::BrightTree => Model::new(|model| trees::broadleaf(model, dice, trees::BRIGHTS[variety])),
        Kind::Poplar => Model::new(|model| trees::poplar(model, dice, [0x5a8854, 0x7ba344][variety])),
        Kind::Shrub => Model::new(|model| trees::shrub(model, dice, [0.0; 3], 1.0)),
        Kind::FlowerBed => furniture::flower_bed(dice, FLOWERS[variety]),
        Kind::Person => furniture::person(dice),
        Kind::Lamp => furniture::lamp(),
        Kind::TrafficLight => furniture::traffic_light(),
        Kind::Bench => furniture::bench(),
        Kind::Parasol => Model::new(|model| furniture::parasol(model, Finish::Cloth.of(ACCENTS[variety]))),
        Kind::Stall => furniture::stall(dice, ACCENTS[variety]),
        Kind::Fountain => furniture::fountain(),
        Kind::Statue => furniture::statue(),
        Kind::Car => match (vehicles::COLOURS[variety % 11], variety / 11) {
            (srgb, 0) => vehicles::car(srgb, -0.95),
            (srgb, 1) => vehicles::car(srgb, -1.65),
            _ => vehicles::van(dice.pick(&ACCENTS)),
        },
        Kind::Bus => vehicles::bus(),
        Kind::Tram => vehicles::tram(),
        Kind::RowingBoat => boats::rowing_boat(ACCENTS[variety]),
        Kind::MooredYacht | Kind::Yacht => boats::yacht(dice, kind == Kind::Yacht),
        Kind::Launch => boats::launch(dice),
        Kind::Ferry => boats::ferry(dice),
        Kind::Houseboat => boats::houseboat(dice),
    };
    (model, Vec2::ONE)
}
