//! Shadows fall where geometry says, and nowhere else.

use fastrand::Rng;
use gigashot_image::Region;
use gigashot_render::{Samples, View};
use gigashot_scene::{AlphaMode, Filter, Image, Material, Scene, Texture};
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};

use crate::{
    scenes::{add, cube, floor, only, random_point, sheet, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

#[test]
fn a_caster_out_of_view_draws_its_edge_in_place_at_a_million_pixels() {
    // Depth in `f32` cannot tell surfaces apart within half a pixel of a perspective image this large.
    for (lens, eye, tolerance) in [(orthographic(2.0), DVec3::Y, 0.1), (PERSPECTIVE, DVec3::new(0.5, 4.0, 2.0), 0.6)] {
        let mut scene = only(floor(100.0, 0.0), white());
        add(&mut scene, floor(1.0, 40.0), white(), DAffine3::from_translation(DVec3::new(20.0, 0.0, 10.0)));
        let mut shot =
            Shot::new(scene, view(eye, DVec3::ZERO, lens, [1_000_000; 2])).lit_from(DVec3::new(2.0, 4.0, 1.0));
        shot.settings.samples = Samples::One;
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, z]| DVec2::from(shot.project(DVec3::new(x, 0.0, z))));
        for edge in 0..4 {
            let (from, to) = (corners[edge], corners[(edge + 1) % 4]);
            let middle = from.lerp(to, 0.61) - 40.0;
            for (x, y, colour) in shot.pixels(Region { x: middle.x as u32, y: middle.y as u32, width: 80, height: 80 })
            {
                let inside = (to - from).normalize().perp_dot(DVec2::new(x.into(), y.into()) + 0.5 - from);
                assert!(inside.abs() < tolerance || (inside > 0.0) == (colour[0] == 0.0), "{inside} px inside");
            }
        }
    }
}

#[test]
fn open_ground_has_no_acne() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..24 {
        let side = [250, 20_000, View::MAX_SIDE][round % 3];
        let (half, steps) = [(3.0, 60), (1e4, 1), (500.0, 7), (1e-3, 3)][round % 4];
        let place = DAffine3::from_translation(1e6 * random_point(rng)) * DAffine3::from_rotation_x(0.2 * rng.f64());
        let mut scene = Scene::default();
        add(&mut scene, sheet(steps, |u, v| Vec3::new(u - 0.5, 0.0, v - 0.5) * 2.0 * half), white(), place);
        let eye = place.transform_point3(DVec3::new(0.3, 0.05 + rng.f64(), 1.0) * f64::from(half).min(3.0));
        let lens = gigashot_scene::Lens::Perspective { y_fov: 0.8, near: 1e-5, far: f64::INFINITY };
        let sun = place.transform_vector3(random_point(rng).with_y(0.01 + rng.f64() * rng.f64()));
        let mut shot = Shot::new(scene, view(eye, place.translation, lens, [side; 2])).lit_from(sun);
        let region = Region { x: side / 2 - 125, y: side / 2 - 125, width: 250, height: 250 };
        let shadowed = shot.pixels(region);
        shot.settings.shadows = false;
        for (with, without) in shadowed.iter().zip(shot.pixels(region)) {
            assert!(with.2[0] >= 0.999 * without.2[0], "round {round}: {with:?} against {without:?}");
        }
        assert!(shadowed.iter().any(|pixel| pixel.2[0] > 0.0));
    }
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let rng = &mut Rng::with_seed(3);
    for round in 0..30 {
        let side = [300, 30_000, View::MAX_SIDE][round % 3];
        let corner = random_point(rng).signum();
        let camera = view(0.7 * random_point(rng), corner, PERSPECTIVE, [side; 2]);
        let shot = Shot::new(only(cube(), white()), camera).lit_from(random_point(rng));
        let pixels = shot.pixels(Region { x: side / 2 - 150, y: side / 2 - 150, width: 300, height: 300 });
        assert_eq!(pixels.iter().find(|pixel| pixel.2 != [0.0, 0.0, 0.0, 1.0]), None, "round {round}");
    }
}

