//! People, and the small things of streets and squares.

use glam::Vec3;

use super::palette::{ACCENTS, FLOWERS, GOLD, IRON, LIMESTONE, TIMBER, VERDIGRIS, WHITE};
use crate::demo::kit::{Dice, Finish, Model, Paint, Rect, around, circle, pairs, spaced, steps};

/// Somebody who walks along +X.
pub fn person(dice: &mut Dice) -> Model {
    let top = Finish::Matte.of(if dice.chance(0.3) { WHITE } else { dice.pick(&ACCENTS) });
    let legs = Finish::Matte.of(dice.pick(&[0x2f3f5c, 0x33302f, 0xb8a583, 0x4a6a8f]));
    let skin = Finish::Matte.of(dice.pick(&[0xf0c5a0, 0xd9a074, 0xa46c48, 0x6f4630]));
    let hair = Finish::Matte.of(dice.pick(&[0x2a211c, 0x5c3a22, 0xc9a35a, 0xbdbdbd]));
    let stride = dice.within(0.3);
    Model::new(|model| {
        for side in [-1.0, 1.0] {
            model.rod(legs, [side * stride, 0.0, side * 0.1], [0.0, 0.92, side * 0.09], [0.055, 0.085]);
            model.rod(top, [-side * stride * 0.7, 0.85, side * 0.28], [0.0, 1.42, side * 0.22], [0.04, 0.055]);
        }
        let hem = if dice.chance(0.3) { [0.26, 0.55] } else { [0.16, 0.88] };
        model.faceted(top, Vec3::ZERO, 6, &[hem, [0.15, 1.1], [0.2, 1.42], [0.0, 1.52]]);
        model.ball(skin, [0.02, 1.62, 0.0], [0.11, 0.13], 5);
        model.ball(hair, [-0.02, 1.68, 0.0], [0.125, 0.11], 5);
    })
}

pub fn lamp() -> Model {
    Model::new(|model| {
        let iron = Finish::Gloss.of(IRON);
        model.faceted(iron, Vec3::ZERO, 5, &[[0.16, 0.0], [0.07, 0.9], [0.05, 4.2]]);
        model.faceted(Finish::Gloss.of(0xfff0c0), [0.0, 4.2, 0.0], 4, &[[0.1, 0.0], [0.22, 0.5]]);
        model.faceted(iron, [0.0, 4.7, 0.0], 4, &[[0.0, 0.0], [0.28, 0.0], [0.0, 0.32]]);
    })
}

pub fn traffic_light() -> Model {
    Model::new(|model| {
        model.rod(Finish::Gloss.of(IRON), Vec3::ZERO, [0.0, 2.6, 0.0], [0.06; 2]);
        model.cuboid(Finish::Gloss.of(IRON), [0.0, 2.5, 0.0], [0.3, 1.0, 0.34]);
        for (srgb, height) in [(0x3fd07a, 2.6), (0x8a6a20, 2.9), (0x8a2a20, 3.2)] {
            model.cuboid(Finish::Glow.of(srgb), [0.0, height, 0.0], [0.34, 0.2, 0.2]);
        }
    })
}

pub fn bench() -> Model {
    Model::new(|model| {
        let wood = Finish::Matte.of(TIMBER);
        model.cuboid(wood, [0.0, 0.42, 0.0], [1.8, 0.06, 0.5]);
        model.cuboid(wood, [0.0, 0.58, -0.26], [1.8, 0.32, 0.06]);
        [-0.75, 0.75]
            .into_iter()
            .for_each(|x| model.cuboid(Finish::Matte.of(IRON), [x, 0.0, -0.04], [0.08, 0.6, 0.46]));
    })
}

/// A café table with chairs, in the shade.
pub fn parasol(model: &mut Model, cloth: Paint) {
    let white = Finish::Matte.of(WHITE);
    model.rod(white, Vec3::ZERO, [0.0, 2.75, 0.0], [0.03; 2]);
    for (index, (from, to)) in pairs(steps(0.0, 1.0, 8)).enumerate() {
        let [from, to] = [from, to].map(|turns| around(turns) * 1.4 + Vec3::Y * 2.15);
        model.face(if index % 2 == 0 { cloth } else { white.in_finish(Finish::Cloth) }, [from, to, Vec3::Y * 2.65]);
    }
    model.faceted(white, [0.0, 0.7, 0.0], 8, &[[0.5, 0.0], [0.5, 0.05], [0.0, 0.05]]);
    for frame in circle(Vec3::ZERO, 0.9, 3) {
        model.within(frame, |model| {
            model.cuboid(Finish::Matte.of(TIMBER), Vec3::ZERO, [0.4, 0.45, 0.4]);
            model.panel(Finish::Cloth.of(TIMBER), [-0.2, 0.45], [0.2, 0.9], 0.2);
        });
    }
}

