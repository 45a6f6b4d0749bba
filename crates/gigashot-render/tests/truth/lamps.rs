//! Lamps and soft suns, against sums and geometry.

use std::f64::consts::PI;

use fastrand::Rng;
use gigashot_render::{Metered, Samples};
use gigashot_scene::{AlphaMode, Cone, Lamp, Material};
use glam::{DAffine3, DVec3};

use crate::{
    environment::lambert,
    scenes::{add, floor, only, random_point, sheet, white},
    shot::{Shot, orthographic, view},
};

pub fn lamp(position: DVec3, intensity: f32) -> Lamp {
    Lamp { name: String::new(), position: position.into(), intensity: [intensity; 3], range: f64::INFINITY, cone: None }
}

/// A white floor from just above, under a square from -1 to 1 at a height of 2 if it `is_roofed`.
fn floor_shot(is_roofed: bool, side: u32) -> Shot {
    let mut scene = only(floor(20.0, 0.0), lambert());
    if is_roofed {
        add(&mut scene, floor(1.0, 2.0), white(), DAffine3::IDENTITY);
    }
    let mut shot = Shot::new(scene, view(0.2 * DVec3::Y, DVec3::ZERO, orthographic(3.0), [side; 2]));
    shot.settings.samples = Samples::One;
    shot
}

fn on_floor(shot: &Shot) -> impl Iterator<Item = (DVec3, f64)> {
    let place = |x: u32, y: u32| shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.with_y(0.0);
    shot.pixels(shot.whole()).into_iter().map(move |(x, y, colour)| (place(x, y), colour[0].into()))
}

/// `KHR_lights_punctual`, on white matte that faces up.
fn shown(lamp: &Lamp, place: DVec3) -> f64 {
    let way = DVec3::from(lamp.position) - place;
    let cone = lamp.cone.map_or(1.0, |cone| {
        let [inner, outer] = [cone.inner, cone.outer].map(libm::cos);
        ((-way.normalize().dot(cone.axis.into()) - outer) / (inner - outer)).clamp(0.0, 1.0)
    });
    let window = (1.0 - libm::pow(way.length() / lamp.range, 4.0)).max(0.0);
    f64::from(lamp.intensity[0]) * window * cone * cone / way.length_squared() * way.normalize().y / PI
}

/// How far inside the roof's edge the way to a lamp passes.
fn depth_in_shadow(lamp: &Lamp, place: DVec3) -> f64 {
    let crossing = place.lerp(lamp.position.into(), 2.0 / lamp.position[1]);
    if lamp.position[1] > 2.0 { 1.0 - crossing.x.abs().max(crossing.z.abs()) } else { -1.0 }
}

#[test]
fn lamps_follow_the_specification_and_cast_exact_shadows() {
    let mut shot = floor_shot(true, 200);
    let cone = Some(Cone { axis: [0.6, -0.8, 0.0], inner: 0.3, outer: 0.7 });
    shot.settings.lamps = vec![
        lamp(DVec3::new(0.5, 5.0, 1.0), 30.0),
        Lamp { range: 2.5, ..lamp(DVec3::new(-1.0, 1.0, 0.0), 2.0) },
        Lamp { cone, ..lamp(DVec3::new(-2.0, 3.5, -1.0), 20.0) },
    ];
    let lamps = &shot.settings.lamps;
    for (place, found) in
        on_floor(&shot).filter(|&(place, _)| lamps.iter().all(|lamp| depth_in_shadow(lamp, place).abs() > 0.005))
    {
        let expected: f64 =
            lamps.iter().filter(|lamp| depth_in_shadow(lamp, place) < 0.0).map(|lamp| shown(lamp, place)).sum();
        assert!((found - expected).abs() < 1e-3, "{found} against {expected} at {place}");
    }
}

#[test]
fn hundreds_of_lamps_sum_to_their_light_with_their_shadows() {
    let (mut shot, rng) = (floor_shot(true, 240), &mut Rng::with_seed(1));
    shot.settings.lamps =
        (0..300).map(|_| lamp(random_point(rng) * DVec3::new(5.0, 2.0, 5.0) + 2.6 * DVec3::Y, 0.2)).collect();
    let errors: Vec<f64> = (on_floor(&shot).step_by(53))
        .map(|(place, found)| {
            let lit = shot.settings.lamps.iter().filter(|lamp| depth_in_shadow(lamp, place) < 0.0);
            (found / lit.map(|lamp| shown(lamp, place)).sum::<f64>() - 1.0).abs()
        })
        .collect();
    let (mean, worst) = (errors.iter().sum::<f64>() / errors.len() as f64, errors.iter().copied().fold(0.0, f64::max));
    assert!(mean < 0.015 && worst < 0.08, "{mean} on average and {worst} at worst");
}

#[test]
fn a_soft_shadow_is_the_hidden_share_of_the_suns_disc() {
    let mut shot = floor_shot(true, 300).lit_from(DVec3::Y);
    shot.settings.sun_size = 0.3;
    let (radius, mut errors) = (2.0 * libm::tan(0.15), Vec::new());
    for (place, found) in on_floor(&shot).filter(|(place, _)| place.z.abs() < 0.6) {
        let past = ((place.x.abs() - 1.0) / radius).clamp(-1.0, 1.0);
        let expected = 0.5 + (libm::asin(past) + past * (1.0 - past * past).sqrt()) / PI;
        assert!((found - expected).abs() < if past.abs() < 1.0 { 0.06 } else { 1e-3 }, "{found} against {expected}");
        errors.extend((past.abs() < 1.0).then_some((found - expected).abs()));
    }
    assert!(errors.iter().sum::<f64>() < 0.015 * errors.len() as f64);
}

#[test]
fn the_meter_brings_any_strength_of_light_into_range_and_leaves_a_usable_one() {
    for intensity in [1e-3, 50.0, 1e7] {
        let mut shot = floor_shot(false, 40);
        shot.settings.lamps = vec![lamp(5.0 * DVec3::Y, intensity)];
        let plain = shot.pixels(shot.whole());
        shot.settings.metered = Metered { lamps: true, ..Metered::default() };
        let brightest = on_floor(&shot).map(|(_, found)| found).fold(0.0, f64::max);
        assert!(
            (0.6..1.3).contains(&brightest) && (shot.pixels(shot.whole()) == plain) == (intensity == 50.0),
            "{brightest}"
        );
    }
}

#[test]
fn a_finely_divided_caster_gives_the_shadow_of_a_plain_one() {
    let [plain, fine] = [1, 300].map(|steps| {
        let mut scene = only(floor(20.0, 0.0), lambert());
        let roof = |height: f32| {
            sheet(steps, move |u, v| glam::Vec3::new(2.0 * u - 1.0 + height, 1.0 + height, 2.0 * v - 1.0))
        };
        add(&mut scene, roof(0.0), white(), DAffine3::IDENTITY);
        add(
            &mut scene,
            roof(0.7),
            Material { base_colour: [0.5; 4], alpha: AlphaMode::Blend, ..white() },
            DAffine3::IDENTITY,
        );
        let mut shot = Shot::new(scene, view(0.2 * DVec3::Y, DVec3::ZERO, orthographic(3.0), [60; 2]));
        shot.settings.lamps = vec![lamp(DVec3::new(0.31, 5.0, 0.47), 30.0)];
        shot.pixels(shot.whole())
    });
    assert!(plain.iter().zip(fine).filter(|(plain, fine)| (plain.2[0] - fine.2[0]).abs() > 1e-4).count() < 3);
}
