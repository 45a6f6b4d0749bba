//! The metal-roughness model of glTF 2.0 (its appendix B): GGX with height-correlated visibility, over Lambert.

use std::f32::consts::FRAC_1_PI;

use gigashot_lanes::{F, Simd};

use super::{
    lights::{Reflector, Sky},
    point::Point,
};
use crate::{
    material::{Program, Role},
    vector::{Triple, cross, dot},
};

/// Reflectance of a dielectric seen head on.
pub const DIELECTRIC: f32 = 0.04;
/// A sun is a point, so a perfect mirror would show nothing of it. This spreads it to about its true size.
pub const LEAST_ALPHA: f32 = 0.004;

/// A material's factors.
pub struct Plain<S: Simd> {
    /// `None` where there is no metal at all.
    metallic: Option<f32>,
    roughness: f32,
    /// `None` where a map varies them.
    albedo: Option<Albedo<S>>,
}

impl<S: Simd> Plain<S> {
    #[inline(always)]
    pub fn new(simd: S, program: &Program) -> Self {
        let (metallic, roughness) =
            (Some(program.material.metallic).filter(|&metallic| metallic > 0.0), program.material.roughness);
        let is_mapped = program.map(Role::MetalRoughness).is_some();
        Self {
            metallic,
            roughness,
            albedo: if is_mapped { None } else { Some(Albedo::new(F::splat(simd, roughness))) },
        }
    }

    /// A factor times its channel of the metal-roughness map.
    #[inline(always)]
    fn at(&self, point: &Point<S>, factor: f32, channel: usize) -> F<S> {
        if self.albedo.is_some() {
            F::splat(point.samples.simd(), factor)
        } else {
            point.map(Role::MetalRoughness)[channel] * factor
        }
    }

    /// What a light gives is n·l times the base colour times one term, plus n·l times another: the two terms, and n·l.
    #[inline(always)]
    fn terms(&self, point: &Point<S>, toward: Triple<S>) -> Triple<S> {
        let halfway = Halfway::new(point.normal, point, toward);
        let (lobe, grazing) = (halfway.lobe(self.at(point, self.roughness, 1), point.blur), halfway.tilt);
        let fresnel = grazing.mul_add(1.0 - DIELECTRIC, DIELECTRIC);

        let (mut tinted, mut plain) = (-fresnel + 1.0, fresnel * lobe);
        if let Some(metallic) = self.metallic {
            let (metallic, white) = (self.at(point, metallic, 2), grazing * lobe);
            (tinted, plain) = (tinted.lerp(lobe - white, metallic), plain.lerp(white, metallic));
        }
        [tinted, plain, halfway.n_dot_l]
    }
}

impl<S: Simd> Reflector<S> for Plain<S> {
    const IS_COMMON: bool = true;

    #[inline(always)]
    fn under_light(&self, _: usize, point: &Point<S>, toward: Triple<S>, share: F<S>) -> Triple<S> {
        let [tinted, plain, n_dot_l] = self.terms(point, toward);
        let scale = n_dot_l * share * FRAC_1_PI;
        let (tinted, plain) = (tinted * scale, plain * scale);
        each!(channel in 3 => point.colour[channel].mul_add(tinted, plain))
    }

    /// By the split sum (Karis 2013). Metals get back the light
    /// that bounces more than once between facets (Turquin 2019), and the diffuse layer takes what the specular
    /// one leaves, so a white surface reflects all that it receives.
    #[inline(always)]
    fn under_sky(&self, _: usize, point: &mut Point<S>, sky: &Sky<'_>) -> Triple<S> {
        let (n_dot_v, roughness) = (facing(point.normal, point), self.at(point, self.roughness, 1));
        let (albedo, grazing) = match &self.albedo {
            Some(albedo) => albedo.at(n_dot_v),
            None => Albedo::new(roughness).at(n_dot_v),
        };
        let metallic = self.at(point, self.metallic.unwrap_or(0.0), 2);
        let (diffuse, specular) =
            (sky.on_matte(point), sky.mirrored(point, point.normal, n_dot_v, [roughness, metallic]));
        let reflected = (albedo - grazing).mul_add(DIELECTRIC, grazing);
        if self.metallic.is_none() {
            return each!(channel in 3 => (point.colour[channel] * diffuse[channel]).lerp(specular[channel], reflected));
        }
        // A metal mirrors ((albedo - grazing) * base + grazing) * (1 + lost * base). These are by power of the base.
        let (lost, tinted) = (albedo.recip() - 1.0, (albedo - grazing) * metallic);
        let terms = [reflected.lerp(grazing, metallic), (grazing * metallic).mul_add(lost, tinted), tinted * lost];
        let matte = (-reflected + 1.0) * (-metallic + 1.0);
        each!(channel in 3 => {
            let base = point.colour[channel];
            let mirrored = base.mul_add(terms[2], terms[1]).mul_add(base, terms[0]);
            mirrored.mul_add(specular[channel], base * matte * diffuse[channel])
        })
    }
}

