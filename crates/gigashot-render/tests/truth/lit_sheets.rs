//! Smooth, lit meshes of small triangles, whose pixels are mostly shaded once each.
//!
//! The truth is the same triangles with vertices of their own, which are all shaded and shadowed by themselves.

use fastrand::Rng;
use gigashot_image::{PixelFormat, Region};
use gigashot_render::Samples;
use gigashot_scene::{Material, Mesh, Scene, Texture};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::{
    scenes::{add, only, random_point, sheet, soup, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
    textures::grey_image,
};

/// Hills, hollows and saddles from -1 to 1.
fn hills(steps: u32, height: f32) -> Mesh {
    let place = |x: f32, z: f32| Vec3::new(x, height * libm::sinf(4.0 * x) * libm::cosf(3.0 * z), z);
    let mesh = sheet(steps, |u, v| place(2.0 * u - 1.0, 2.0 * v - 1.0));
    let normal = |&[x, _, z]: &[f32; 3]| {
        (place(x, z + 0.01) - place(x, z - 0.01)).cross(place(x + 0.01, z) - place(x - 0.01, z)).normalize().into()
    };
    Mesh { normals: Some(mesh.positions.iter().map(normal).collect::<Vec<[f32; 3]>>().into()), ..mesh }
}

fn unshared(mesh: &Mesh) -> Mesh {
    let spread = |values: &[[f32; 3]]| Vec::from_iter(mesh.indices().unwrap().iter().map(|&at| values[at as usize]));
    let triangles = Vec::from_iter((0..mesh.triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]));
    let normals = Some(spread(mesh.normals.as_ref().unwrap()).into());
    Mesh { normals, ..Mesh::new(spread(&mesh.positions), triangles, 0) }
}

/// How many pixels differ from the truth by more than a tenth of the sun's light.
fn wrong_pixels(mesh: &Mesh, shoot: impl Fn(Mesh) -> Shot) -> usize {
    let [found, truth] = [mesh.clone(), unshared(mesh)].map(shoot).map(|shot| shot.pixels(shot.whole()));
    assert!(truth.iter().filter(|pixel| pixel.2[3] > 0.0).count() > 4000);
    found.iter().zip(truth).filter(|(found, truth)| (found.2[1] - truth.2[1]).abs() > 0.1).count()
}

#[test]
fn they_take_the_shadow_of_each_sample() {
    for round in 0..24 {
        let rng = &mut Rng::with_seed(round);
        let (mesh, casters) = (hills([90, 200][rng.usize(..2)], 0.25), soup(rng, 300, 0.15));
        let scale = DVec3::new([1.0, -1.0][rng.usize(..2)], 1.0, [1.0, 1.0, 0.7][rng.usize(..3)]) * 1.3;
        let pose = DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_y(rng.f64()), DVec3::ZERO);
        // From below too, where the backs of the triangles show.
        let up = [1.0, -1.0][rng.usize(..2)];
        let [eye, sun, other] = [2.0, 0.4, 1.0].map(|height| random_point(rng).with_y(up * height));
        let (lens, samples) = (
            [PERSPECTIVE, orthographic(1.0)][round as usize % 2],
            [Samples::Four, Samples::Four, Samples::Sixteen][round as usize % 3],
        );
        let shoot = |mesh| {
            let mut scene = Scene::default();
            add(&mut scene, mesh, Material { base_colour: [0.5, 0.5, 0.5, 1.0], ..white() }, pose);
            add(&mut scene, casters.clone(), white(), DAffine3::IDENTITY);
            let mut shot = Shot::new(scene, view(1.3 * eye, DVec3::ZERO, lens, [192; 2])).lit_from(sun);
            shot.settings.samples = samples;
            if round % 4 == 0 { shot.lit_from(other) } else { shot }
        };
        let wrong = wrong_pixels(&mesh, shoot);
        assert!(wrong <= 8, "round {round}: {wrong}");
    }
}

#[test]
fn a_mesh_that_passes_through_itself_keeps_that_edge_smooth() {
    let ball = sphere(120);
    let moved = ball.positions.iter().map(|&[x, y, z]| [x + 1.2, y + 0.3, z]);
    let count = ball.positions.len() as u32;
    let triangles = ball.triangles.iter().map(|corners| corners.map(|vertex| vertex + count));
    let pair = Mesh {
        normals: Some(ball.positions.repeat(2).into()),
        ..Mesh::new(
            Vec::from_iter(ball.positions.iter().copied().chain(moved)),
            Vec::from_iter(ball.triangles.iter().copied().chain(triangles)),
            0,
        )
    };
    let camera = view(DVec3::new(0.6, 0.0, 4.0), DVec3::new(0.6, 0.0, 0.0), PERSPECTIVE, [256; 2]);
    assert_eq!(
        wrong_pixels(&pair, |mesh| Shot::new(only(mesh, white()), camera).lit_from(DVec3::new(1.0, 0.3, 1.0))),
        0
    );
}

#[test]
fn the_edges_of_their_triangles_leave_no_trace_in_a_texture() {
    let mut scene = Scene::default();
    let image = scene.add_image(grey_image(64, 64, |x, y| ((x * 7919 + y * y * 104_729) % 251) as u8));
    let material = Material { base_colour_map: Some(Texture::new(image)), ..white() };
    add(&mut scene, hills(40, 0.05), material, DAffine3::IDENTITY);
    let mut shot =
        Shot::new(scene, view(9.0 * DVec3::Y, DVec3::ZERO, orthographic(0.9), [128; 2])).lit_from(DVec3::ONE);
    let region = Region { x: 8, y: 8, width: 112, height: 112 };
    let four = shot.bytes(region, PixelFormat::Rgba8);
    shot.settings.samples = Samples::One;
    assert!(four.iter().zip(shot.bytes(region, PixelFormat::Rgba8)).all(|(a, b)| a.abs_diff(b) <= 3));
}
