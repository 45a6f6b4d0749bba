//! The last steps of shading: the tone map, fog, and the way to the pixel.

use gigashot_lanes::{F, Simd, outlined};

use super::{Run, Trial, point::Point, tone};
use crate::{
    ToneMap,
    blend::{Coat, Stack},
    curves::exp2,
    job::Job,
    material::{Clarity, Program, Role},
    resolve::Film,
    vector::{dot, greatest, splat},
};

/// Which of a point's values the earlier steps have filled.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// `light`, which is still to be tone-mapped.
    Light,
    /// `colour`, which shows as it is.
    Colour,
    /// That, premultiplied by `alpha`.
    Background,
}

/// Where fragments go.
pub enum Sink<'a> {
    Film(&'a mut Film),
    /// In a bin where something is not opaque.
    Stack(&'a mut Stack),
    /// One for each packet.
    Trials(&'a mut [Trial]),
}

impl<S: Simd> Run<'_, '_, S> {
    #[inline(always)]
    pub(super) fn finish(&mut self, program: Option<&Program>, mut outcome: Outcome, sink: &mut Sink<'_>) {
        let (simd, job) = (self.simd, self.bin.job);
        let program = program.filter(|program| !program.is_ground);
        if let (Sink::Trials(trials), Some(program)) = (&mut *sink, program) {
            return self.report(program, outcome, &mut trials[self.first..]);
        }
        let is_dimmed = program.is_some() && job.settings.dim_below.is_some();
        if outcome == Outcome::Light && (is_dimmed || matches!(sink, Sink::Film(_))) {
            // The same loop, with its common arguments as constants.
            match job.settings.tone_map {
                ToneMap::Clamp => self.map_tones(ToneMap::Clamp),
                ToneMap::Neutral => self.map_tones(ToneMap::Neutral),
                other => self.map_tones(other),
            }
            outcome = Outcome::Colour;
        }
        if is_dimmed {
            self.dim(simd, self.attributes);
        }
        let is_foggy = program.is_some() && job.settings.fog.is_some();
        if is_foggy {
            self.look_back();
        }
        let film = match sink {
            Sink::Film(film) => film,
            Sink::Stack(stack) => return self.lay(program, outcome, stack),
            Sink::Trials(_) => return,
        };
        let share = 1.0 / job.pattern.count as f32;
        for (packet, point) in self.each() {
            let [red, green, blue] = point.colour;
            let mut colour =
                [red, green, blue, if outcome == Outcome::Background { point.alpha } else { F::splat(simd, 1.0) }];
            if is_foggy {
                let (fog, kept) = fog(job, point);
                colour = each!(channel in 4 => fog[channel].lerp(colour[channel], kept));
            }
            film.add(packet, colour, point.samples * share);
        }
    }

    #[inline(always)]
    fn map_tones(&mut self, tone_map: ToneMap) {
        for point in self.points.iter_mut() {
            point.colour = tone::map(point.light, tone_map);
        }
    }

    #[inline(never)]
    fn lay(&mut self, program: Option<&Program>, outcome: Outcome, stack: &mut Stack) {
        let (simd, job, colours) = (self.simd, self.bin.job, &self.attributes.colours);
        let clarity = program.map_or(Clarity::Opaque, |program| program.clarity);
        outlined!(simd, {
            let (zero, one) = (F::splat(simd, 0.0), F::splat(simd, 1.0));
            for (packet, point) in self.each() {
                let mut coat =
                    Coat { light: [zero; 3], lit: zero, shown: [zero; 3], bare: [zero; 3], through: [zero; 3] };
                match outcome {
                    Outcome::Light => {
                        (coat.light, coat.lit) = (each!(channel in 3 => point.light[channel].clamp(0.0, 65504.0)), one)
                    }
                    Outcome::Colour => coat.shown = point.colour,
                    Outcome::Background => (coat.shown, coat.bare) = (point.colour, [-point.alpha + 1.0; 3]),
                }
                if clarity >= Clarity::Clear {
                    let (mut passed, behind) =
                        (point.through, job.background.filter(|_| clarity == Clarity::Refracting));
                    if let Some(behind) = behind {
                        coat.shown =
                            each!(channel in 3 => point.beyond[channel].mul_add(behind[channel], coat.shown[channel]));
                        coat.bare = each!(channel in 3 => point.beyond[channel] * (1.0 - behind[3]));
                        passed = each!(channel in 3 => passed[channel] + point.beyond[channel]);
                    }
                    // A highlight is brighter than the small share that glass reflects could hold.
                    let reflected = (passed[0] + passed[1] + passed[2]).mul_add(-1.0 / 3.0, 1.0);
                    (coat.through, coat.lit) = (point.through, coat.lit.min(reflected.max(greatest(coat.light))));
                }
                if let Some(program) = program.filter(|program| program.is_blended()) {
                    let mut alpha = point.scalar(program.material.base_colour[3], program, Role::Opacity, 0);
                    if program.has_colours {
                        alpha = alpha * packet.picker(simd).values(colours, &point.offset)[3];
                    }
                    let alpha = alpha.clamp(0.0, 1.0);
                    coat.scale(alpha);
                    coat.through = each!(channel in 3 => one.lerp(coat.through[channel], alpha));
                }
                if program.is_some() && job.settings.fog.is_some() {
                    let (fog, kept) = fog(job, point);
                    let hazed = each!(channel in 3 => (-kept + 1.0) * (-coat.through[channel] + 1.0));
                    coat.scale(kept);
                    coat.shown = each!(channel in 3 => fog[channel].mul_add(hazed[channel], coat.shown[channel]));
                    coat.bare = each!(channel in 3 => (-fog[3] + 1.0).mul_add(hazed[channel], coat.bare[channel]));
                }
                stack.lay(packet, coat);
            }
        })
    }
}

/// The premultiplied colour that a point fades into, and the share of its own that is left.
#[inline(never)]
pub fn fog<S: Simd>(job: &Job<'_>, point: &Point<S>) -> ([F<S>; 4], F<S>) {
    let simd = point.distance.simd();
    outlined!(simd, {
        let slant = dot(point.to_eye, splat(simd, job.projection.forward.as_vec3().into()));
        let kept = exp2(point.distance.max(0.0) / (slant * job.settings.fog.unwrap_or(f64::INFINITY) as f32));
        if let Some(colour) = job.background {
            return (each!(channel in 4 => F::splat(simd, colour[channel])), kept);
        }
        let [red, green, blue] =
            tone::map(job.surroundings.haze(each!(axis in 3 => -point.to_eye[axis])), job.settings.tone_map);
        ([red, green, blue, F::splat(simd, 1.0)], kept)
    })
}
