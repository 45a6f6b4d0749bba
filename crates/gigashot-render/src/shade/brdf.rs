//! The metal-roughness model of glTF 2.0 (its appendix B): GGX with height-correlated visibility, over Lambert.

use std::f32::consts::FRAC_1_PI;

use gigashot_lanes::{F, Simd};

use super::{Sky, texturing::Point};
use crate::vector::{Triple, cross, dot};

/// Reflectance of a dielectric seen head on.
const DIELECTRIC: f32 = 0.04;
/// A sun is a point, so a perfect mirror would show nothing of it. This spreads it to about its true size.
const LEAST_ALPHA: f32 = 0.004;

pub struct Surface<S: Simd> {
    base: Triple<S>,
    /// `None` where there is no metal at all.
    metallic: Option<F<S>>,
    roughness: F<S>,
    normal: Triple<S>,
    to_eye: Triple<S>,
    n_dot_v: F<S>,
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub fn new(point: &Point<S>, to_eye: Triple<S>, has_metal: bool) -> Self {
        let Point { base, metallic, roughness, normal, .. } = *point;
        let metallic = if has_metal { Some(metallic) } else { None };
        Self { base, metallic, roughness, normal, to_eye, n_dot_v: dot(normal, to_eye).clamp(1e-4, 1.0) }
    }

    /// The radiance towards the eye from a sun of unit irradiance.
    #[inline(always)]
    pub fn under_sun(&self, toward: Triple<S>) -> Triple<S> {
        let (n_dot_l, n_dot_v) = (dot(self.normal, toward).max(0.0), self.n_dot_v);
        let alpha = (self.roughness * self.roughness).max(LEAST_ALPHA);
        let alpha_2 = alpha * alpha;
        // The half vector is left unnormalised. Its cross product keeps the precision that 1 - cos² would lose.
        let half = each!(axis in 3 => toward[axis] + self.to_eye[axis]);
        let (length_2, along, aside) = (dot(half, half), dot(self.normal, half), cross(self.normal, half));
        let spread = (along * along).mul_add(alpha_2, dot(aside, aside));
        let [for_eye, for_light] = each!(at in 2 => {
            let cosine = [n_dot_v, n_dot_l][at];
            (cosine * cosine).lerp(1.0, alpha_2).sqrt()
        });
        let masking = n_dot_l.mul_add(for_eye, n_dot_v * for_light);
        let lobe = alpha_2 * length_2 * length_2 * 0.5 / (spread * spread * masking).max(1e-30);
        let grazing = fifth_power(length_2.sqrt().mul_add(-0.5, 1.0));

        let scale = n_dot_l * FRAC_1_PI;
        let fresnel = grazing.mul_add(1.0 - DIELECTRIC, DIELECTRIC);
        each!(channel in 3 => {
            let base = self.base[channel];
            let dielectric = base.lerp(lobe, fresnel);
            scale * match self.metallic {
                Some(metallic) => dielectric.lerp(base.lerp(1.0, grazing) * lobe, metallic),
                None => dielectric,
            }
        })
    }

    /// The radiance towards the eye from the environment, by the split sum (Karis 2013). Metals get back the light
    /// that bounces more than once between facets (Turquin 2019), and the diffuse layer takes what the specular
    /// one leaves, so a white surface reflects all that it receives.
    #[inline(always)]
    pub fn under_sky(&self, sky: &Sky, occlusion: F<S>) -> Triple<S> {
        let (albedo, grazing) = specular_albedo(self.n_dot_v, self.roughness);
        let normal_height = sky.height(self.normal);
        let mirror_height = (normal_height * self.n_dot_v).mul_add(2.0, -sky.height(self.to_eye));
        let (diffuse, specular) = (sky.irradiance(normal_height), sky.blurred(mirror_height, self.roughness));
        let reflected = (albedo - grazing).mul_add(DIELECTRIC, grazing);
        let mut light =
            each!(channel in 3 => (self.base[channel] * diffuse[channel]).lerp(specular[channel], reflected));
        if let Some(metallic) = self.metallic {
            let lost = albedo.recip() - 1.0;
            light = each!(channel in 3 => {
                let base = self.base[channel];
                let metal = (albedo - grazing).mul_add(base, grazing) * base.mul_add(lost, 1.0);
                light[channel].lerp(metal * specular[channel], metallic)
            });
        }
        each!(channel in 3 => light[channel] * occlusion)
    }
}

#[inline(always)]
fn fifth_power<S: Simd>(value: F<S>) -> F<S> {
    let squared = value * value;
    squared * squared * value
}

/// The share of uniform light that a white GGX lobe reflects, and the part of it that Fresnel's grazing term carries.
/// Least-squares fits to the integrals, within 0.04 where n·v is over 0.2.
#[inline(always)]
fn specular_albedo<S: Simd>(n_dot_v: F<S>, roughness: F<S>) -> (F<S>, F<S>) {
    let tilt = -n_dot_v + 1.0;
    let (tilt_2, tilt_5) = (tilt * tilt, fifth_power(tilt));
    let albedo = tilt_5.mul_add(
        roughness.polynomial([0.0658, -1.7394, 5.2333, -3.2596]),
        tilt.mul_add(
            roughness.polynomial([0.068, -0.5956, 0.2602, 0.6158]),
            roughness.polynomial([0.9496, 0.6877, -1.7831, 0.4135]),
        ),
    );
    let grazing = tilt_5.mul_add(
        roughness.polynomial([1.2223, -3.432, 2.9961, -0.7253]),
        tilt_2 * roughness.polynomial([-0.0497, 0.9416, -1.8403, 0.9623]),
    );
    let albedo = albedo.clamp(0.25, 1.0);
    (albedo, grazing.clamp(0.0, albedo))
}
