//! Cameras against geometry.

use gigashot::{
    Image, World,
    scene::{Lens, Mesh, Scene, Transform},
};
use glam::DVec3;

use crate::support::*;

fn is_red(pixel: &[u8]) -> bool {
    pixel[0] > 128 && pixel[1] < 100 && pixel[3] > 128
}

fn is_covered(pixel: &[u8]) -> bool {
    pixel[3] > 0
}

fn marker_at(centre: [f64; 3], half: f64) -> Scene {
    let mut scene = Scene::default();
    add_box(&mut scene, "marker", flat([1.0, 0.0, 0.0]), centre, [half; 3]);
    scene
}

/// Centred, inside the image, and spanning most of one side; with `both`, of both.
#[track_caller]
fn assert_fitted(image: &Image, both: bool, case: &str) {
    let sides = [image.size().width, image.size().height].map(f64::from);
    let spans = span(image, is_covered);
    assert_near([0, 1].map(|axis| spans[axis][0] + spans[axis][1]), sides, 3.0, case);
    let fills = [0, 1].map(|axis| (spans[axis][1] - spans[axis][0]) / sides[axis]);
    assert!(fills.iter().all(|fill| *fill < 0.96), "{case}: {fills:?}");
    assert!(if both { fills[0].min(fills[1]) } else { fills[0].max(fills[1]) } > 0.89, "{case}: {fills:?}");
}

#[test]
fn a_fit_is_tight_and_centred_at_any_scale_and_place() {
    let mut random = fastrand::Rng::with_seed(3);
    for (scale, offset) in [(1.0, 0.0), (1e-7, 0.0), (1e9, 0.0), (1.0, 6.4e6), (0.01, -1e8)] {
        let mut scene = Scene::default();
        let cube = add_cube_mesh(&mut scene, white());
        for _ in 0..random.usize(2..600) {
            let place = [4.0, 2.0, 3.0].map(|side| offset + scale * side * random.f64());
            let turned = Transform::at(place).turned([1.0, random.f64(), 0.5], 360.0 * random.f64());
            scene.place("", cube, turned.scaled([scale * 0.6; 3])).unwrap();
        }
        let world = World::new(scene);
        for camera in ["", "--view top", "--view iso --ortho", "--orbit -100,-20 --fov 70", "--view left --up z"] {
            for (size, both) in [("200", true), ("240x100", false), ("100x240", false)] {
                let flags = format!("{camera} --size {size} --samples 16 --sun off --background transparent");
                assert_fitted(&draw(&world, &flags), both, &format!("{scale} at {offset}, {flags}"));
            }
        }
    }
}

#[test]
fn a_flat_scene_is_seen_from_its_front_and_unused_vertices_do_not_count() {
    let corners = vec![[0., 0., 0.], [1., 0., 0.], [1., 0., 1.], [0., 0., 1.], [500., 500., 0.]];
    for triangles in [vec![[0, 2, 1], [0, 3, 2]], vec![[0, 1, 2], [0, 2, 3]]] {
        let mut scene = Scene::default();
        let material = scene.add_material(white()).unwrap();
        let mesh = scene.add_mesh(Mesh::new(corners.clone(), triangles, material)).unwrap();
        scene.place("", mesh, Transform::IDENTITY).unwrap();
        let image = draw(&World::new(scene), "--size 200 --samples 16 --background transparent");
        assert_fitted(&image, true, "a square");
        assert!(image.pixel(100, image.size().height / 2)[0] > 150, "its front is lit");
    }
}

#[test]
fn the_default_view_looks_past_a_vast_ground_and_a_named_one_shows_it() {
    let mut scene = marker_at([30.0, 1.0, 0.0], 1.0);
    scene.merge(marker_at([32.0, 1.0, 0.0], 1.0)).unwrap();
    add_box(&mut scene, "ground", white(), [0.0, -1.0, 0.0], [1000.0, 1.0, 1000.0]);
    let world = World::new(scene);
    let image = draw(&world, "--size 200x200 --background transparent");
    let [left, right] = span(&image, is_red)[0];
    assert_near([left, right], [8.0, 192.0], 2.0, "the markers");
    assert_eq!(count(&image, is_covered), 200 * 200, "the ground is not cut");
    assert_fitted(&draw(&world, "--size 200 --view top --background transparent"), true, "from the top");
}

