//! Walls with recessed windows, shop fronts, awnings and balconies.

use glam::vec3;

use super::palette::{ACCENTS, FLOWERS, IRON, WHITE, WINDOW};
use crate::demo::kit::{Dice, Finish, Model, Paint, Rect, at, pairs, spaced, steps};

const GROUND_FLOOR: f32 = 3.9;
const RECESS: f32 = 0.18;

/// How a building's walls look.
#[derive(Clone, Copy)]
pub struct Facade {
    pub wall: Paint,
    /// The wall of the ground floor.
    pub base: Paint,
    pub trim: Paint,
    /// Storeys above the ground floor.
    pub storeys: u32,
    pub storey_height: f32,
    pub bay: f32,
    pub window: [f32; 2],
    pub shutters: Option<Paint>,
    /// Every so many bays has balconies.
    pub balconies: Option<usize>,
    pub has_shop: bool,
}

impl Facade {
    pub fn plain(wall: Paint, storeys: u32) -> Self {
        Self {
            wall,
            base: wall.shade(0.85),
            trim: Finish::Matte.of(WHITE),
            storeys,
            storey_height: 3.0,
            bay: 2.7,
            window: [1.1, 1.65],
            shutters: None,
            balconies: None,
            has_shop: false,
        }
    }

    pub fn height(&self) -> f32 {
        GROUND_FLOOR + self.storeys as f32 * self.storey_height + 0.3
    }

    /// Draws four walls. A terraced building has blind sides and a plain back.
    pub fn enclose(&self, model: &mut Model, dice: &mut Dice, footprint: Rect, is_terraced: bool) {
        let back = Self { shutters: None, balconies: None, has_shop: false, bay: self.bay * 1.25, ..*self };
        for (index, side) in footprint.sides().into_iter().enumerate() {
            let half = side.length / 2.0;
            model.within(side.middle(), |model| match index {
                1 | 3 if is_terraced => model.panel(self.wall.shade(0.92), [-half, 0.0], [half, self.height()], 0.0),
                1 | 2 if is_terraced || self.has_shop => back.draw(model, dice, half),
                _ => self.draw(model, dice, half),
            });
        }
    }

    fn draw(&self, model: &mut Model, dice: &mut Dice, half: f32) {
        let bays: Vec<f32> = spaced(0.3 - half, half - 0.3, self.bay).collect();
        self.ground_floor(model, dice, half, &bays);
        let [width, height] = self.window;
        let sills: Vec<f32> = (0..self.storeys).map(|at| GROUND_FLOOR + 0.8 + at as f32 * self.storey_height).collect();
        pierce(model, self.wall, Rect::new([-half, half], [GROUND_FLOOR, self.height()]), &bays, &sills, self.window);
        for (bay, &x) in bays.iter().enumerate() {
            let has_balcony = self.balconies.is_some_and(|every| bay.min(bays.len() - 1 - bay) % every == 1 % every);
            for &sill in &sills {
                model.within(at([x, sill, 0.0]), |model| {
                    window(model, dice, self.trim, self.window, -RECESS);
                    match has_balcony {
                        true => balcony(model, dice, self.trim, width / 2.0 + 0.5),
                        false => self.dress(model, dice, width / 2.0, height),
                    }
                });
            }
        }
        ledge(model, self.trim, half, [GROUND_FLOOR - 0.12, GROUND_FLOOR + 0.1], 0.1);
        ledge(model, self.trim, half, [self.height() - 0.4, self.height() - 0.02], 0.2);
    }

    fn dress(&self, model: &mut Model, dice: &mut Dice, half: f32, height: f32) {
        ledge(model, self.trim, half + 0.12, [-0.12, 0.01], 0.12);
        match self.shutters {
            Some(paint) => [-half * 1.9, half]
                .into_iter()
                .for_each(|x| model.panel(paint, [x, 0.0], [x + half * 0.9, height], 0.05)),
            None => model.panel(self.trim, [-half - 0.12, height], [half + 0.12, height + 0.22], 0.04),
        }
        if self.shutters.is_some() && dice.chance(0.3) {
            ledge(model, Finish::Matte.of(0x567d38), half, [0.02, 0.2], 0.26);
            for x in spaced(-half, half, 0.3) {
                let foot = [x, 0.15, dice.between(0.12, 0.26)];
                model.faceted(Finish::Matte.of(dice.pick(&FLOWERS[..2])), foot, 3, &[[0.1, 0.0], [0.0, 0.22]]);
            }
        }
    }

