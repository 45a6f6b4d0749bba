//! A Gothic cathedral, with its towers toward -X, and a gate tower in the same manner.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec3, vec3};

use super::palette::{GOLD, IRON, SLATE, VERDIGRIS, WHITE};
use crate::demo::kit::{Finish, Model, Paint, Rect, Roof, at, circle, pose, spaced};

const STONE: u32 = 0xecd6ae;
const NAVE: f32 = 23.0;

pub fn cathedral() -> Model {
    let (stone, copper) = (Finish::Stone.of(STONE), Finish::Tiles.of(VERDIGRIS).shade(1.15));
    let mut model = Model::default();
    for (frame, length, lift) in [(at([0.0; 3]), 54.0, 0.0), (pose([12.0, 0.0, 0.0], FRAC_PI_2), 34.0, -0.3)] {
        model.within(frame, |model| {
            model.cuboid(stone, Vec3::ZERO, [length, NAVE + lift, 12.0]);
            Roof { tiles: copper, wall: stone, size: [length, 12.0], eaves: NAVE + lift, rise: 9.0, hipped: false }
                .draw(model);
        });
    }
    for (turn, mirror) in [(0.0, 1.0), (PI, -1.0)] {
        model.within(pose([0.0; 3], turn), |model| {
            for x in [-19.0, -13.5, -8.0, -2.5, 3.0, 21.0].map(|x| x * mirror) {
                model.within(at([x, 0.0, 6.0]), |model| bay(model, stone, -mirror));
            }
            model.within(at([12.0 * mirror, 0.0, 17.0]), |model| front(model, stone));
        });
        model.within(at([-26.5, 0.0, 8.0 * mirror]), |model| tower(model, 4.6, 42.0, 26.0, copper));
    }
    model.within(pose([-27.0, 0.0, 0.0], -FRAC_PI_2), |model| front(model, stone));
    model.faceted(stone, [27.0, 0.0, 0.0], 8, &[[5.9, 0.0], [5.9, NAVE - 0.1]]);
    model.faceted(copper, [27.0, NAVE - 0.1, 0.0], 8, &[[6.3, 0.0], [0.0, 9.0]]);
    for frame in circle([27.0, 0.0, 0.0], 5.9, 8).take(3) {
        model.within(frame, |model| {
            lancet(model, [0.0, 7.0, 0.0], [2.4, 13.0]);
            pinnacle(model, stone, vec3(2.5, 0.0, 0.3), 0.55, 22.0);
        });
    }
    let spirelet = [[1.6, 0.0], [1.6, 6.0], [2.0, 6.2], [0.8, 9.0], [0.0, 20.0]];
    model.faceted(copper.in_finish(Finish::Gloss).shade(0.7), [12.0, NAVE + 6.0, 0.0], 8, &spirelet);
    model.darken_foot(14.0, 0.7);
    model
}

/// The tower that guards the old bridge. It straddles a road that runs along Z.
pub fn gate() -> Model {
    Model::new(|model| {
        let stone = Finish::Stone.of(STONE);
        for side in [-1.0, 1.0] {
            model.block(stone, [side * 3.6, 0.0, -5.0], [side * 5.1, 8.0, 5.0]);
            let haunch = [[side * 3.6, 8.0], [side * 3.6, 4.5], [side * 2.4, 6.8], [0.0, 8.0]];
            model.prism(stone, &if side < 0.0 { haunch } else { [0, 3, 2, 1].map(|at| haunch[at]) }, [-4.9, 4.9]);
        }
        model.within(at([0.0, 8.0, 0.0]), |model| tower(model, 4.9, 16.0, 13.0, Finish::Tiles.of(SLATE)));
    })
}

/// One bay of an aisle with the nave's window above it, and a flying buttress on one side.
fn bay(model: &mut Model, stone: Paint, side: f32) {
    model.block(stone, [-2.75, 0.0, -0.1], [2.75, 11.0, 5.5]);
    let lean_to = [[-2.75, 10.9, 5.8], [2.75, 10.9, 5.8], [2.75, 14.0, 0.0], [-2.75, 14.0, 0.0]];
    model.face(Finish::Tiles.of(VERDIGRIS), lean_to);
    lancet(model, [0.0, 3.0, 5.5], [2.4, 6.8]);
    lancet(model, [0.0, 15.0, 0.0], [2.6, 7.0]);
    for x in [-2.75, 2.75].into_iter().filter(|x| x * side > 0.0) {
        pinnacle(model, stone, vec3(x, 0.0, 6.3), 0.7, 15.5);
        model.rod(stone, [x, 14.0, 6.3], [x, 20.5, 0.0], [0.4; 2]);
        pinnacle(model, stone, vec3(x, 12.0, 0.3), 0.35, 11.5);
    }
}