/// A market stall under a striped roof.
pub fn stall(dice: &mut Dice, srgb: u32) -> Model {
    Model::new(|model| {
        let wood = Finish::Matte.of(TIMBER);
        for (index, (from, to)) in pairs(steps(-1.9, 1.9, 9)).enumerate() {
            let cloth = Finish::Cloth.of(if index % 2 == 0 { srgb } else { WHITE });
            for z in [-1.3, 1.3] {
                model.face(cloth, [[from, 2.3, z], [to, 2.3, z], [to, 3.0, 0.0], [from, 3.0, 0.0]]);
                model.panel(cloth, [from, 2.08], [to, 2.3], z);
            }
        }
        Rect::centred(3.6, 2.4)
            .ring(0.0)
            .into_iter()
            .for_each(|foot| model.rod(wood, foot, foot.with_y(2.3), [0.04; 2]));
        model.cuboid(wood, [0.0, 0.0, 1.1], [3.4, 0.8, 1.2]);
        for x in spaced(-1.7, 1.7, 0.56) {
            model.cuboid(
                Finish::Matte.of(dice.pick(&[0xe0483e, 0xf0a030, 0x7fb040, FLOWERS[2]])),
                [x, 0.75, 1.3],
                [0.46, 0.22, 0.7],
            );
        }
    })
}

pub fn fountain() -> Model {
    Model::new(|model| {
        let (stone, water, spray) =
            (Finish::Matte.of(LIMESTONE), Finish::Gloss.of(0x62b8c0), Finish::Matte.of(0xeef8fa));
        model.turned(
            stone,
            Vec3::ZERO,
            28,
            &[[5.2, 0.0], [5.2, 0.3], [4.7, 0.3], [4.7, 0.85], [4.3, 0.85], [4.3, 0.3]],
        );
        model.drum(water, Vec3::ZERO, 4.4, 0.6);
        model.turned(
            stone,
            Vec3::ZERO,
            16,
            &[[0.9, 0.5], [0.45, 1.9], [2.0, 2.5], [2.0, 2.7], [0.4, 2.6], [0.25, 4.0]],
        );
        model.drum(water, [0.0, 2.55, 0.0], 1.8, 0.17);
        model.ball(Finish::Metal.of(GOLD), [0.0, 4.3, 0.0], [0.45; 2], 8);
        for frame in circle(Vec3::ZERO, 1.9, 12) {
            let jet = steps(0.0, 1.0, 4).map(|time| [0.0, 2.7 + 1.6 * time - 3.7 * time * time, 1.6 * time]);
            model.within(frame, |model| pairs(jet).for_each(|(from, to)| model.rod(spray, from, to, [0.045; 2])));
        }
    })
}

/// A bronze figure on a pedestal.
pub fn statue() -> Model {
    Model::new(|model| {
        let bronze = Finish::Gloss.of(VERDIGRIS).shade(0.6);
        let pedestal = [[0.8, 0.0], [0.8, 0.4], [0.6, 0.5], [0.6, 2.0], [0.78, 2.15], [0.78, 2.35], [0.0, 2.35]];
        model.faceted(Finish::Matte.of(LIMESTONE), Vec3::ZERO, 4, &pedestal);
        model.turned(bronze, [0.0, 2.3, 0.0], 7, &[[0.5, 0.0], [0.3, 1.3], [0.42, 1.9], [0.1, 2.15]]);
        model.ball(bronze, [0.0, 4.62, 0.0], [0.2, 0.24], 6);
        model.rod(bronze, [0.0, 4.15, 0.36], [0.35, 3.6, 0.5], [0.11, 0.07]);
        model.rod(bronze, [0.35, 2.3, 0.5], [0.35, 5.0, 0.5], [0.04; 2]);
        model.ball(Finish::Metal.of(GOLD), [0.35, 5.1, 0.5], [0.14; 2], 6);
    })
}

/// A round bed of flowers.
pub fn flower_bed(dice: &mut Dice, srgb: u32) -> Model {
    Model::new(|model| {
        model.drum(Finish::Matte.of(0x4d7a3a), Vec3::ZERO, 2.4, 0.25);
        for flower in 0..110 {
            let foot = around(flower as f32 * 0.382) * (flower as f32 / 110.0).sqrt() * 2.2 + Vec3::Y * 0.25;
            let paint = Finish::Matte.of(if flower < 22 { WHITE } else { srgb }).shade(dice.between(0.75, 1.1));
            model.faceted(paint, foot, 3, &[[0.15, 0.0], [0.0, dice.between(0.2, 0.35)]]);
        }
    })
}
