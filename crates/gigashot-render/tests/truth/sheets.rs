//! Unlit meshes of many triangles, whose pixels are mostly read once each.

use gigashot_image::PixelFormat;
use gigashot_render::Samples;
use gigashot_scene::{Mesh, Scene, Texture};
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    scenes::{add, sheet},
    shot::{Shot, orthographic, view},
    textures::{grey_image, showing},
};

fn from_above(mesh: Mesh, grey: impl Fn(u32, u32) -> u8) -> Shot {
    let mut scene = Scene::default();
    let texture = Texture::new(scene.add_image(grey_image(64, 64, grey)));
    add(&mut scene, mesh, gigashot_scene::Material { double_sided: true, ..showing(texture) }, DAffine3::IDENTITY);
    Shot::new(scene, view(9.0 * DVec3::Y, DVec3::ZERO, orthographic(0.9), [128; 2]))
}

/// How many pixels are neither dark nor light.
fn blended(shot: &Shot) -> usize {
    shot.pixels(shot.whole()).iter().filter(|pixel| (0.2..0.8).contains(&pixel.2[1])).count()
}

#[test]
fn the_edges_of_triangles_leave_no_trace_in_a_photo() {
    let mesh = sheet(40, |u, v| Vec3::new(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0));
    let mut shot = from_above(mesh, |x, y| ((x * 7919 + y * y * 104_729) % 251) as u8);
    let four = shot.bytes(shot.whole(), PixelFormat::Rgba8);
    shot.settings.samples = Samples::One;
    assert!(four.iter().zip(shot.bytes(shot.whole(), PixelFormat::Rgba8)).all(|(a, b)| a.abs_diff(b) <= 3));
}

#[test]
fn seams_and_folds_keep_their_anti_aliasing() {
    let halves = |x: u32, _| 255 * u8::from(x >= 32);
    // Two charts of one mesh meet on a slanted line.
    let [left, right] = [-1.0, 0.0].map(|x| sheet(20, |u, v| Vec3::new(2.0 * (x + u) + 0.3 * v, 0.0, 2.0 * v - 1.0)));
    let count = left.positions.len();
    let shifted = right.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + count as u32));
    let triangles = Vec::from_iter(left.triangles.iter().copied().chain(shifted));
    let mut seamed = Mesh::new([&left.positions[..], &right.positions].concat(), triangles, 0);
    seamed.uvs[0] = Some([vec![[0.25, 0.5]; count], vec![[0.75, 0.5]; count]].concat().into());
    assert!(blended(&from_above(seamed, halves)) > 64);

    // One chart doubles back over itself, and the light part overhangs the dark.
    let folded = sheet(40, |u, v| {
        let [x, height] = if u <= 0.4 { [7.5 * u - 1.5, 0.0] } else { [1.2 - 6.0 * (0.2 - (u - 0.6).abs()), u - 0.39] };
        Vec3::new(x + 0.3 * v, height, 2.0 * v - 1.0)
    });
    assert!(blended(&from_above(folded, halves)) > 64);
}

#[test]
fn vertex_colours_finer_than_a_pixel_are_averaged() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let mut mesh = sheet(600, |u, v| Vec3::new(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0));
    mesh.colours = Some(Vec::from_iter(mesh.positions.iter().map(|_| [1.0, rng.f32(), 1.0, 1.0])).into());
    let pixels = from_above(mesh, |_, _| 255).pixels(gigashot_image::Region { x: 32, y: 32, width: 64, height: 64 });
    let variance = pixels.iter().map(|pixel| (pixel.2[1] - 0.5) * (pixel.2[1] - 0.5)).sum::<f32>() / 4096.0;
    // One sample has 1/24, and the mean of four a quarter of that.
    assert!(variance < 0.015, "{variance}");
}

#[test]
fn what_lies_over_a_sheet_shows() {
    // In one mesh, a light layer far wider than the view, and a dark one under it; in either order.
    for heights in [[0.0, 0.5], [0.5, 0.0]] {
        let [first, second] = heights.map(|y| sheet(20, |u, v| Vec3::new(4.0 * u - 2.0, y, 4.0 * v - 2.0)));
        let count = first.positions.len();
        let shifted = second.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + count as u32));
        let triangles = Vec::from_iter(first.triangles.iter().copied().chain(shifted));
        let mut layered = Mesh::new([&first.positions[..], &second.positions].concat(), triangles, 0);
        layered.uvs[0] = Some(heights.map(|y| vec![[0.25 + y, 0.5]; count]).concat().into());
        let shot = from_above(layered, |x, _| 255 * u8::from(x >= 32));
        assert!(shot.pixels(shot.whole()).iter().all(|pixel| pixel.2[1] > 0.99));
    }

    // A wire that lies between the centres of two columns of pixels.
    let mut scene = Scene::default();
    let texture = Texture::new(scene.add_image(grey_image(4, 4, |_, _| 0)));
    add(
        &mut scene,
        sheet(20, |u, v| Vec3::new(4.0 * u - 2.0, 0.0, 4.0 * v - 2.0)),
        showing(texture),
        DAffine3::IDENTITY,
    );
    let wire = sheet(1, |u, v| Vec3::new((20.6 + 0.8 * u) / 64.0, 0.1, 4.0 * v - 2.0));
    add(&mut scene, wire, crate::scenes::unlit([1.0; 3]), DAffine3::IDENTITY);
    assert!(blended(&Shot::new(scene, view(9.0 * DVec3::Y, DVec3::ZERO, orthographic(1.0), [128; 2]))) >= 128);
}
