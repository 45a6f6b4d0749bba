//! What is drawn, and where.

use fastrand::Rng;
use gigashot_image::{PixelFormat, Region, Source};
use gigashot_render::{Background, Environment, Samples, View};
use gigashot_scene::{Material, Mesh, Scene};
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    scenes::{add, floor, only, random_point, soup, sphere, unlit, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

const ALL_SAMPLES: [Samples; 4] = [Samples::One, Samples::Four, Samples::Eight, Samples::Sixteen];

#[test]
fn a_closed_mesh_has_no_gap_from_inside_at_any_size() {
    let rng = &mut Rng::with_seed(1);
    for (steps, side) in [(300, 200), (40, 300), (12, 9_000), (12, View::MAX_SIDE)] {
        let mesh = sphere(steps);
        let vertex = Vec3::from(mesh.positions[rng.usize(..mesh.positions.len())]).as_dvec3();
        let scene = only(mesh, Material { double_sided: true, ..unlit([1.0; 3]) });
        // Aiming at a vertex puts it, and all its edges, in the middle.
        let mut shot = Shot::new(scene, view(0.5 * random_point(rng), vertex, PERSPECTIVE, [side; 2]));
        for samples in ALL_SAMPLES {
            shot.settings.samples = samples;
            for corner in [0, side / 2 - 100, side - 200] {
                let region = Region { x: corner, y: corner, width: 200, height: 200 };
                assert!(shot.pixels(region).iter().all(|pixel| pixel.2[3] == 1.0), "{steps} steps at {side} px");
            }
        }
    }
}

#[test]
fn edges_lie_where_geometry_says_at_a_million_pixels() {
    let corners = [[-1.1, -0.9, 0.3], [1.3, -0.7, -0.4], [0.2, 1.0, 0.1]];
    let far_away = DVec3::new(6_378_137.123, -4_000_000.5, 500_000.25);
    for lens in [PERSPECTIVE, orthographic(1.5)] {
        let mut scene = Scene::default();
        add(
            &mut scene,
            Mesh::new(corners.to_vec(), vec![[0, 1, 2]], 0),
            unlit([1.0; 3]),
            DAffine3::from_translation(far_away),
        );
        let mut shot = Shot::new(scene, view(far_away + DVec3::new(0.3, 0.2, 4.0), far_away, lens, [1_000_000; 2]));
        shot.settings.samples = Samples::One;
        let projected = corners.map(|corner| glam::DVec2::from(shot.project(far_away + Vec3::from(corner).as_dvec3())));
        for edge in 0..3 {
            let (from, to) = (projected[edge], projected[(edge + 1) % 3]);
            let middle = from.lerp(to, 0.37) - 50.0;
            let mut covered = 0;
            for (x, y, colour) in
                shot.pixels(Region { x: middle.x as u32, y: middle.y as u32, width: 100, height: 100 })
            {
                let inside = (glam::DVec2::new(x.into(), y.into()) + 0.5 - from).perp_dot((to - from).normalize());
                assert!(inside.abs() < 0.01 || (inside > 0.0) == (colour[3] == 1.0), "{inside} px inside");
                covered += colour[3] as u32;
            }
            assert!((4000..6000).contains(&covered));
        }
    }
}

#[test]
fn samples_add_up_to_area_without_a_fringe() {
    let scene = only(
        Mesh::new(vec![[-0.9, 0.0, 0.83], [0.8, 0.0, 0.61], [0.13, 0.0, -0.9]], vec![[0, 1, 2]], 0),
        unlit([1.0, 0.2158, 0.0]),
    );
    let mut shot = Shot::new(scene, view(DVec3::Y, DVec3::ZERO, orthographic(1.0), [200; 2]));
    let area = 0.5 * (170.0 * 173.0 - 22.0 * 103.0);
    for samples in ALL_SAMPLES {
        shot.settings.samples = samples;
        let bytes = shot.bytes(shot.whole(), PixelFormat::Rgba8);
        let drawn: Vec<_> = bytes.as_chunks::<4>().0.iter().filter(|pixel| pixel[3] > 0).collect();
        assert!(drawn.iter().all(|pixel| pixel[..3] == [255, 128, 0]));
        assert!((drawn.iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>() - area).abs() < 8.0);
        assert_eq!(
            drawn.iter().map(|pixel| pixel[3]).collect::<std::collections::HashSet<_>>().len(),
            samples as usize
        );
    }
}

#[test]
fn edges_are_averaged_in_linear_light() {
    let mut shot =
        Shot::new(only(floor(0.75, 0.0), unlit([1.0; 3])), view(DVec3::Y, DVec3::ZERO, orthographic(1.0), [4; 2]));
    shot.settings.background = Background::Colour([0, 0, 0, 255]);
    // The second row starts with a pixel that is half covered.
    assert_eq!(shot.bytes(shot.whole(), PixelFormat::Rgb8)[12..18], [188, 188, 188, 255, 255, 255]);
}

#[test]
fn background_colours_are_written_exactly() {
    let mut shot = Shot::new(Scene::default(), view(DVec3::Z, DVec3::ZERO, PERSPECTIVE, [1; 2]));
    for code in 0..=255 {
        let colour = [code, 255 - code, code / 2, code.max(1)];
        shot.settings.background = Background::Colour(colour);
        assert_eq!(shot.bytes(shot.whole(), PixelFormat::Rgba8), colour);
    }
}

#[test]
fn of_two_surfaces_in_one_plane_the_later_shows() {
    for lens in [PERSPECTIVE, orthographic(0.3)] {
        let mut scene = Scene::default();
        add(&mut scene, floor(50.0, 0.0), unlit([0.0; 3]), DAffine3::from_rotation_y(0.3));
        add(&mut scene, floor(2.0, 0.0), unlit([1.0; 3]), DAffine3::IDENTITY);
        let shot = Shot::new(scene, view(DVec3::new(0.4, 1.0, 0.5), DVec3::ZERO, lens, [300; 2]));
        assert!(shot.pixels(shot.whole()).iter().all(|pixel| pixel.2 == [1.0; 4]));
    }
}

#[test]
fn only_empty_regions_are_called_blank() {
    let shot = Shot::new(only(sphere(30), unlit([1.0; 3])), view(6.0 * DVec3::Z, DVec3::ZERO, PERSPECTIVE, [400; 2]));
    let cells = (0..100).map(|cell| Region { x: cell % 10 * 40, y: cell / 10 * 40, width: 40, height: 40 });
    let blank: Vec<_> = cells.filter(|&cell| shot.renderer().is_blank(cell)).collect();
    assert!(blank.len() > 50);
    let mut under_sky = Shot::new(Scene::default(), shot.view);
    (under_sky.settings.background, under_sky.settings.environment) = (Background::Environment, Environment::Sky(1.0));
    assert!(!under_sky.renderer().is_blank(blank[0]));
    under_sky.view.lens = orthographic(1.0);
    assert!(under_sky.renderer().is_blank(blank[0]));
    assert!(blank.iter().all(|&cell| shot.pixels(cell).iter().all(|pixel| pixel.2[3] == 0.0)));
}

#[test]
fn absurd_magnitudes_do_not_panic() {
    let rng = &mut Rng::with_seed(6);
    let magnitude = |rng: &mut Rng| libm::pow(10.0, if rng.bool() { 0.0 } else { rng.f64() * 70.0 - 35.0 });
    for _ in 0..150 {
        let mut scene = Scene::default();
        for _ in 0..3 {
            let size = magnitude(rng);
            let place = DAffine3::from_translation(magnitude(rng) * random_point(rng));
            let stretch = DAffine3::from_scale(DVec3::new(magnitude(rng), magnitude(rng), magnitude(rng)));
            add(&mut scene, if rng.bool() { soup(rng, 30, size) } else { sphere(4) }, white(), place * stretch);
        }
        let lens = if rng.bool() { PERSPECTIVE } else { orthographic(magnitude(rng)) };
        let shot = Shot::new(scene, view(magnitude(rng) * random_point(rng), DVec3::ZERO, lens, [40; 2]))
            .lit_from(random_point(rng));
        assert!(shot.pixels(shot.whole()).iter().all(|pixel| pixel.2.iter().all(|value| value.is_finite())));
    }
}