    fn ground_floor(&self, model: &mut Model, dice: &mut Dice, half: f32, bays: &[f32]) {
        let (size, sill) = if self.has_shop { ([self.bay * 0.68, 2.5], 0.45) } else { ([self.window[0], 1.8], 1.1) };
        pierce(model, self.base, Rect::new([-half, half], [0.0, GROUND_FLOOR]), bays, &[sill], size);
        let (accent, door) = (Finish::Matte.of(dice.pick(&ACCENTS)), dice.below(bays.len()));
        let stripe = if dice.chance(0.6) { Finish::Matte.of(WHITE) } else { accent };
        let (frame, has_awning) = (if self.has_shop { accent.shade(0.5) } else { self.trim }, dice.chance(0.75));
        for (bay, &x) in bays.iter().enumerate() {
            model.within(at([x, sill, 0.0]), |model| window(model, dice, frame, size, -RECESS));
            if bay == door {
                let reach = size[0] / 2.0;
                model.panel(self.trim, [x - reach - 0.18, 0.0], [x + reach + 0.18, 3.1], 0.03);
                model.panel(accent.shade(0.55), [x - reach, 0.2], [x + reach, 2.5], 0.05);
                model.panel(Finish::Glass.of(WINDOW), [x - reach, 2.58], [x + reach, 2.92], 0.05);
            } else if self.has_shop && has_awning {
                awning(model, [accent, stripe], [x - self.bay * 0.44, x + self.bay * 0.44]);
            }
        }
    }
}

/// A wall with an opening for each bay and sill, as one grid so that no crack can show.
fn pierce(model: &mut Model, paint: Paint, wall: Rect, bays: &[f32], sills: &[f32], [width, height]: [f32; 2]) {
    let xs = [wall.min.x]
        .into_iter()
        .chain(bays.iter().flat_map(|x| [x - width / 2.0, x + width / 2.0]))
        .chain([wall.max.x]);
    let ys = [wall.min.y].into_iter().chain(sills.iter().flat_map(|&y| [y, y + height])).chain([wall.max.y]);
    for (column, (left, right)) in pairs(xs).enumerate() {
        for (row, (bottom, top)) in pairs(ys.clone()).enumerate() {
            if column % 2 == 0 || row % 2 == 0 {
                model.panel(paint, [left, bottom], [right, top], 0.0);
            } else {
                let ring =
                    |z: f32| [[left, bottom], [right, bottom], [right, top], [left, top]].map(|[x, y]| vec3(x, y, z));
                model.band((paint, &ring(0.0)), (paint.shade(0.7), &ring(-RECESS)));
            }
        }
    }
}

/// Four panes in a frame that stands on the origin. Some mirror the sky, and some have their blinds down.
pub fn window(model: &mut Model, dice: &mut Dice, frame: Paint, [width, height]: [f32; 2], z: f32) {
    let (half, bar, transom) = (width / 2.0, 0.04, height * 0.68);
    model.panel(frame, [-half, 0.0], [half, height], z);
    let glass = Finish::Glass
        .of(WINDOW)
        .toward(Finish::Glass.of(0x8fb4cc), dice.between(-0.5, 0.5))
        .shade(dice.between(0.6, 1.1));
    let upper = if dice.chance(0.25) { Finish::Glass.of(0xe6d5b0) } else { glass.shade(1.3) };
    for (left, right) in [(2.0 * bar - half, -bar), (bar, half - 2.0 * bar)] {
        model.panel(glass, [left, 2.0 * bar], [right, transom - bar], z + 0.02);
        model.panel(upper, [left, transom + bar], [right, height - 2.0 * bar], z + 0.02);
    }
}

/// A shelf that sticks out of the wall.
fn ledge(model: &mut Model, paint: Paint, half: f32, [bottom, top]: [f32; 2], reach: f32) {
    let edge = Rect::new([0.01 - half, half - 0.01], [-0.01, reach]);
    model.face(paint, edge.ring(top));
    for (from, to) in pairs([3, 0, 1, 2].map(|corner| edge.ring(bottom)[corner]).into_iter()) {
        model.face(paint, [from, to, to.with_y(top), from.with_y(top)]);
    }
}

fn balcony(model: &mut Model, dice: &mut Dice, floor: Paint, half: f32) {
    let iron = Finish::Cloth.of(IRON);
    model.block(floor, [-half, -0.35, -0.01], [half, -0.2, 0.95]);
    let [front, right, _, left] = Rect::new([0.04 - half, half - 0.04], [0.0, 0.9]).sides();
    for side in [front, right, left] {
        model.within(side.frame(0.0), |model| {
            model.panel(iron, [0.0, 0.68], [side.length, 0.75], 0.0);
            spaced(0.0, side.length, 0.3).for_each(|x| model.panel(iron, [x - 0.025, -0.2], [x + 0.025, 0.68], 0.0));
        });
    }
    if dice.chance(0.35) {
        model.ball(Finish::Matte.of(0x5c8a3a), [dice.pick(&[-0.7, 0.7]) * half, 0.3, 0.55], [0.32, 0.5], 5);
    }
}

fn awning(model: &mut Model, stripes: [Paint; 2], [left, right]: [f32; 2]) {
    for (index, (from, to)) in pairs(steps(left, right, 7)).enumerate() {
        let cloth = stripes[index % 2].in_finish(Finish::Cloth);
        model.face(cloth, [[from, 2.75, 1.35], [to, 2.75, 1.35], [to, 3.45, 0.0], [from, 3.45, 0.0]]);
        model.panel(cloth, [from, 2.55], [to, 2.75], 1.35);
    }
}
