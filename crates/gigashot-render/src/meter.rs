//! Automatic exposure. It measures the light that falls on what is seen, not what comes back, so coal stays black.

use std::f32::consts::PI;

use gigashot_image::PixelFormat;
use rayon::prelude::*;

use crate::{
    Background, Environment, Metered, Occlusion, Samples, Settings, ToneMap,
    grid::BLOCK,
    job::{Job, Purpose, Set},
    painter::BinPainter,
    projection::Projection,
};

/// The longer side of the trial picture.
const SIDE: f64 = 96.0;
/// Low, since pixels end at the greatest half float and lamps go far beyond.
const TRIAL_EXPOSURE: f32 = 1.0 / (1 << 24) as f32;
/// Light in which white matte shows between these is left as its author set it.
const USABLE: [f32; 2] = [0.15, 2.0];
/// No glow is dimmed to less than this, since most are authored for the screen whatever the lights' units.
const BRIGHT_GLOW: f32 = 4.0;

/// Scales the metered lights, and the glow of surfaces with them.
pub fn adjust(set: &mut Set<'_>, settings: &mut Settings, projection: &Projection) {
    // Suns that would show white matte well need no trial, which is slow among many triangles.
    let sunlight = settings.suns.iter().map(|sun| sun.irradiance.into_iter().fold(0.0, f32::max)).sum::<f32>() / PI;
    let is_daylight = (2.0 * USABLE[0]..=USABLE[1]).contains(&sunlight);
    if settings.metered == Metered::default()
        || settings.metered == (Metered { suns: true, ..Metered::default() }) && is_daylight
    {
        return;
    }
    let factor = factor(measure(set, settings, projection));
    scale(settings, factor, 1.0);
    let glows = set.programs.iter().flat_map(|program| program.material.emissive);
    set.glow *= (BRIGHT_GLOW / glows.fold(BRIGHT_GLOW, f32::max)).max(factor).min(1.0);
}

fn scale(settings: &mut Settings, metered: f32, others: f32) {
    let factor = |is_metered| if is_metered { metered } else { others };
    let suns = settings.suns.iter_mut().flat_map(|sun| &mut sun.irradiance);
    suns.for_each(|value| *value *= factor(settings.metered.suns));
    let lamps = settings.lamps.iter_mut().flat_map(|lamp| &mut lamp.intensity);
    lamps.for_each(|value| *value *= factor(settings.metered.lamps));
    let (Environment::Uniform(strength) | Environment::Sky(strength) | Environment::Picture { strength, .. }) =
        &mut settings.environment;
    *strength *= factor(settings.metered.environment);
}

/// What white matte would show under the metered lights, at each pixel that they reach.
fn measure(set: &Set<'_>, settings: &Settings, projection: &Projection) -> Vec<f32> {
    let mut trial = Settings {
        samples: Samples::One,
        sun_size: 0.0,
        occlusion: if settings.metered.environment { settings.occlusion } else { Occlusion::Off },
        exposure: TRIAL_EXPOSURE,
        tone_map: ToneMap::Linear,
        background: Background::Colour([0; 4]),
        dim_below: None,
        fog: None,
        ..settings.clone()
    };
    scale(&mut trial, 1.0, 0.0);
    let projection = projection.coarser(f64::from(projection.size[0].max(projection.size[1])) / SIDE, 0.0);
    let ([width, height], set) = (projection.size, Set { ground: None, ..set.clone() });
    let job = Job::new(set, Purpose::Meter, trial, projection, 4);
    let starts = |side: u32| (0..side).step_by(BLOCK as usize);
    let corners = Vec::from_iter(starts(height).flat_map(|top| starts(width).map(move |left| [left, top])));
    let levels = |[left, top]: [u32; 2]| {
        let mut painter = BinPainter::new(&job);
        let film = painter.render([left, top], PixelFormat::LinearRgbaF32);
        let pixels = (0..BLOCK.min(height - top)).flat_map(|y| film.floats(y).take(BLOCK.min(width - left) as usize));
        Vec::from_iter(pixels.map(|pixel| pixel[0] / TRIAL_EXPOSURE).filter(|&level| level > 0.0))
    };
    corners.into_par_iter().with_max_len(1).flat_map_iter(levels).collect()
}

/// Dimming may leave highlights; brightening must make none.
fn factor(mut levels: Vec<f32>) -> f32 {
    levels.sort_by(f32::total_cmp);
    match [900, 995].map(|per_mille| levels.get(levels.len() * per_mille / 1000)) {
        [Some(&bright), _] if bright > USABLE[1] => 1.0 / bright,
        [_, Some(&brightest)] if brightest < USABLE[0] => (0.8 / brightest).min(1e12),
        _ => 1.0,
    }
}
