//! The towers behind the harbour.

use glam::Vec3;

use super::{
    facade::Facade,
    flats::terrace,
    palette::{GOLD, LIMESTONE, VERDIGRIS, WHITE},
};
use crate::demo::kit::{
    Dice, Finish, Model, Paint, Rect, around, at, pairs, pose, raised, spaced, steps, trees::shrub,
};

const STOREY: f32 = 3.6;

/// One pane of a curtain wall. Higher ones mirror more sky.
fn pane(dice: &mut Dice, [low, high]: [u32; 2], rise: f32) -> Paint {
    Finish::Glass.of(low).toward(Finish::Glass.of(high), rise + dice.within(0.12)).shade(dice.between(0.85, 1.1))
}

/// A round glass tower that swells and tapers, in a white lattice.
pub fn spindle(dice: &mut Dice) -> Model {
    const STOREYS: u32 = 26;
    const PANES: u32 = 36;
    let white = Finish::Gloss.of(WHITE);
    let point = |storey: u32, pane: u32| {
        let swell = (storey as f32 / STOREYS as f32 - 0.3) / 0.71;
        around((pane % PANES) as f32 / PANES as f32) * 13.5 * (1.0 - swell * swell).sqrt()
            + Vec3::Y * storey as f32 * STOREY
    };
    Model::new(|model| {
        for (storey, at) in (0..STOREYS).flat_map(|storey| (0..PANES).map(move |at| (storey, at))) {
            let [a, b, c, d] =
                [point(storey, at), point(storey, at + 1), point(storey + 1, at + 1), point(storey + 1, at)];
            model.face(pane(dice, [0x3f7f98, 0xb5dfe6], storey as f32 / STOREYS as f32), [a, b, c, d]);
            model.rod(white.shade(0.7), a, b, [0.08; 2]);
            if (at + storey) % 4 == 0 {
                model.rod(white, b, d, [0.2; 2]);
            }
            if (at + 3 * storey) % 4 == 1 {
                model.rod(white, a, c, [0.2; 2]);
            }
        }
        model.turned(
            white,
            [0.0, STOREYS as f32 * STOREY - 0.1, 0.0],
            18,
            &[[2.6, 0.0], [1.6, 1.2], [0.25, 1.8], [0.0, 9.0]],
        );
    })
}

/// A stone tower that steps back to a copper crown.
pub fn ziggurat(dice: &mut Dice) -> Model {
    let (mut model, mut foot) = (Model::default(), 0.0);
    let stone = Finish::Stone.of(0xf0d9b5);
    for (side, storeys) in [(26.0, 5), (20.0, 8), (14.5, 3), (9.0, 1)] {
        let facade = Facade { base: stone, bay: 2.75, window: [1.4, 1.9], ..Facade::plain(stone, storeys) };
        let footprint = Rect::centred(side, side);
        model.within(at([0.0, foot, 0.0]), |model| {
            facade.enclose(model, dice, footprint, false);
            model.cuboid(
                Finish::Paving.of(LIMESTONE),
                [0.0, facade.height() - 0.1, 0.0],
                [side + 0.5, 0.5, side + 0.5],
            );
            for wall in footprint.sides() {
                for along in steps(0.3, side - 0.3, ((side - 0.6) / facade.bay).round() as u32) {
                    model.within(wall.frame(along), |model| {
                        model.cuboid(stone, Vec3::ZERO, [0.5, facade.height() + 1.3, 0.7])
                    });
                }
            }
        });
        foot += facade.height();
    }
    model.faceted(Finish::Gloss.of(VERDIGRIS), [0.0, foot, 0.0], 4, &[[4.2, 0.0], [3.4, 3.0], [0.7, 9.0], [0.0, 9.1]]);
    model.rod(Finish::Metal.of(GOLD), [0.0, foot + 8.5, 0.0], [0.0, foot + 17.0, 0.0], [0.4, 0.03]);
    model
}

/// Glass storeys between white slabs. Each is turned by `twist` against the last, and may carry planting.
pub fn stack(dice: &mut Dice, storeys: u32, twist: f32, glass: [u32; 2], planted: f32) -> Model {
    let (footprint, white) = (Rect::centred(18.0, 18.0), Finish::Matte.of(WHITE));
    Model::new(|model| {
        for storey in 0..storeys {
            model.within(pose([0.0, storey as f32 * STOREY, 0.0], twist * storey as f32), |model| {
                model.cuboid(white, [0.0, STOREY - 0.55, 0.0], [21.0, 0.6, 21.0]);
                for side in footprint.sides() {
                    model.within(side.frame(0.0), |model| {
                        for (left, right) in pairs(steps(0.0, side.length, 9)) {
                            model.panel(white.shade(0.5), [left, 0.0], [left + 0.14, STOREY], 0.0);
                            model.panel(
                                pane(dice, glass, storey as f32 / storeys as f32),
                                [left + 0.14, 0.0],
                                [right, STOREY],
                                0.0,
                            );
                        }
                    });
                    for along in spaced(0.0, side.length, 3.0) {
                        if dice.chance(planted) {
                            shrub(model, dice, raised(side.point(along, 1.1), 0.0), 1.05);
                        }
                    }
                }
            });
        }
        let top = pose([0.0, storeys as f32 * STOREY, 0.0], twist * (storeys - 1) as f32);
        model.within(top, |model| terrace(model, dice, footprint, white));
    })
}
