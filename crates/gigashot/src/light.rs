//! Turns the look options into the renderer's settings: which suns shine, and from where.

use gigashot_render::{Background, Environment, Settings, ToneMap};
use gigashot_scene::{Scene, Sun};
use glam::{DMat3, DVec3};

use crate::{
    compass::{Compass, sin_cos_degrees},
    options::{self, LookOptions, Samples, Sunlight, Switch, TimeOfDay},
};

/// The built-in sun, which the sky is balanced for. White matte that faces it shows 3/π.
const SUN_INTENSITY: f32 = 3.0;

/// A file's suns that together pass this are taken to be in lux, where daylight is 100,000.
const BRIGHTEST_PLAIN_SUN: f32 = 6.0;

/// The built-in sun in the camera's axes: over the left shoulder, far enough round that two faces of a box differ and
/// shadows fall where they can be seen. On a map it stands in the north-west, as in relief shading.
const KEY_LIGHT: DVec3 = DVec3::new(-0.52, 0.52, 0.68);

/// The day that `--time-of-day` follows, in degrees: the sun rises at 05:26, stands 60° high at noon and sets at 18:34.
const LATITUDE: f64 = 40.0;
const DECLINATION: f64 = 10.0;

/// The optical depth of clear air overhead, for red, green and blue.
const AIR: [f64; 3] = [0.03, 0.075, 0.16];

const MOONLIGHT: [f32; 3] = [0.3, 0.45, 0.9];
const NIGHT_SKY: f32 = 0.04;

/// `key_axes` are those of the camera that the built-in sun follows. `linear` tells that the file holds plain light.
pub(crate) fn settings(scene: &Scene, look: &LookOptions, compass: Compass, key_axes: DMat3, linear: bool) -> Settings {
    let tone_map = match look.tone_map {
        Some(options::ToneMap::None) => ToneMap::Clamp,
        None if linear => ToneMap::Linear,
        Some(options::ToneMap::Neutral) | None => ToneMap::Neutral,
    };
    let mut sky = Environment::Sky;
    let suns = match (look.sun, look.time_of_day) {
        (Some(Sunlight::Off), _) => Vec::new(),
        (Some(Sunlight::Scene), _) => scene_suns(scene, tone_map),
        (Some(Sunlight::At(angles)), _) => vec![sun(compass.toward(angles), [SUN_INTENSITY; 3])],
        (None, Some(time)) => vec![daylight(time, compass).unwrap_or_else(|moon| {
            sky = Environment::Uniform(NIGHT_SKY);
            moon
        })],
        (None, None) => Some(scene_suns(scene, tone_map))
            .filter(|suns| !suns.is_empty())
            .unwrap_or_else(|| vec![sun(key_axes * KEY_LIGHT.normalize(), [SUN_INTENSITY; 3])]),
    };
    Settings {
        samples: match look.samples.unwrap_or_default() {
            Samples::One => gigashot_render::Samples::One,
            Samples::Four => gigashot_render::Samples::Four,
            Samples::Eight => gigashot_render::Samples::Eight,
            Samples::Sixteen => gigashot_render::Samples::Sixteen,
        },
        suns,
        shadows: look.shadows == Switch::On,
        environment: match look.environment {
            None => sky,
            Some(options::Environment::Sky) => Environment::Sky,
            Some(options::Environment::Uniform(radiance)) => Environment::Uniform(radiance),
        },
        up: compass.up,
        exposure: libm::exp2f(look.exposure),
        tone_map,
        background: match look.background.unwrap_or_default() {
            options::Background::Environment => Background::Environment,
            options::Background::Colour(rgba) => Background::Colour(rgba),
        },
        ..Settings::default()
    }
}

/// The file's suns. Under a tone map, those in lux are dimmed together to the built-in sun's strength. Lowering the
/// exposure instead would put out the sky and all that glows.
fn scene_suns(scene: &Scene, tone_map: ToneMap) -> Vec<Sun> {
    let strength = |sun: &Sun| sun.irradiance.into_iter().fold(0.0, f32::max);
    let total: f32 = scene.suns().iter().map(strength).sum();
    let scale = if tone_map == ToneMap::Neutral && total > BRIGHTEST_PLAIN_SUN { SUN_INTENSITY / total } else { 1.0 };
    (scene.suns().iter().filter(|sun| strength(sun) > 0.0))
        .map(|sun| Sun { irradiance: sun.irradiance.map(|channel| channel * scale), ..sun.clone() })
        .collect()
}

/// The sun at this time, or else a full moon, which stands opposite it.
fn daylight(time: TimeOfDay, compass: Compass) -> Result<Sun, Sun> {
    let (sin_hour, cos_hour) = sin_cos_degrees(f64::from(time.minutes()) / 4.0 - 180.0);
    let ((sin_latitude, cos_latitude), (sin_tilt, cos_tilt)) =
        (sin_cos_degrees(LATITUDE), sin_cos_degrees(DECLINATION));
    let pole = compass.north * cos_latitude + compass.up * sin_latitude;
    let equator = compass.up * cos_latitude - compass.north * sin_latitude;
    let toward = pole * sin_tilt + (equator * cos_hour - compass.east * sin_hour) * cos_tilt;
    let height = toward.dot(compass.up);
    if height <= 0.0 {
        return Err(sun(-toward, MOONLIGHT));
    }
    // A low sun shines through more air, which takes the blue first. At noon it lacks just what the sky gives back.
    let air = 1.04 / (height + 0.04);
    Ok(sun(toward, AIR.map(|depth| SUN_INTENSITY * libm::exp(AIR[0] - depth * air) as f32)))
}

fn sun(toward: DVec3, irradiance: [f32; 3]) -> Sun {
    Sun { name: String::new(), toward: toward.to_array(), irradiance }
}
