//! Mid-rise blocks, under mansards or roof terraces.

use std::f32::consts::FRAC_PI_8;

use glam::{Vec2, vec2};

use super::{
    facade::{Facade, window},
    furniture::parasol,
    houses::{dormer, stack},
    palette::{ACCENTS, LIMESTONE, SLATE, TIMBER, VERDIGRIS, WHITE},
};
use crate::demo::kit::{Dice, Finish, Model, Paint, Rect, at, circle, pose, raised, spaced, trees::shrub};

pub const DEPTH: f32 = 12.5;

const WALLS: [u32; 8] = [0xf3e5c9, 0xefd5a8, 0xf7f0e1, 0xe9bfa0, 0xf1dfbd, 0xdfe0d2, 0xf0cd8c, 0xe6b0a0];
const MANSARDS: [u32; 6] = [SLATE, 0x939ca8, 0x9aa5ad, 0x747d8c, VERDIGRIS, 0xd9845c];

/// A block of flats, and its width and depth. One for a corner has windows all round.
pub fn flats(dice: &mut Dice, is_corner: bool) -> (Model, Vec2) {
    let width = if is_corner { DEPTH } else { dice.pick(&[12.6, 15.6, 18.6]) };
    let has_mansard = dice.chance(0.62);
    let is_brick = !has_mansard && dice.chance(0.5);
    let wall = if is_brick {
        Finish::Brick.of(dice.pick(&[0xbd6b4e, 0xcf8f62]))
    } else {
        Finish::Plaster.of(dice.pick(&WALLS))
    };
    let facade = Facade {
        base: Finish::Stone.of(LIMESTONE),
        bay: 3.0,
        window: if has_mansard { [1.25, 1.9] } else { [1.75, 1.7] },
        balconies: dice.chance(0.8).then(|| dice.pick(&[2, 3])),
        has_shop: true,
        ..Facade::plain(wall, dice.pick(&[3, 4, 4, 5]) + u32::from(is_corner))
    };
    let (mut model, footprint) = (Model::default(), Rect::centred(width, DEPTH));
    facade.enclose(&mut model, dice, footprint, !is_corner);
    model.within(at([0.0, facade.height(), 0.0]), |model| match has_mansard {
        true => mansard(model, dice, footprint, wall, is_corner),
        false => terrace(model, dice, footprint, wall),
    });
    model.darken_foot(12.0, 0.62);
    (model, footprint.size())
}

fn mansard(model: &mut Model, dice: &mut Dice, footprint: Rect, wall: Paint, is_corner: bool) {
    let slates = Finish::Tiles.of(dice.pick(&MANSARDS));
    let zinc = slates.toward(Finish::Matte.of(0xc3cad0), 0.22).in_finish(Finish::Matte);
    let ring = |inset: f32, height: f32| {
        let margin = vec2(if is_corner { inset } else { 0.02 }, inset);
        Rect { min: footprint.min + margin, max: footprint.max - margin }.ring(height)
    };
    let (knee, ridge) = (ring(1.5, 3.0), ring(DEPTH / 2.0 - 0.05, 4.3));
    model.band((slates.shade(0.8), &ring(0.0, 0.0)), (slates, &knee));
    model.band((zinc.shade(0.85), &knee), (zinc.shade(1.1), &ridge));
    model.face(zinc, ridge);
    for (index, side) in footprint.sides().into_iter().enumerate().filter(|(index, _)| is_corner || index % 2 == 0) {
        for along in spaced(1.5, side.length - 1.5, 3.0) {
            model.within(side.frame(along) * at([0.0, 0.7, -0.25]), |model| dormer(model, dice, wall, zinc));
        }
        // Standing seams.
        for share in spaced(0.0, 1.0, 1.0 / side.length) {
            let [from, to] = [knee, ridge].map(|ring| ring[index].lerp(ring[(index + 1) % 4], share));
            model.rod(zinc.shade(0.8), from, to, [0.035; 2]);
        }
    }
    if is_corner && dice.chance(0.4) {
        let (white, foot) = (Finish::Matte.of(WHITE), [0.0, 3.5, 0.0]);
        model.faceted(wall, foot, 8, &[[1.9, 0.0], [1.9, 2.6], [2.2, 2.7], [2.2, 2.9], [0.0, 2.9]]);
        for frame in circle([0.0, 4.4, 0.0], 1.9, 4) {
            model.within(pose([0.0; 3], FRAC_PI_8) * frame, |model| window(model, dice, white, [0.9, 1.4], 0.03));
        }
        let cupola = [[2.0, 2.9], [1.8, 3.9], [1.1, 4.8], [0.3, 5.3], [0.0, 7.5]];
        model.faceted(Finish::Plaster.of(VERDIGRIS), foot, 8, &cupola);
    } else {
        for x in [0.8 - footprint.max.x, footprint.max.x - 0.8].map(|x| if is_corner { x * 0.5 } else { x }) {
            model.within(at([x, 5.4, dice.within(2.4)]), |model| stack(model, wall, 5));
        }
    }
}

