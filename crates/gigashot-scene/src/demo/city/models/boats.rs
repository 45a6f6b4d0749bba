//! Boats. Each floats with its waterline at zero.

use glam::{Vec3, vec3};

use super::palette::{ACCENTS, IRON, TIMBER, WHITE, WINDOW};
use crate::demo::kit::{Dice, Finish, Model, Paint, spaced, steps, trees::shrub};

/// A hull with a white rail and a planked deck, which lies 0.2 below `height`.
fn hull(model: &mut Model, paint: Paint, [length, beam, height]: [f32; 3]) {
    const OUTLINE: [[f32; 2]; 7] =
        [[-1.0, 0.62], [-0.75, 0.9], [-0.3, 1.0], [0.2, 0.97], [0.55, 0.75], [0.82, 0.38], [1.0, 0.02]];
    let ring = |inset: f32, y: f32| -> Vec<Vec3> {
        let side = |sign: f32| {
            OUTLINE.map(|[x, z]| vec3(x * (length / 2.0 - inset * 1.6), y, sign * z * (beam / 2.0 - inset)))
        };
        side(1.0).into_iter().chain(side(-1.0).into_iter().rev()).collect()
    };
    let (white, rail) = (Finish::Gloss.of(WHITE), 0.04 * beam + 0.05);
    model.band((paint.shade(0.6), &ring(beam * 0.12, -0.1)), (paint, &ring(0.0, height - 0.15)));
    model.band((white, &ring(0.0, height - 0.15)), (white, &ring(0.0, height)));
    model.band((white, &ring(0.0, height)), (white, &ring(rail, height)));
    model.band((white, &ring(rail, height)), (white.shade(0.6), &ring(rail, height - 0.2)));
    model.face(Finish::Planks.of(TIMBER).shade(1.5), ring(rail, height - 0.2));
}

fn cabin(model: &mut Model, roof: Paint, foot: Vec3, size: Vec3) {
    let white = Finish::Gloss.of(WHITE);
    model.cuboid(white, foot, size);
    let sill = foot + Vec3::Y * size.y * 0.48;
    for x in spaced(0.2 - size.x / 2.0, size.x / 2.0 - 0.2, 1.1) {
        model.cuboid(Finish::Glass.of(WINDOW), sill + Vec3::X * x, [0.8, size.y * 0.36, size.z + 0.05]);
    }
    model.cuboid(Finish::Glass.of(WINDOW), sill, [size.x + 0.05, size.y * 0.35, size.z * 0.8]);
    model.cuboid(roof, foot + Vec3::Y * (size.y - 0.02), [size.x + 0.3, 0.12, size.z + 0.3]);
}

/// Foam that spreads behind a moving boat.
fn wake(model: &mut Model, dice: &mut Dice, length: f32, beam: f32) {
    for fleck in 0..900 {
        let (age, side) = (dice.unit() * dice.unit().sqrt(), [-1.0, 1.0, 0.0][fleck % 3]);
        let start = if side == 0.0 { -0.5 } else { 0.42 } * length;
        let spread = side * (beam * 0.3 + age * length * 0.55)
            + dice.within(if side == 0.0 { beam * 0.3 } else { 0.2 } + age * 0.6);
        let middle = vec3(start - age * length * 2.2, 0.02 + fleck as f32 * 0.0001, spread);
        let size = (1.15 - age) * dice.between(0.1, 0.28) * beam.sqrt();
        let (along, across) = (vec3(size * 1.6, 0.0, -side * size * 0.4), Vec3::NEG_Z * size * 0.4);
        let foam = Finish::Matte.of(0xf2faf8).toward(Finish::Matte.of(0x62aab0), age * 1.3 + dice.unit() * 0.35);
        model.face(foam, [middle + along, middle + across, middle - along, middle - across]);
    }
}

pub fn rowing_boat(srgb: u32) -> Model {
    Model::new(|model| {
        hull(model, Finish::Gloss.of(srgb), [4.2, 1.5, 0.45]);
        [-0.9, 0.3].into_iter().for_each(|x| model.cuboid(Finish::Matte.of(srgb), [x, 0.3, 0.0], [0.3, 0.1, 1.25]));
        [-1.0, 1.0].into_iter().for_each(|z| {
            model.rod(Finish::Matte.of(TIMBER), [0.2, 0.65, z * 0.2], [-0.5, 0.0, z * 2.1], [0.03, 0.06])
        });
    })
}

/// Under sail, or moored with its sail furled.
pub fn yacht(dice: &mut Dice, is_sailing: bool) -> Model {
    Model::new(|model| {
        let (white, accent) = (Finish::Gloss.of(WHITE), Finish::Gloss.of(dice.pick(&ACCENTS)));
        hull(model, if dice.chance(0.5) { white } else { accent }, [9.5, 3.0, 0.95]);
        cabin(model, white, vec3(0.0, 0.7, 0.0), vec3(3.4, 0.75, 1.7));
        let (tack, head, clew) =
            (vec3(0.9, 2.1, 0.0), vec3(0.9, 12.0, 0.0), vec3(-3.8, 2.2, f32::from(is_sailing) * 1.5));
        model.rod(white, tack.with_y(0.7), head, [0.07, 0.05]);
        model.rod(accent, tack, clew, [0.14, 0.1]);
        [4.6, -4.6].into_iter().for_each(|x| model.rod(white, [x, 0.95, 0.0], head, [0.015; 2]));
        if is_sailing {
            sail(model, Finish::Cloth.of(WHITE), [tack, clew, head, head], Vec3::Z * 0.6);
            sail(
                model,
                accent.in_finish(Finish::Cloth),
                [vec3(4.6, 1.1, 0.0), vec3(0.8, 1.6, 1.4), head, head],
                Vec3::Z * 0.7,
            );
            wake(model, dice, 9.5, 2.0);
        }
    })
}

