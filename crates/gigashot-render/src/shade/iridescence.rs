//! The colours of a thin film: Belcour and Barla (2017), as `KHR_materials_iridescence` applies it.

use gigashot_lanes::{F, Simd, outlined};

use super::brdf::fifth_power;
use crate::{
    curves::{cos_turns, exp2},
    vector::{Triple, choose, dot, splat},
};

/// Their Gaussian fits to the eye's X, Y, Z and X's second peak, transformed: the height, the cycles in a nanometre of
/// path, and the fall with its square, as a power of 2.
const SENSITIVITY: [[f32; 3]; 4] = [
    [0.8466, 1.681e-3, -2.4649e-7],
    [1.0002, 1.7953e-3, -5.2995e-7],
    [1.0011, 2.2084e-3, -3.7659e-7],
    [0.1539, 2.2399e-3, -2.579e-7],
];
const RGB_FROM_XYZ: [[f32; 3]; 3] =
    [[3.240_454, -1.537_138, -0.498_531], [-0.969_266, 1.876_011, 0.041_556], [0.055_643, -0.204_026, 1.057_225]];

/// The reflectance of a film, so many nanometres thick, over a base with this reflectance head on.
#[inline(never)]
pub fn reflectance<S: Simd>(cosine: F<S>, ior: f32, thickness: F<S>, base: Triple<S>) -> Triple<S> {
    outlined!(cosine.simd(), {
        let (simd, ior) = (cosine.simd(), ior.max(1.0));
        let within = cosine.mul_add(cosine, -1.0).mul_add(1.0 / (ior * ior), 1.0).sqrt();
        let outer = fifth_power(-cosine + 1.0).lerp(1.0, ((ior - 1.0) / (ior + 1.0)) * ((ior - 1.0) / (ior + 1.0)));
        let [once, twice] = each!(order in 2 => {
            let path = thickness * within * (2.0 * ior * (order + 1) as f32);
            let [x, y, z, more_x] = each!(fit in 4 => {
                let [height, frequency, fall] = SENSITIVITY[fit];
                cos_turns(path * frequency) * exp2(path * path * fall) * height
            });
            each!(channel in 3 => dot([x + more_x, y, z], splat(simd, RGB_FROM_XYZ[channel])))
        });
        each!(channel in 3 => {
            let root = base[channel].clamp(0.0, 0.9999).sqrt();
            let base_ior = (root + 1.0) / (-root + 1.0);
            let amplitude = (base_ior - ior) / (base_ior + ior);
            let inner = fifth_power(-within + 1.0).lerp(1.0, amplitude * amplitude);
            let (both, passed) = ((outer * inner).clamp(1e-5, 0.9999), -outer + 1.0);
            let returned = passed * passed * inner / (-both + 1.0);
            // Each reflection off a denser medium turns the phase by a half.
            let turn = both.sqrt() * choose(amplitude.lt(0.0), 1.0, -1.0);
            ((returned - passed) * turn * 2.0).mul_add(twice[channel].mul_add(turn, once[channel]), outer + returned).clamp(0.0, 1.0)
        })
    })
}
