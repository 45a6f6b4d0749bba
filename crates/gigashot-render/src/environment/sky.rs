//! The built-in sky, which depends only on height above the horizon.

use gigashot_lanes::{F, Isa, Simd, dispatch};

use crate::{
    Settings,
    vector::{Triple, dot, splat},
};

const ZENITH: [f32; 3] = [0.24, 0.33, 0.52];
const HORIZON: [f32; 3] = [0.60, 0.62, 0.65];
const GROUND: [f32; 3] = [0.33, 0.31, 0.28];

/// How much of the sky's colour reaches matte surfaces. Outdoors, sunlight that has bounced off the surroundings
/// greys it; with all of it, white would look blue.
const TINT: f32 = 0.45;

#[derive(Clone)]
pub struct Sky {
    up: [f32; 3],

    horizon: [f32; 3],
    /// Less the horizon.
    zenith: [f32; 3],
    ground: [f32; 3],
    /// For each channel, irradiance over π as a quadratic in the normal's height.
    irradiance: [[f32; 3]; 3],
}

impl Sky {
    pub fn new(settings: &Settings, scale: f32, isa: Isa) -> Self {
        // Fog hides the far ground, and would otherwise end in a line where the scene does.
        let ground = if settings.fog.is_some() { HORIZON } else { GROUND };
        let [zenith, horizon, ground] = [ZENITH, HORIZON, ground].map(|colour| colour.map(|value| value * scale));
        let [zenith, ground] = [zenith, ground].map(|colour| each!(channel in 3 => colour[channel] - horizon[channel]));
        let mut sky = Self { up: settings.up.as_vec3().into(), horizon, zenith, ground, irradiance: [[0.0; 3]; 3] };

        // Three zonal harmonics hold nearly all irradiance (Ramamoorthi and Hanrahan 2001).
        const STEPS: usize = 256;
        for step in 0..STEPS {
            let height = (2 * step + 1) as f32 / STEPS as f32 - 1.0;
            let radiance = dispatch!(isa, simd => sky.radiance(F::splat(simd, height)).map(|lanes| lanes.array()[0]));
            let grey = radiance.iter().sum::<f32>() / 3.0;
            let radiance = radiance.map(|channel| grey + TINT * (channel - grey));
            let second = 0.625 * (3.0 * height * height - 1.0);
            for (terms, radiance) in sky.irradiance.iter_mut().zip(radiance) {
                let weights = [1.0 - 0.5 * second, 2.0 * height, 1.5 * second];
                *terms = each!(power in 3 => terms[power] + weights[power] * radiance / STEPS as f32);
            }
        }
        sky
    }

    /// The sine of a unit direction's angle above the horizon.
    #[inline(always)]
    pub fn height<S: Simd>(&self, direction: Triple<S>) -> F<S> {
        dot(direction, splat(direction[0].simd(), self.up))
    }

    #[inline(always)]
    pub fn radiance<S: Simd>(&self, height: F<S>) -> Triple<S> {
        // Each half eases away from a bright horizon.
        let [above, below] = each!(half in 2 => {
            let rest = (height * [-1.0, 1.5][half] + 1.0).clamp(0.0, 1.0);
            let rest_2 = rest * rest;
            (-rest_2).mul_add(if half == 0 { rest_2 } else { rest }, 1.0)
        });
        each!(channel in 3 => above.mul_add(self.zenith[channel], below.mul_add(self.ground[channel], self.horizon[channel])))
    }

    pub fn mean(&self) -> [f32; 3] {
        self.irradiance.map(|[constant, _, square]| constant + square / 3.0)
    }

    #[inline(always)]
    pub fn on_matte<S: Simd>(&self, height: F<S>) -> Triple<S> {
        each!(channel in 3 => height.polynomial(self.irradiance[channel]))
    }

    #[inline(always)]
    pub fn blurred<S: Simd>(&self, height: F<S>, roughness: F<S>) -> Triple<S> {
        let (sharp, matte, blur) = (self.radiance(height), self.on_matte(height), (roughness * 1.4).min(1.0));
        each!(channel in 3 => sharp[channel].lerp(matte[channel], blur))
    }
}
