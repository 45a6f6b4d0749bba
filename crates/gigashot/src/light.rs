//! Turns the look options into the renderer's settings: which lights shine, and from where.

use gigashot_render::{Background, Environment, Metered, Occlusion, Settings, ToneMap};
use gigashot_scene::Sun;
use glam::{DMat3, DVec3};

use crate::{
    Error,
    compass::{Compass, sin_cos_degrees},
    environment,
    options::{self, Exposure, LookOptions, Samples, Sunlight, Switch, TimeOfDay},
    subject::Subject,
};

/// The built-in sun, which the sky is balanced for. White matte that faces it shows 3/π.
const SUN_INTENSITY: f32 = 3.0;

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
pub(crate) fn settings(
    subject: &Subject,
    look: &LookOptions,
    compass: Compass,
    key_axes: DMat3,
    linear: bool,
) -> Result<Settings, Error> {
    let tone_map = match look.tone_map {
        None if linear => ToneMap::Linear,
        Some(options::ToneMap::Neutral) | None => ToneMap::Neutral,
        Some(options::ToneMap::Aces) => ToneMap::Aces,
        Some(options::ToneMap::Agx) => ToneMap::Agx,
        Some(options::ToneMap::None) => ToneMap::Clamp,
    };
    let scene = subject.scene();
    let has_suns = scene.suns().iter().any(|sun| sun.irradiance != [0.0; 3]);
    let has_lamps = look.lamps != Some(Switch::Off) && scene.lamps().iter().any(|lamp| lamp.intensity != [0.0; 3]);
    let (suns, are_own, is_night) = match (look.sun, look.time_of_day) {
        (Some(Sunlight::Off), _) => (Vec::new(), false, false),
        (Some(Sunlight::At(angles)), _) => (vec![sun(compass.toward(angles), [SUN_INTENSITY; 3])], false, false),
        (None, Some(time)) => {
            daylight(time, compass).map_or_else(|moon| (vec![moon], false, true), |sun| (vec![sun], false, false))
        }
        (None, None) if !(has_suns || has_lamps || look.has_panorama()) => {
            (vec![sun(key_axes * KEY_LIGHT.normalize(), [SUN_INTENSITY; 3])], false, false)
        }
        (Some(Sunlight::Scene), _) | (None, None) => (scene.suns().to_vec(), true, false),
    };
    let has_lamps = has_lamps && (look.lamps.is_some() || are_own || is_night);
    // Our own lights are made for the screen, and stay as they are beside a file's in lux.
    let given = Metered { suns: are_own && has_suns, lamps: has_lamps, environment: look.environment_file().is_some() };
    let metered = match look.exposure {
        Some(Exposure::Auto) if given == Metered::default() => Metered { suns: true, lamps: true, environment: true },
        Some(Exposure::Auto) => given,
        None if !matches!(tone_map, ToneMap::Clamp | ToneMap::Linear) => {
            Metered { environment: given.environment && look.environment_strength.is_none(), ..given }
        }
        _ => Metered::default(),
    };
    Ok(Settings {
        samples: match look.samples.unwrap_or_default() {
            Samples::One => gigashot_render::Samples::One,
            Samples::Four => gigashot_render::Samples::Four,
            Samples::Eight => gigashot_render::Samples::Eight,
            Samples::Sixteen => gigashot_render::Samples::Sixteen,
        },
        suns,
        lamps: if has_lamps { scene.lamps().to_vec() } else { Vec::new() },
        shadows: look.shadows == Switch::On,
        sun_size: look.sun_size.unwrap_or(0.0).to_radians(),
        occlusion: match look.occlusion {
            options::Occlusion::On => Occlusion::Fitted,
            options::Occlusion::Off => Occlusion::Off,
            options::Occlusion::Within(distance) => Occlusion::Within(distance),
        },
        environment: surroundings(look, compass, is_night)?,
        metered,
        ground: look.ground.then(|| subject.heights(compass.up)[0]),
        fog: look.fog,
        up: compass.up,
        exposure: if let Some(Exposure::Stops(stops)) = look.exposure { libm::exp2f(stops) } else { 1.0 },
        tone_map,
        background: match look.background.unwrap_or_default() {
            options::Background::Environment => Background::Environment,
            options::Background::Colour(rgba) => Background::Colour(rgba),
        },
        ..Settings::default()
    })
}

fn surroundings(look: &LookOptions, compass: Compass, is_night: bool) -> Result<Environment, Error> {
    let strength = look.environment_strength.unwrap_or(1.0);
    if let Some(panorama) = look.environment.as_ref().map(environment::panorama).transpose()?.flatten() {
        let Compass { east, north, up } = compass.turned(look.environment_rotation.unwrap_or(0.0));
        return Ok(Environment::Picture { panorama, axes: DMat3::from_cols(east, up, -north), strength });
    }
    Ok(match look.environment {
        Some(options::Environment::Uniform(radiance)) => Environment::Uniform(radiance * strength),
        None if is_night => Environment::Uniform(NIGHT_SKY * strength),
        _ => Environment::Sky(strength),
    })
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
