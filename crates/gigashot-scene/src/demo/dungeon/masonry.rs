//! Walls, floors, stairs and roofs, all as closed solids so that they can be cut at any height.

use glam::{Vec2, Vec3, vec2};

use super::plan::{EXTENT, Floor, STOREY};
use crate::demo::kit::{Finish, Model, Paint, Rect, Roof, Side, Vertex, pairs, pose, raised, steps};

const SLAB: f32 = 0.4;
const DOORWAY: f32 = 2.5;
const STONE: u32 = 0xd2c6b0;

/// Each cell of the plan.
fn cells() -> impl Iterator<Item = Rect> {
    let span = |at: i32| [at as f32, at as f32 + 1.0];
    (0..EXTENT[0]).flat_map(move |x| (0..EXTENT[1]).map(move |z| Rect::new(span(x), span(z))))
}

/// The middle of the cell beyond a cell's side.
fn beyond(side: Side) -> Vec2 {
    side.point(0.5, 0.5)
}

/// The skin of the filled cells. There is a layer of cells between each two of `levels`.
fn solid(levels: &[f32], is_filled: impl Fn(Vec2, usize) -> bool, paint: impl Fn(Vec3) -> Paint) -> Model {
    let mut model = Model::default();
    let mut face = |corners: [Vec3; 4]| model.polygon(corners.map(|corner| Vertex::new(corner, paint(corner))));
    for (layer, (bottom, top)) in pairs(levels.iter().copied()).enumerate() {
        for cell in cells().filter(|cell| is_filled(cell.centre(), layer)) {
            if layer + 2 == levels.len() || !is_filled(cell.centre(), layer + 1) {
                face(cell.ring(top));
            }
            if layer == 0 || !is_filled(cell.centre(), layer - 1) {
                face([3, 2, 1, 0].map(|corner| cell.ring(bottom)[corner]));
            }
            for side in cell.sides().into_iter().filter(|&side| !is_filled(beyond(side), layer)) {
                let (from, to) = (side.start, side.point(1.0, 0.0));
                face([raised(from, bottom), raised(to, bottom), raised(to, top), raised(from, top)]);
            }
        }
    }
    model
}

pub fn walls(floor: &Floor) -> Model {
    let is_filled = |point: Vec2, layer: usize| floor.is_wall(point) && (layer != 1 || !floor.is_doorway(point));
    solid(&[-SLAB, 0.0, DOORWAY, STOREY - SLAB], is_filled, |_| Finish::Stone.of(STONE))
}

/// A room's floor, darker by the walls, with a well for the stairs that come up into it.
pub fn flooring(floor: &Floor, room: Rect, paint: Paint, well: Option<Rect>) -> Model {
    let is_filled = |point: Vec2, _| room.contains(point) && !well.is_some_and(|well| well.contains(point));
    solid(&[-SLAB, 0.0], is_filled, |corner| {
        let near = Rect::centred(1.0, 1.0).sides().map(|side| side.start + vec2(corner.x, corner.z));
        paint.shade(
            1.0 - 0.18 * near.iter().filter(|&&point| floor.is_wall(point) && !floor.is_doorway(point)).count() as f32,
        )
    })
}

pub fn stairs(flight: Rect) -> Model {
    const STEPS: u32 = 20;
    Model::new(|model| {
        for (step, (near, far)) in pairs(steps(flight.max.y, flight.min.y, STEPS)).enumerate() {
            let (tread, top) = (
                Finish::Matte.of(STONE).shade(1.0 - 0.4 * (step % 2) as f32),
                (step + 1) as f32 * STOREY / STEPS as f32,
            );
            model.block(tread, [flight.min.x + 0.01, -0.05, near], [flight.max.x, top, far]);
        }
    })
}

