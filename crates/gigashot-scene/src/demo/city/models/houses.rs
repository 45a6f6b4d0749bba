//! The old town's houses, and the tall merchants' houses by the river.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, vec2};

use super::{
    facade::{Facade, window},
    palette::{SLATE, WHITE, WINDOW},
};
use crate::demo::kit::{Dice, Finish, Model, Paint, Rect, Roof, at, pose, spaced};

pub const DEPTH: f32 = 10.5;

const WALLS: [u32; 12] = [
    0xf5e6c8, 0xf0c674, 0xf2b990, 0xe8a596, 0xf7f1e4, 0xc3d0ac, 0xb5cdd6, 0xf4d99a, 0xf7ecd6, 0xe39a6b, 0xefd9b8,
    0xf9f3e8,
];
const MERCHANT_WALLS: [u32; 8] = [0xd96d58, 0xf5c45c, 0x7aa7c4, 0xf6ecd8, 0x82b8a2, 0xf0a068, 0xf0b8ae, 0xf7dc96];
const TILES: [u32; 8] = [0xe2835a, 0xea9666, 0xd57455, 0xc8725a, 0xeda070, 0xdc7c56, 0xbd7058, 0xe58c64];
const SHUTTERS: [u32; 5] = [0x3f7560, 0x4a7391, 0x7a4a35, 0x6f9a8c, 0x8a3b32];

/// A house under a pitched roof, and its width and depth. One for a corner has windows all round.
pub fn house(dice: &mut Dice, is_corner: bool) -> (Model, Vec2) {
    let width = if is_corner { DEPTH } else { dice.pick(&[6.2, 8.4, 8.8, 11.2]) };
    let facade = Facade {
        shutters: dice.chance(0.6).then(|| Finish::Matte.of(dice.pick(&SHUTTERS))),
        has_shop: dice.chance(0.55),
        storey_height: dice.between(2.8, 3.1),
        ..Facade::plain(Finish::Plaster.of(dice.pick(&WALLS)), dice.pick(&[1, 1, 2, 2, 2, 3]) + u32::from(is_corner))
    };
    let is_gabled = width < 8.5 && dice.chance(0.5);
    build(dice, &facade, width, is_corner, is_gabled)
}

/// A narrow, bright house with its gable to the street.
pub fn merchant(dice: &mut Dice, variety: usize) -> (Model, Vec2) {
    let wall = MERCHANT_WALLS.get(variety % 9).map_or(Finish::Brick.of(0xc47a60), |&srgb| Finish::Plaster.of(srgb));
    let facade = Facade { bay: 2.2, has_shop: dice.chance(0.85), ..Facade::plain(wall, dice.pick(&[2, 3, 3, 4])) };
    let width = dice.pick(&[7.0, 7.4, 9.2]);
    build(dice, &facade, width, false, true)
}

fn build(dice: &mut Dice, facade: &Facade, width: f32, is_corner: bool, is_gabled: bool) -> (Model, Vec2) {
    let mut model = Model::default();
    facade.enclose(&mut model, dice, Rect::centred(width, DEPTH), !is_corner);
    let tiles = Finish::Tiles.of(if dice.chance(0.09) { SLATE } else { dice.pick(&TILES) });
    let (wall, eaves, rise) = (facade.wall, facade.height(), dice.between(3.9, 5.2));
    let roof = Roof { tiles, wall, size: [width, DEPTH], eaves, rise, hipped: is_corner };
    if is_gabled {
        let roof = Roof { size: [DEPTH - 0.4, width - 0.7], ..roof };
        model.within(pose([0.0; 3], FRAC_PI_2), |model| {
            roof.draw(model);
            chimney(model, dice, &roof);
        });
        let steps = dice.pick(&[0, 4, 5]);
        for turn in [0.0, PI] {
            model.within(pose([0.0, eaves, 0.0], turn), |model| {
                gable(model, dice, facade, vec2(width / 2.0, rise + 0.6), steps)
            });
        }
    } else {
        roof.draw(&mut model);
        (0..1 + dice.below(2)).for_each(|_| chimney(&mut model, dice, &roof));
        for quarter in (0..4).step_by(if is_corner { 1 } else { 2 }) {
            model.within(pose([0.0; 3], quarter as f32 * FRAC_PI_2), |model| light_attic(model, dice, &roof));
        }
    }
    model.darken_foot(9.0, 0.62);
    (model, vec2(width, DEPTH))
}