#[test]
fn a_coarse_smooth_sphere_shows_no_facets_at_its_terminator() {
    let mut shot = Shot::new(only(sphere(14), white()), view(3.0 * DVec3::Z, DVec3::ZERO, PERSPECTIVE, [400; 2]))
        .lit_from(DVec3::new(1.0, 0.6, 0.15));
    let shadowed = shot.pixels(shot.whole());
    shot.settings.shadows = false;
    let worst = shadowed
        .iter()
        .zip(shot.pixels(shot.whole()))
        .map(|(with, without)| without.2[0] - with.2[0])
        .fold(0.0, f32::max);
    assert!(worst < 0.06, "{worst}");
}

#[test]
fn light_and_sight_pass_through_the_holes_of_a_mask() {
    let mut scene = only(floor(4.0, 0.0), white());
    let mut texture =
        Texture::new(scene.add_image(Image::from_rgba(2, 1, vec![255, 0, 0, 255, 255, 0, 0, 0]).unwrap()));
    texture.sampler.magnify = Filter::Nearest;
    let leaf = Material { base_colour_map: Some(texture), alpha: AlphaMode::Mask(0.5), ..white() };
    add(&mut scene, floor(1.0, 2.0), leaf, DAffine3::IDENTITY);
    let shot = Shot::new(scene, view(3.0 * DVec3::Y, DVec3::ZERO, orthographic(4.0), [160; 2]))
        .lit_from(DVec3::new(0.0, 1.0, -1.0));
    for (x, y, [red, green, ..]) in shot.pixels(shot.whole()) {
        let (is_leaf, is_shadow) =
            ((60..80).contains(&x) && (60..100).contains(&y), (60..80).contains(&x) && (100..140).contains(&y));
        assert_eq!((red > 0.5, green > 0.5), (!is_shadow, !is_shadow && !is_leaf), "{x}, {y}");
    }
}

#[test]
fn a_normal_map_lets_no_light_onto_a_covered_wall_that_is_edge_on_to_the_sun() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..40 {
        let (mut scene, turn) =
            (Scene::default(), DAffine3::from_quat(DQuat::from_scaled_axis(3.0 * random_point(rng))));
        let bumps = Texture::new(scene.add_image(Image::from_rgba(1, 1, vec![220, 128, 220, 255]).unwrap()));
        add(&mut scene, floor(1.0, 0.0), Material { normal_map: Some(bumps), ..white() }, turn);
        add(&mut scene, cube(), white(), turn * DAffine3::from_scale(DVec3::splat(5.0)));
        let camera = view(turn.transform_point3(DVec3::Y), DVec3::ZERO, PERSPECTIVE, [8; 2]);
        let shot = Shot::new(scene, camera).lit_from(turn.transform_vector3(DVec3::X));
        assert!(shot.pixels(shot.whole()).iter().all(|pixel| pixel.2[0] == 0.0));
    }
}

#[test]
fn a_floor_of_many_triangles_takes_the_shadows_of_one_and_a_low_step_keeps_its_own() {
    let greys = |steps: u32| {
        let tiles = |height: f32, left: f32| sheet(steps, move |u, v| Vec3::new(left + 2.0 * u, height, 2.0 * v - 1.0));
        let mut scene = only(tiles(0.0, -2.0), white());
        add(&mut scene, tiles(0.002, 0.0), white(), DAffine3::IDENTITY);
        add(&mut scene, floor(0.3, 0.02), white(), DAffine3::from_rotation_y(0.4));
        let shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, orthographic(0.9), [256; 2]));
        let shot = shot.lit_from(DVec3::new(1.0, 0.05, 0.1));
        Vec::from_iter(shot.pixels(shot.whole()).iter().map(|pixel| pixel.2[1]))
    };
    let (one, many) = (greys(1), greys(30));
    // The step's shadow is 5.7 pixels long.
    assert!(one[10 * 256 + 125] == 0.0 && one[10 * 256 + 120] > 0.01 && one[10 * 256 + 130] > 0.01);
    assert!(one.iter().zip(many).filter(|(one, many)| (*one - many).abs() > 1e-3).count() < 8);
}