/// Cloth between four corners, the first two at its foot, that the wind fills.
fn sail(model: &mut Model, paint: Paint, [a, b, c, d]: [Vec3; 4], belly: Vec3) {
    let point = |u: f32, v: f32| a.lerp(b, u).lerp(d.lerp(c, u), v) + belly * 4.0 * u * (1.0 - u) * (1.0 - v * v);
    for (u, v) in steps(0.0, 0.75, 3).flat_map(|u| steps(0.0, 0.75, 3).map(move |v| (u, v))) {
        model.face(paint, [point(u, v), point(u + 0.25, v), point(u + 0.25, v + 0.25), point(u, v + 0.25)]);
    }
}

pub fn launch(dice: &mut Dice) -> Model {
    Model::new(|model| {
        hull(model, Finish::Gloss.of(0x9a5230), [8.0, 2.6, 0.8]);
        cabin(model, Finish::Gloss.of(dice.pick(&ACCENTS)), vec3(0.2, 0.55, 0.0), vec3(2.6, 1.3, 1.7));
        wake(model, dice, 8.0, 2.6);
    })
}

/// A sightseeing boat with seats on its roof.
pub fn ferry(dice: &mut Dice) -> Model {
    Model::new(|model| {
        hull(model, Finish::Gloss.of(0x27506f), [26.0, 6.0, 1.0]);
        cabin(model, Finish::Planks.of(0xe6cfa6), vec3(-2.0, 0.75, 0.0), vec3(16.0, 1.7, 4.4));
        cabin(model, Finish::Gloss.of(ACCENTS[0]), vec3(5.4, 0.7, 0.0), vec3(2.4, 2.9, 3.0));
        for (x, z) in spaced(-9.5, 3.0, 1.1).flat_map(|x| [-1.6, -0.9, 0.9, 1.6].map(|z| (x, z))) {
            model.cuboid(Finish::Gloss.of(ACCENTS[0]), [x, 2.5, z], [0.5, 0.4, 0.6]);
            if dice.chance(0.5) {
                model.ball(Finish::Matte.of(dice.pick(&ACCENTS[1..])), [x, 3.1, z], [0.22, 0.36], 5);
                model.ball(Finish::Matte.of(0xd9a074), [x, 3.55, z], [0.12; 2], 5);
            }
        }
        wake(model, dice, 26.0, 6.0);
    })
}

pub fn houseboat(dice: &mut Dice) -> Model {
    Model::new(|model| {
        hull(model, Finish::Gloss.of(dice.pick(&[IRON, 0x2f5d50, 0x7c2f2a, 0x27506f])), [19.0, 4.4, 1.1]);
        cabin(model, Finish::Matte.of(dice.pick(&ACCENTS)), vec3(-1.2, 0.85, 0.0), vec3(10.5, 1.6, 3.0));
        model.drum(Finish::Matte.of(IRON), [-4.0, 2.4, 0.6], 0.15, 1.0);
        [-0.7, 0.7].into_iter().for_each(|z| shrub(model, dice, [5.4, 0.9, z], 0.55));
    })
}

/// A three-masted barque under sail.
pub fn tall_ship(dice: &mut Dice) -> Model {
    Model::new(|model| {
        let (spar, canvas) = (Finish::Matte.of(TIMBER), Finish::Cloth.of(0xfaf1dc));
        hull(model, Finish::Gloss.of(0x23384a), [42.0, 8.4, 2.8]);
        cabin(model, Finish::Planks.of(TIMBER), vec3(-16.0, 2.5, 0.0), vec3(5.5, 1.9, 4.6));
        let bowsprit = vec3(29.0, 5.0, 0.0);
        model.rod(spar, [19.0, 2.7, 0.0], bowsprit, [0.25, 0.1]);
        for (x, height) in [(11.0, 26.0), (0.0, 30.0), (-10.5, 24.0)] {
            let top = vec3(x, height, 0.0);
            model.rod(spar, top.with_y(2.5), top, [0.32, 0.1]);
            model.face(Finish::Cloth.of(ACCENTS[0]), [top, top - Vec3::Y * 0.9, top + vec3(3.0, -0.4, 0.6)]);
            for (aft, side) in steps(0.5, 3.0, 3).flat_map(|aft| [(aft, -3.9), (aft, 3.9)]) {
                model.rod(Finish::Matte.of(IRON), [x - aft, 2.8, side], top.with_y(height * 0.8), [0.025; 2]);
            }
            let yard = |level: f32, side: f32| {
                top.with_y(5.0 + level * (height - 6.5))
                    + vec3(0.5, 0.0, 0.0)
                    + vec3(-0.8, 0.0, -0.6) * side * (7.0 - 4.0 * level)
            };
            for level in steps(0.0, 0.75, 3) {
                let (foot, head) = (level + 0.02, level + 0.25);
                model.rod(spar, yard(head, -1.05), yard(head, 1.05), [0.11; 2]);
                sail(
                    model,
                    canvas,
                    [yard(foot, -1.0), yard(foot, 1.0), yard(head, 1.0), yard(head, -1.0)],
                    vec3(0.7, 0.0, -0.9),
                );
            }
        }
        let head = vec3(11.5, 23.0, 0.0);
        sail(model, canvas, [bowsprit, vec3(17.0, 6.0, 1.5), head, head], Vec3::Z);
        wake(model, dice, 42.0, 6.0);
    })
}
