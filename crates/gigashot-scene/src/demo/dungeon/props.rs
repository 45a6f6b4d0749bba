//! Furniture. Each piece stands on the origin and faces +Z.

use glam::Vec3;

use crate::demo::kit::{Dice, Finish, Model, Rect, around, spaced};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thing {
    Barrel,
    Bed,
    Bookcase,
    Brazier,
    Chest,
    Cot,
    Crate,
    Hoard,
    Pew,
    Pillar,
    Pool,
    Rack,
    Rug,
    Table,
    Throne,
    Tomb,
    Well,
}

const CRIMSON: u32 = 0xb23a3c;
const BOOKS: [u32; 4] = [CRIMSON, 0x3f6fb0, 0x4f8a5a, 0xd9b25a];

impl Thing {
    pub fn draw(self, model: &mut Model) {
        let (wood, stone, iron) = (Finish::Planks.of(0xa2703f), Finish::Matte.of(0x9aa0a4), Finish::Metal.of(0x6a7076));
        let (gold, cloth, water) = (Finish::Gloss.of(0xf5c542), Finish::Matte.of(CRIMSON), Finish::Gloss.of(0x4a9db4));
        let (origin, dice) = (Vec3::ZERO, &mut Dice(self as u64));
        let ring =
            |outer: f32, inner: f32, top: f32| [[inner, 0.0], [outer, 0.0], [outer, top], [inner, top], [inner, 0.0]];
        match self {
            Self::Barrel => {
                let staves =
                    [[0.0, 0.0], [0.36, 0.0], [0.46, 0.55], [0.36, 1.1], [0.31, 1.1], [0.31, 1.04], [0.0, 1.04]];
                model.turned(wood, origin, 12, &staves);
                [0.25, 0.78].into_iter().for_each(|y| model.turned(iron, [0.0, y, 0.0], 12, &ring(0.44, 0.3, 0.07)));
            }
            Self::Bed | Self::Cot => {
                let (width, blanket) =
                    if self == Self::Bed { (2.0, cloth) } else { (0.95, Finish::Matte.of(0x7f94a6)) };
                model.cuboid(wood, origin, [width, 0.35, 2.2]);
                model.cuboid(wood, [0.0, 0.0, -1.1], [width + 0.1, 0.5 + width * 0.4, 0.1]);
                model.cuboid(blanket, [0.0, 0.3, 0.25], [width - 0.08, 0.22, 1.6]);
                model.cuboid(Finish::Matte.of(0xf4eee0), [0.0, 0.3, -0.8], [width - 0.25, 0.26, 0.4]);
            }
            Self::Bookcase => {
                model.cuboid(wood, [0.0, 0.0, -0.25], [2.2, 1.8, 0.4]);
                for (x, y) in spaced(-1.0, 1.0, 0.13).flat_map(|x| [0.15, 0.7, 1.25].map(|y| (x, y))) {
                    model.cuboid(
                        Finish::Matte.of(dice.pick(&BOOKS)),
                        [x, y, 0.0],
                        [0.11, dice.between(0.28, 0.42), 0.25],
                    );
                }
            }
            Self::Brazier => {
                model.turned(
                    iron,
                    origin,
                    10,
                    &[[0.0, 0.0], [0.25, 0.0], [0.06, 0.15], [0.06, 0.8], [0.36, 1.05], [0.0, 1.0]],
                );
                model.faceted(Finish::Glow.of(0xff8a2a), [0.0, 1.0, 0.0], 6, &[[0.0, 0.0], [0.25, 0.12], [0.0, 0.45]]);
                model.faceted(Finish::Glow.of(0xffd95a), [0.0, 1.2, 0.0], 5, &[[0.0, 0.0], [0.12, 0.1], [0.0, 0.5]]);
            }
            Self::Chest => {
                model.cuboid(wood.shade(0.7), origin, [1.1, 0.65, 0.7]);
                [-0.38, 0.0, 0.38].into_iter().for_each(|x| model.cuboid(gold, [x, 0.02, 0.0], [0.1, 0.66, 0.74]));
            }
            Self::Crate => {
                model.cuboid(wood.shade(1.5), origin, [0.9; 3]);
                Rect::centred(0.84, 0.84)
                    .ring(0.0)
                    .into_iter()
                    .for_each(|foot| model.cuboid(wood, foot, [0.14, 0.94, 0.14]));
            }
            Self::Hoard => {
                model.faceted(gold, origin, 9, &[[0.0, 0.0], [1.4, 0.0], [0.7, 0.5], [0.0, 0.75]]);
                for coin in 0..60 {
                    let foot = around(coin as f32 * 0.382) * dice.between(1.2, 2.2);
                    model.drum(gold.shade(dice.between(0.7, 1.1)), foot, 0.09, dice.between(0.03, 0.3));
                }
            }
            Self::Pew => {
                for x in [-1.9, 1.9] {
                    model.cuboid(wood, [x, 0.0, 0.0], [2.2, 0.45, 0.45]);
                    model.cuboid(wood.shade(0.7), [x, 0.0, 0.26], [2.26, 0.95, 0.1]);
                }
            }
            Self::Pillar => {
                let shaft = [[0.0, 0.0], [0.6, 0.0], [0.6, 0.3], [0.4, 0.45], [0.4, 3.2], [0.65, 3.62], [0.0, 3.62]];
                model.faceted(stone, origin, 8, &shaft);
            }
            Self::Pool => {
                model.faceted(stone, origin, 8, &ring(2.9, 2.5, 0.5));
                model.drum(water, origin, 2.72, 0.35);
            }
            Self::Rack => {
                model.cuboid(wood, [0.0, 0.0, -0.1], [1.9, 0.9, 0.35]);
                for x in spaced(-0.85, 0.85, 0.34) {
                    model.cuboid(wood.shade(1.4), [x, 0.0, 0.12], [0.05, 1.5, 0.05]);
                    model.faceted(iron.shade(3.0), [x, 1.45, 0.12], 4, &[[0.0, 0.0], [0.07, 0.1], [0.0, 0.45]]);
                }
            }
            Self::Rug => {
                for (paint, margin) in [(cloth, 0.0), (gold.in_finish(Finish::Matte), 0.2), (cloth, 0.3)] {
                    model.cuboid(paint, origin, [2.6 - 2.0 * margin, 0.02 + margin * 0.05, 3.9 - 2.0 * margin]);
                }
            }
            Self::Table => {
                model.cuboid(wood, [0.0, 0.72, 0.0], [3.0, 0.1, 1.1]);
                for side in [-1.0, 1.0] {
                    model.cuboid(wood.shade(0.6), [side * 1.1, 0.0, 0.0], [0.15, 0.75, 0.8]);
                    model.cuboid(wood.shade(0.7), [0.0, 0.0, side * 0.95], [2.7, 0.45, 0.35]);
                    spaced(-1.3, 1.3, 0.85)
                        .for_each(|x| model.drum(stone.shade(2.4), [x, 0.8, side * 0.3], 0.16, 0.05));
                }
            }
            Self::Throne => {
                model.cuboid(stone.shade(0.8), origin, [3.6, 0.2, 2.4]);
                model.cuboid(gold, [0.0, 0.15, -0.1], [1.3, 0.55, 1.0]);
                model.cuboid(cloth, [0.0, 0.65, 0.0], [0.9, 0.15, 0.7]);
                model.prism(gold, &[[-0.7, 0.15], [0.7, 0.15], [0.7, 1.5], [0.0, 1.95], [-0.7, 1.5]], [-0.65, -0.45]);
            }
            Self::Tomb => {
                model.cuboid(stone.shade(0.7), origin, [2.3, 0.8, 1.0]);
                model.cuboid(stone, [0.0, 0.78, 0.0], [2.5, 0.18, 1.2]);
                model.cuboid(gold, [0.0, 0.9, 0.0], [1.7, 0.09, 0.12]);
                model.cuboid(gold, [-0.45, 0.9, 0.0], [0.12, 0.1, 0.6]);
            }
            Self::Well => {
                model.faceted(stone, origin, 12, &ring(1.2, 0.85, 0.9));
                model.drum(water.shade(0.5), origin, 0.9, 0.5);
                [-1.0, 1.0].into_iter().for_each(|x| model.cuboid(wood, [x, 0.8, 0.0], [0.16, 1.05, 0.2]));
                model.cuboid(wood, [0.0, 1.65, 0.0], [2.4, 0.14, 0.14]);
            }
        }
        model.darken_foot(0.5, 0.7);
    }
}
