//! Bridges, drawn on the plan in a frame whose X crosses the river.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, vec2, vec3};

use super::{
    Kind, Site,
    ground::PAVEMENT,
    streets::{ASPHALT, COBBLES, MARKING},
};
use crate::demo::{
    city::{
        models::{
            cathedral,
            palette::{ACCENTS, LIMESTONE, WHITE},
        },
        plan::{self, AVENUES, BANK, STREET, WATER_LEVEL},
    },
    kit::{Finish, Model, Paint, pairs, pose, spaced, steps},
};

const HALF: f32 = STREET / 2.0;
const FOOTWAY: f32 = 2.0;
/// Pieces of the deck, and of the arches under it.
const PIECES: u32 = 60;

/// The height of the road, which rises toward the middle.
fn deck(across: f32) -> f32 {
    let share = across / BANK;
    0.02 + 1.7 * (1.0 - share * share)
}

impl Site {
    pub(super) fn bridges(&mut self) {
        for (index, &x) in AVENUES[1..5].iter().enumerate() {
            let is_stone = index < 2;
            self.ground.within(pose([x, 0.0, 0.0], FRAC_PI_2), |model| {
                roadway(model, if is_stone { Finish::Cobbles.of(COBBLES) } else { Finish::Plaster.of(ASPHALT) });
                match is_stone {
                    true => arches(model),
                    false => bowstring(model, Finish::Gloss.of(if index == 2 { ACCENTS[0] } else { WHITE })),
                }
            });
            for (step, z) in steps(-24.0, 24.0, 8).enumerate() {
                for side in [-1.0, 1.0] {
                    let mut put = |kind: Kind, offset: f32, along: f32, lift: f32| {
                        let point = vec2(x + side * offset, z + along);
                        self.put(kind, plan::stand(point, deck(point.y) + lift, Vec2::Y * -side));
                    };
                    put(Kind::Person, HALF - 1.2, side * (step * step % 5) as f32 - 1.0, 0.15);
                    match (is_stone, step % 4) {
                        (true, 1 | 3) => put(Kind::Statue, HALF + 0.7, 0.0, 0.0),
                        (true, _) => put(Kind::Lamp, HALF, 0.0, 0.6),
                        (false, 1) => put(Kind::Car, 1.7, side * 4.0, 0.0),
                        _ => {}
                    }
                }
            }
        }
        self.landmark("bridge gate", vec2(AVENUES[2], BANK + 4.0), Vec2::X, cathedral::gate());
    }
}

/// A strip that follows the deck, between two heights above it and two offsets from its middle.
fn strip(model: &mut Model, paint: Paint, [bottom, top]: [f32; 2], [near, far]: [f32; 2]) {
    for (from, to) in pairs(steps(-BANK, BANK, PIECES / 3)) {
        let outline =
            [[from, deck(from) + bottom], [to, deck(to) + bottom], [to, deck(to) + top], [from, deck(from) + top]];
        model.prism(paint, &outline, [near.min(far), near.max(far)]);
    }
}

fn roadway(model: &mut Model, surface: Paint) {
    strip(model, surface, [-0.5, 0.0], [-HALF, HALF]);
    for side in [-1.0, 1.0] {
        strip(model, Finish::Paving.of(PAVEMENT), [-0.2, 0.15], [side * (HALF - FOOTWAY), side * (HALF - 0.05)]);
    }
}

/// Five stone arches, on piers with cutwaters.
fn arches(model: &mut Model) {
    const SPAN: f32 = 2.0 * BANK / 5.0;
    let stone = Finish::Stone.of(LIMESTONE);
    let soffit = |x: f32| {
        let share = ((x + BANK).rem_euclid(SPAN) / SPAN * 2.0 - 1.0) * 1.2;
        WATER_LEVEL + (deck(x) - 1.0 - WATER_LEVEL) * (1.0 - share * share).max(0.0).sqrt()
    };
    for (from, to) in pairs(steps(-BANK, BANK, 2 * PIECES)) {
        let outline = [[from, soffit(from)], [to, soffit(to)], [to, deck(to) - 0.3], [from, deck(from) - 0.3]];
        model.prism(stone, &outline, [-HALF - 0.1, HALF + 0.1]);
    }
    for side in [-1.0, 1.0] {
        strip(model, stone.shade(1.1), [-0.4, 1.0], [side * (HALF - 0.3), side * (HALF + 0.3)]);
        for x in steps(SPAN - BANK, BANK - SPAN, 3) {
            let height = deck(x) - WATER_LEVEL;
            let pier = [[1.7, 0.0], [1.5, 2.0], [1.1, 2.6], [1.1, height + 0.05], [0.0, height + 0.05]];
            model.faceted(stone, [x, WATER_LEVEL, side * (HALF + 0.6)], 6, &pier);
        }
    }
}

/// Two steel arches, from which the deck hangs.
fn bowstring(model: &mut Model, steel: Paint) {
    let bow = |x: f32, side: f32| vec3(x, deck(x) * 11.0 - 0.5, side * (HALF + 0.3 - deck(x) * 1.1));
    for side in [-1.0, 1.0] {
        strip(model, steel, [-1.1, 0.3], [side * (HALF - 0.1), side * (HALF + 0.5)]);
        strip(model, steel, [1.1, 1.2], [side * HALF, side * (HALF + 0.12)]);
        spaced(-BANK, BANK, 0.8)
            .for_each(|x| model.cuboid(steel, [x, deck(x), side * (HALF + 0.06)], [0.05, 1.15, 0.06]));
        pairs(steps(-BANK, BANK, 24)).for_each(|(from, to)| model.rod(steel, bow(from, side), bow(to, side), [0.5; 2]));
        for x in steps(-25.0, 25.0, 20) {
            model.rod(Finish::Gloss.of(WHITE), [x, deck(x), side * (HALF + 0.3)], bow(x, side), [0.05; 2]);
        }
    }
    for (from, to) in pairs(steps(-20.0, 20.0, 8)) {
        [-1.0, 1.0].into_iter().for_each(|side| model.rod(steel, bow(from, side), bow(to, -side), [0.16; 2]));
    }
    for x in spaced(-BANK, BANK, 4.0) {
        let dash = [(x - 0.8, 0.09), (x + 0.8, 0.09), (x + 0.8, -0.09), (x - 0.8, -0.09)];
        model.face(Finish::Matte.of(MARKING), dash.map(|(x, z)| [x, deck(x) + 0.02, z]));
    }
}
