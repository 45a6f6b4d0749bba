//! Lines, points and clouds against geometry.

use fastrand::Rng;
use gigashot_image::{Region, Source};
use gigashot_render::{Environment, HalfSpace, Occlusion, Relief, Samples, Style, View};
use gigashot_scene::{Material, Mesh, Scene};
use glam::{DAffine3, DVec2, DVec3, Vec3};

use crate::{
    scenes::{add, floor, only, random_point, unlit, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

/// Where a line's ends land.
pub fn seen(shot: &Shot, ends: [DVec3; 2]) -> [DVec2; 2] {
    ends.map(|end| shot.project(end).into())
}

/// How far a pixel's middle is from a line, and the share of the way along it.
pub fn to_line([x, y]: [u32; 2], [from, to]: [DVec2; 2]) -> (f64, f64) {
    let pixel = DVec2::new(x.into(), y.into()) + 0.5;
    let share = ((pixel - from).dot(to - from) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0);
    (pixel.distance(from.lerp(to, share)), share)
}

/// A square of pixels around a point of the image.
pub fn around(shot: &Shot, point: DVec2, side: u32) -> Region {
    let [x, y] = point.to_array().map(|at| (at as u32).saturating_sub(side / 2).min(shot.view.size.height - side));
    Region { x, y, width: side, height: side }
}

fn from_above(scene: Scene, half: f64, side: u32) -> Shot {
    Shot::new(scene, view(DVec3::Y * 9.0, DVec3::ZERO, orthographic(half), [side; 2]))
}

/// A square grid of points from -1 to 1, each moved by up to half of `jitter` steps.
fn grid([columns, rows]: [u32; 2], jitter: f32, height: impl Fn(f32, f32) -> f32) -> Mesh {
    let rng = &mut Rng::with_seed(3);
    let points = (0..columns * rows).map(|at| {
        let [x, z] = [(at % columns, columns), (at / columns, rows)]
            .map(|(step, steps)| (step as f32 + 0.5 + jitter * (rng.f32() - 0.5)) / steps as f32 * 2.0 - 1.0);
        [x, height(x, z), z]
    });
    Mesh::points(points.collect::<Vec<_>>(), 0)
}

fn coverage(shot: &Shot, region: Region) -> f64 {
    shot.pixels(region).iter().map(|pixel| f64::from(pixel.2[3])).sum()
}

#[test]
fn a_line_covers_its_capsule_and_blends_its_colours() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let ends = [(); 2].map(|()| random_point(rng).as_vec3());
        let colours = Some([[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]].into());
        let mesh = Mesh { colours, ..Mesh::lines(ends.map(Into::into), [[0, 1]], 0) };
        let (lens, side) =
            ([PERSPECTIVE, orthographic(2.0)][seed as usize % 2], [200, 30_000, View::MAX_SIDE][seed as usize % 3]);
        let mut shot =
            Shot::new(only(mesh, Material::default()), view(DVec3::new(1.0, 2.0, 5.0), DVec3::ZERO, lens, [side; 2]));
        let (radius, ends) = ([0.7, 3.0, 20.0, 70.0][rng.usize(..4)], ends.map(DVec3::from));
        shot.settings.strokes.line_width = Some(2.0 * radius);
        let distances = ends.map(|end| {
            if lens == PERSPECTIVE { (end - DVec3::new(1.0, 2.0, 5.0)).dot(DVec3::new(-1.0, -2.0, -5.0)) } else { 1.0 }
        });
        let line = seen(&shot, ends);
        for point in [ends[0], ends[0].lerp(ends[1], 0.4), ends[1]] {
            let pixels = shot.pixels(around(&shot, shot.project(point).into(), 200));
            assert!(pixels.iter().any(|pixel| pixel.2[3] > 0.0), "seed {seed}");
            for (x, y, [red, green, _, alpha]) in pixels {
                let (distance, share) = to_line([x, y], line);
                assert!(distance < radius + 0.55 || alpha == 0.0, "seed {seed}: {x}, {y}");
                if distance < radius - 0.55 {
                    let expected = share * distances[0] / (share * distances[0] + (1.0 - share) * distances[1]);
                    assert!(alpha == 1.0 && (red + green - 1.0).abs() < 1e-3, "seed {seed}: {x}, {y}");
                    assert!((f64::from(green) - expected).abs() < 0.03, "seed {seed}: {x}, {y}: {green} {expected}");
                }
            }
        }
    }
}

