//! Shading for a trial of a wash: at given places, both in the sun and in shadow.

use gigashot_lanes::{F, Simd, outlined};

use super::{
    Run,
    brdf::LEAST_ALPHA,
    finish::{Outcome, fog},
    tone,
};
use crate::{
    grid::Sixteen,
    material::Program,
    vector::{Triple, dot, store},
};

#[derive(Default)]
#[repr(C, align(64))]
pub struct Trial {
    /// Places in the bin, the first in the middle of the others.
    pub pixels: [Sixteen<f32>; 2],
    /// What they show, in the sun and in shadow.
    pub colours: [[Sixteen<f32>; 3]; 2],
    /// Whether the mirrored ray turns so little that no highlight fits between them.
    pub is_telling: bool,
    /// How many 8-bit steps a wash may be from them.
    pub tolerance: f32,
}

impl<S: Simd> Run<'_, '_, S> {
    #[inline(never)]
    pub(super) fn report(&mut self, program: &Program, outcome: Outcome, trials: &mut [Trial]) {
        let (simd, job) = (self.simd, self.bin.job);
        let alpha = (program.material.roughness * program.material.roughness).max(LEAST_ALPHA);
        outlined!(simd, {
            if job.settings.fog.is_some() {
                self.look_back();
            }
            for (point, trial) in self.points.iter().zip(trials) {
                let mut colours = [point.colour; 2];
                trial.is_telling = true;
                if outcome == Outcome::Light {
                    colours = each!(at in 2 => tone::map([point.light, point.sunless][at], job.settings.tone_map));
                    trial.is_telling =
                        turn(point.normal).mul_add(4.0, turn(point.to_eye)).le(4.0 * alpha * alpha).all();
                }
                if job.settings.fog.is_some() {
                    let (fog, kept) = fog(job, point);
                    colours = each!(at in 2 => each!(channel in 3 => fog[channel].lerp(colours[at][channel], kept)));
                }
                trial.colours = each!(at in 2 => store(colours[at]));
            }
        })
    }
}

/// The square of each unit vector's distance from the first.
#[inline(always)]
fn turn<S: Simd>(vector: Triple<S>) -> F<S> {
    let change = each!(axis in 3 => vector[axis] - vector[axis].array()[0]);
    dot(change, change)
}
