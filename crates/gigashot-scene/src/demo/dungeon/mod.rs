//! `demo:dungeon`: a castle of three floors, made to be cut open and mapped.
//!
//! Each floor is a node that holds its walls, rooms, doors, stairs and markers. The roofs and the grounds are apart.

mod grounds;
mod masonry;
mod plan;
mod props;

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use glam::{Affine3A, Vec2, vec2};
use rayon::prelude::*;

use self::plan::{FLOORS, Floor, STOREY, Spot};
use super::kit::{Finish, Model, Prop, Rect, Stage, at, pose, raised, spaced};
use crate::{Lens, Scene, Transform, error::Result};

pub fn generate() -> Result<Scene> {
    use Finish::{Cobbles, Grass, Paving, Planks, Stone, Tiles};
    let mut scene = Stage::build(&[Cobbles, Grass, Paving, Planks, Stone, Tiles], lay_out);
    scene.add_camera(
        "approach",
        Transform::looking([-30.0, 58.0, 102.0], [21.0, 3.0, 18.0]),
        Lens::perspective(26.0),
    )?;
    scene.add_sun("morning", [0.5, 0.66, 0.62], [3.4, 3.05, 2.5])?;
    Ok(scene)
}

fn lay_out(mut stage: Stage) -> Stage {
    let mut props = BTreeMap::<_, Prop>::new();
    let (grounds, built) =
        rayon::join(grounds::grounds, || (0..FLOORS.len()).into_par_iter().map(build).collect::<Vec<_>>());
    stage.feature("grounds", None, Affine3A::IDENTITY, grounds);
    let roofs = stage.group("roofs", None);
    for ((level, floor), (sides, floorings)) in FLOORS.iter().enumerate().zip(built) {
        let lift = at([0.0, level as f32 * STOREY, 0.0]);
        let node = stage.node(floor.name, None, lift);
        shell(&mut stage, node, floor, sides);
        let well = well(level);
        for (room, flooring) in floor.rooms.iter().zip(floorings) {
            let holder = stage.group(room.name, Some(node));
            stage.feature("floor", Some(holder), Affine3A::IDENTITY, flooring);
            let is_in_the_way = |point: Vec2| {
                floor.doors().chain(&floor.stairs).chain(&well).any(|way| way.inset(-0.9).contains(point))
            };
            for &(thing, spot) in room.things {
                let prop = *props.entry(thing).or_insert_with(|| stage.prop(Model::new(|model| thing.draw(model))));
                for (point, turn) in places(room.rect, spot).into_iter().filter(|(point, _)| !is_in_the_way(*point)) {
                    let piece =
                        stage.node(&format!("{thing:?}").to_lowercase(), Some(holder), pose(raised(point, 0.0), turn));
                    stage.put(piece, prop, Affine3A::IDENTITY);
                }
            }
            if level + 1 == FLOORS.len() {
                let (name, frame) = (format!("roof of {}", room.name), lift * at(raised(room.rect.centre(), 0.0)));
                stage.feature(&name, Some(roofs), frame, masonry::roof(room.rect));
            }
        }
        stage.feature(
            &format!("roof of {}", floor.name),
            Some(roofs),
            lift,
            masonry::terrace(floor, FLOORS.get(level + 1)),
        );
    }
    stage
}

/// Where the stairs from below come up.
fn well(level: usize) -> Option<Rect> {
    FLOORS[..level].last().and_then(|below| below.stairs)
}

/// The models that take time: a floor's walls and windows, and each room's flooring.
fn build(level: usize) -> ([Model; 2], Vec<Model>) {
    let floor = &FLOORS[level];
    let paint = |(finish, colour): (Finish, u32)| finish.of(colour);
    let floorings =
        floor.rooms.par_iter().map(|room| masonry::flooring(floor, room.rect, paint(room.flooring), well(level)));
    ([masonry::walls(floor), masonry::windows(floor, if level == 0 { 0.1 } else { 0.34 })], floorings.collect())
}

/// A floor's walls, windows, doors, stairs and markers.
fn shell(stage: &mut Stage, node: usize, floor: &Floor, [walls, windows]: [Model; 2]) {
    stage.feature("walls", Some(node), Affine3A::IDENTITY, walls);
    stage.feature("windows", Some(node), Affine3A::IDENTITY, windows);
    for door in floor.doors() {
        let runs_along_x = floor.is_wall(door.centre() + vec2(door.size().x / 2.0 + 0.5, 0.0));
        let frame = pose(raised(door.centre(), 0.0), if runs_along_x { 0.0 } else { FRAC_PI_2 });
        stage.feature("door", Some(node), frame, masonry::door(door.size().max_element()));
    }
    if let Some(flight) = floor.stairs {
        stage.feature("stairs", Some(node), Affine3A::IDENTITY, masonry::stairs(flight));
    }
    for &(name, [x, z]) in floor.markers {
        stage.node(name, Some(node), at([x, 0.0, z]));
    }
}

/// Where each thing stands, and how far it is turned.
fn places(room: Rect, spot: Spot) -> Vec<(Vec2, f32)> {
    match spot {
        Spot::At(x, z) => vec![(room.min + room.size() * vec2(x, z), 0.0)],
        Spot::Along(wall, pitch) => {
            let (side, inward) = (room.sides()[wall], (wall + 2) as f32 * FRAC_PI_2);
            spaced(0.9, side.length - 0.9, pitch).map(|along| (side.point(along, -0.55), inward)).collect()
        }
        Spot::Rows(margin, across, down) => {
            let Rect { min, max } = room.inset(margin);
            spaced(min.x, max.x, across)
                .flat_map(|x| spaced(min.y, max.y, down).map(move |z| (vec2(x, z), 0.0)))
                .collect()
        }
    }
}