#[test]
fn points_cover_their_area_at_any_size() {
    let rng = &mut Rng::with_seed(1);
    let places = (0..400).map(|at| [at % 20, 0, at / 20].map(|step| step as f32 - 9.5 + 0.1 * rng.f32()));
    let mut shot = from_above(only(Mesh::points(places.collect::<Vec<_>>(), 0), white()), 10.0, 400);
    for (samples, width) in [(Samples::Sixteen, 0.8), (Samples::Four, 2.9), (Samples::One, 3.1), (Samples::Four, 16.0)]
    {
        (shot.settings.samples, shot.settings.strokes.point_size) = (samples, Some(width));
        let (found, expected) = (coverage(&shot, shot.whole()), 100.0 * std::f64::consts::PI * width * width);
        assert!((found / expected - 1.0).abs() < 0.03, "{width}: {found} for {expected}");
    }
}

#[test]
fn a_line_shows_on_a_floor_but_not_under_it_and_casts_no_shadow() {
    let mut scene = only(floor(3.0, 0.0), white());
    for (height, z, colour) in [(0.0, 0.0, [1.0, 0.0, 0.0]), (-0.5, -1.0, [0.0, 1.0, 0.0]), (1.0, 0.0, [0.0, 0.0, 1.0])]
    {
        add(
            &mut scene,
            Mesh::lines([[-1.0, height, z], [1.0, height, z]], [[0, 1]], 0),
            unlit(colour),
            DAffine3::IDENTITY,
        );
    }
    let mut shot =
        Shot::new(scene, view(DVec3::new(0.0, 3.0, 5.0), DVec3::ZERO, PERSPECTIVE, [300; 2])).lit_from(DVec3::ONE);
    shot.settings.strokes.line_width = Some(8.0);
    for (x, y, [red, green, blue, alpha]) in shot.pixels(Region { x: 70, y: 120, width: 160, height: 100 }) {
        let (distance, _) = to_line([x, y], seen(&shot, [DVec3::NEG_X, DVec3::X]));
        assert!(distance > 3.4 || [red, green] == [1.0, 0.0], "{x}, {y}");
        assert!(distance < 4.6 || alpha == 1.0 && red == green && green == blue && red > 0.4, "{x}, {y}");
    }
}

#[test]
fn a_region_is_blank_only_beyond_a_lines_width() {
    let mut shot = from_above(only(Mesh::lines([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], [[0, 1]], 0), white()), 2.0, 1000);
    shot.settings.strokes.line_width = Some(100.0);
    assert_eq!([540, 560].map(|y| shot.renderer().is_blank(Region { x: 0, y, width: 1000, height: 9 })), [false, true]);
}

#[test]
fn a_cloud_has_no_holes_and_ends_near_its_last_points() {
    let hills = |x: f32, z: f32| 0.15 * libm::sinf(4.0 * x) * libm::cosf(3.0 * z);
    // A grid, a jittered one, and a scanner's rows.
    for (steps, jitter) in [([100, 100], 0.0), ([100, 100], 1.0), ([250, 50], 0.1)] {
        let scene = || only(grid(steps, jitter, hills), white());
        for side in [90, 900] {
            let inner = from_above(scene(), 0.97, side);
            assert_eq!(coverage(&inner, inner.whole()), f64::from(side * side), "{steps:?} {jitter} {side}");
            let outer = from_above(scene(), 2.0, side);
            assert!(coverage(&outer, outer.whole()) < f64::from(side * side) / 4.0 * 1.1, "{steps:?} {jitter} {side}");
        }
        let slanted = Shot::new(scene(), view(DVec3::new(0.6, 1.0, 0.8), DVec3::ZERO, PERSPECTIVE, [800; 2]));
        assert_eq!(
            coverage(&slanted, Region { x: 200, y: 250, width: 400, height: 400 }),
            160_000.0,
            "{steps:?} {jitter}"
        );
    }
}

