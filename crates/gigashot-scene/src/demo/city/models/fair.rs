//! The park's amusements.

use glam::{Vec3, vec3};

use super::{
    palace::column,
    palette::{ACCENTS, GOLD, LIMESTONE, VERDIGRIS, WHITE, WINDOW},
};
use crate::demo::kit::{Finish, Model, around, circle, pairs, steps};

/// A Ferris wheel that turns about Z.
pub fn wheel() -> Model {
    const CABINS: u32 = 21;
    const RADIUS: f32 = 21.0;
    let (white, hub) = (Finish::Gloss.of(WHITE), Vec3::Y * (RADIUS + 4.5));
    let rim = |turns: f32, radius: f32, z: f32| hub + vec3(around(turns).x * radius, around(turns).z * radius, z);
    Model::new(|model| {
        model.cuboid(Finish::Planks.of(0xd9b98a), Vec3::ZERO, [26.0, 0.7, 13.0]);
        model.rod(Finish::Gloss.of(ACCENTS[0]), hub - Vec3::Z * 2.6, hub + Vec3::Z * 2.6, [0.9; 2]);
        for side in [-1.0, 1.0] {
            model.ball(Finish::Metal.of(GOLD), hub + Vec3::Z * side * 2.6, [1.2; 2], 10);
            [-11.0, 11.0]
                .into_iter()
                .for_each(|x| model.rod(white, [x, 0.0, side * 5.5], hub + Vec3::Z * side * 2.2, [0.5, 0.35]));
        }
        for (index, (from, to)) in pairs(steps(0.0, 1.0, CABINS)).enumerate() {
            let middle = from.midpoint(to);
            for z in [-1.2, 1.2] {
                model.rod(white, hub + Vec3::Z * z * 1.6, rim(from, RADIUS, z), [0.1; 2]);
                for end in [from, to] {
                    model.rod(white, rim(end, RADIUS, z), rim(middle, RADIUS, z), [0.17; 2]);
                    model.rod(white, rim(end, RADIUS, z), rim(middle, RADIUS - 3.0, z), [0.08; 2]);
                    model.rod(white, rim(end, RADIUS - 3.0, z), rim(middle, RADIUS - 3.0, z), [0.11; 2]);
                }
            }
            model.rod(white, rim(from, RADIUS, -1.2), rim(from, RADIUS, 1.2), [0.1; 2]);
            let (paint, pivot) = (Finish::Gloss.of(ACCENTS[index % ACCENTS.len()]), rim(from, RADIUS, 0.0));
            model.faceted(paint, pivot, 8, &[[0.0, -2.9], [0.8, -2.9], [1.05, -1.8]]);
            model.faceted(Finish::Glass.of(WINDOW).shade(2.0), pivot, 8, &[[1.05, -1.8], [1.0, -0.9]]);
            model.faceted(paint, pivot, 8, &[[1.0, -0.9], [1.15, -0.9], [0.0, 0.0]]);
        }
    })
}

/// A roundabout under a striped tent.
pub fn carousel() -> Model {
    Model::new(|model| {
        model.drum(Finish::Planks.of(0xd9b98a), Vec3::ZERO, 5.6, 0.5);
        model.drum(Finish::Gloss.of(ACCENTS[1]), Vec3::ZERO, 1.4, 4.0);
        for (index, (from, to)) in pairs(steps(0.0, 1.0, 20)).enumerate() {
            let cloth = Finish::Cloth.of(if index % 2 == 0 { ACCENTS[0] } else { WHITE });
            let [from, to] = [from, to].map(|turns| around(turns) * 6.0 + Vec3::Y * 4.0);
            model.face(cloth, [from, to, Vec3::Y * 7.2]);
            model.face(cloth, [from.with_y(3.4), to.with_y(3.4), to, from]);
        }
        for frame in circle(Vec3::ZERO, 4.8, 12) {
            model.within(frame, |model| {
                model.rod(Finish::Metal.of(GOLD), Vec3::ZERO, Vec3::Y * 4.0, [0.05; 2]);
                model.cuboid(Finish::Gloss.of(WHITE), [0.0, 1.2, 0.0], [1.2, 0.45, 0.35]);
                model.rod(Finish::Gloss.of(WHITE), [0.45, 1.4, 0.0], [0.8, 2.1, 0.0], [0.18, 0.12]);
            });
        }
        model.ball(Finish::Metal.of(GOLD), [0.0, 7.3, 0.0], [0.35; 2], 8);
    })
}

/// A ring of columns under a small dome.
pub fn temple() -> Model {
    Model::new(|model| {
        model.drum(Finish::Matte.of(LIMESTONE), Vec3::ZERO, 4.4, 0.6);
        circle([0.0, 0.6, 0.0], 3.2, 8).for_each(|frame| model.within(frame, |model| column(model, [0.0; 3], 4.6)));
        model.turned(Finish::Matte.of(WHITE), [0.0, 5.2, 0.0], 24, &[[0.0, 0.0], [3.7, 0.0], [3.9, 0.8], [3.0, 0.8]]);
        let dome = [[3.4, 0.0], [3.1, 1.2], [2.2, 2.3], [1.0, 2.9], [0.15, 3.1], [0.0, 4.4]];
        model.turned(Finish::Gloss.of(VERDIGRIS), [0.0, 5.95, 0.0], 24, &dome);
    })
}
