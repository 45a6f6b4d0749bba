//! The three floors, on a grid of one-metre cells. Every cell next to a room is wall, unless it is a doorway.

use glam::Vec2;

use super::props::Thing::{self, *};
use crate::demo::kit::{
    Finish::{self, Cobbles, Paving, Planks},
    Rect,
};

/// Cells along X and Z.
pub const EXTENT: [i32; 2] = [44, 32];
/// From one floor to the next. The lowest is at zero.
pub const STOREY: f32 = 4.0;

pub struct Floor {
    pub name: &'static str,
    pub rooms: &'static [Room],
    /// Gaps in the walls.
    pub doors: &'static [Rect],
    /// A flight that climbs toward -Z, to the floor above.
    pub stairs: Option<Rect>,
    /// Empty nodes, for a map to mark.
    pub markers: &'static [(&'static str, [f32; 2])],
}

pub struct Room {
    pub name: &'static str,
    pub rect: Rect,
    pub flooring: (Finish, u32),
    pub things: &'static [(Thing, Spot)],
}

/// Where things go in a room.
#[derive(Clone, Copy)]
pub enum Spot {
    /// At these shares of the room's width and depth.
    At(f32, f32),
    /// Along the south, east, north or west wall (0 to 3), this far apart.
    Along(usize, f32),
    /// In rows: this far from the walls, and this far apart in X and Z.
    Rows(f32, f32, f32),
}
use Spot::*;

const fn cells(x: [u8; 2], z: [u8; 2]) -> Rect {
    Rect::new([x[0] as f32, x[1] as f32], [z[0] as f32, z[1] as f32])
}

const fn room(name: &'static str, rect: Rect, flooring: (Finish, u32), things: &'static [(Thing, Spot)]) -> Room {
    Room { name, rect, flooring, things }
}

const DAMP: (Finish, u32) = (Cobbles, 0xa9ad9c);
const EARTH: (Finish, u32) = (Cobbles, 0xc2a884);
const FLAGS: (Finish, u32) = (Paving, 0xb8ae9c);
const MARBLE: (Finish, u32) = (Paving, 0xdfcfb2);
const BOARDS: (Finish, u32) = (Planks, 0xcfa272);

// Places that repeat from floor to floor.
const GATEHOUSE: Rect = cells([17, 29], [23, 31]);
const CORRIDOR: Rect = cells([6, 39], [19, 22]);
const KEEP: Rect = cells([19, 31], [5, 18]);
const WEST_WING: Rect = cells([10, 18], [8, 18]);
const EAST_WING: Rect = cells([32, 43], [11, 18]);
const NORTH_TOWER: Rect = cells([35, 43], [1, 10]);
const WEST_TOWER: Rect = cells([1, 9], [23, 31]);
const EAST_TOWER: Rect = cells([35, 43], [23, 31]);

/// Doorways that every floor has: from the corridor to the gatehouse, the keep and the two towers.
const SHARED_DOORS: [Rect; 4] =
    [cells([22, 24], [22, 23]), cells([24, 26], [18, 19]), cells([6, 8], [22, 23]), cells([36, 38], [22, 23])];

const CELL: &[(Thing, Spot)] = &[(Cot, At(0.2, 0.5))];

