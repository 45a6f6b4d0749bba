//! The green that the castle stands on.

use glam::{Vec2, vec2};

use super::plan::{EXTENT, FLOORS};
use crate::demo::kit::{Dice, Finish, Model, Rect, around, pose, raised, scale, steps, trees};

/// Just below the lowest floor.
const LEVEL: f32 = -0.06;

pub fn grounds() -> Model {
    let (mut model, mut dice) = (Model::default(), Dice(3));
    let centre = Vec2::from(EXTENT.map(|cells| cells as f32)) / 2.0;
    // A superellipse, this far outside the walls.
    let border = |turns: f32, margin: f32| {
        let spoke = vec2(around(turns).x, around(turns).z);
        centre + spoke / (spoke * spoke).length().sqrt() * (centre + margin)
    };
    let ring = |margin: f32, height: f32| -> Vec<_> {
        steps(0.0, 1.0, 72).skip(1).map(|turns| raised(border(turns, margin), height)).collect()
    };
    let (grass, rock) = (Finish::Grass.of(0x9cb862), Finish::Stone.of(0xa89c88));
    model.face(grass, ring(7.0, LEVEL));
    model.band((grass.shade(0.6), &ring(7.2, -0.5)), (grass, &ring(7.0, LEVEL)));
    model.band((rock.shade(0.6), &ring(7.6, -2.6)), (rock, &ring(7.2, -0.5)));
    model.face(rock, ring(7.6, -2.6).into_iter().rev());
    let path = Rect::new([21.4, 24.6], [32.0, border(0.75, 6.9).y]);
    model.block(Finish::Cobbles.of(0xd6c6ae), raised(path.min, -0.3), raised(path.max, LEVEL + 0.04));
    for turns in steps(0.0, 1.0, 44).skip(1) {
        let (point, colour) = (border(turns, dice.between(3.0, 5.5)), dice.pick(&trees::GREENS));
        if FLOORS[0].rooms.iter().map(|room| room.rect).chain([path]).any(|rect| rect.inset(-2.4).contains(point)) {
            continue;
        }
        let frame = pose(raised(point, LEVEL), dice.angle()) * scale(dice.between(0.5, 0.7));
        model.within(frame, |model| match dice.below(4) {
            0 => trees::broadleaf(model, &mut dice, colour),
            1 => trees::poplar(model, &mut dice, colour),
            _ => trees::shrub(model, &mut dice, [0.0; 3], 1.3),
        });
    }
    model
}
