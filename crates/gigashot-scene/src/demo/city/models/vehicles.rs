//! Cars, vans, buses and trams.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::palette::{IRON, WHITE, WINDOW};
use crate::demo::kit::{Finish, Model, at, spaced};

pub const COLOURS: [u32; 11] =
    [0xf2f0ea, 0xc93a30, 0x2f5f8f, 0xf0bb35, 0x30363c, 0xb9c0c6, 0x4f9a94, 0xf2f0ea, 0x8fb8d8, 0xe07b3c, 0x7c848c];

/// A car whose roof reaches back to `tail`: about -1 for a saloon, and -1.7 for an estate.
pub fn car(srgb: u32, tail: f32) -> Model {
    Model::new(|model| {
        let body = Finish::Gloss.of(srgb);
        let side = [[-2.0, 0.25], [2.0, 0.25], [2.1, 0.55], [1.95, 0.78], [1.0, 0.92], [-1.95, 0.92], [-2.1, 0.6]];
        model.prism(body, &side, [-0.86, 0.86]);
        let cabin = [[(tail - 0.55).max(-1.95), 0.9], [1.0, 0.9], [0.35, 1.4], [tail, 1.4]];
        model.prism(Finish::Glass.of(WINDOW), &cabin, [-0.76, 0.76]);
        model.block(body, [tail - 0.04, 1.38, -0.78], [0.38, 1.46, 0.78]);
        model.cuboid(body, [-0.3, 0.9, 0.0], [0.12, 0.5, 1.55]);
        running_gear(model, [2.06, 0.86], 1.3, 0.33);
    })
}

pub fn van(srgb: u32) -> Model {
    Model::new(|model| {
        let side = [[-2.4, 0.3], [2.4, 0.3], [2.4, 1.05], [1.9, 1.25], [1.4, 2.1], [-2.4, 2.1]];
        model.prism(Finish::Gloss.of(WHITE), &side, [-0.95, 0.95]);
        model.prism(Finish::Glass.of(WINDOW), &[[0.7, 1.3], [1.91, 1.3], [1.53, 1.95], [0.7, 1.95]], [-0.97, 0.97]);
        model.block(Finish::Gloss.of(srgb), [-2.2, 1.0, -0.97], [0.4, 1.8, 0.97]);
        running_gear(model, [2.4, 0.95], 1.5, 0.36);
    })
}

pub fn bus() -> Model {
    Model::new(|model| {
        coach(model, 0xcf3f32, 5.2);
        running_gear(model, [5.2, 1.2], 3.2, 0.48);
    })
}

pub fn tram() -> Model {
    Model::new(|model| {
        let iron = Finish::Matte.of(IRON);
        [-8.5, 0.0, 8.5]
            .into_iter()
            .for_each(|x| model.within(at([x, 0.0, 0.0]), |model| coach(model, 0xf2b92e, 4.05)));
        model.cuboid(iron, [0.0, 0.05, 0.0], [24.0, 2.6, 1.9]);
        model.rod(iron, [0.0, 3.2, 0.0], [1.0, 4.0, 0.0], [0.04; 2]);
        model.rod(iron, [1.0, 4.0, 0.0], [0.0, 4.8, 0.0], [0.04; 2]);
        model.rod(iron, [0.0, 4.8, -0.7], [0.0, 4.8, 0.7], [0.04; 2]);
    })
}

fn coach(model: &mut Model, srgb: u32, half: f32) {
    let (body, roof) = (Finish::Gloss.of(srgb), Finish::Gloss.of(WHITE));
    model.block(body, [-half, 0.3, -1.2], [half, 1.5, 1.2]);
    model.block(Finish::Glass.of(WINDOW), [0.04 - half, 1.4, -1.16], [half - 0.04, 2.6, 1.16]);
    spaced(-half, half, 1.4).for_each(|x| model.cuboid(body, [x, 1.45, 0.0], [0.14, 1.1, 2.38]));
    model.block(body, [-half, 2.5, -1.2], [half, 2.85, 1.2]);
    model.block(roof, [0.3 - half, 2.8, -0.95], [half - 0.3, 3.0, 0.95]);
    [-0.45, 0.45].into_iter().for_each(|x| model.cuboid(roof.shade(0.6), [x * half, 2.95, 0.0], [1.6, 0.28, 1.3]));
}

/// Wheels and lights.
fn running_gear(model: &mut Model, [half_length, half_width]: [f32; 2], axle: f32, radius: f32) {
    for side in [-1.0, 1.0] {
        for x in [-axle, axle] {
            let hub = at([x, radius, side * (half_width - 0.2)]) * Affine3A::from_rotation_x(side * FRAC_PI_2);
            model.within(hub, |model| {
                model.faceted(
                    Finish::Matte.of(0x222426),
                    Vec3::ZERO,
                    8,
                    &[[radius, 0.0], [radius, 0.24], [radius * 0.55, 0.24]],
                );
                model.faceted(Finish::Matte.of(0xc4c8cc), Vec3::ZERO, 8, &[[radius * 0.55, 0.24], [0.0, 0.26]]);
            });
        }
        for (end, srgb) in [(1.0, 0xfff6d8), (-1.0, 0xc02820)] {
            model.cuboid(
                Finish::Gloss.of(srgb),
                [end * half_length, 0.58, side * (half_width - 0.25)],
                [0.12, 0.15, 0.34],
            );
        }
    }
}
