//! Mip levels, wrapping and normal maps.

use fastrand::Rng;
use gigashot_image::PixelFormat;
use gigashot_render::{Background, Samples};
use gigashot_scene::{AlphaMode, Filter, Image, Material, Mesh, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    scenes::{add, floor, sheet, unlit, white},
    shot::{Shot, orthographic, view},
};

/// The floor, filling the picture from above.
pub fn from_above(image: Image, size: [u32; 2], material: impl Fn(Texture) -> Material) -> Shot {
    let mut scene = Scene::default();
    let texture = Texture::new(scene.add_image(image));
    let stretch = DVec3::new(f64::from(size[0]) / f64::from(size[1]), 1.0, 1.0);
    add(&mut scene, floor(1.0, 0.0), material(texture), DAffine3::from_scale(stretch));
    let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, orthographic(1.0), size));
    shot.settings.samples = Samples::One;
    shot
}

pub fn showing(texture: Texture) -> Material {
    Material { base_colour_map: Some(texture), ..unlit([1.0; 3]) }
}

pub fn grey_image(width: u32, height: u32, grey: impl Fn(u32, u32) -> u8) -> Image {
    let pixels = (0..width * height).map(|at| grey(at % width, at / width));
    Image::from_rgba(width, height, pixels.flat_map(|grey| [grey, grey, grey, 255]).collect()).unwrap()
}

fn reds(shot: &Shot) -> Vec<u8> {
    shot.bytes(shot.whole(), PixelFormat::Rgba8).into_iter().step_by(4).collect()
}

#[test]
fn one_texel_a_pixel_reproduces_the_image() {
    let rng = &mut Rng::with_seed(4);
    // In the long image, UVs in `f32` are out by a thousandth of a texel.
    for [width, height] in [[131, 77], [16001, 3]] {
        let pixels: Vec<u8> = (0..width * height).flat_map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect();
        let mut shot = from_above(Image::from_rgba(width, height, pixels.clone()).unwrap(), [width, height], showing);
        // With more samples, the floor's two triangles share the pixels on its diagonal.
        for samples in [Samples::One, Samples::Four, Samples::Sixteen] {
            shot.settings.samples = samples;
            assert!(shot.bytes(shot.whole(), PixelFormat::Rgba8) == pixels, "{width}x{height}, {samples:?}");
        }
    }
}

#[test]
fn minified_black_and_white_average_in_linear_light() {
    for (texels, pixels) in [(256, 100), (256, 7), (251, 20)] {
        let shot = from_above(grey_image(texels, texels, |x, y| 255 * ((x + y) % 2) as u8), [pixels; 2], showing);
        assert!(reds(&shot).iter().all(|red| (187..=188).contains(red)), "{texels} texels in {pixels} px");
    }
}

#[test]
fn levels_of_odd_size_do_not_shift_the_image() {
    let shot = from_above(grey_image(255, 255, |x, _| if (85..170).contains(&x) { 255 } else { 0 }), [21; 2], showing);
    let row = &reds(&shot)[..21];
    assert!(row.iter().zip(row.iter().rev()).all(|(left, right)| left.abs_diff(*right) <= 1), "{row:?}");
}

#[test]
fn samplers_are_honoured() {
    let row = |wrap, magnify| {
        reds(&from_above(grey_image(2, 1, |x, _| 255 * x as u8), [12, 1], |texture| {
            let sampler = Sampler { wrap: [wrap; 2], magnify, minify: magnify, mip: None };
            showing(Texture { sampler, transform: [[3.0, 0.0, -1.0], [0.0, 0.1, 0.0]], ..texture })
        }))
    };
    assert_eq!(row(Wrap::Repeat, Filter::Nearest), [0, 0, 255, 255, 0, 0, 255, 255, 0, 0, 255, 255]);
    assert_eq!(row(Wrap::Mirror, Filter::Nearest), [255, 255, 0, 0, 0, 0, 255, 255, 255, 255, 0, 0]);
    assert_eq!(row(Wrap::Clamp, Filter::Nearest), [0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255]);
    // A quarter and three quarters of white are 137 and 225 in sRGB.
    assert_eq!(row(Wrap::Repeat, Filter::Linear)[4..8], [137, 137, 225, 225]);
    assert_eq!(row(Wrap::Clamp, Filter::Linear)[4..8], [0, 137, 225, 255]);
}