/// How a normal stands to the eye and a light.
pub struct Halfway<S: Simd> {
    pub n_dot_l: F<S>,
    pub n_dot_v: F<S>,
    /// Of the sum of the two directions: its length squared, its part along the normal, and the square of the rest, which
    /// keeps the precision that 1 - cos² would lose.
    pub length_2: F<S>,
    pub along: F<S>,
    aside_2: F<S>,
    /// The weight of the grazing term in Schlick's approximation.
    pub tilt: F<S>,
}

impl<S: Simd> Halfway<S> {
    #[inline(always)]
    pub fn new(normal: Triple<S>, point: &Point<S>, toward: Triple<S>) -> Self {
        let half = each!(axis in 3 => toward[axis] + point.to_eye[axis]);
        let (length_2, aside) = (dot(half, half), cross(normal, half));
        Self {
            n_dot_l: dot(normal, toward).max(0.0),
            n_dot_v: facing(normal, point),
            length_2,
            along: dot(normal, half),
            aside_2: dot(aside, aside),
            tilt: fifth_power(length_2.sqrt().mul_add(-0.5, 1.0)),
        }
    }

    /// The GGX lobe without Fresnel, times π.
    #[inline(always)]
    pub fn lobe(&self, roughness: F<S>, blur: F<S>) -> F<S> {
        let alpha = (roughness * roughness).max(LEAST_ALPHA);
        let alpha_2 = alpha.mul_add(alpha, blur).min(1.0);
        let spread = (self.along * self.along).mul_add(alpha_2, self.aside_2);
        let [for_eye, for_light] = each!(at in 2 => {
            let cosine = [self.n_dot_v, self.n_dot_l][at];
            (cosine * cosine).lerp(1.0, alpha_2).sqrt()
        });
        let masking = self.n_dot_l.mul_add(for_eye, self.n_dot_v * for_light);
        alpha_2 * self.length_2 * self.length_2 * 0.5 / (spread * spread * masking).max(1e-30)
    }
}

/// The cosine between a normal and the way to the eye, kept above zero.
#[inline(always)]
pub fn facing<S: Simd>(normal: Triple<S>, point: &Point<S>) -> F<S> {
    dot(normal, point.to_eye).clamp(1e-4, 1.0)
}

#[inline(always)]
pub fn fifth_power<S: Simd>(value: F<S>) -> F<S> {
    let squared = value * value;
    squared * squared * value
}

/// Least-squares fits to a GGX lobe's integrals at one roughness, within 0.025 where n·v is over 0.2.
pub struct Albedo<S: Simd> {
    whole: [F<S>; 3],
    grazing: [F<S>; 2],
}

impl<S: Simd> Albedo<S> {
    #[inline(always)]
    pub fn new(roughness: F<S>) -> Self {
        const WHOLE: [[f32; 5]; 3] = [
            [1.0055, -0.3095, 2.51, -6.083, 3.1806],
            [-0.0312, 1.3561, -8.4436, 14.0279, -6.6444],
            [0.075, -2.4926, 9.4589, -10.4641, 3.8005],
        ];
        const GRAZING: [[f32; 5]; 2] =
            [[-0.0109, 0.1541, 0.4825, -1.4363, 0.8218], [1.0452, 0.0689, -9.2531, 14.859, -6.7037]];
        Self {
            whole: each!(term in 3 => roughness.polynomial(WHOLE[term])),
            grazing: each!(term in 2 => roughness.polynomial(GRAZING[term])),
        }
    }

    /// The share of uniform light that a white lobe reflects, and the part of that which Fresnel's grazing term carries.
    #[inline(always)]
    pub fn at(&self, n_dot_v: F<S>) -> (F<S>, F<S>) {
        let tilt = -n_dot_v + 1.0;
        let (tilt_2, tilt_5) = (tilt * tilt, fifth_power(tilt));
        let whole = tilt_5.mul_add(self.whole[2], tilt.mul_add(self.whole[1], self.whole[0])).clamp(0.25, 1.0);
        (whole, tilt_5.mul_add(self.grazing[1], tilt_2 * self.grazing[0]).clamp(0.0, whole))
    }
}
