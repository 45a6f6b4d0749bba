//! Light from pictures, against sums over their texels.

use std::{f64::consts::PI, sync::Arc};

use gigashot_render::{Background, Environment, Panorama};
use gigashot_scene::{Layers, Material};
use glam::{DAffine3, DMat3, DVec3};

use crate::{
    scenes::{add, floor, only, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

const WIDTH: usize = 512;

/// Each texel's direction and solid angle, as the glTF sample environments are laid out.
fn texels() -> impl Iterator<Item = (DVec3, f64)> {
    (0..WIDTH * WIDTH / 2).map(|texel| {
        let [u, v] = [texel % WIDTH, texel / WIDTH].map(|at| (at as f64 + 0.5) * 2.0 * PI / WIDTH as f64);
        let ((z, x), (radius, y)) = (libm::sincos(u - PI), libm::sincos(v));
        (DVec3::new(x * radius, y, z * radius), radius * 4.0 * PI * PI / (WIDTH * WIDTH) as f64)
    })
}

pub fn picture(radiance: impl Fn(DVec3) -> DVec3, axes: DMat3) -> Environment {
    let pixels = texels().map(|(toward, _)| radiance(toward).as_vec3().into()).collect();
    Environment::Picture { panorama: Arc::new(Panorama::new(WIDTH, pixels).unwrap()), axes, strength: 1.0 }
}

pub fn room(toward: DVec3) -> DVec3 {
    let window = toward.dot(DVec3::new(0.6, 0.64, -0.48)) > 0.9;
    DVec3::new(0.3 + 0.2 * toward.x, 0.3 + 0.2 * toward.y, 0.3 + 0.2 * toward.z) + if window { 6.0 } else { 0.0 }
}

pub fn lambert() -> Material {
    Material { layers: Layers { specular: 0.0.into(), ..Layers::default() }.boxed(), ..white() }
}

#[test]
fn matte_shows_the_irradiance_of_a_turned_picture() {
    let axes = DMat3::from_rotation_y(1.0);
    let mut shot =
        Shot::new(only(sphere(200), lambert()), view(3.0 * DVec3::Z, DVec3::ZERO, orthographic(0.7), [6; 2]));
    (shot.settings.environment, shot.settings.samples) = (picture(room, axes), gigashot_render::Samples::One);
    for (x, y, colour) in shot.pixels(shot.whole()) {
        let place = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.with_z(0.0);
        let normal = axes.transpose() * place.with_z((1.0 - place.length_squared()).sqrt());
        let expected: DVec3 =
            texels().map(|(toward, size)| room(toward) * size * toward.dot(normal).max(0.0) / PI).sum();
        assert!(
            (0..3).all(|at| (f64::from(colour[at]) / expected[at] - 1.0).abs() < 0.02),
            "{colour:?} against {expected}"
        );
    }
}

#[test]
fn the_background_and_a_mirror_show_the_picture_the_right_way_round() {
    let ramp = |toward: DVec3| 0.5 + 0.4 * toward;
    for (eye, is_mirror) in
        [(DVec3::new(1.0, 1.0, 2.0), true), (DVec3::new(1.0, -0.2, 0.1), false), (DVec3::NEG_Y, false)]
    {
        let mirror = Material { base_colour: [1.0; 4], roughness: 0.0, ..Material::default() };
        let mut shot = Shot::new(only(floor(100.0, 0.0), mirror), view(eye, DVec3::ZERO, PERSPECTIVE, [40; 2]));
        (shot.settings.environment, shot.settings.background) =
            (picture(ramp, DMat3::IDENTITY), Background::Environment);
        for (x, y, colour) in shot.pixels(shot.whole()) {
            let ray = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).1.normalize();
            let expected = ramp(if is_mirror { ray.with_y(-ray.y) } else { ray });
            assert!(
                (0..3).all(|at| (f64::from(colour[at]) - expected[at]).abs() < 0.01),
                "{colour:?} against {expected}"
            );
        }
    }
}

#[test]
fn a_sun_in_a_picture_casts_a_shadow_and_keeps_its_energy() {
    let sun = DVec3::new(1.0, 1.0, 0.0).normalize();
    let outdoors = |toward: DVec3| DVec3::splat(if toward.dot(sun) > 0.9998 { 3000.0 } else { 0.2 });
    let mut scene = only(floor(9.0, 0.0), lambert());
    add(&mut scene, floor(0.5, 3.0), white(), DAffine3::from_translation(3.0 * DVec3::X));
    let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, orthographic(1.0), [21; 2]));
    shot.settings.environment = picture(outdoors, DMat3::IDENTITY);
    let expected: f64 = texels().map(|(toward, size)| outdoors(toward).x * size * toward.y.max(0.0) / PI).sum();
    let pixels = shot.pixels(shot.whole());
    assert!((f64::from(pixels[0].2[0]) / expected - 1.0).abs() < 0.01 && (pixels[220].2[0] - 0.2).abs() < 0.005);
}
