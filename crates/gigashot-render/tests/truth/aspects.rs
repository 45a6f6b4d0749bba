//! Much-used meshes lose their hidden triangles and their diagonals, which must not show.

use fastrand::Rng;
use gigashot_image::PixelFormat;
use gigashot_render::{Environment, HalfSpace, Occlusion};
use gigashot_scene::{Material, Mesh, Scene, Texture};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::{
    scenes::{add, cube, floor, random_point, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
    textures::grey_image,
};

/// Boxes that cut into each other: some turned, some open, some inside out, and some with faces that are not even.
fn heap(rng: &mut Rng) -> Mesh {
    let (mut positions, mut triangles, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..12 {
        let (turn, first) = (if rng.bool() { random_point(rng) } else { DVec3::ZERO }, positions.len() as u32);
        let scale = 0.1 + 0.4 * random_point(rng).abs();
        let place =
            DAffine3::from_scale_rotation_translation(scale, DQuat::from_scaled_axis(turn), 0.5 * random_point(rng));
        let (kind, cube) = (rng.u8(..6), cube());
        for &corner in cube.positions.iter() {
            let [x, y, z] = corner;
            positions.push(place.transform_point3(Vec3::from(corner).as_dvec3()).as_vec3().to_array());
            uvs.push(if kind == 0 { [rng.f32(), rng.f32()] } else { [0.5 + 0.25 * x + 0.125 * y, 0.5 + 0.25 * z] });
        }
        let kept = cube.triangles.iter().skip(if kind == 1 { 4 } else { 0 });
        triangles.extend(kept.map(|&[a, b, c]| if kind == 2 { [a, c, b] } else { [a, b, c] }.map(|at| first + at)));
    }
    Mesh { uvs: [Some(uvs.into()), None], ..Mesh::new(positions, triangles, 0) }
}

/// A field of one heap in two poses. Unless they are `shared`, each has a mesh of its own, and so no aspect.
fn field(seed: u64, shared: bool) -> Shot {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
    let texture = Texture::new(scene.add_image(grey_image(32, 32, |x, y| (40 + 4 * x + 2 * y) as u8)));
    let material = Material { base_colour_map: Some(texture), double_sided: seed % 4 < 2, ..white() };
    let heap = Mesh { material: scene.add_material(material).unwrap(), ..heap(rng) };
    let turned = DAffine3::from_rotation_y(rng.f64()) * DAffine3::from_scale(DVec3::new(-1.0, 1.3, 0.8));
    let one = scene.add_mesh(heap.clone()).unwrap();
    for at in 0..64 {
        let place = DAffine3::from_translation(DVec3::new(f64::from(at % 8) - 3.5, 0.0, f64::from(at / 8) - 3.5) * 2.1);
        let mesh = if shared { one } else { scene.add_mesh(heap.clone()).unwrap() };
        scene.place("", mesh, if at % 2 == 0 { place } else { place * turned }).unwrap();
    }
    add(&mut scene, floor(12.0, -0.7), white(), DAffine3::IDENTITY);
    let slant = DVec3::new(5.0, 4.0, 6.0) + random_point(rng);
    let (eye, lens) = [(9.0 * DVec3::Y, orthographic(3.0)), (2.0 * slant, orthographic(3.0)), (slant, PERSPECTIVE)]
        [seed as usize % 3];
    let mut shot = Shot::new(scene, view(eye, DVec3::ZERO, lens, [320; 2])).lit_from(DVec3::Y + random_point(rng));
    (shot.settings.environment, shot.settings.occlusion) = (Environment::Uniform(0.2), Occlusion::Off);
    if seed % 5 == 4 {
        shot.settings.keep.push(HalfSpace { point: 0.2 * DVec3::Y, inward: DVec3::new(0.1, -1.0, 0.0) });
    }
    shot
}

#[test]
fn instances_look_as_meshes_of_their_own_do() {
    for seed in 0..24 {
        // Eight bits have washes, which follow the quadrilaterals.
        for (format, steps) in [(PixelFormat::Rgba16, 1), (PixelFormat::Rgba8, 12)] {
            let [shared, apart] =
                [true, false].map(|shared| field(seed, shared)).map(|shot| shot.bytes(shot.whole(), format));
            let codes = |bytes: Vec<u8>| bytes.into_iter().skip(format.depth() - 1).step_by(4 * format.depth());
            let differing = codes(shared).zip(codes(apart)).filter(|(a, b)| a.abs_diff(*b) > steps).count();
            assert!(differing <= 40, "seed {seed}, {format:?}: {differing} pixels");
        }
    }
}

#[test]
fn faces_seen_nearly_edge_on_leave_no_cracks() {
    // Steps whose risers are far thinner than a pixel, over nothing.
    let profile = (0..17).map(|at| [(at + 1) / 2, at / 2].map(|step| step as f32 / 4.0 - 1.0));
    let positions = Vec::from_iter(profile.flat_map(|[x, y]| [[x, y, -1.0], [x, y, 1.0]]));
    let triangles =
        Vec::from_iter((0..16).flat_map(|at| [[0, 1, 2], [2, 1, 3]].map(|corners| corners.map(|by| 2 * at + by))));
    let rng = &mut Rng::with_seed(2);
    for round in 0..60 {
        let mut scene = Scene::default();
        let material = scene.add_material(Material { double_sided: false, ..white() }).unwrap();
        let mesh = scene.add_mesh(Mesh::new(positions.clone(), triangles.clone(), material)).unwrap();
        scene.place("", mesh, DAffine3::from_rotation_y(rng.f64())).unwrap();
        let eye = DVec3::new(0.0, 3.0, 0.0) + random_point(rng) * 1e-4 * f64::from(round % 3);
        let shot = Shot::new(scene, view(eye, DVec3::ZERO, orthographic(0.65), [512; 2]));
        let alphas = shot.bytes(shot.whole(), PixelFormat::Rgba8).into_iter().skip(3).step_by(4);
        assert_eq!(alphas.min(), Some(255), "round {round}");
    }
}