#[test]
fn a_cloud_shows_the_nearest_points_colour_and_its_own_slope() {
    let mut mesh = grid([80, 80], 0.0, |_, _| 0.0);
    let red = |column: u32, row: u32| (column + row).is_multiple_of(2);
    mesh.srgb_colours =
        Some(Vec::from_iter((0..6400).map(|at| [255 * u8::from(red(at % 80, at / 80)), 0, 9, 255])).into());
    let shot = from_above(only(mesh, white()), 1.0, 800);
    for (x, y, colour) in shot
        .pixels(shot.whole())
        .into_iter()
        .filter(|(x, y, _)| (2..8).contains(&(x % 10)) && (2..8).contains(&(y % 10)))
    {
        assert_eq!(colour[0], f32::from(red(x / 10, y / 10)), "{x}, {y}");
    }

    let mut shot = from_above(only(grid([80, 80], 1.0, |x, _| 0.5 * x + 0.5), white()), 0.9, 600);
    let (ramp, steep, contours) = (vec![[0.0; 3], [1.0; 3]], None, None);
    shot.settings.style =
        Style::Relief(Relief { range: [0.0, 1.0], ramp, is_lit: false, steep, contours, hides_flat_colours: false });
    for (x, y, colour) in shot.pixels(shot.whole()) {
        assert!((f64::from(colour[0]) - 0.5 - 0.5 * shot.ray(f64::from(x) + 0.5, 0.0).0.x).abs() < 1e-3, "{x}, {y}");
    }
}

#[test]
fn a_slab_through_a_scanned_wall_shows_it_from_above() {
    let wall = grid([100, 100], 1.0, |_, _| 0.0).positions.iter().map(|&[x, _, z]| [x, z, 0.0]).collect::<Vec<_>>();
    let mut shot = from_above(only(Mesh::points(wall, 0), white()), 0.9, 600);
    shot.settings.keep =
        [1.0, -1.0].map(|sign| HalfSpace { point: DVec3::Y * 0.05 * sign, inward: DVec3::NEG_Y * sign }).into();
    assert_eq!(coverage(&shot, Region { x: 0, y: 299, width: 600, height: 2 }), 1200.0);
    assert_eq!(coverage(&shot, Region { x: 0, y: 0, width: 600, height: 294 }), 0.0);
}

#[test]
fn a_cloud_casts_and_takes_shadows_but_does_not_shadow_itself() {
    let rng = std::cell::RefCell::new(Rng::with_seed(5));
    let mut scene = only(grid([120, 120], 1.0, |_, _| 0.001 * rng.borrow_mut().f32()), white());
    let roof = DAffine3::from_translation(DVec3::new(0.5, 0.3, 0.0)) * DAffine3::from_scale(DVec3::splat(0.3));
    add(&mut scene, grid([70, 70], 1.0, |_, _| 0.0), white(), roof);
    let shot = from_above(scene, 0.95, 300).lit_from(DVec3::new(3.0, 1.0, 0.0));
    for (x, y, [light, ..]) in shot.pixels(shot.whole()) {
        let place = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.as_vec3() - Vec3::X * -0.4;
        let outside = place.x.abs().max(place.z.abs()) - 0.3;
        // Casters are sunk by half a radius, which under this low sun moves their shadows by three times that.
        assert!(outside > -0.04 || light == 0.0, "{x}, {y}: {light}");
        assert!(outside < 0.07 || (0.2..0.45).contains(&light), "{x}, {y}: {light}");
    }
}

#[test]
fn a_cloud_shelters_and_is_sheltered_as_a_mesh_is() {
    let grey = || Material { base_colour: [0.3, 0.3, 0.3, 1.0], ..white() };
    let rng = std::cell::RefCell::new(Rng::with_seed(5));
    let cloud = grid([120, 120], 1.0, |_, _| 0.001 * rng.borrow_mut().f32());
    let [cloud, mesh] = [cloud, floor(1.0, 0.0)].map(|sheet| {
        let (mut scene, wall) = (only(sheet.clone(), grey()), DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2));
        add(&mut scene, sheet, grey(), DAffine3::from_translation(DVec3::X) * wall);
        let mut shot = from_above(scene, 0.9, 256);
        (shot.settings.environment, shot.settings.occlusion) = (Environment::Uniform(1.0), Occlusion::Within(0.6));
        [0, 240].map(|x| {
            let pixels = shot.pixels(Region { x, y: 64, width: 16, height: 128 });
            pixels.iter().map(|pixel| pixel.2[0]).sum::<f32>() / pixels.len() as f32
        })
    });
    assert!(mesh[1] < 0.95 * mesh[0], "{mesh:?}");
    assert!((0..2).all(|at| (cloud[at] - mesh[at]).abs() < 0.01), "{cloud:?} {mesh:?}");
}