/// A front that rises above the roof, plain or in steps.
fn gable(model: &mut Model, dice: &mut Dice, facade: &Facade, Vec2 { x: half, y: rise }: Vec2, steps: u32) {
    let (back, front) = (DEPTH / 2.0 - 0.35, DEPTH / 2.0);
    if steps == 0 {
        model.prism(facade.wall, &[[-half, 0.0], [half, 0.0], [0.0, rise]], [back, front]);
        let verge = [back - 0.05, front + 0.12];
        model.prism(facade.trim, &[[half, 0.0], [half, 0.35], [0.0, rise + 0.35], [0.0, rise]], verge);
        model.prism(facade.trim, &[[-half, 0.35], [-half, 0.0], [0.0, rise], [0.0, rise + 0.35]], verge);
    }
    for step in 0..steps {
        let (reach, height) = (half * (1.0 - step as f32 / steps as f32), rise / steps as f32);
        let top = (step + 1) as f32 * height;
        model.block(facade.wall, [-reach, top - height, back], [reach, top, front]);
        for side in [-1.0, 1.0] {
            let inner = side * (reach - half / steps as f32);
            model.block(
                facade.trim,
                [inner, top - 0.04, back - 0.06],
                [side * (reach + 0.06), top + 0.12, front + 0.08],
            );
        }
    }
    model.within(at([0.0, 0.7, front]), |model| window(model, dice, facade.trim, [1.1, 1.5], 0.03));
}

pub fn chimney(model: &mut Model, dice: &mut Dice, roof: &Roof) {
    let (x, z) = (dice.pick(&[-1.0, 1.0]) * roof.size[0] * if roof.hipped { 0.15 } else { 0.38 }, dice.within(1.6));
    let paint = if dice.chance(0.5) { Finish::Brick.of(0xb86e52) } else { roof.wall };
    model.within(at([x + dice.within(0.3), roof.height(0.0) + dice.between(0.4, 0.9), z]), |model| {
        stack(model, paint, 2)
    });
}

/// A chimney stack that hangs from the origin, with pots on top.
pub fn stack(model: &mut Model, paint: Paint, pots: u32) {
    let length = 0.3 + 0.45 * pots as f32;
    model.cuboid(paint, [0.0, -3.6, 0.0], [0.65, 3.6, length]);
    model.cuboid(Finish::Matte.of(0xcfc4b2), [0.0, -0.05, 0.0], [0.85, 0.17, length + 0.2]);
    for z in spaced(0.15 - length / 2.0, length / 2.0 - 0.15, 0.45) {
        model.faceted(Finish::Matte.of(0xc9683e), [0.0, 0.1, z], 5, &[[0.14, 0.0], [0.1, 0.5]]);
        model.faceted(Finish::Matte.of(0x302826), [0.0, 0.55, z], 5, &[[0.1, 0.0], [0.0, 0.01]]);
    }
}

/// Dormers or skylights on the slope that faces +Z.
fn light_attic(model: &mut Model, dice: &mut Dice, roof: &Roof) {
    let (half, has_dormers) = (if roof.hipped { 1.5 } else { roof.size[0] / 2.0 - 0.8 }, dice.chance(0.65));
    for x in spaced(-half, half, 3.0) {
        if has_dormers {
            model.within(at([x, roof.height(4.4), 4.4]), |model| dormer(model, dice, roof.wall, roof.tiles));
        } else if !roof.hipped && dice.chance(0.6) {
            for (paint, margin, lift) in
                [(Finish::Matte.of(0x8c8f94), 0.0, 0.06), (Finish::Glass.of(WINDOW).shade(2.2), 0.08, 0.09)]
            {
                let corners = Rect::new([x - 0.45, x + 0.45], [2.4, 3.4]).inset(margin).ring(0.0);
                model.face(paint, corners.map(|corner| corner.with_y(roof.height(corner.z) + lift)));
            }
        }
    }
}

/// A window with its own small roof. Its sill is on the origin.
pub fn dormer(model: &mut Model, dice: &mut Dice, wall: Paint, tiles: Paint) {
    model.block(wall, [-0.65, -0.3, -2.2], [0.65, 1.25, 0.0]);
    model.within(at([0.0, 0.15, 0.0]), |model| window(model, dice, Finish::Matte.of(WHITE), [0.9, 1.0], 0.02));
    let roof = Roof { tiles, wall, size: [3.0, 1.4], eaves: 1.22, rise: 0.55, hipped: false };
    model.within(pose([0.0, 0.0, -1.45], FRAC_PI_2), |model| roof.draw(model));
}