#[test]
fn a_distant_cutout_keeps_its_coverage_and_its_colour() {
    let rng = &mut Rng::with_seed(5);
    let cells: Vec<bool> = (0..64 * 64).map(|_| rng.f32() < 0.3).collect();
    let pixels = (0..512 * 512)
        .flat_map(|at| if cells[at / 512 / 8 * 64 + at % 512 / 8] { [0, 200, 0, 255] } else { [255, 0, 0, 0] });
    let image = Image::from_rgba(512, 512, pixels.collect()).unwrap();
    let mut shot = from_above(image, [15; 2], |texture| Material { alpha: AlphaMode::Mask(0.5), ..showing(texture) });
    (shot.settings.samples, shot.settings.background) = (Samples::Sixteen, Background::Colour([0; 4]));
    let sum = |channel: usize| shot.pixels(shot.whole()).iter().map(|pixel| pixel.2[channel]).sum::<f32>() / 225.0;
    assert!((sum(3) - 0.3).abs() < 0.03 && sum(0) < 0.002, "alpha {}, red {}", sum(3), sum(0));
}

#[test]
fn a_normal_map_tilts_towards_the_top_right_of_its_image_however_the_surface_is_placed() {
    let given = Mesh {
        normals: Some(vec![[0.0, 1.0, 0.0]; 4].into()),
        tangents: Some(vec![[1.0, 0.0, 0.0, 1.0]; 4].into()),
        ..floor(1.0, 0.0)
    };
    for mesh in [floor(1.0, 0.0), given] {
        for (scale, side) in [(DVec3::ONE, 1.0), (DVec3::new(-1.0, 1.0, 1.0), 1.0), (DVec3::ONE, -1.0)] {
            let mut scene = Scene::default();
            let texture = Texture::new(scene.add_image(Image::from_rgba(1, 1, vec![201, 201, 201, 255]).unwrap()));
            add(
                &mut scene,
                mesh.clone(),
                Material { normal_map: Some(texture), ..white() },
                DAffine3::from_scale(scale),
            );
            let normal = DVec3::new(1.0, 1.0, -1.0) * scale * side;
            let shot = Shot::new(scene, view(side * DVec3::Y, DVec3::ZERO, orthographic(0.5), [1; 2])).lit_from(normal);
            let light = shot.pixels(shot.whole())[0].2[0];
            assert!(light > 0.95, "{light} for {scale} from side {side}");
        }
    }
}

#[test]
fn a_mesh_without_tangents_shows_no_facets_under_a_normal_map() {
    // A quarter of a cone in few steps, whose tangents run round it.
    let turn = |u: f32| Vec3::new(libm::sinf(1.5 * u - 0.75), 0.0, libm::cosf(1.5 * u - 0.75));
    let cone = sheet(4, |u, v| turn(u) * (1.0 + v) - Vec3::Y * v);
    let turns = || cone.uvs[0].as_ref().unwrap().iter().map(|&[u, _]| turn(u));
    let normals = Vec::from_iter(turns().map(|out| (out + Vec3::Y).normalize().to_array()));
    let tangents = Vec::from_iter(turns().map(|out| [out.z, 0.0, -out.x, 1.0]));
    let [made, given] = [None, Some(tangents.into())].map(|tangents| {
        let mut scene = Scene::default();
        let texture = Texture::new(scene.add_image(Image::from_rgba(1, 1, vec![230, 128, 200, 255]).unwrap()));
        let mesh = Mesh { normals: Some(normals.clone().into()), tangents, ..cone.clone() };
        add(&mut scene, mesh, Material { normal_map: Some(texture), ..white() }, DAffine3::IDENTITY);
        let camera = view(DVec3::new(0.0, 3.0, 5.0), DVec3::new(0.0, -0.5, 1.5), orthographic(0.4), [32; 2]);
        let shot = Shot::new(scene, camera).lit_from(DVec3::new(0.0, 1.0, 2.0));
        shot.pixels(shot.whole())
    });
    assert!(given.iter().all(|pixel| pixel.2[0] > 0.1));
    let worst = made.iter().zip(given).map(|(made, given)| (made.2[0] - given.2[0]).abs()).fold(0.0, f32::max);
    assert!(worst < 0.02, "{worst}");
}
