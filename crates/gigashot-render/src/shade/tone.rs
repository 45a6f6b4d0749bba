//! From light to display colour, still linear. It comes before samples are averaged, so bright edges stay smooth.

use gigashot_lanes::{F, Simd};

use crate::{ToneMap, vector::Triple};

#[inline(always)]
pub fn map<S: Simd>(light: Triple<S>, tone_map: ToneMap) -> Triple<S> {
    let ceiling = if tone_map == ToneMap::Clamp { 1.0 } else { 65504.0 };
    let light = each!(channel in 3 => light[channel].clamp(0.0, ceiling));
    if tone_map == ToneMap::Neutral { neutral(light) } else { light }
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
