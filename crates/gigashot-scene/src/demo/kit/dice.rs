//! Seeded chance. It is ours so that no library's update can redraw the demos.

use glam::{Vec2, Vec3};

/// A stream of random numbers: SplitMix64 (Steele, Lea and Flood 2014).
pub struct Dice(pub u64);

impl Dice {
    /// The stream that belongs to a cell of a grid.
    pub fn of_cell(x: i32, y: i32) -> Self {
        Self(u64::from(x as u32) << 32 | u64::from(y as u32))
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// From `-reach` to `reach`.
    pub fn within(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f32) as usize
    }

    pub fn chance(&mut self, odds: f32) -> bool {
        self.unit() < odds
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// In radians.
    pub fn angle(&mut self) -> f32 {
        self.unit() * std::f32::consts::TAU
    }

    pub fn direction(&mut self) -> Vec3 {
        let height = self.within(1.0);
        super::around(self.unit()) * (1.0 - height * height).sqrt() + Vec3::Y * height
    }
}

/// Smooth value noise from 0 to 1, with features one unit wide, that repeats every `period` units.
pub fn noise(at: Vec2, period: i32) -> f32 {
    let cell = at.floor();
    let (part, wrap) = (at - cell, |n: f32| [n as i32, n as i32 + 1].map(|n| n.rem_euclid(period)));
    let (weight, columns, rows) = (part * part * (3.0 - 2.0 * part), wrap(cell.x), wrap(cell.y));
    let mix = |[from, to]: [f32; 2], share: f32| from + (to - from) * share;
    mix(rows.map(|y| mix(columns.map(|x| Dice::of_cell(x, y).unit()), weight.x)), weight.y)
}
