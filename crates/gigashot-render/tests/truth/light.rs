//! How much light comes back.

use gigashot_image::Region;
use gigashot_render::{Environment, ToneMap};
use gigashot_scene::{Material, Scene};
use glam::{DAffine3, DVec3};

use crate::{
    scenes::{add, floor, only, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

#[test]
fn a_white_furnace_keeps_its_energy() {
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.2), (1.0, 1.0), (1.0, 0.5), (1.0, 0.0), (0.5, 0.7)] {
        let scene = only(sphere(40), Material { metallic, roughness, ..white() });
        let mut shot = Shot::new(scene, view(3.0 * DVec3::Z, DVec3::ZERO, PERSPECTIVE, [100; 2]));
        shot.settings.environment = Environment::Uniform(0.5);
        assert!(shot.pixels(shot.whole()).iter().all(|(_, _, [red, .., alpha])| (red - 0.5 * alpha).abs() < 1e-4));
    }
}

/// Appendix B of the glTF specification, in `f64`, for a surface that faces up.
fn gltf_brdf(base: f64, metallic: f64, roughness: f64, light: DVec3, eye: DVec3) -> f64 {
    let (half, alpha_2) = ((light + eye).normalize(), libm::pow(roughness, 4.0));
    let distribution = alpha_2 / libm::pow(half.y * half.y * (alpha_2 - 1.0) + 1.0, 2.0);
    let root = |cosine: f64| (alpha_2 + (1.0 - alpha_2) * cosine * cosine).sqrt();
    let specular = distribution * 0.5 / (light.y * root(eye.y) + eye.y * root(light.y));
    let fresnel = |head_on: f64| head_on + (1.0 - head_on) * libm::pow(1.0 - eye.dot(half), 5.0);
    let dielectric = base * (1.0 - fresnel(0.04)) + specular * fresnel(0.04);
    (dielectric * (1.0 - metallic) + specular * fresnel(base) * metallic) / std::f64::consts::PI
}

#[test]
fn sunlight_follows_the_gltf_model() {
    let sun = DVec3::new(-0.2, 0.6, -1.0).normalize();
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.3), (1.0, 0.15), (0.4, 0.6)] {
        let scene = only(floor(100.0, 0.0), Material { metallic, roughness, ..Material::matte([0.7; 3]) });
        let shot = Shot::new(scene, view(DVec3::new(0.0, 1.0, 1.5), DVec3::ZERO, PERSPECTIVE, [90; 2])).lit_from(sun);
        for (x, y, colour) in shot.pixels(shot.whole()) {
            let eye = -shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).1.normalize();
            let expected = gltf_brdf(0.7, metallic.into(), roughness.into(), sun, eye) * sun.y * std::f64::consts::PI;
            // Pixels on the floor's diagonal are shaded off their centres.
            assert!((f64::from(colour[0]) / expected - 1.0).abs() < 0.03, "{colour:?} against {expected} at {x}, {y}");
        }
    }
}

#[test]
fn a_smooth_surface_has_no_step_at_bin_borders() {
    for side in [3_000, 1_000_000] {
        let scene = only(sphere(6), Material { roughness: 0.5, ..white() });
        let mut shot = Shot::new(scene, view(3.0 * DVec3::Z, DVec3::ZERO, PERSPECTIVE, [side; 2]))
            .lit_from(DVec3::new(0.4, 0.5, 1.0));
        shot.settings.environment = Environment::Sky(1.0);
        let corner = shot.project(DVec3::new(0.15, 0.1, 0.83)).map(|place| place as u32);
        for region in [
            Region { x: corner[0], y: corner[1], width: 140, height: 1 },
            Region { x: corner[0], y: corner[1], width: 1, height: 140 },
        ] {
            let values: Vec<_> = shot.pixels(region).iter().map(|pixel| pixel.2[1]).collect();
            let worst = values.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f32::max);
            assert!(values[0] > 0.3 && worst < 2e-5, "{worst} at {side} px");
        }
    }
}

#[test]
fn a_mirrored_or_stretched_instance_is_lit_as_its_shape_says() {
    for scale in [DVec3::new(-1.0, 1.0, 1.0), DVec3::new(2.0, 1.0, -0.5)] {
        let mut scene = Scene::default();
        add(&mut scene, sphere(200), Material::matte([1.0; 3]), DAffine3::from_scale(scale));
        let sun = DVec3::new(0.5, 0.3, 1.0).normalize();
        let shot = Shot::new(scene, view(3.0 * DVec3::Z, DVec3::ZERO, orthographic(0.6), [30; 2])).lit_from(sun);
        for (x, y, colour) in shot.pixels(shot.whole()) {
            let unit = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.with_z(0.0) / scale.abs();
            let normal = (unit.with_z((1.0 - unit.length_squared()).sqrt()) / scale.abs()).normalize();
            assert!((f64::from(colour[0]) - 0.97 * normal.dot(sun).max(0.0)).abs() < 0.02, "{x}, {y}");
        }
    }
}

#[test]
fn neutral_tone_mapping_follows_its_specification() {
    // Below the knee only the Fresnel offset goes; above it the peak is 1 - 0.24² / (peak - 0.52).
    for (light, expected) in
        [([0.5, 0.3, 0.2], [0.46, 0.26, 0.16]), ([0.04; 3], [0.01; 3]), ([2.04, 0.04, 0.04], [0.9613, 0.1375, 0.1375])]
    {
        let scene = only(floor(9.0, 0.0), Material { emissive: light, ..white() });
        let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, PERSPECTIVE, [1; 2]));
        shot.settings.tone_map = ToneMap::Neutral;
        let found = shot.pixels(shot.whole())[0].2;
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 3e-3), "{found:?}");
    }
}

#[test]
fn aces_and_agx_put_middle_grey_where_they_are_known_to() {
    for (tone_map, light, expected) in
        [(ToneMap::Aces, 0.18, 0.213), (ToneMap::Aces, 1e3, 1.0), (ToneMap::Agx, 0.18, 0.215)]
    {
        let scene = only(floor(9.0, 0.0), Material { emissive: [light; 3], ..white() });
        let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, PERSPECTIVE, [1; 2]));
        shot.settings.tone_map = tone_map;
        let found = shot.pixels(shot.whole())[0].2;
        assert!(found[..3].iter().all(|found| (found - expected).abs() < 3e-3), "{found:?}");
    }
}

#[test]
fn a_small_shiny_ball_does_not_sparkle_as_it_moves() {
    let sums = (0..12).map(|step| {
        let scene = only(sphere(60), Material { roughness: 0.05, ..Material::default() });
        let target = DVec3::new(0.021, 0.013, 0.0) * f64::from(step);
        let mut shot =
            Shot::new(scene, view(target + 5.0 * DVec3::Z, target, orthographic(2.0), [24; 2])).lit_from(DVec3::ONE);
        shot.settings.samples = gigashot_render::Samples::One;
        shot.pixels(shot.whole()).iter().map(|pixel| pixel.2[0]).sum::<f32>()
    });
    let (least, most) = sums.fold((f32::MAX, 0.0_f32), |(least, most), sum| (least.min(sum), most.max(sum)));
    assert!(most < 1.5 * least, "from {least} to {most}");
}