/// The flat roof over what the floor above leaves bare, with battlements along its outer edge.
pub fn terrace(floor: &Floor, above: Option<&Floor>) -> Model {
    let is_bare = |point: Vec2| floor.covers(point) && !above.is_some_and(|above| above.covers(point));
    let mut model = solid(&[STOREY - SLAB, STOREY], |point, _| is_bare(point), |_| Finish::Paving.of(0xbdb5a6));
    for cell in cells().filter(|cell| is_bare(cell.centre())) {
        for side in cell.sides().into_iter().filter(|&side| !floor.covers(beyond(side))) {
            // Sides differ a little in height, so that their tops share no plane at a corner.
            let (stone, top) = (Finish::Stone.of(STONE).shade(1.1), STOREY + 0.5 + 0.01 * side.along.x);
            model.within(side.frame(0.0), |model| {
                model.block(stone, [0.0, STOREY - 0.3, -0.3], [1.0, top, 0.14]);
                model.block(stone, [0.22, top, -0.3], [0.78, top + 0.5, 0.14]);
            });
        }
    }
    model
}

/// A pitched roof about the origin, inside the battlements. Squarer rooms get steeper ones.
pub fn roof(room: Rect) -> Model {
    let [width, depth] = room.inset(-0.2).size().to_array();
    let (is_tower, wall) = (room.size().x == room.size().y, Finish::Stone.of(STONE));
    let rise = if is_tower { 8.5 } else { depth * 0.48 };
    Model::new(|model| {
        model.cuboid(wall, [0.0, STOREY - 0.1, 0.0], [width, 0.95, depth]);
        Roof { tiles: Finish::Tiles.of(0xd47c5c), wall, size: [width, depth], eaves: STOREY + 0.8, rise, hipped: true }
            .draw(model);
        if is_tower {
            let top = Vec3::Y * (STOREY + rise + 3.5);
            model.rod(Finish::Matte.of(0x4a3c30), top - Vec3::Y * 3.5, top, [0.06; 2]);
            model.face(Finish::Cloth.of(0x3f6fb0), [top, top - Vec3::Y, top + Vec3::new(2.4, -0.6, -0.5)]);
        }
    })
}

/// Slits in the outer walls. They are only skin deep, so that the walls stay solid.
pub fn windows(floor: &Floor, half_width: f32) -> Model {
    let mut model = Model::default();
    for cell in cells().filter(|cell| floor.is_wall(cell.centre())) {
        for side in cell.sides().into_iter().filter(|&side| !floor.covers(beyond(side))) {
            let is_plain = [-0.5, 0.5, 1.5]
                .map(|along| side.point(along, -0.5))
                .iter()
                .all(|&point| floor.is_wall(point) && !floor.is_doorway(point));
            if is_plain && cell.centre().dot(side.along.abs()) as i32 % 3 == 1 {
                let arch = |half: f32, grow: f32| {
                    [[-half, 1.2 - grow], [half, 1.2 - grow], [half, 2.4], [0.0, 2.8 + grow], [-half, 2.4]]
                };
                model.within(side.middle(), |model| {
                    model.prism(Finish::Matte.of(0xf0e8d8), &arch(half_width + 0.14, 0.16), [-0.05, 0.05]);
                    model.prism(Finish::Glass.of(0x33445c), &arch(half_width, 0.0), [0.0, 0.07]);
                });
            }
        }
    }
    model
}

/// A door in a doorway of this width along X, with its leaves ajar.
pub fn door(width: f32) -> Model {
    Model::new(|model| {
        let hinges = [(0.08 - width / 2.0, 1.0), (width / 2.0 - 0.08, std::f32::consts::PI - 1.0)];
        for (x, turn) in hinges.into_iter().take(width as usize) {
            model.within(pose([x, 0.02, 0.3], turn), |model| {
                model.block(Finish::Planks.of(0x9a6a42), [0.0, 0.0, -0.05], [0.88, DOORWAY - 0.1, 0.05]);
                [0.5, 1.7]
                    .into_iter()
                    .for_each(|y| model.block(Finish::Matte.of(0x44484c), [0.02, y, -0.07], [0.8, y + 0.1, 0.07]));
            });
        }
    })
}
