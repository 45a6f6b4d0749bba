//! The directions in which probes look.
//!
//! Each probe takes a sixteenth of them, so any 4x4 probes hold all, and a level floor gets the same answer
//! everywhere: there is no noise to hide. More point where the environment is bright, so its lamps cast soft shadows.

use std::f32::consts::TAU;

use gigashot_lanes::{F, dispatch};

use crate::{
    grid::Sixteen,
    job::Job,
    vector::{grey, load},
};

/// Sixteens of directions for each probe, over the whole sphere: about half are above its surface.
pub const FANS: usize = 2;
const ROWS: usize = 32;
const COLUMNS: usize = 64;

/// Which sixteenth each of 4x4 probes takes, so that neighbours differ most.
pub const SHUFFLE: Sixteen<usize> = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Fan {
    pub directions: [Sixteen<f32>; 3],
    /// The solid angle that each stands for, and the light from it.
    pub weights: [Sixteen<f32>; 2],
    /// Shares of the reach. They differ, so that shelter fades with distance.
    pub lengths: Sixteen<f32>,
}

/// For each sixteenth.
pub fn fans(job: &Job<'_>) -> Vec<[Fan; FANS]> {
    // Cells of equal area, by height and turn.
    let up = job.settings.up.as_vec3();
    let (east, north) = up.any_orthonormal_pair();
    let direction = |row: f32, column: f32| {
        let (height, (sin, cos)) = (1.0 - 2.0 * row / ROWS as f32, libm::sincosf(column / COLUMNS as f32 * TAU));
        up * height + (east * cos + north * sin) * (1.0 - height * height).max(0.0).sqrt()
    };
    let radiance = |directions: &[Sixteen<f32>; 3]| dispatch!(job.set.isa, simd => grey(job.surroundings.blurred(load(simd, directions), F::splat(simd, 0.25))).array());
    let cells = (0..ROWS * COLUMNS).step_by(16).flat_map(|first| {
        let middles: Sixteen<_> = std::array::from_fn(|lane| {
            direction((first / COLUMNS) as f32 + 0.5, (first % COLUMNS + lane) as f32 + 0.5)
        });
        radiance(&[0, 1, 2].map(|axis| middles.map(|middle| middle[axis])))
    });
    let mut densities: Vec<f32> = cells.collect();
    let mean = (densities.iter().sum::<f32>() / densities.len() as f32).max(1e-30);
    densities.iter_mut().for_each(|density| *density = 0.5 + 0.5 * *density / mean);
    let rows: Vec<f32> = densities.chunks(COLUMNS).map(|row| row.iter().sum()).collect();

    let mut fans = vec![[Fan::default(); FANS]; 16];
    let count = 16 * 16 * FANS;
    for index in 0..count {
        // A Fibonacci lattice, of which every sixteenth point is a lattice too.
        let row = invert(&rows, (index as f32 + 0.5) / count as f32);
        let densities = &densities[row as usize * COLUMNS..][..COLUMNS];
        let column = invert(densities, (index as f32 * 0.618_034).fract());
        let (fan, lane) = (&mut fans[index % 16][index / 256], index / 16 % 16);
        fan.directions.iter_mut().zip(direction(row, column).to_array()).for_each(|(axis, value)| axis[lane] = value);
        fan.weights[0][lane] = 1.0 / densities[column as usize];
        fan.lengths[lane] = 0.4 + 0.6 * (index as f32 * 0.414_213_57).fract();
    }
    for fan in fans.as_flattened_mut() {
        let light = radiance(&fan.directions);
        fan.weights[1] = std::array::from_fn(|lane| fan.weights[0][lane] * (light[lane] / mean + 1e-3));
    }
    fans
}

/// The place among cells of these sizes before which lies this share of their sum.
fn invert(sizes: &[f32], share: f32) -> f32 {
    let mut left = share * sizes.iter().sum::<f32>();
    for (cell, &size) in sizes.iter().enumerate() {
        if left < size {
            return cell as f32 + (left / size).min(0.999);
        }
        left -= size;
    }
    sizes.len() as f32 - 0.001
}