pub const FLOORS: [Floor; 3] = [
    Floor {
        name: "dungeon",
        rooms: &[
            room(
                "guard room",
                GATEHOUSE,
                FLAGS,
                &[(Table, At(0.72, 0.5)), (Rack, Along(1, 3.0)), (Barrel, Along(2, 2.0))],
            ),
            room("lower corridor", CORRIDOR, DAMP, &[(Brazier, Along(0, 8.0))]),
            room("cell passage", cells([6, 9], [8, 19]), DAMP, &[]),
            room("cell 1", cells([1, 5], [8, 11]), EARTH, CELL),
            room("cell 2", cells([1, 5], [12, 15]), EARTH, CELL),
            room("cell 3", cells([1, 5], [16, 19]), EARTH, CELL),
            room(
                "store",
                cells([1, 9], [1, 7]),
                EARTH,
                &[(Crate, Along(2, 1.4)), (Crate, Along(3, 2.0)), (Barrel, Along(1, 1.3))],
            ),
            room("cistern", WEST_WING, DAMP, &[(Pool, At(0.5, 0.42))]),
            room(
                "crypt",
                KEEP,
                FLAGS,
                &[(Pillar, Rows(0.0, 6.0, 4.3)), (Tomb, Rows(1.5, 9.0, 3.3)), (Brazier, Along(2, 6.0))],
            ),
            room(
                "wine cellar",
                EAST_WING,
                EARTH,
                &[(Barrel, Along(1, 1.1)), (Barrel, Along(2, 1.1)), (Barrel, Rows(2.4, 1.2, 1.2))],
            ),
            room(
                "vault",
                NORTH_TOWER,
                MARBLE,
                &[(Hoard, At(0.5, 0.45)), (Chest, Along(2, 2.0)), (Chest, Along(1, 3.0))],
            ),
            room("well room", WEST_TOWER, DAMP, &[(Well, At(0.5, 0.55)), (Barrel, Along(3, 2.6))]),
            room("armoury", EAST_TOWER, FLAGS, &[(Rack, Along(0, 2.6)), (Rack, Along(1, 2.6)), (Crate, At(0.4, 0.5))]),
        ],
        doors: &[
            cells([22, 24], [31, 32]),
            cells([5, 6], [9, 10]),
            cells([5, 6], [13, 14]),
            cells([5, 6], [17, 18]),
            cells([6, 8], [7, 8]),
            cells([13, 15], [18, 19]),
            cells([18, 19], [15, 17]),
            cells([34, 36], [18, 19]),
            cells([38, 40], [10, 11]),
        ],
        stairs: Some(cells([17, 19], [24, 30])),
        markers: &[
            ("spawn", [23.0, 29.5]),
            ("treasure gold", [39.0, 5.0]),
            ("key", [3.5, 13.5]),
            ("monster", [25.0, 6.5]),
        ],
    },
    Floor {
        name: "halls",
        rooms: &[
            room("landing", GATEHOUSE, FLAGS, &[(Rug, At(0.5, 0.5)), (Brazier, Along(0, 6.0))]),
            room("gallery", CORRIDOR, FLAGS, &[(Brazier, Along(0, 8.0))]),
            room("great hall", KEEP, BOARDS, &[(Table, Rows(1.0, 5.0, 3.6)), (Brazier, Along(2, 6.0))]),
            room("chapel", WEST_WING, MARBLE, &[(Pew, Rows(2.0, 4.0, 1.5)), (Tomb, At(0.5, 0.1))]),
            room(
                "kitchen",
                EAST_WING,
                FLAGS,
                &[(Table, At(0.45, 0.5)), (Barrel, Along(1, 1.4)), (Crate, Along(2, 2.2))],
            ),
            room(
                "laboratory",
                NORTH_TOWER,
                BOARDS,
                &[(Bookcase, Along(2, 2.6)), (Table, At(0.5, 0.45)), (Brazier, Along(3, 4.0))],
            ),
            room(
                "library",
                WEST_TOWER,
                BOARDS,
                &[(Bookcase, Along(0, 2.6)), (Bookcase, Along(3, 3.5)), (Table, At(0.55, 0.5))],
            ),
            room("barracks", EAST_TOWER, BOARDS, &[(Cot, Rows(0.8, 2.1, 3.2))]),
        ],
        doors: &[
            cells([13, 15], [18, 19]),
            cells([34, 36], [18, 19]),
            cells([38, 40], [10, 11]),
            cells([31, 32], [13, 15]),
            cells([6, 8], [18, 19]),
        ],
        stairs: Some(cells([27, 29], [24, 30])),
        markers: &[("checkpoint", [23.0, 20.5]), ("treasure potion", [39.0, 7.5])],
    },
    Floor {
        name: "royal rooms",
        rooms: &[
            room("upper landing", GATEHOUSE, BOARDS, &[(Rug, At(0.5, 0.5)), (Rack, Along(3, 3.0))]),
            room("upper passage", CORRIDOR, BOARDS, &[(Brazier, Along(0, 8.0))]),
            room(
                "throne room",
                KEEP,
                MARBLE,
                &[(Throne, At(0.5, 0.12)), (Rug, Rows(2.5, 7.0, 4.0)), (Pillar, Rows(0.0, 6.0, 4.3))],
            ),
            room("study", WEST_TOWER, BOARDS, &[(Bookcase, Along(3, 2.6)), (Table, At(0.55, 0.6))]),
            room(
                "bedchamber",
                EAST_TOWER,
                BOARDS,
                &[(Bed, At(0.72, 0.2)), (Rug, At(0.4, 0.62)), (Chest, Along(1, 7.0))],
            ),
        ],
        doors: &[cells([13, 15], [18, 19]), cells([34, 36], [18, 19])],
        stairs: None,
        markers: &[("boss", [25.0, 9.0]), ("treasure crown", [41.0, 29.5]), ("exit", [14.0, 18.5])],
    },
];

impl Floor {
    pub fn doors(&self) -> impl Iterator<Item = &Rect> {
        self.doors.iter().chain(&SHARED_DOORS)
    }

    pub fn is_doorway(&self, point: Vec2) -> bool {
        self.doors().any(|door| door.contains(point))
    }

    /// Whether the point is in a room or in a wall.
    pub fn covers(&self, point: Vec2) -> bool {
        self.rooms.iter().any(|room| room.rect.inset(-1.0).contains(point))
    }

    /// Doorways count, since the wall goes on above them.
    pub fn is_wall(&self, point: Vec2) -> bool {
        self.covers(point) && !self.rooms.iter().any(|room| room.rect.contains(point))
    }
}
