//! The street plan. It is drawn with straight lines, with the river along X, and `bend` takes it to the world.

use glam::{Affine3A, Vec2, Vec3, vec2};

use crate::demo::kit::{Dice, Rect, raised};

pub const HALF_WIDTH: f32 = 430.0;
pub const NORTH_EDGE: f32 = -464.0;
pub const SOUTH_EDGE: f32 = 262.0;
/// From the middle of the river to each quay.
pub const BANK: f32 = 30.0;
pub const PROMENADE: f32 = 9.0;
/// From kerb to kerb, north of the river.
pub const STREET: f32 = 11.0;
/// The same in the old town.
pub const LANE: f32 = 5.5;
/// The height of pavements. Roads are at zero.
pub const KERB: f32 = 0.15;
pub const WATER_LEVEL: f32 = -3.8;
/// The streets that run the whole way from north to south. The inner ones cross the river.
pub const AVENUES: [f32; 6] = [-HALF_WIDTH, -250.0, -80.0, 90.0, 260.0, HALF_WIDTH];

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Houses,
    Merchants,
    Flats,
    Towers,
    Cathedral,
    Palace,
    Market,
    Park,
    Garden,
    Pitch,
    Tramway,
}

pub struct Block {
    /// Along the kerb.
    pub rect: Rect,
    pub used_as: Use,
}

/// Rows of blocks, with their north and south kerbs. Each word fills the space between two avenues.
const ROWS: [([f32; 2], [&str; 5]); 11] = [
    ([-453.0, -397.0], ["ff", "gf", "ff", "ff", "ff"]),
    ([-386.0, -334.0], ["ff", "ff", "ff", "ff", "ff"]),
    ([-323.0, -267.0], ["ff", "ff", "fg", "ff", "ff"]),
    ([-256.0, -200.0], ["ff", "ff", "ff", "of", "ff"]),
    ([-189.0, -175.0], ["--", "--", "--", "--", "--"]),
    ([-164.0, -108.0], ["ff", "P", "ff", "tt", "ff"]),
    ([-97.0, -50.0], ["mm", " ", "D", "mm", "mm"]),
    ([47.0, 89.0], ["hhh", "hmh", "hhm", "smh", "hhh"]),
    ([94.5, 152.0], ["hhhh", "hhh", "Ch", "hgh", "hhh"]),
    ([157.5, 202.0], ["hgh", "hhhh", "hhh", "hhhh", "hsh"]),
    ([207.5, 257.0], ["hhh", "hhh", "hhhh", "hhh", "hhhh"]),
];

pub fn blocks(dice: &mut Dice) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (row, ([north, south], words)) in ROWS.into_iter().enumerate() {
        for (word, avenues) in words.iter().zip(AVENUES.windows(2)) {
            let is_old = north > 0.0;
            let gap = if is_old { LANE } else { STREET };
            let mut share = |letter| if letter == 'C' { 2.2 } else { 1.0 + dice.within(0.16) * f32::from(is_old) };
            let shares: Vec<f32> = word.chars().map(&mut share).collect();
            let unit = (avenues[1] - avenues[0] - STREET + gap) / shares.iter().sum::<f32>();
            let mut west = avenues[0] + STREET / 2.0;
            for (letter, share) in word.chars().zip(shares) {
                // The park takes the row below it too.
                let south = if letter == 'P' { ROWS[row + 1].0[1] } else { south };
                let rect = Rect::new([west, west + share * unit - gap], [north, south]);
                blocks.extend(use_of(letter).map(|used_as| Block { rect, used_as }));
                west += share * unit;
            }
        }
    }
    blocks
}

fn use_of(letter: char) -> Option<Use> {
    Some(match letter {
        'h' => Use::Houses,
        'm' => Use::Merchants,
        'f' => Use::Flats,
        't' => Use::Towers,
        'C' => Use::Cathedral,
        'D' => Use::Palace,
        's' => Use::Market,
        'P' => Use::Park,
        'g' => Use::Garden,
        'o' => Use::Pitch,
        '-' => Use::Tramway,
        _ => return None,
    })
}

/// Where a point of the plan lies in the world. The city's outline stays a rectangle.
pub fn bend(Vec2 { x, y: z }: Vec2) -> Vec2 {
    let ramp = |from: f32, to: f32, value: f32| {
        let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    let inland = ramp(if z < 0.0 { NORTH_EDGE } else { SOUTH_EDGE }, 0.0, z);
    // The river meanders, and streets near it turn to meet it squarely.
    let (swing, wave) = (27.0 * inland, 1.5 * std::f32::consts::PI / HALF_WIDTH);
    let (sin, cos) = libm::sincosf(x * wave);
    let meander = vec2(-swing * wave * cos * z / (1.0 + z * z / 4000.0).sqrt(), swing * sin);
    let harbour = 21.0 * ramp(-20.0, 220.0, x) * (z / BANK).clamp(-1.0, 1.0) * inland;
    let crooked = ramp(45.0, 120.0, z) * ramp(SOUTH_EDGE, 200.0, z) * ramp(HALF_WIDTH, 340.0, x.abs());
    let lanes = crooked * vec2(6.5 * libm::sinf(z / 33.0 + x / 95.0), 4.5 * libm::sinf(x / 41.0 + z / 70.0));
    vec2(x, z + harbour) + meander + lanes
}

/// Stands a rigid thing on a point of the plan, with its +X along `heading`.
pub fn stand(point: Vec2, height: f32, heading: Vec2) -> Affine3A {
    let (origin, ahead) = (bend(point), bend(point + heading));
    let heading = (ahead - origin).normalize();
    frame(heading, heading.perp(), raised(origin, height))
}

/// Fits a model of `size` about the origin to a lot: its front runs from `left` to `right`, and its back is `behind`.
pub fn fit([left, right]: [Vec2; 2], behind: Vec2, size: Vec2) -> Affine3A {
    let (across, middle) = (bend(right) - bend(left), bend(left).midpoint(bend(right)));
    let forward = bend(left.midpoint(right)) - bend(left.midpoint(right) + behind);
    frame(across / size.x, forward / size.y, raised(middle - forward / 2.0, 0.0))
}

fn frame(x_axis: Vec2, z_axis: Vec2, origin: Vec3) -> Affine3A {
    Affine3A::from_cols_array_2d(&[raised(x_axis, 0.0), Vec3::Y, raised(z_axis, 0.0), origin].map(Into::into))
}
