//! The domed palace on the river.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::{
    facade::{Facade, window},
    houses::dormer,
    palette::{ACCENTS, GOLD, LIMESTONE, SLATE, VERDIGRIS, WHITE},
};
use crate::demo::kit::{Dice, Finish, Model, Rect, Roof, around, at, circle, pairs, pose, spaced, steps};

pub fn palace(dice: &mut Dice) -> Model {
    let (mut model, white) = (Model::default(), Finish::Matte.of(WHITE));
    let wing = Facade {
        base: Finish::Stone.of(LIMESTONE),
        storey_height: 4.6,
        bay: 3.4,
        window: [1.5, 2.9],
        ..Facade::plain(Finish::Plaster.of(0xf5d58e), 2)
    };
    let pavilion = Facade { storeys: 3, ..wing };
    for (x, facade, [width, depth]) in [-1.0, 1.0]
        .into_iter()
        .flat_map(|side| [(side * 25.0, wing, [26.0, 17.0]), (side * 44.0, pavilion, [14.0, 23.0])])
    {
        model.within(at([x, 0.0, 0.0]), |model| {
            facade.enclose(model, dice, Rect::centred(width, depth), false);
            let (tiles, eaves, hipped) = (Finish::Tiles.of(SLATE).shade(1.2), facade.height(), width < depth);
            let roof =
                Roof { tiles, wall: white, size: [width.max(depth), width.min(depth)], eaves, rise: 5.0, hipped };
            model.within(pose(Vec3::ZERO, if hipped { FRAC_PI_2 } else { 0.0 }), |model| roof.draw(model));
            if hipped {
                flag(model, eaves + 5.0);
            } else {
                spaced(-11.0, 11.0, 3.6).for_each(|x| {
                    model.within(at([x, roof.height(7.0), 7.0]), |model| dormer(model, dice, white, tiles))
                });
            }
        });
    }
    let hall = Facade { storeys: 4, ..wing };
    hall.enclose(&mut model, dice, Rect::centred(26.0, 26.0), false);
    model.cuboid(Finish::Stone.of(LIMESTONE), [0.0, hall.height() - 0.1, 0.0], [26.8, 0.9, 26.8]);
    model.within(at([0.0, hall.height() + 0.7, 0.0]), |model| dome(model, dice));
    model.within(at([0.0, 0.0, 13.0]), portico);
    model.darken_foot(10.0, 0.7);
    model
}

fn flag(model: &mut Model, foot: f32) {
    model.rod(Finish::Matte.of(WHITE), [0.0, foot, 0.0], [0.0, foot + 7.0, 0.0], [0.08, 0.05]);
    let hem = steps(0.0, 3.2, 8).map(|x| Vec3::new(x, foot + 5.0 - 0.1 * x, 0.25 * libm::sinf(x * 3.0)));
    pairs(hem).for_each(|(from, to)| {
        model.face(Finish::Cloth.of(ACCENTS[0]), [from, to, to + Vec3::Y * 1.9, from + Vec3::Y * 1.9])
    });
}

pub fn column(model: &mut Model, foot: [f32; 3], height: f32) {
    let radius = height * 0.05;
    let shaft = [[1.4, 0.0], [1.4, 0.04], [1.0, 0.05], [0.85, 0.93], [1.4, 0.97], [1.4, 1.0]];
    model.turned(Finish::Matte.of(WHITE), foot, 10, &shaft.map(|[r, y]| [r * radius, y * height]));
}

fn portico(model: &mut Model) {
    let white = Finish::Matte.of(WHITE);
    for step in steps(0.0, 1.0, 5) {
        model.cuboid(
            Finish::Matte.of(LIMESTONE),
            [0.0, 0.0, 1.0],
            [24.0 - 3.0 * step, 0.35 + 1.3 * step, 13.0 - 4.0 * step],
        );
    }
    steps(-9.0, 9.0, 5).for_each(|x| column(model, [x, 1.6, 4.2], 13.0));
    model.block(white, [-10.0, 14.5, -0.5], [10.0, 16.0, 5.2]);
    let roof = Roof {
        tiles: Finish::Matte.of(VERDIGRIS),
        wall: white,
        size: [6.0, 20.0],
        eaves: 15.95,
        rise: 4.2,
        hipped: false,
    };
    model.within(pose([0.0, 0.0, 2.4], FRAC_PI_2), |model| roof.draw(model));
    model.ball(Finish::Metal.of(GOLD), [0.0, 17.6, 5.2], [1.0; 2], 10);
}

fn dome(model: &mut Model, dice: &mut Dice) {
    let (stone, copper, gold) =
        (Finish::Matte.of(LIMESTONE).shade(1.1), Finish::Gloss.of(VERDIGRIS), Finish::Metal.of(GOLD));
    let drum = [
        [12.2, 0.0],
        [12.2, 1.6],
        [9.8, 1.6],
        [9.8, 10.0],
        [12.0, 10.0],
        [12.3, 11.2],
        [10.4, 11.2],
        [10.4, 13.4],
        [9.0, 13.4],
    ];
    model.turned(stone, Vec3::ZERO, 48, &drum);
    for frame in circle([0.0, 1.6, 0.0], 9.8, 20) {
        model.within(frame, |model| column(model, [1.75, 0.0, 1.3], 8.4));
        model.within(frame * at([0.0, 1.8, 0.0]), |model| {
            window(model, dice, Finish::Matte.of(WHITE), [1.4, 4.4], 0.04)
        });
    }
    let curve: Vec<[f32; 2]> =
        steps(0.0, 0.22, 10).map(around).map(|point| [10.0 * point.x, 13.3 - 12.5 * point.z]).collect();
    model.turned(copper, Vec3::ZERO, 48, &curve);
    for frame in circle(Vec3::ZERO, 0.0, 20) {
        let rib = pairs(curve.iter().map(|&[radius, y]| [0.0, y, radius]));
        model.within(frame, |model| rib.for_each(|(from, to)| model.rod(gold, from, to, [0.11; 2])));
    }
    model.drum(stone, [0.0, 25.2, 0.0], 2.6, 0.9);
    circle([0.0, 26.0, 0.0], 1.8, 8).for_each(|frame| model.within(frame, |model| column(model, [0.0; 3], 4.0)));
    model.turned(
        gold,
        [0.0, 30.0, 0.0],
        16,
        &[[0.0, 0.0], [2.4, 0.0], [2.0, 1.2], [0.9, 2.2], [0.25, 3.0], [0.0, 7.5]],
    );
    for corner in Rect::centred(22.6, 22.6).ring(0.0) {
        model.drum(stone, corner, 1.6, 3.0);
        model.ball(copper, corner.with_y(3.0), [1.55, 2.0], 12);
    }
}
