//! Where textures are kept, and which of their levels, never shows in the picture.

use fastrand::Rng;
use gigashot_image::PixelFormat;
use gigashot_lanes::Isa;
use gigashot_scene::{AlphaMode, Filter, Image, Material, Mesh, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DVec3};

use crate::{
    scenes::{add, floor, random_point, random_transform, sheet, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
    textures::{grey_image, showing},
};

/// Patches of noise of every strength, the first rows opaque.
fn noise(rng: &mut Rng, [width, height]: [u32; 2]) -> Image {
    let pixels = (0..width * height).flat_map(|at| {
        let (x, y) = (at % width, at / width);
        let [red, green, blue, alpha] = [(); 4].map(|()| (rng.u32(..256) >> ((x / 20 + y / 9) % 9)) as u8);
        [red, !green, blue ^ y as u8, if y < height / 3 { 255 } else { alpha.wrapping_sub((x * 9) as u8) }]
    });
    Image::from_rgba(width, height, pixels.collect()).unwrap()
}

fn textured(seed: u64) -> Shot {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
    for mesh in [floor(2.0, 0.0), sphere(12), floor(1.0, 0.0)] {
        let sides = [1, 2, 61, 62, 63, 64, 65, 128, 257, 700];
        let size = [(); 2].map(|()| rng.choice(sides).unwrap());
        let sampler = Sampler {
            magnify: rng.choice([Filter::Linear, Filter::Linear, Filter::Nearest]).unwrap(),
            wrap: [(); 2].map(|()| rng.choice([Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]).unwrap()),
            ..Sampler::default()
        };
        let scale = rng.choice([0.03, 0.3, 2.0]).unwrap();
        let transform = [[scale, 0.0, -scale / 2.0], [0.0, scale, -scale / 2.0]];
        let [base_colour_map, normal_map, metal_roughness_map] =
            [(); 3].map(|()| Some(Texture { sampler, transform, ..Texture::new(scene.add_image(noise(rng, size))) }));
        let alpha = if rng.bool() { AlphaMode::Mask(0.4) } else { AlphaMode::Opaque };
        let material = Material { base_colour_map, normal_map, metal_roughness_map, alpha, ..white() };
        add(&mut scene, mesh, material, random_transform(rng));
    }
    let eye = 3.5 * random_point(rng).normalize();
    Shot::new(scene, view(eye, DVec3::ZERO, PERSPECTIVE, [150, 120])).lit_from(eye + random_point(rng))
}

fn light(shot: &Shot) -> Vec<u8> {
    shot.bytes(shot.whole(), PixelFormat::LinearRgbaF32)
}

#[test]
fn the_scratch_file_changes_no_bit() {
    for seed in 0..24 {
        let expected = light(&textured(seed));
        for (memory, isa) in [0, 100_000].into_iter().zip(Isa::available().into_iter().cycle().skip(seed as usize)) {
            let shot = Shot { isa, ..textured(seed) };
            shot.stage.limit_texture_memory(Some(memory));
            assert!(light(&shot) == expected, "seed {seed}, {memory} bytes");
        }
    }
}

/// A large texture on a mesh. If `whole`, something out of sight needs all of its levels.
fn under_a_photo(mesh: &Mesh, image: &Image, whole: bool) -> Scene {
    let mut scene = Scene::default();
    let texture = Texture::new(scene.add_image(image.clone()));
    add(&mut scene, mesh.clone(), showing(texture), DAffine3::IDENTITY);
    let sampler = Sampler { mip: texture.sampler.mip.filter(|_| !whole), ..texture.sampler };
    add(&mut scene, floor(1e-6, 0.0), showing(Texture { sampler, ..texture }), DAffine3::IDENTITY);
    scene
}

#[test]
fn leaving_out_fine_levels_changes_nothing() {
    let rng = &mut Rng::with_seed(8);
    let image = noise(rng, [1000, 700]);
    let hill = sheet(20, |u, v| glam::Vec3::new(2.0 * u - 1.0, 0.1 - (u - 0.5) * (v - 0.4), 2.0 * v - 1.0));
    for mesh in [floor(3.0, 0.1), hill] {
        let start = view(DVec3::Y, DVec3::ZERO, PERSPECTIVE, [1; 2]);
        let [mut whole, mut reused] = [true, false].map(|whole| Shot::new(under_a_photo(&mesh, &image, whole), start));
        for _ in 0..12 {
            let eye = (random_point(rng) + 1.3 * DVec3::Y) * (1.0 + 3.0 * rng.f64());
            let lens = if rng.bool() { PERSPECTIVE } else { orthographic(1.5) };
            let view = view(eye, DVec3::ZERO, lens, [rng.u32(20..200); 2]);
            (whole.view, reused.view) = (view, view);
            let fresh = Shot::new(under_a_photo(&mesh, &image, false), view);
            assert!(light(&fresh) == light(&reused), "{view:?}");
            let [fresh, whole] = [&fresh, &whole].map(|shot| shot.bytes(shot.whole(), PixelFormat::Rgba8));
            assert!(fresh.iter().zip(whole).all(|(fresh, whole)| fresh.abs_diff(whole) <= 1), "{view:?}");
        }
    }
}

#[test]
fn a_mesh_that_picks_one_texel_of_a_large_palette_shows_that_texel() {
    let mut mesh = sheet(100, |u, v| glam::Vec3::new(u - 0.5, 0.0, v - 0.5));
    mesh.uvs[0] = Some(vec![[100.5 / 1024.0; 2]; mesh.positions.len()].into());
    let image = grey_image(1024, 1024, |x, y| if [x, y] == [100; 2] { 200 } else { 0 });
    let view = view(DVec3::Y, DVec3::ZERO, orthographic(0.4), [8; 2]);
    let shot = Shot::new(under_a_photo(&mesh, &image, false), view);
    assert!(shot.bytes(shot.whole(), PixelFormat::Rgb8).iter().all(|&code| code == 200));
}
