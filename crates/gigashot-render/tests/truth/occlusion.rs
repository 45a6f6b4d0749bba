//! Shelter from the environment, against form factors.

use gigashot_image::Region;
use gigashot_render::{Environment, Occlusion};
use gigashot_scene::{Material, Scene};
use glam::{DAffine3, DVec3};

use crate::{
    environment::lambert,
    scenes::{add, cube, floor, only, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

/// So dark that next to nothing bounces.
const SOOT: f32 = 0.01;

fn soot() -> Material {
    Material { base_colour: [SOOT, SOOT, SOOT, 1.0], ..lambert() }
}

fn sheltered(scene: Scene, view: gigashot_render::View, occlusion: Occlusion) -> Shot {
    let mut shot = Shot::new(scene, view);
    (shot.settings.environment, shot.settings.occlusion) = (Environment::Uniform(1.0), occlusion);
    shot
}

#[test]
fn a_ball_out_of_sight_shelters_by_its_form_factor_at_any_size() {
    for side in [300, 3000, 60_000] {
        let mut scene = only(floor(50.0, 0.0), soot());
        add(&mut scene, sphere(80), white(), DAffine3::from_translation(1.5 * DVec3::Y));
        // The camera is beneath the ball.
        let shot =
            sheltered(scene, view(0.4 * DVec3::Y, DVec3::ZERO, orthographic(3.0), [side; 2]), Occlusion::Within(100.0));
        for step in 1..9 {
            let region = Region { x: side * step / 10, y: side / 2, width: 90.min(side / 10), height: 2 };
            for (x, y, colour) in shot.pixels(region) {
                let distance = (shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.with_y(1.5)).length();
                let expected = 1.0 - 1.5 / (distance * distance * distance);
                assert!(
                    (f64::from(colour[0] / SOOT) - expected).abs() < 0.03,
                    "{colour:?} against {expected} at {side}"
                );
            }
        }
    }
}

#[test]
fn what_is_far_in_front_leaves_no_halo() {
    let mut scene = only(floor(50.0, 0.0), soot());
    add(&mut scene, floor(0.3, 20.0), soot(), DAffine3::IDENTITY);
    let shot =
        sheltered(scene, view(30.0 * DVec3::Y, DVec3::ZERO, orthographic(1.0), [200; 2]), Occlusion::Within(5.0));
    assert!(shot.pixels(shot.whole()).iter().all(|pixel| (pixel.2[0] / SOOT - 1.0).abs() < 1e-3));
}

#[test]
fn a_convex_body_does_not_shelter_itself() {
    for mesh in [cube(), sphere(8), sphere(150)] {
        let eye = DVec3::new(3.0, 2.0, 4.0);
        let shot = sheltered(only(mesh, soot()), view(eye, DVec3::ZERO, PERSPECTIVE, [150; 2]), Occlusion::Fitted);
        assert!(shot.pixels(shot.whole()).iter().all(|(_, _, [red, .., alpha])| (red / SOOT - alpha).abs() < 0.01));
    }
}

#[test]
fn a_white_scene_loses_little_light_in_its_corners() {
    let mut scene = only(floor(50.0, -1.0), white());
    add(&mut scene, cube(), white(), DAffine3::IDENTITY);
    let shot = sheltered(scene, view(DVec3::new(3.0, 4.0, 4.0), DVec3::ZERO, PERSPECTIVE, [150; 2]), Occlusion::Fitted);
    assert!(shot.pixels(shot.whole()).iter().all(|pixel| (pixel.2[0] - 1.0).abs() < 0.02));
}

#[test]
fn the_ground_shows_only_shadows() {
    let mut shot = Shot::new(only(cube(), white()), view(9.0 * DVec3::Y, DVec3::ZERO, orthographic(5.0), [50; 2]))
        .lit_from(DVec3::new(-1.0, 1.0, 0.0));
    (shot.settings.ground, shot.settings.environment) = (Some(-1.0), Environment::Uniform(0.5));
    let sunlight = std::f32::consts::FRAC_1_SQRT_2;
    for (x, y, colour) in shot.pixels(shot.whole()) {
        let place = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0;
        if place.z.abs() > 1.0 || !(-1.0..3.0).contains(&place.x) {
            assert_eq!(colour, [0.0; 4]);
        } else if place.x > 1.0 {
            assert!(colour[0] == 0.0 && (colour[3] - sunlight / (sunlight + 0.5)).abs() < 2e-3, "{colour:?}");
        }
    }
}

#[test]
fn a_closed_room_is_lit_from_within_and_through_its_roof() {
    for (eye, lens) in [(0.9 * DVec3::Y, PERSPECTIVE), (5.0 * DVec3::Y, orthographic(0.8))] {
        let mut room = cube();
        room.triangles = room.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect::<Vec<_>>().into();
        let shot = sheltered(
            only(room, Material { double_sided: false, ..soot() }),
            view(eye, DVec3::ZERO, lens, [101; 2]),
            Occlusion::Fitted,
        );
        let pixels = shot.pixels(shot.whole());
        assert!(pixels[5100].2[0] / SOOT > 0.99);
    }
}
