//! Eight-bit pictures, in which smooth parts are washed, against deep ones, which are shaded pixel by pixel.

use fastrand::Rng;
use gigashot_image::{PixelFormat, Region};
use gigashot_lanes::Isa;
use gigashot_render::{Background, Environment, Occlusion, Samples, ToneMap};
use gigashot_scene::{Filter, Material, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DVec3};

use crate::{
    scenes::{add, cube, floor, only, random_point, random_transform, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
    textures::{from_above, grey_image},
};

/// For each pixel, how many 8-bit steps it is from the exact colour. Rounding alone makes that a half.
pub fn errors(shot: &Shot) -> Vec<f64> {
    let deep: Vec<[u16; 3]> = bytemuck::pod_collect_to_vec(&shot.bytes(shot.whole(), PixelFormat::Rgb16));
    let error = |(&code, exact): (&u8, u16)| (f64::from(code) - f64::from(exact) / 257.0).abs();
    let bytes = shot.bytes(shot.whole(), PixelFormat::Rgb8);
    bytes.chunks(3).zip(deep).map(|(pixel, exact)| pixel.iter().zip(exact).map(error).fold(0.0, f64::max)).collect()
}

fn worst(shot: &Shot) -> f64 {
    errors(shot).into_iter().fold(0.0, f64::max)
}

fn still_life(seed: u64) -> Shot {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
    let ramp = Texture::new(scene.add_image(grey_image(256, 256, |x, y| (60 + x / 5 + y / 3) as u8)));
    add(&mut scene, floor(6.0, -1.5), Material { base_colour_map: Some(ramp), ..white() }, DAffine3::IDENTITY);
    for mesh in [cube(), cube(), sphere(6), sphere(12), floor(1.0, 0.0)] {
        let material = Material {
            base_colour: [rng.f32(), rng.f32(), rng.f32(), 1.0],
            roughness: rng.f32(),
            metallic: f32::from(rng.bool()),
            emissive: [0.1 * f32::from(rng.bool()); 3],
            ..white()
        };
        add(&mut scene, mesh, material, random_transform(rng));
    }
    let lens = if seed.is_multiple_of(2) { PERSPECTIVE } else { orthographic(2.0) };
    let eye = 4.0 * (random_point(rng) + 1.2 * DVec3::Y).normalize();
    let mut shot = Shot::new(scene, view(eye, DVec3::ZERO, lens, [640, 512])).lit_from(random_point(rng) + DVec3::Y);
    shot.settings.environment = if rng.bool() { Environment::Sky(0.5) } else { Environment::Uniform(0.2) };
    shot.settings.tone_map = [ToneMap::Neutral, ToneMap::Aces, ToneMap::Clamp][seed as usize % 3];
    shot.settings.samples = [Samples::One, Samples::Four, Samples::Four, Samples::Sixteen][seed as usize / 2 % 4];
    shot.settings.occlusion = if seed.is_multiple_of(5) { Occlusion::Fitted } else { Occlusion::Off };
    shot.settings.fog = (seed % 7 == 3).then_some(5.0);
    shot.settings.background = Background::Colour([30, 40, 50, 255]);
    shot
}

#[test]
fn washes_stay_within_a_step_of_exact_shading() {
    for seed in 0..16 {
        let mut shot = still_life(seed);
        shot.settings.shadows = false;
        let worst = worst(&shot);
        assert!((0.7..2.0).contains(&worst), "seed {seed}: {worst}");
        // Rounding may put a sample on the other side of a shadow's edge, and the tone map comes first in a wash.
        shot.settings.shadows = true;
        let errors = errors(&shot);
        let share = errors.iter().filter(|&&error| error > 2.0).count() as f64 / errors.len() as f64;
        assert!(share < 5e-3, "seed {seed}: {share}");
    }
}

#[test]
fn washes_are_the_same_on_every_instruction_set_and_in_a_region() {
    for seed in 0..4 {
        let (mut shot, region) = (still_life(seed), Region { x: 250, y: 190, width: 150, height: 130 });
        let whole = shot.bytes(shot.whole(), PixelFormat::Rgb8);
        let crop = Vec::from_iter(whole.chunks(3 * 640).skip(190).take(130).flat_map(|row| &row[750..1200]).copied());
        for isa in Isa::available() {
            shot.isa = isa;
            assert!(shot.bytes(region, PixelFormat::Rgb8) == crop, "seed {seed} on {}", isa.name());
        }
    }
}

#[test]
fn one_stray_texel_in_a_gradient_still_shows() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..24 {
        let (stray, side) = ([rng.u32(..128), rng.u32(..128)], [100, 200, 512][round % 3]);
        let image = grey_image(128, 128, |x, y| if [x, y] == stray { 255 } else { (80 + x / 4) as u8 });
        let sampler =
            Sampler { wrap: [[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][round / 3 % 3]; 2], ..Sampler::default() };
        let transform = [[1.0, 0.0, f64::from(rng.i8(-1..2))], [0.0, 1.0, 0.3]];
        let lit = |texture| Material { base_colour_map: Some(Texture { sampler, transform, ..texture }), ..white() };
        let shot = from_above(image, [side; 2], lit).lit_from(DVec3::ONE);
        assert!(worst(&shot) < 2.0, "round {round}: {}", worst(&shot));
    }
}

#[test]
fn nearest_texels_and_unlit_ones_are_never_washed() {
    for (unlit, magnify) in [(true, Filter::Linear), (false, Filter::Nearest)] {
        let material = |texture| {
            let sampler = Sampler { magnify, ..Sampler::default() };
            Material { base_colour_map: Some(Texture { sampler, ..texture }), unlit, ..white() }
        };
        let shot = from_above(grey_image(64, 64, |x, _| (80 + x / 3) as u8), [512; 2], material).lit_from(DVec3::Y);
        assert!(worst(&shot) < 0.62);
    }
}

#[test]
fn a_small_highlight_does_not_fall_between_the_shaded_places() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..12 {
        let scene = only(floor(50.0, 0.0), Material { roughness: 0.15 * rng.f32(), ..white() });
        let eye = DVec3::new(0.0, 3.0, 3.0);
        let mut shot = Shot::new(scene, view(eye, 0.5 * random_point(rng), PERSPECTIVE, [256; 2]));
        shot = shot.lit_from(DVec3::new(0.0, 1.0, -1.0));
        shot.settings.exposure = 0.05;
        assert!(shot.bytes(shot.whole(), PixelFormat::Rgb8).iter().any(|&code| code > 150) && worst(&shot) < 1.5);
    }
}