/// A flat roof behind a parapet, with a garden or solar panels.
pub fn terrace(model: &mut Model, dice: &mut Dice, footprint: Rect, wall: Paint) {
    let (coping, inner) = (Finish::Matte.of(LIMESTONE), footprint.inset(0.35));
    model.band((wall, &footprint.ring(0.0)), (wall, &footprint.ring(0.9)));
    model.band((coping, &footprint.ring(0.9)), (coping, &inner.ring(0.9)));
    model.band((wall, &inner.ring(0.9)), (wall.shade(0.6), &inner.ring(0.1)));
    let is_garden = dice.chance(0.55);
    let floor = if is_garden { Finish::Grass.of(0x8fae55) } else { Finish::Paving.of(0xb9b2a6) };
    model.band((floor.shade(0.6), &inner.ring(0.1)), (floor, &inner.inset(1.0).ring(0.1)));
    model.face(floor, inner.inset(1.0).ring(0.1));
    let stairs = raised(inner.min + 2.4, 0.0);
    model.cuboid(wall, stairs, [3.2, 2.6, 2.8]);
    model.cuboid(coping, stairs.with_y(2.55), [3.6, 0.2, 3.2]);
    if is_garden {
        let deck = Rect { min: inner.min + vec2(1.5, 4.5), max: inner.max - vec2(4.0, 1.2) };
        model.block(Finish::Planks.of(TIMBER).shade(1.3), raised(deck.min, 0.0), raised(deck.max, 0.25));
        for x in spaced(deck.min.x, deck.max.x, 3.6) {
            let cloth = Finish::Cloth.of(dice.pick(&ACCENTS));
            model.within(at([x, 0.25, deck.centre().y + dice.within(1.2)]), |model| parasol(model, cloth));
        }
        spaced(inner.min.y, inner.max.y, 2.6).for_each(|z| shrub(model, dice, [inner.max.x - 1.6, 0.1, z], 1.0));
        return;
    }
    for x in spaced(inner.min.x + 5.0, inner.max.x - 0.5, 2.6) {
        model.cuboid(Finish::Matte.of(0xd5d8d8), [x, 0.0, inner.min.y + 2.0], [1.5, 1.1, 1.5]);
        model.drum(Finish::Matte.of(0x596066), [x, 1.0, inner.min.y + 2.0], 0.55, 0.16);
    }
    for z in spaced(inner.min.y + 4.6, inner.max.y - 0.8, 2.2) {
        for x in spaced(inner.min.x + 1.0, inner.max.x - 1.0, 1.2) {
            let corners = Rect::new([x - 0.53, x + 0.53], [z - 0.8, z + 0.8]).ring(0.0);
            model.face(Finish::Cloth.of(0x46659a), corners.map(|corner| corner.with_y(0.6 - 0.3 * (corner.z - z))));
        }
    }
}
