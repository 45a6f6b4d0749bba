//! Light from all around.

mod globe;
mod panorama;
mod sky;

use std::sync::Arc;

use gigashot_lanes::{F, Isa, Simd, outlined};
use gigashot_scene::Sun;
pub use panorama::Panorama;

use self::sky::Sky;
use crate::{
    Environment, Settings,
    projection::Projection,
    vector::{Triple, dot, splat},
};

/// An environment as lanes read it, exposure included.
#[derive(Clone)]
pub enum Surroundings {
    Even([f32; 3]),
    Sky(Sky),
    Picture(Picture),
}

#[derive(Clone)]
pub struct Picture {
    panorama: Arc<Panorama>,
    /// Its X, Y and Z in the world.
    axes: [[f32; 3]; 3],
    scale: f32,
    background_level: usize,
}

impl Environment {
    /// The sun that was taken out of a picture, so that it can cast shadows.
    pub(crate) fn sun(&self) -> Option<Sun> {
        let Self::Picture { panorama, axes, strength } = self else { return None };
        let (toward, irradiance) = panorama.sun?;
        let (toward, irradiance) = ((*axes * toward.as_dvec3()).into(), (irradiance * strength).into());
        Some(Sun { name: String::new(), toward, irradiance })
    }
}

impl Surroundings {
    pub fn new(settings: &Settings, projection: &Projection, isa: Isa) -> Self {
        match &settings.environment {
            Environment::Uniform(radiance) => Self::Even([radiance * settings.exposure; 3]),
            Environment::Sky(strength) => Self::Sky(Sky::new(settings, strength * settings.exposure, isa)),
            Environment::Picture { panorama, axes, strength } => Self::Picture(Picture {
                panorama: panorama.clone(),
                axes: axes.as_mat3().to_cols_array_2d(),
                scale: panorama.unit * strength * settings.exposure,
                background_level: panorama.level_for(if projection.is_perspective {
                    projection.pixel_size
                } else {
                    1.0
                }),
            }),
        }
    }

    /// The radiance, averaged over the sphere.
    pub fn mean(&self) -> [f32; 3] {
        match self {
            Self::Even(radiance) => *radiance,
            Self::Sky(sky) => sky.mean(),
            Self::Picture(Picture { panorama, scale, .. }) => panorama.mean.map(|mean| mean / panorama.unit * scale),
        }
    }

    /// What the eye sees in a unit direction.
    #[inline(always)]
    pub fn background<S: Simd>(&self, direction: Triple<S>) -> Triple<S> {
        match self {
            Self::Even(radiance) => splat(direction[0].simd(), *radiance),
            Self::Sky(sky) => sky.radiance(sky.height(direction)),
            Self::Picture(picture) => picture.read(direction, None),
        }
    }

    /// What white matte shows that faces along a unit normal.
    #[inline(always)]
    pub fn on_matte<S: Simd>(&self, normal: Triple<S>) -> Triple<S> {
        match self {
            Self::Sky(sky) => sky.on_matte(sky.height(normal)),
            _ => self.blurred(normal, F::splat(normal[0].simd(), 1.0)),
        }
    }

    /// What a lobe about a normal mirrors towards the eye. `blur` is what keeps a point of light from sparkling; a picture
    /// needs far less, since it has no such points.
    #[inline(always)]
    pub fn mirrored<S: Simd>(
        &self,
        [normal, to_eye]: [Triple<S>; 2],
        n_dot_v: F<S>,
        [roughness, blur, metallic]: [F<S>; 3],
    ) -> Triple<S> {
        match self {
            Self::Even(radiance) => splat(roughness.simd(), *radiance),
            Self::Sky(sky) => sky.blurred((sky.height(normal) * n_dot_v).mul_add(2.0, -sky.height(to_eye)), roughness),
            Self::Picture(picture) => {
                let alpha = roughness * roughness;
                let alpha = alpha.mul_add(alpha, blur * 0.08).min(1.0).sqrt();
                // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014), and
                // further without a dielectric's Fresnel to draw it outwards.
                let lean = (-alpha + 1.0) * ((-alpha + 1.0).sqrt() + alpha).lerp(alpha.mul_add(-0.3, 1.0), metallic);
                let direction =
                    each!(axis in 3 => normal[axis].lerp(normal[axis].mul_add(n_dot_v * 2.0, -to_eye[axis]), lean));
                picture.read(direction, Some(alpha.sqrt()))
            }
        }
    }

    /// What fog shows in a unit direction: the background, without its detail.
    #[inline(always)]
    pub fn haze<S: Simd>(&self, direction: Triple<S>) -> Triple<S> {
        self.blurred(direction, F::splat(direction[0].simd(), if matches!(self, Self::Sky(_)) { 0.0 } else { 0.75 }))
    }

    /// What lies around a unit direction, through a lobe of this roughness.
    #[inline(always)]
    pub fn blurred<S: Simd>(&self, direction: Triple<S>, roughness: F<S>) -> Triple<S> {
        match self {
            Self::Even(radiance) => splat(roughness.simd(), *radiance),
            Self::Sky(sky) => sky.blurred(sky.height(direction), roughness),
            Self::Picture(picture) => picture.read(direction, Some(roughness)),
        }
    }
}

impl Picture {
    /// Without a roughness, as a background.
    #[inline(never)]
    fn read<S: Simd>(&self, direction: Triple<S>, roughness: Option<F<S>>) -> Triple<S> {
        let simd = direction[0].simd();
        outlined!(simd, {
            let direction = each!(axis in 3 => dot(direction, splat(simd, self.axes[axis])));
            let light = match roughness {
                Some(roughness) => self.panorama.blurred(direction, roughness),
                None => self.panorama.smooth(direction, self.background_level),
            };
            each!(channel in 3 => light[channel] * self.scale)
        })
    }
}
