//! Anisotropic filtering and smooth magnification, against patterns whose true picture is known.

use std::f64::consts::TAU;

use fastrand::Rng;
use gigashot_render::{Environment, Samples};
use gigashot_scene::{Filter, Image, Material, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DVec2, DVec3};

use crate::{
    scenes::{add, floor, white},
    shot::{PERSPECTIVE, Shot, view},
    textures::{from_above, grey_image, showing},
};

fn greys(shot: &Shot) -> Vec<f64> {
    shot.pixels(shot.whole()).iter().map(|pixel| pixel.2[1].into()).collect()
}

fn linear(code: u8) -> f64 {
    gigashot_lanes::srgb::decode_exact(f64::from(code) / 255.0)
}

fn code_of(value: f64) -> u8 {
    (0..=255).min_by(|&a, &b| (linear(a) - value).abs().total_cmp(&(linear(b) - value).abs())).unwrap()
}

fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let squares: Vec<_> = values.map(|value| value * value).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// The error in a road that is seen at 4 to 10 degrees, against 1,024 rays a pixel. The texture has 64 texels a metre
/// and is turned by `angle`.
fn road_error(angle: f64, is_white: impl Fn(u32, u32) -> bool) -> f64 {
    let (mut scene, turn) = (Scene::default(), DVec2::from(<[f64; 2]>::from(libm::sincos(angle))));
    let texture = Texture {
        transform: [[50.0 * turn.y, -50.0 * turn.x, 0.0], [50.0 * turn.x, 50.0 * turn.y, 0.0]],
        ..Texture::new(scene.add_image(grey_image(256, 256, |x, y| 255 * u8::from(is_white(x, y)))))
    };
    add(&mut scene, floor(100.0, 0.0), showing(texture), DAffine3::IDENTITY);
    let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::new(0.0, 1.0, -1.0), PERSPECTIVE, [256; 2]));
    shot.settings.samples = Samples::One;
    let truth = |x: f64, y: f64| {
        let (eye, ray) = shot.ray(x, y);
        let hit = eye - ray / ray.y + 100.0;
        let texel = 64.0 * turn.with_x(turn.y).with_y(turn.x).rotate(DVec2::new(hit.x, hit.z));
        f64::from(is_white(texel.x as i64 as u32 % 256, texel.y.floor() as i64 as u32 % 256))
    };
    let region = gigashot_image::Region { x: 96, y: 149, width: 64, height: 32 };
    root_mean_square(shot.pixels(region).into_iter().map(|(x, y, colour)| {
        let at = |pixel: u32, step: u32| f64::from(pixel) + (f64::from(step) + 0.5) / 32.0;
        (0..1024).map(|ray| truth(at(x, ray % 32), at(y, ray / 32))).sum::<f64>() / 1024.0 - f64::from(colour[1])
    }))
}

#[test]
fn a_road_at_a_grazing_angle_keeps_its_lines_and_does_not_shimmer() {
    // Flat grey would be out by 0.45.
    let along = road_error(0.0, |x, _| x / 8 % 2 == 0);
    let turned = road_error(TAU / 8.0, |x, y| (x + y) / 16 % 2 == 0);
    // One sample a pixel would be out by 0.5.
    let across = road_error(0.0, |_, y| y / 2 % 2 == 0);
    assert!(along < 0.06 && turned < 0.06 && across < 0.06, "{along}, {turned}, {across}");
}

#[test]
fn a_magnified_wave_is_the_wave_without_creases() {
    let wave = |x: f64, y: f64| 0.5 + 0.2 * libm::cos(TAU * x / 12.0) + 0.2 * libm::cos(TAU * (x + y) / 12.0);
    // At 5 a stamp spans several cells, and at 40 mostly one.
    for scale in [5, 40] {
        let image = grey_image(12, 12, |x, y| code_of(wave(x.into(), y.into())));
        let (side, greys) = (12 * scale, greys(&from_above(image, [12 * scale as u32; 2], showing)));
        let place = |pixel: usize| (pixel as f64 + 0.5) / scale as f64 - 0.5;
        let error = root_mean_square((0..side * side).map(|at| greys[at] - wave(place(at % side), place(at / side))));
        let bend = |step: usize| {
            let bends = (0..side * side - 2 * step).filter(|at| at % side < side - 2);
            bends.map(|at| (greys[at] - 2.0 * greys[at + step] + greys[at + 2 * step]).abs()).fold(0.0, f64::max)
        };
        // Bilinear filtering is out by 0.008, and at 40 its creases bend by about 4.
        let bend = bend(1).max(bend(side)) * (scale * scale) as f64;
        assert!(error < 0.003 && bend < 0.5, "{scale}: {error}, {bend}");
    }
}

#[test]
fn magnification_goes_through_each_texel_and_never_past_its_neighbours() {
    let rng = &mut Rng::with_seed(6);
    let codes: Vec<u8> = (0..16 * 16).map(|_| [60, 200][rng.usize(..2)]).collect();
    for scale in [3, 7, 21] {
        let image = grey_image(16, 16, |x, y| codes[(16 * y + x) as usize]);
        let greys = greys(&from_above(image, [16 * scale as u32; 2], showing));
        for (at, &code) in codes.iter().enumerate() {
            let centre = greys[(at / 16 * scale + scale / 2) * 16 * scale + at % 16 * scale + scale / 2];
            assert!((centre - linear(code)).abs() < 0.001, "{scale}: texel {at}");
        }
        assert!(greys.iter().all(|grey| (linear(60) - 0.001..linear(200) + 0.001).contains(grey)), "{scale}");
    }
}

#[test]
fn nearest_stays_nearest_however_far_it_is_magnified() {
    let sampler = Sampler { magnify: Filter::Nearest, wrap: [Wrap::Clamp; 2], ..Sampler::default() };
    let image = grey_image(2, 1, |x, _| 255 * x as u8);
    let greys = greys(&from_above(image, [4000, 8], |texture| showing(Texture { sampler, ..texture })));
    assert!(greys.iter().enumerate().all(|(at, grey)| (grey - (at % 4000 / 2000) as f64).abs() < 1e-5));
}

#[test]
fn minified_data_is_a_plain_mean() {
    let light = |image: Image| {
        let mut shot = from_above(image, [9; 2], |texture| Material { occlusion_map: Some(texture), ..white() });
        shot.settings.environment = Environment::Uniform(1.0);
        greys(&shot)[40]
    };
    let mixed = light(grey_image(301, 200, |_, y| [21, 230][y as usize % 2])) / light(grey_image(1, 1, |_, _| 255));
    assert!((mixed - 125.5 / 255.0).abs() < 0.001, "{mixed}");
}

#[test]
fn short_normals_dull_a_highlight_only_where_they_are_minified() {
    let highlight = |side: u32, blue: u8| {
        let image = Image::from_rgba(side, side, [128, 128, blue, 255].repeat((side * side) as usize)).unwrap();
        let glossy = |texture| Material { normal_map: Some(texture), roughness: 0.3, ..Material::default() };
        greys(&from_above(image, [9; 2], glossy).lit_from(DVec3::Y))[40]
    };
    let [magnified, minified] = [2, 64].map(|side| highlight(side, 245) / highlight(side, 255));
    assert!((magnified - 1.0).abs() < 0.01 && minified < 0.5, "{magnified}, {minified}");
}
