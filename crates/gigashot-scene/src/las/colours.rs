//! The colours of a cloud: its own, or else greys for its intensities.

use rayon::prelude::*;

use super::Shade;
use crate::mesh::CHUNK;

/// Intensities have no common scale. All but this share at each end are spread over the greys,
const OUTLYING: f32 = 0.01;
/// of which this is the darkest.
const DARKEST: f32 = 40.0;
/// About this many points stand for the cloud.
const SAMPLED: usize = 1 << 16;

/// In sRGB. There are none if the points have neither colours nor intensities that differ.
pub(super) fn of(shades: Vec<Shade>) -> Vec<[u8; 4]> {
    let bits = |run: &[Shade]| run.iter().fold(0, |bits, &[red, green, blue, _]| bits | red | green | blue);
    let used = shades.par_chunks(CHUNK).map(bits).reduce(|| 0, |a, b| a | b);
    if used != 0 {
        // The format asks for 16 bits, but many writers store bytes.
        let shift = if used > 255 { 8 } else { 0 };
        let bytes = |[red, green, blue, _]: Shade| [red, green, blue, u16::MAX].map(|level| (level >> shift) as u8);
        return shades.into_par_iter().with_min_len(CHUNK).map(bytes).collect();
    }
    let mut sample: Vec<u16> = shades.iter().step_by((shades.len() / SAMPLED) | 1).map(|shade| shade[3]).collect();
    sample.sort_unstable();
    let at = |share: f32| sample.get((share * sample.len() as f32) as usize).map_or(0.0, |&level| f32::from(level));
    let (low, high) = (at(OUTLYING), at(1.0 - OUTLYING));
    if high <= low {
        return Vec::new();
    }
    let grey = |[.., intensity]: Shade| {
        let grey = (DARKEST + 0.5 + (255.0 - DARKEST) * ((f32::from(intensity) - low) / (high - low)).max(0.0)) as u8;
        [grey, grey, grey, u8::MAX]
    };
    shades.into_par_iter().with_min_len(CHUNK).map(grey).collect()
}
