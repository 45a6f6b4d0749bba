//! Sums what a surface sends to the eye from the environment, the suns and the lamps.

use std::f32::consts::FRAC_1_PI;

use gigashot_lanes::{F, Simd, outlined};

use super::{
    Run,
    finish::Outcome,
    point::{Point, Shelter},
};
use crate::{
    environment::Surroundings,
    light::sunlit,
    material::{Program, Role},
    vector::{Triple, dot, greatest, grey, load, splat},
};

/// What closes the view is taken to get at least this share of the environment's light, which has found a way in.
const LEAST_BOUNCE: f32 = 0.3;

/// A model of reflection. `at` is the point's place in its run.
pub trait Reflector<S: Simd> {
    /// Whether it is worth compiling once more, for an even sky.
    const IS_COMMON: bool = false;

    /// The radiance towards the eye from the environment.
    fn under_sky(&self, at: usize, point: &mut Point<S>, sky: &Sky<'_>) -> Triple<S>;

    /// The same from this share of a light of unit irradiance.
    fn under_light(&self, at: usize, point: &Point<S>, toward: Triple<S>, share: F<S>) -> Triple<S>;
}

/// The environment, as far as the scene lets it reach a point.
pub struct Sky<'a> {
    surroundings: &'a Surroundings,
    is_sheltered: bool,
    /// Its radiance, if it is the same all around and nothing shelters from it.
    even: Option<[f32; 3]>,
}

impl Sky<'_> {
    /// What white matte shows.
    #[inline(always)]
    pub fn on_matte<S: Simd>(&self, point: &Point<S>) -> Triple<S> {
        if let Some(radiance) = self.even {
            return splat(point.samples.simd(), radiance);
        }
        self.sheltered(point, self.surroundings.on_matte(point.normal), None)
    }

    /// What a lobe of this roughness about this normal mirrors.
    #[inline(always)]
    pub fn mirrored<S: Simd>(
        &self,
        point: &Point<S>,
        normal: Triple<S>,
        n_dot_v: F<S>,
        [roughness, metallic]: [F<S>; 2],
    ) -> Triple<S> {
        if let Some(radiance) = self.even {
            return splat(point.samples.simd(), radiance);
        }
        let open = self.surroundings.mirrored([normal, point.to_eye], n_dot_v, [roughness, point.blur, metallic]);
        self.sheltered(point, open, Some(roughness))
    }

    #[inline(always)]
    fn sheltered<S: Simd>(&self, point: &Point<S>, light: Triple<S>, roughness: Option<F<S>>) -> Triple<S> {
        if !self.is_sheltered {
            return light;
        }
        let Shelter { mut arrives, mut open, bounced, lamps } = point.shelter;
        if let Some(roughness) = roughness {
            // A narrow lobe mostly looks out through what is open.
            let narrow = open * (-open + 2.0);
            (arrives, open) = (narrow.lerp(arrives, roughness), narrow.lerp(open, roughness));
        }
        each!(channel in 3 => light[channel].mul_add(arrives, bounced[channel].mul_add(-open + 1.0, lamps[channel])))
    }
}

