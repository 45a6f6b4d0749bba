//! Survey coordinates keep their detail, and files with other axes and units agree in one world.

use std::{collections::HashMap, fmt::Write};

use gigashot_scene::{Lens, Scene, Transform, Up};
use glam::DVec3;

use crate::support::*;

const SITE: DVec3 = DVec3::new(500_000.0, 5_400_000.0, 231.0);

/// The same triangles in each text format.
fn files(places: &[DVec3]) -> [(&'static str, String); 3] {
    let lines =
        |start: &str| places.iter().map(|DVec3 { x, y, z }| format!("{start}{x} {y} {z}\n")).collect::<String>();
    let faces = |start: &str, first: usize| {
        (first..first + places.len())
            .step_by(3)
            .map(|at| format!("{start} {at} {} {}\n", at + 1, at + 2))
            .collect::<String>()
    };
    let mut ply = format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n",
        places.len()
    );
    write!(ply, "element face {}\nproperty list uchar int vertex_indices\nend_header\n", places.len() / 3).unwrap();
    [
        ("a.obj", lines("v ") + &faces("f", 1)),
        ("a.ply", ply + &lines("") + &faces("3", 0)),
        ("a.stl", format!("solid\n{}endsolid", lines("vertex "))),
    ]
}

fn worst_error(scene: &Scene, places: &[DVec3]) -> f64 {
    let found = at_corners(scene, |_, _, place| place);
    assert_eq!(found.len(), places.len());
    places
        .iter()
        .map(|place| found.iter().map(|other| other.distance(*place)).fold(f64::MAX, f64::min))
        .fold(0.0, f64::max)
}

#[test]
fn a_centimetre_pattern_keeps_its_shape_far_from_the_origin() {
    let pattern =
        |at: DVec3| (0..60).map(move |step| at + DVec3::new(f64::from(step), f64::from(step % 3 / 2), 0.0) / 100.0);
    let alone: Vec<DVec3> = pattern(SITE).collect();
    let apart: Vec<DVec3> = [DVec3::ZERO, SITE, SITE + DVec3::X * 33_333.333].into_iter().flat_map(pattern).collect();
    for (places, meshes, tolerance) in [(alone, 1, 1e-7), (apart, 3, 3e-5)] {
        for (name, text) in files(&places) {
            let scene = open(name, text).unwrap();
            assert!(worst_error(&scene, &places) < tolerance && scene.instances().len() == meshes, "{name}");
        }
        let cloud = open("a.obj", files(&places)[0].1.replace('f', "#")).unwrap();
        assert!(worst_error(&cloud, &places) < tolerance && cloud.point_count() == places.len() as u64);
    }
}

#[test]
fn meshes_about_different_anchors_leave_no_crack() {
    let (mut random, mut text, mut along) = (fastrand::Rng::with_seed(8), String::new(), 0.0);
    for step in 0..3000 {
        along += random.f64() * [0.01, 0.01, 0.01, 0.01, 0.01, 90.0][step % 6];
        let DVec3 { x, y, z } = SITE + DVec3::new(along, random.f64() * 0.01, random.f64() * 0.01);
        writeln!(text, "v {x} {y} {z}\nvt {step} 0\nvt {step} 0.5").unwrap();
        if step >= 2 {
            writeln!(text, "f -1/-1 -2/-3 -3/-6").unwrap();
        }
    }
    let (scene, mut seen) = (open("a.obj", text).unwrap(), HashMap::new());
    assert!(scene.instances().len() > 10);
    for (step, place) in
        at_corners(&scene, |mesh, vertex, place| (mesh.uvs[0].as_ref().unwrap()[vertex][0] as u32, place))
    {
        assert_eq!(*seen.entry(step).or_insert(place), place);
    }
}

#[test]
fn a_triangle_with_a_nan_is_left_out_with_a_warning() {
    let scene = open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 inf\nf 1 2 3\nf 1 2 4").unwrap();
    assert!(scene.triangle_count() == 1 && scene.warnings()[0].contains("not a number"));
}

#[test]
fn later_scenes_take_the_first_ones_axes_and_unit() {
    let scene = |up: Option<Up>, unit: Option<f64>| {
        let mut scene = open("a.obj", "v 1 2 3\np 1").unwrap();
        scene.add_camera("eye", Transform::at([1.0, 2.0, 3.0]), Lens::orthographic(2.0)).unwrap();
        scene.add_sun("sun", [0.0, 1.0, 0.0], [1.0; 3]).unwrap();
        scene.set_convention(up, unit).unwrap();
        scene
    };
    let mut world = scene(Some(Up::Z), Some(0.5));
    world.merge(scene(Some(Up::Y), Some(1.0))).unwrap();
    world.merge(scene(None, None)).unwrap();
    assert_eq!(corners(&world), [[1.0, 2.0, 3.0], [2.0, -6.0, 4.0], [1.0, 2.0, 3.0]]);
    let camera = &world.cameras()[1];
    assert_eq!(
        (camera.world_from_camera.translation.to_array(), camera.lens),
        ([2.0, -6.0, 4.0], Lens::orthographic(4.0))
    );
    assert_eq!((camera.world_from_camera.matrix3.y_axis, world.suns()[1].toward), (DVec3::Z, [0.0, 0.0, 1.0]));

    let mut world = scene(None, None);
    world.merge(scene(Some(Up::Z), Some(0.01))).unwrap();
    assert_eq!((corners(&world), world.up(), world.unit_name()), (vec![[1.0, 2.0, 3.0]; 2], Some(Up::Z), Some("cm")));
}
