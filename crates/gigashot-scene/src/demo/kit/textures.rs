//! Generated textures. Each repeats without a seam, and is nearly white so that vertex colours can tint it.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use rayon::prelude::*;

use super::{Dice, noise};
use crate::Image;

/// Paints a square image from a function of the place, which runs from 0 to 1.
fn draw(side: u32, pixel: impl Fn(Vec2) -> Vec4 + Sync) -> Image {
    let mut rgba = vec![0; (side * side * 4) as usize];
    rgba.par_chunks_mut(side as usize * 4).with_max_len(4).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let colour = pixel((vec2(x as f32, y as f32) + 0.5) / side as f32);
            *texel = colour.to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
        }
    });
    Image::from_rgba(side, side, rgba).expect("the pixels match the size")
}

fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

/// Noise from -0.5 to 0.5 with this many features across the image.
fn grain(at: Vec2, features: i32) -> f32 {
    noise(at * features as f32, features) - 0.5
}

/// A place in courses of blocks, each course shifted against the last.
struct Bond {
    /// From 0 to 1 across the block.
    within: Vec2,
    /// The block's own colour, within `variety` of white.
    tint: Vec3,
}

impl Bond {
    fn new(at: Vec2, [columns, rows]: [i32; 2], shift: f32, variety: f32) -> Self {
        let row = (at.y * rows as f32).floor();
        let place = vec2(at.x * columns as f32 + row * shift, at.y * rows as f32);
        let mut dice = Dice::of_cell(place.x as i32 % columns, row as i32);
        let (level, warmth) = (1.0 - variety * dice.unit(), variety * 0.4 * dice.unit());
        Self { within: place - place.floor(), tint: level * vec3(1.0, 1.0 - warmth * 0.6, 1.0 - warmth) }
    }

    /// The block's colour, or `joint` within `width` of its top and left.
    fn jointed(&self, width: Vec2, joint: f32, wear: f32) -> Vec4 {
        (if self.within.cmplt(width).any() { Vec3::splat(joint) } else { self.tint } + wear).extend(1.0)
    }
}

pub fn plaster() -> Image {
    draw(256, |at| grey(0.955 + 0.05 * grain(at, 4) + 0.03 * grain(at, 13) + 0.025 * grain(at, 90)))
}

pub fn brick() -> Image {
    draw(256, |at| Bond::new(at, [8, 16], 0.5, 0.22).jointed(vec2(0.06, 0.12), 1.0, 0.06 * grain(at, 5) - 0.02))
}

pub fn stone() -> Image {
    draw(512, |at| {
        let wear = 0.05 * grain(at, 6) + 0.04 * grain(at, 70);
        Bond::new(at, [8, 16], 0.5, 0.11).jointed(vec2(0.03, 0.06), 0.76, wear)
    })
}

pub fn paving() -> Image {
    draw(512, |at| Bond::new(at, [8, 8], 0.5, 0.06).jointed(Vec2::splat(0.03), 0.83, 0.04 * grain(at, 9)))
}

pub fn planks() -> Image {
    draw(256, |at| Bond::new(at, [2, 16], 0.375, 0.16).jointed(vec2(0.008, 0.1), 0.66, 0.05 * grain(at, 40)))
}

pub fn cobbles() -> Image {
    draw(512, |at| {
        let bond = Bond::new(at, [16, 20], 0.5, 0.16);
        let edge = ((bond.within - 0.5) * 2.0).map(|n| n * n * n * n).element_sum();
        (bond.tint * (1.0 - 0.24 * edge.min(1.0)) + 0.05 * grain(at, 5)).extend(1.0)
    })
}

/// Pantiles: rounded across, and shaded under the course above.
pub fn tiles() -> Image {
    draw(512, |at| {
        let bond = Bond::new(at, [16, 12], 0.0, 0.16);
        let across = bond.within.x * 2.0 - 1.0;
        let down = (bond.within.y - 0.14 * (1.0 - across * across)).rem_euclid(1.0);
        let relief = (1.0 - 0.22 * across * across * across * across) * (0.68 + 0.32 * (down * 3.5).min(1.0));
        (bond.tint * relief * (1.04 + 0.1 * grain(at, 4))).extend(1.0)
    })
}

pub fn grass() -> Image {
    draw(512, |at| {
        let (patch, blades) = (grain(at, 4) + 0.6 * grain(at, 11), 0.07 * grain(at, 60) + 0.1 * grain(at, 230));
        (vec3(0.9 + 0.13 * patch, 0.93 + 0.06 * patch, 0.9) + blades).extend(1.0)
    })
}

/// The colour and the normals of small waves. Slopes are lightened as if they mirrored the sky.
pub fn water() -> [Image; 2] {
    const SIDE: usize = 768;
    let height = |at: Vec2| {
        let bent = at + 0.02 * vec2(grain(at, 11), grain(at + 0.5, 13));
        let waves =
            |across: f32, features: i32| noise(vec2(bent.x + bent.y, bent.y * across) * features as f32, features);
        waves(2.0, 17) + 0.5 * waves(3.0, 31) + 0.2 * waves(2.0, 83)
    };
    let place = |texel: usize| vec2((texel % SIDE) as f32, (texel / SIDE) as f32) / SIDE as f32;
    let heights: Vec<f32> =
        (0..SIDE * SIDE).into_par_iter().with_max_len(4 * SIDE).map(|texel| height(place(texel))).collect();
    let slope = |at: Vec2| {
        let [x, y] = (at * SIDE as f32).to_array().map(|n| n as usize);
        let height = |x: usize, y: usize| heights[y % SIDE * SIDE + x % SIDE];
        vec2(height(x + 1, y) - height(x, y), height(x, y + 1) - height(x, y))
    };
    let colour = |at: Vec2| {
        let tilt = slope(at).y;
        (Vec3::splat(0.8 + 0.6 * tilt) + vec3(6.0, 2.2, 1.8) * (tilt - 0.045).max(0.0)).extend(1.0)
    };
    let normal = |at: Vec2| ((slope(at) * vec2(-1.4, 1.4)).extend(1.0).normalize() * 0.5 + 0.5).extend(1.0);
    [draw(SIDE as u32, colour), draw(SIDE as u32, normal)]
}

/// A twig that rises from the middle of the bottom edge, with pointed leaves on both sides.
pub fn leaves() -> Image {
    let mut dice = Dice(5);
    let mut leaves = vec![(vec2(0.5, 0.3), Vec2::NEG_Y, 0.28, 1.0)];
    for pair in 0..5 {
        for side in [-1.0, 1.0] {
            let (root, lean) = (vec2(0.5, 0.32 + 0.15 * pair as f32), dice.between(0.35, 0.7) + 0.13 * pair as f32);
            let heading = Vec2::from_angle(side * lean).rotate(Vec2::NEG_Y);
            leaves.push((root, heading, dice.between(0.32, 0.44), dice.between(0.8, 1.0)));
        }
    }
    draw(256, |at| {
        let on_leaf = leaves.iter().find_map(|&(root, heading, length, level)| {
            let (along, across) = ((at - root).dot(heading) / length, (at - root).perp_dot(heading) / length);
            (across.abs() < 0.72 * along * (1.0 - along)).then_some(level * if across < 0.0 { 0.9 } else { 1.0 })
        });
        let on_twig = ((at.x - 0.5).abs() < 0.008 && at.y > 0.3).then_some(0.5);
        on_leaf.or(on_twig).map_or(Vec3::splat(0.85).extend(0.0), grey)
    })
}