/// A portal under a rose window.
fn front(model: &mut Model, stone: Paint) {
    lancet(model, [0.0; 3], [4.2, 8.5]);
    lancet(model, [0.0, NAVE + 1.0, 0.1], [1.4, 4.0]);
    [-6.0, 6.0].into_iter().for_each(|x| pinnacle(model, stone, vec3(x, 0.0, 0.0), 0.9, 25.0));
    dial(model, [0.0, 16.0, 0.0], 3.2, [Finish::Glass.of(0x41558f), Finish::Matte.of(WHITE)], 0.0);
}

/// A square tower with a belfry, clocks and a spire.
fn tower(model: &mut Model, half: f32, height: f32, spire: f32, tiles: Paint) {
    let (stone, gold) = (Finish::Stone.of(STONE), Finish::Metal.of(GOLD));
    model.cuboid(stone, Vec3::ZERO, [2.0 * half, height, 2.0 * half]);
    for level in (0..).map(|storey| height - 13.5 * storey as f32).take_while(|level| *level > 10.0) {
        model.cuboid(stone.shade(1.1), [0.0, level - 0.3, 0.0], [2.0 * half + 0.8, 0.7, 2.0 * half + 0.8]);
        for side in Rect::centred(2.0 * half, 2.0 * half).sides() {
            model.within(side.middle(), |model| {
                [-1.6, 1.6].into_iter().for_each(|x| lancet(model, [x, level - 7.5, 0.0], [1.5, 6.0]));
                if level == height {
                    dial(model, [0.0, level - 10.5, 0.0], 1.8, [Finish::Matte.of(IRON), gold], 0.75);
                    for [x, y] in [[0.6, -0.65], [0.0, 1.3]] {
                        model.rod(gold, [0.0, level - 10.5, 0.25], [x, level - 10.5 + y, 0.25], [0.08, 0.05]);
                    }
                    spaced(-half, half, 1.0).for_each(|x| model.cuboid(stone, [x, level + 0.3, 0.1], [0.5, 1.0, 0.4]));
                    pinnacle(model, stone, vec3(half - 0.2, 0.0, -0.2), 0.8, height + 2.0);
                }
            });
        }
    }
    model.faceted(tiles, [0.0, height, 0.0], 8, &[[half - 0.4, 0.0], [half * 0.66, spire * 0.16], [0.1, spire]]);
    model.ball(gold, [0.0, height + spire, 0.0], [0.55; 2], 8);
    model.rod(gold, [0.0, height + spire, 0.0], [0.0, height + spire + 3.0, 0.0], [0.1, 0.03]);
}

fn pinnacle(model: &mut Model, stone: Paint, foot: Vec3, half: f32, height: f32) {
    let profile = [
        [half, 0.0],
        [half, height],
        [half * 1.3, height + 0.2],
        [half * 0.8, height + 0.5],
        [0.0, height + half * 6.0],
    ];
    model.faceted(stone, foot, 4, &profile);
}

/// A pointed window on a wall that faces +Z.
fn lancet(model: &mut Model, foot: [f32; 3], [width, height]: [f32; 2]) {
    let arch = |half: f32, top: f32| {
        [
            [-half, 0.0],
            [half, 0.0],
            [half, top - half * 1.7],
            [half * 0.68, top - half * 0.7],
            [0.0, top],
            [-half * 0.68, top - half * 0.7],
            [-half, top - half * 1.7],
        ]
    };
    model.within(at(foot), |model| {
        let tracery = Finish::Matte.of(STONE).shade(1.15);
        model.prism(tracery, &arch(width / 2.0 + 0.28, height + 0.4), [-0.1, 0.1]);
        model.face(Finish::Glass.of(0x35456b), arch(width / 2.0, height).map(|[x, y]| [x, y, 0.12]));
        model.block(tracery, [-0.07, 0.01, 0.0], [0.07, height, 0.2]);
        model.block(tracery, [-width / 2.0, height - width, 0.0], [width / 2.0, height - width + 0.14, 0.18]);
    });
}

/// A disc with twelve spokes, which start at the share `hub` of its radius.
fn dial(model: &mut Model, centre: [f32; 3], radius: f32, [face, rim]: [Paint; 2], hub: f32) {
    model.within(at(centre) * Affine3A::from_rotation_x(FRAC_PI_2), |model| {
        model.drum(rim, Vec3::ZERO, radius * 1.12, 0.12);
        model.drum(face, Vec3::ZERO, radius, 0.16);
        for frame in circle(Vec3::ZERO, radius * hub, 12) {
            model.within(frame, |model| model.rod(rim, [0.0, 0.18, 0.0], [0.0, 0.18, radius * (1.0 - hub)], [0.08; 2]));
        }
    });
}