impl<'a, S: Simd> Run<'a, '_, S> {
    #[inline(always)]
    fn sky(&self) -> Sky<'a> {
        Sky { surroundings: &self.bin.job.surroundings, is_sheltered: self.bin.job.probes.is_some(), even: None }
    }

    /// Also turns the occlusion map into the further factor on the environment's light. It tells of the same shelter
    /// as the probes, so the darker of the two counts.
    #[inline(always)]
    pub(super) fn find_shelter(&mut self, program: &Program) {
        let (job, one) = (self.bin.job, F::splat(self.simd, 1.0));
        if job.probes.is_some() {
            let mean = job.surroundings.mean();
            for point in self.points.iter_mut() {
                let reaching = self.lighting.ambient.at(point.pixel, point.place, point.smooth_normal);
                // What stands near is taken to be of the same colour, and as sheltered: light goes back and forth
                // between the two, and a white scene loses none.
                let (open, albedo) = (reaching.open, each!(channel in 3 => point.colour[channel].min(1.0)));
                let lit = (open / greatest(albedo).mul_add(open - 1.0, 1.0).max(1e-6)).max(LEAST_BOUNCE);
                let bounced = each!(channel in 3 => albedo[channel] * (lit * mean[channel]));
                let lamps = each!(channel in 3 => reaching.faint_lamps[channel] * FRAC_1_PI);
                point.shelter = Shelter { arrives: reaching.light, open, bounced, lamps };
            }
        }
        if program.map(Role::Occlusion).is_some() {
            for point in self.points.iter_mut() {
                let baked = one.lerp(point.map(Role::Occlusion)[0], program.material.occlusion_strength);
                point.baked =
                    if job.probes.is_some() { (baked / point.shelter.open.max(1e-6)).min(1.0) } else { baked };
            }
        }
        self.is_baked = program.map(Role::Occlusion).is_some();
    }

    #[inline(always)]
    fn light_by_sky(&mut self, reflector: &impl Reflector<S>, sky: &Sky<'_>) {
        for (at, point) in self.points.iter_mut().enumerate() {
            point.light = reflector.under_sky(at, point, sky);
        }
    }

    #[inline(always)]
    pub(super) fn light<R: Reflector<S>>(&mut self, reflector: &R) {
        let (simd, job, lighting, sky) = (self.simd, self.bin.job, self.lighting, self.sky());
        match job.surroundings {
            Surroundings::Even(radiance) if R::IS_COMMON && !sky.is_sheltered => {
                self.light_by_sky(reflector, &Sky { even: Some(radiance), ..sky });
            }
            _ => self.light_by_sky(reflector, &sky),
        }
        if self.is_baked {
            for point in self.points.iter_mut() {
                point.light = each!(channel in 3 => point.light[channel] * point.baked);
            }
        }
        if self.is_trial {
            self.points.iter_mut().for_each(|point| point.sunless = point.light);
        }
        for (index, sun) in job.suns.iter().enumerate().filter(|(index, _)| !lighting.arrivals.has_sun(*index)) {
            let (toward, darkness) = (splat(simd, sun.toward), lighting.darkness.get(index).filter(|_| !self.is_trial));
            for (at, (packet, point)) in self.each().enumerate() {
                let Some(share) = sunlit(darkness, packet, [point.smooth_normal, toward], point.samples) else {
                    continue;
                };
                let reflected = reflector.under_light(at, point, toward, share);
                point.light =
                    each!(channel in 3 => reflected[channel].mul_add(sun.irradiance[channel], point.light[channel]));
            }
        }
        if !lighting.arrivals.is_empty() {
            self.add_arrivals(reflector);
        }
    }

    #[inline(never)]
    fn add_arrivals(&mut self, reflector: &impl Reflector<S>) {
        let simd = self.simd;
        outlined!(simd, {
            for (at, point) in self.points.iter_mut().enumerate() {
                for arrival in self.lighting.arrivals.at(self.first + at) {
                    let irradiance = load(simd, &arrival.irradiance);
                    if greatest(irradiance).gt(0.0).any() {
                        let reflected =
                            reflector.under_light(at, point, load(simd, &arrival.toward), F::splat(simd, 1.0));
                        point.light = each!(channel in 3 => reflected[channel].mul_add(irradiance[channel], point.light[channel]));
                    }
                }
            }
        })
    }

    /// For the meter, what white matte would show. For the ground, the background, darkened by as much as shadows
    /// take from that.
    #[inline(never)]
    pub(super) fn measure_light(&mut self, program: &Program) -> Outcome {
        let (simd, job) = (self.simd, self.bin.job);
        outlined!(simd, {
            for point in self.points.iter_mut() {
                point.shelter.bounced = splat(simd, [0.0; 3]);
                if program.is_ground {
                    // The faintest shelter reaches on for ever, and would grey the whole of a white background.
                    let lost = ((-point.shelter.arrives + 0.98) * (1.0 / 0.98)).max(0.0);
                    point.shelter.arrives = -(lost * lost * 1.05 / (lost + 0.05)) + 1.0;
                }
            }
            self.light(&Matte);
            if !program.is_ground {
                return Outcome::Light;
            }
            let mut kept = [F::splat(simd, 0.0); super::RUN];
            for (at, (point, kept)) in self.points.iter().zip(&mut kept).enumerate() {
                let mut all = grey(job.surroundings.on_matte(point.normal));
                if job.probes.is_some() {
                    all = all + grey(point.shelter.lamps);
                }
                for sun in &job.suns {
                    let cosine = dot(point.normal, splat(simd, sun.toward)).max(0.0);
                    all = grey(splat(simd, sun.irradiance)).mul_add(cosine * FRAC_1_PI, all);
                }
                for arrival in self.lighting.arrivals.at(self.first + at) {
                    all = all + F::new(simd, arrival.unshadowed);
                }
                // Rounding must leave no trace on open ground.
                *kept = ((grey(point.light) + 1e-20) * 1.0005 / (all + 1e-20)).min(1.0);
            }
            let outcome = self.background();
            for (point, kept) in self.points.iter_mut().zip(kept) {
                point.colour = each!(channel in 3 => point.colour[channel] * kept);
                point.light = each!(channel in 3 => point.light[channel] * kept);
                point.alpha = (point.alpha - 1.0).mul_add(kept, 1.0);
            }
            outcome
        })
    }
}

/// White, with no gloss at all.
struct Matte;

impl<S: Simd> Reflector<S> for Matte {
    #[inline(always)]
    fn under_sky(&self, _: usize, point: &mut Point<S>, sky: &Sky<'_>) -> Triple<S> {
        sky.on_matte(point)
    }

    #[inline(always)]
    fn under_light(&self, _: usize, point: &Point<S>, toward: Triple<S>, share: F<S>) -> Triple<S> {
        [dot(point.normal, toward).max(0.0) * share * FRAC_1_PI; 3]
    }
}
