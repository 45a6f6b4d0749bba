//! Triangles on a palette, which take their colours from their corners.

use fastrand::Rng;
use gigashot_image::PixelFormat;
use gigashot_render::Occlusion;
use gigashot_scene::{Image, Material, Mesh, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DVec3, Vec2};

use crate::{
    scenes::white,
    shot::{PERSPECTIVE, Shot, orthographic, view},
    washes::errors,
};

/// Four by four swatches of 64 texels, from the colour at each texel's place in its own.
fn palette(colour: impl Fn(u32, [u32; 2]) -> [u8; 3]) -> Image {
    let texel = |x: u32, y: u32| colour(y / 64 * 4 + x / 64, [x % 64, y % 64]).into_iter().chain([255]);
    Image::from_rgba(256, 256, (0..256 * 256).flat_map(|at| texel(at % 256, at / 256)).collect()).unwrap()
}

/// Four by four squares, often enough to be joined into quadrilaterals, each with UVs from its number and corner.
fn tiles(image: Image, wrap: Wrap, mut uv: impl FnMut(u32, Vec2) -> Vec2) -> Scene {
    let (mut scene, mut positions, mut uvs) = (Scene::default(), Vec::new(), Vec::new());
    for tile in 0..16 {
        for corner in [Vec2::ZERO, Vec2::Y, Vec2::X, Vec2::ONE] {
            let place = (Vec2::new((tile % 4) as f32, (tile / 4) as f32) + corner) / 2.0 - 1.0;
            positions.push([place.x, 0.0, place.y]);
            uvs.push(uv(tile, corner).to_array());
        }
    }
    let triangles = (0..16).flat_map(|tile| [[0, 1, 2], [2, 1, 3]].map(|corners| corners.map(|at| 4 * tile + at)));
    let sampler = Sampler { wrap: [wrap; 2], ..Sampler::default() };
    let base_colour_map = Some(Texture { sampler, ..Texture::new(scene.add_image(image)) });
    let material = scene.add_material(Material { base_colour_map, ..white() }).unwrap();
    let mesh = Mesh { uvs: [Some(uvs.into()), None], ..Mesh::new(positions, Vec::from_iter(triangles), material) };
    let mesh = scene.add_mesh(mesh).unwrap();
    for copy in 0..8 {
        scene.place("", mesh, DAffine3::from_translation(DVec3::X * 10.0 * f64::from(copy))).unwrap();
    }
    scene
}

fn middle(swatch: u32) -> Vec2 {
    Vec2::new((swatch % 4) as f32 + 0.5, (swatch / 4) as f32 + 0.5) / 4.0
}

fn lit(scene: Scene, eye: DVec3, side: u32) -> Shot {
    let lens = if eye.z == 0.0 { orthographic(1.0) } else { PERSPECTIVE };
    let mut shot = Shot::new(scene, view(eye, DVec3::ZERO, lens, [side; 2])).lit_from(DVec3::Y);
    (shot.settings.occlusion, shot.settings.shadows) = (Occlusion::Off, false);
    shot
}

#[test]
fn close_up_they_look_as_the_texture_does() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..18 {
        // Gradients, a few with a knee or a stripe.
        let slopes = Vec::from_iter((0..16).map(|_| [(); 6].map(|()| 1.4 * rng.f32() - 0.7)));
        let image = palette(|swatch, [x, y]| {
            let y = if swatch == 5 { y.max(32) } else { y } + if swatch == 10 && x == 36 { 40 } else { 0 };
            let slopes = slopes[swatch as usize];
            [0, 1, 2].map(|at| (140.0 + slopes[at] * x as f32 + slopes[3 + at] * y as f32) as u8)
        });
        let (wrap, turn) = [(Wrap::Clamp, 0.0), (Wrap::Repeat, -3.0), (Wrap::Mirror, 2.0)][round % 3];
        let sides = Vec::from_iter((0..16).map(|_| [(); 2].map(|()| 0.18 * Vec2::new(rng.f32(), rng.f32()) - 0.09)));
        let scene = tiles(image, wrap, |tile, corner| {
            let [across, down] = sides[tile as usize];
            let uv = middle(tile) + across * (corner.x - 0.5) + down * (corner.y - 0.5);
            if wrap == Wrap::Mirror { turn - uv } else { turn + uv }
        });
        let shot = lit(scene, if round % 2 == 0 { DVec3::Y } else { DVec3::new(0.0, 1.6, 0.5) }, 400);
        let worst = errors(&shot).into_iter().fold(0.0, f64::max);
        assert!((0.7..2.2).contains(&worst), "round {round}: {worst}");
    }
}

#[test]
fn far_away_no_other_swatch_bleeds_in() {
    let image = palette(|swatch, _| if swatch == 5 { [200, 0, 0] } else { [0, 255, 0] });
    let shot = lit(tiles(image, Wrap::Repeat, |_, corner| middle(5) + 0.2 * (corner - 0.5)), DVec3::Y, 4);
    let near = lit(Scene::clone(shot.stage.scene()), DVec3::Y, 256).bytes(shot.whole(), PixelFormat::Rgb8);
    let far = shot.bytes(shot.whole(), PixelFormat::Rgb8);
    assert!(far[0] > 150 && far.iter().zip(&near).all(|(far, near)| far.abs_diff(*near) <= 1), "{far:?}");
}
