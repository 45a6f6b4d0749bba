//! From light to display colour, still linear. It comes before samples are averaged, so bright edges stay smooth.

use gigashot_lanes::{F, Simd, outlined};

use crate::{
    ToneMap,
    curves::{exp2, log2},
    vector::{Triple, dot, splat},
};

#[inline(always)]
pub fn map<S: Simd>(light: Triple<S>, tone_map: ToneMap) -> Triple<S> {
    let ceiling = if tone_map == ToneMap::Clamp { 1.0 } else { 65504.0 };
    let light = each!(channel in 3 => light[channel].clamp(0.0, ceiling));
    match tone_map {
        ToneMap::Neutral => neutral(light),
        ToneMap::Aces => aces(light),
        ToneMap::Agx => agx(light),
        ToneMap::Clamp | ToneMap::Linear => light,
    }
}

/// The Khronos PBR Neutral specification.
#[inline(always)]
fn neutral<S: Simd>([red, green, blue]: Triple<S>) -> Triple<S> {
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;
    let least = red.min(green).min(blue).min(2.0 * FRESNEL);
    let toe = least * least.mul_add(-0.25 / FRESNEL, 1.0);
    let colour = [red - toe, green - toe, blue - toe];
    let peak = colour[0].max(colour[1]).max(colour[2]);
    let is_bright = peak.gt(KNEE);
    if !is_bright.any() {
        return colour;
    }
    let one = F::splat(peak.simd(), 1.0);
    let new_peak = one - one * ((1.0 - KNEE) * (1.0 - KNEE)) / (peak + (1.0 - 2.0 * KNEE));
    let kept = new_peak / ((peak - new_peak).mul_add(DESATURATION, 1.0) * peak);
    each!(channel in 3 => is_bright.select((colour[channel] - peak).mul_add(kept, new_peak), colour[channel]))
}

#[inline(always)]
fn mixed<S: Simd>(rows: [[f32; 3]; 3], colour: Triple<S>) -> Triple<S> {
    each!(row in 3 => dot(colour, splat(colour[0].simd(), rows[row])))
}

/// Stephen Hill's fit to the ACES reference and sRGB output transforms, brightened as glTF viewers do.
#[inline(never)]
fn aces<S: Simd>(light: Triple<S>) -> Triple<S> {
    const INTO: [[f32; 3]; 3] = [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]];
    const BACK: [[f32; 3]; 3] =
        [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]];
    outlined!(light[0].simd(), {
        let light = mixed(INTO, light);
        let curved = each!(channel in 3 => {
            let light = light[channel] * (1.0 / 0.6);
            light.polynomial([-0.000_090_537, 0.024_578_6, 1.0]) / light.polynomial([0.238_081, 0.432_951, 0.983_729])
        });
        let colour = mixed(BACK, curved);
        each!(channel in 3 => colour[channel].clamp(0.0, 1.0))
    })
}

/// Troy Sobotka's AgX: his inset primaries and range of stops, and Benjamin Wrensch's fit to his curve.
#[inline(never)]
fn agx<S: Simd>(light: Triple<S>) -> Triple<S> {
    const INTO: [[f32; 3]; 3] =
        [[0.842_479, 0.078_434, 0.079_224], [0.042_328, 0.878_469, 0.079_166], [0.042_376, 0.078_434, 0.879_143]];
    const BACK: [[f32; 3]; 3] =
        [[1.196_879, -0.098_021, -0.099_03], [-0.052_897, 1.151_903, -0.098_961], [-0.052_972, -0.098_043, 1.151_074]];
    outlined!(light[0].simd(), {
        let light = mixed(INTO, light);
        let curved = each!(channel in 3 => {
            let stops = ((log2(light[channel].max(1e-10)) + 12.473_93) * (1.0 / 16.5)).clamp(0.0, 1.0);
            stops.polynomial([-0.00232, 0.1191, 0.4298, -6.868, 31.96, -40.14, 15.5])
        });
        let encoded = mixed(BACK, curved);
        each!(channel in 3 => exp2(log2(encoded[channel].clamp(1e-10, 1.0)) * 2.2))
    })
}