#[test]
fn named_views_look_from_their_sides_with_north_up() {
    // One marker lies 3 east, 2 north and 1 up from the other. On screen: to the right, and upward.
    let steps = [
        ("top", [3., 2.]),
        ("bottom", [3., -2.]),
        ("front", [3., 1.]),
        ("back", [-3., 1.]),
        ("left", [-2., 1.]),
        ("right", [2., 1.]),
    ];
    for (up, place) in [("y", [3.0, 1.0, -2.0]), ("z", [3.0, 2.0, 1.0])] {
        let mut scene = marker_at(place, 0.25);
        add_box(&mut scene, "origin", flat([0.0, 1.0, 0.0]), [0.0; 3], [0.25; 3]);
        let world = World::new(scene);
        for (side, [right, upward]) in steps {
            let image = draw(&world, &format!("--view {side} --up {up} --ortho --size 300x300 --background black"));
            let (red, green) = (centroid(&image, is_red), centroid(&image, |pixel| pixel[1] > 128));
            let per_unit = 300.0 * 0.92 / (f64::abs(right) + 0.5);
            assert_near([red[0] - green[0], green[1] - red[1]], [right * per_unit, upward * per_unit], 1.0, side);
        }
        let same = |a: &str, b: &str| {
            assert_eq!(
                draw(&world, &format!("{a} --up {up} --size 64")),
                draw(&world, &format!("{b} --up {up} --size 64"))
            );
        };
        same("--view right", "--orbit 90,0");
        same("--view left", "--orbit -450,0");
    }
}

#[test]
fn a_camera_by_hand_projects_a_point_where_geometry_says() {
    let mut random = fastrand::Rng::with_seed(4);
    for case in 0..12 {
        let mut point = || DVec3::from([(); 3].map(|()| 20.0 * random.f64() - 10.0));
        let (eye, target, fov) = (point(), point(), 20.0 + 6.0 * f64::from(case));
        let (up, axis) = [(DVec3::Y, "y"), (DVec3::Z, "z")][case as usize % 2];
        let forward = (target - eye).normalize();
        let right = forward.cross(up).normalize();
        let half_height = eye.distance(target) * libm::tan(fov.to_radians() / 2.0);
        let (ortho, depth) = [("", 1.5), ("--ortho", 1.0), ("", 1.5)][case as usize % 3];
        // With `--ortho` it lies behind the eye, which hides nothing.
        let along = if ortho.is_empty() { depth } else { -2.0 };
        let place = eye + (target - eye) * along + (right * 0.6 - right.cross(forward) * 0.3) * half_height * depth;
        let world = World::new(marker_at(place.into(), half_height * 0.04));
        let [eye, target] = [eye, target].map(|at| format!("{},{},{}", at.x, at.y, at.z));
        let flags = format!("--eye {eye} --target {target} --fov {fov} --up {axis} {ortho} --size 300x200");
        assert_near(centroid(&draw(&world, &flags), is_red), [210.0, 130.0], 0.7, &flags);
    }
}

#[test]
fn a_camera_by_hand_cuts_off_neither_near_nor_far() {
    let mut scene = marker_at([-0.0005, 0.0, -0.002], 0.0001);
    add_box(&mut scene, "far", flat([0.0, 1.0, 0.0]), [2e5, 0.0, -1e6], [5e4; 3]);
    let image = draw(&World::new(scene), "--eye 0,0,0 --target 0,0,-1 --size 100x100 --background black");
    assert!(count(&image, is_red) > 50 && count(&image, |pixel| pixel[1] > 128) > 50);
}

#[test]
fn a_file_camera_keeps_its_vertical_extent_and_is_found_by_name_or_number() {
    let mut scene = marker_at([0.0; 3], 1.0);
    let from_front = Transform::looking([0.0, 0.0, 9.0], [0.0; 3]);
    scene.add_camera("wide", from_front, Lens::orthographic(10.0)).unwrap();
    scene.add_camera("close", from_front, Lens::orthographic(4.0)).unwrap();
    let world = World::new(scene);
    assert_eq!(span(&draw(&world, "--size 300x100"), is_red), [[140.0, 160.0], [40.0, 60.0]]);
    for name in ["close", "1"] {
        assert_eq!(
            span(&draw(&world, &format!("--size 80x100 --camera {name}")), is_red),
            [[15.0, 65.0], [25.0, 75.0]]
        );
    }
}

#[test]
fn a_camera_that_sees_nothing_is_a_warning() {
    let world = World::new(marker_at([0.0; 3], 1.0));
    let warnings = |target: &str| world.shot(&options(&format!("--eye 0,0,9 --target {target}"))).unwrap().warnings();
    assert!(warnings("0,0,20")[0].contains("sees none") && warnings("0,30,0")[0].contains("sees none"));
    assert!(warnings("0,0,0").is_empty() && warnings("0,4,0").is_empty());
}

#[test]
fn a_cut_hides_what_is_above_it() {
    let mut scene = Scene::default();
    add_box(&mut scene, "floor", flat([1.0, 0.0, 0.0]), [0.0; 3], [1.0, 0.1, 1.0]);
    add_box(&mut scene, "roof", flat([0.0, 0.0, 1.0]), [0.0, 3.0, 0.0], [1.0, 0.1, 1.0]);
    let world = World::new(scene);
    let middle = |flags: &str| draw(&world, &format!("--size 32x32 --view top {flags}")).pixel(16, 16).to_vec();
    assert_eq!([middle("--cut 4"), middle("--cut 2")], [[0, 0, 255, 255], [255, 0, 0, 255]]);
}
