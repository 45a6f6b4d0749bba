//! The gloss of cloth: Estevez and Kulla's distribution (2017) with Neubelt and Pettineo's visibility (2013).

use std::{f32::consts::PI, sync::LazyLock};

use gigashot_lanes::{F, Simd};

use crate::curves::{exp2, log2};

const LEAST_ROUGHNESS: f32 = 0.07;
const SIDE: usize = 12;

/// The bits of the lobe's albedo, by roughness and then by the root of n·v.
static ALBEDO: LazyLock<Vec<i32>> = LazyLock::new(|| {
    const STEPS: usize = 24;
    let middle = |step: usize| (step as f32 + 0.5) / STEPS as f32;
    let turns: Vec<_> = (0..STEPS).map(|step| libm::cosf(middle(step) * PI)).collect();
    let entry = |entry: usize| {
        let [roughness, root] = [entry / SIDE, entry % SIDE].map(|step| step as f32 / (SIDE - 1) as f32);
        let (n_dot_v, sharpness) =
            ((root * root).max(1e-3), (roughness * roughness).max(LEAST_ROUGHNESS * LEAST_ROUGHNESS).recip());
        let light = (0..STEPS).map(|step| middle(step) * middle(step)).flat_map(|n_dot_l| {
            turns.iter().map(move |turn| {
                let l_dot_v = ((1.0 - n_dot_l * n_dot_l) * (1.0 - n_dot_v * n_dot_v)).sqrt() * turn + n_dot_l * n_dot_v;
                let sine_2 = 1.0 - (n_dot_l + n_dot_v) * (n_dot_l + n_dot_v) / (2.0 + 2.0 * l_dot_v);
                let spread = (2.0 + sharpness) * libm::powf(sine_2.max(0.0), 0.5 * sharpness);
                spread / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v)) * n_dot_l * 2.0 * n_dot_l.sqrt()
            })
        });
        (light.sum::<f32>() / (STEPS * STEPS) as f32).min(1.0).to_bits() as i32
    };
    (0..SIDE * SIDE).map(entry).collect()
});

/// The lobe times π, given n·l, n·v and n·h squared.
#[inline(always)]
pub fn lobe<S: Simd>([n_dot_l, n_dot_v, n_dot_h_2]: [F<S>; 3], roughness: F<S>) -> F<S> {
    let sharpness = (roughness * roughness).max(LEAST_ROUGHNESS * LEAST_ROUGHNESS).recip();
    let spread = (sharpness + 2.0) * exp2(log2((-n_dot_h_2 + 1.0).max(1e-8)) * sharpness * 0.5);
    spread * 0.125 / (n_dot_l + n_dot_v - n_dot_l * n_dot_v)
}

/// The share of even light that the lobe reflects.
#[inline(always)]
pub fn albedo<S: Simd>(n_dot_v: F<S>, roughness: F<S>) -> F<S> {
    let [x, y] = each!(axis in 2 => [n_dot_v.sqrt(), roughness][axis].clamp(0.0, 0.9999) * (SIDE - 1) as f32);
    let [upper, lower] = each!(row in 2 => {
        let [left, right] = ((y.to_int() + row as i32) * SIDE as i32 + x.to_int()).gather_pairs(&ALBEDO);
        left.as_float().lerp(right.as_float(), x - x.floor())
    });
    upper.lerp(lower, y - y.floor())
}
