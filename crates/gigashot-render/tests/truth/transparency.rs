//! Blending and glass, against arithmetic.

use fastrand::Rng;
use gigashot_image::Region;
use gigashot_render::{Background, Environment, Samples};
use gigashot_scene::{AlphaMode, Layers, Material, Scene};
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    environment::lambert,
    scenes::{add, floor, only, sheet, unlit},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

fn veil(colour: Vec3, alpha: f32) -> Material {
    Material {
        base_colour: colour.extend(alpha).into(),
        alpha: AlphaMode::Blend,
        double_sided: true,
        ..unlit([0.0; 3])
    }
}

fn glass(roughness: f32, thickness: f32, tint: [f32; 3]) -> Material {
    let layers =
        Layers { transmission: 1.0.into(), thickness: thickness.into(), specular: 0.0.into(), ..Layers::default() };
    Material { roughness, layers: layers.boxed(), ..Material::matte(tint) }
}

#[test]
fn sheets_that_cross_each_other_blend_in_order_at_every_sample() {
    let (rng, mut scene, mut sheets) = (&mut Rng::with_seed(3), only(floor(9.0, 0.0), unlit([0.2; 3])), Vec::new());
    for _ in 0..150 {
        let [plane, colour] = [(); 2].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()));
        let (height, alpha) =
            (move |x: f32, z: f32| (plane - 0.5).dot(Vec3::new(x, 0.0, z)) + plane.y - 0.2, 0.1 * rng.f32());
        let mesh =
            sheet(rng.u32(1..9), |u, v| Vec3::new(4.0 * u - 2.0, height(4.0 * u - 2.0, 4.0 * v - 2.0), 4.0 * v - 2.0));
        add(&mut scene, mesh, veil(colour, alpha), DAffine3::IDENTITY);
        sheets.push((height, colour, alpha));
    }
    let mut shot = Shot::new(scene, view(9.0 * DVec3::Y, DVec3::ZERO, orthographic(1.0), [70; 2]));
    shot.settings.samples = Samples::One;
    let wrong = shot.pixels(shot.whole()).into_iter().filter(|&(x, y, found)| {
        let place = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).0.as_vec3();
        let mut above: Vec<_> =
            sheets.iter().map(|(height, colour, alpha)| (height(place.x, place.z), *colour, *alpha)).collect();
        above.sort_by(|a, b| a.0.total_cmp(&b.0));
        let expected = above
            .iter()
            .filter(|sheet| sheet.0 > 0.0)
            .fold(Vec3::splat(0.2), |under, sheet| under.lerp(sheet.1, sheet.2));
        !Vec3::from_slice(&found).abs_diff_eq(expected, 1e-4)
    });
    // Where two sheets meet within rounding, either may be the upper.
    assert!(wrong.count() < 20);
}

#[test]
fn a_veil_is_even_across_its_triangles_at_any_size_and_keeps_its_alpha() {
    for side in [100, 900_000] {
        let scene = only(floor(9.0, 0.0), veil(Vec3::X, 0.25));
        let shot = Shot::new(scene, view(DVec3::new(0.3, 2.0, 0.4), DVec3::ZERO, PERSPECTIVE, [side; 2]));
        let reach = side.min(900);
        let region = Region { x: (side - reach) / 2, y: (side - reach) / 2, width: reach, height: reach };
        assert!(
            shot.pixels(region)
                .iter()
                .all(|(_, _, [red, green, _, alpha])| (red - 0.25).abs() + green + (alpha - 0.25).abs() < 1e-5)
        );
    }
}

#[test]
fn veils_and_glass_cast_light_and_coloured_shadows() {
    let mut scene = only(floor(9.0, 0.0), lambert());
    add(&mut scene, floor(2.0, 1.0), veil(Vec3::ONE, 0.5), DAffine3::from_translation(2.0 * DVec3::X));
    add(&mut scene, floor(2.0, 2.0), glass(0.0, 0.0, [1.0, 0.5, 0.0]), DAffine3::from_translation(2.0 * DVec3::Z));
    let shot = Shot::new(scene, view(0.5 * DVec3::Y, DVec3::ZERO, orthographic(1.0), [80; 2])).lit_from(DVec3::Y);
    for (x, y, colour) in shot.pixels(shot.whole()) {
        let [veiled, tinted] = [x >= 40, y >= 40];
        let expected = if tinted { Vec3::new(0.94, 0.47, 0.0) } else { Vec3::ONE } * if veiled { 0.5 } else { 1.0 };
        assert!(Vec3::from_slice(&colour).abs_diff_eq(expected, 2e-3), "{colour:?} at {x}, {y}");
    }
}

#[test]
fn the_shadow_of_sixty_veils_is_their_product() {
    let mut scene = only(floor(9.0, 0.0), lambert());
    for layer in 0..60 {
        let left = if layer % 2 == 0 { -2.0 } else { 0.0 };
        let mesh = sheet(1, |u, v| Vec3::new(left + 4.0 * u, 1.0 + 0.1 * layer as f32, 4.0 * v - 2.0));
        add(&mut scene, mesh, veil(Vec3::ONE, 0.03), DAffine3::from_translation(0.02 * DVec3::X));
    }
    let shot = Shot::new(scene, view(0.5 * DVec3::Y, DVec3::ZERO, orthographic(0.8), [80; 2])).lit_from(DVec3::Y);
    for (x, y, colour) in shot.pixels(shot.whole()) {
        let expected = libm::powf(0.97, if x > 40 { 60.0 } else { 30.0 });
        assert!((colour[1] - expected).abs() < 4e-3, "{colour:?} at {x}, {y}");
    }
}

/// A floor that is white where X is positive, seen slantwise through a pane. Gives each column's X and colour.
fn edge_behind(pane: Material, side: u32) -> Vec<(f64, [f32; 4])> {
    let mut scene = only(floor(50.0, -2.0), unlit([0.0; 3]));
    add(&mut scene, floor(20.0, -1.0), unlit([1.0; 3]), DAffine3::from_translation(20.0 * DVec3::X));
    add(&mut scene, floor(20.0, 0.0), pane, DAffine3::IDENTITY);
    let shot = Shot::new(scene, view(DVec3::new(5.0, 4.0, 0.0), DVec3::NEG_Y, orthographic(1.0), [side; 2]));
    let place = |y: u32| {
        let (origin, ray) = shot.ray(0.0, f64::from(y) + 0.5);
        origin.x + ray.x * (-1.0 - origin.y) / ray.y
    };
    shot.pixels(Region { x: side / 2, y: 0, width: 1, height: side })
        .into_iter()
        .map(|(_, y, colour)| (place(y), colour))
        .collect()
}

#[test]
fn thick_glass_bends_by_snells_law_and_absorbs_by_beers() {
    let mut pane = glass(0.0, 0.8, [1.0; 3]);
    let body = pane.layers.as_mut().unwrap();
    (body.attenuation_colour, body.attenuation_distance) = ([1.0, 0.5, 0.25], 0.4);
    let sine = std::f64::consts::FRAC_1_SQRT_2 / 1.5;
    let shift = 0.8 * ((1.0 - sine * sine).sqrt() - sine);
    for side in [200, 5000] {
        for (x, colour) in edge_behind(pane.clone(), side)
            .into_iter()
            .filter(|(x, _)| x.abs() < 0.9 && (x + shift).abs() > 5.0 / f64::from(side))
        {
            let expected = if x + shift > 0.0 { Vec3::new(1.0, 0.25, 0.0625) } else { Vec3::ZERO };
            assert!(Vec3::from_slice(&colour).abs_diff_eq(expected, 0.01), "{colour:?} at {x}");
        }
    }
}

#[test]
fn rough_glass_blurs_as_far_at_any_size() {
    let [small, large] = [200, 4000].map(|side| {
        let blurred = edge_behind(glass(0.4, 0.0, [1.0; 3]), side)
            .into_iter()
            .filter(|(_, colour)| (0.1..0.9).contains(&colour[0]));
        blurred.count() as f64 / f64::from(side)
    });
    assert!(small > 0.05 && (small / large - 1.0).abs() < 0.3, "{small} against {large}");
}

#[test]
fn fog_halves_colours_at_its_distance_whether_or_not_a_veil_is_near() {
    let mut scene: Scene = only(floor(90.0, 0.0), Material { emissive: [1.0, 0.0, 0.0], ..Material::matte([0.0; 3]) });
    add(&mut scene, floor(0.1, 0.1), veil(Vec3::ONE, 0.0), DAffine3::IDENTITY);
    let mut shot = Shot::new(scene, view(DVec3::new(0.0, 2.0, 2.0), DVec3::ZERO, PERSPECTIVE, [200; 2]));
    (shot.settings.fog, shot.settings.background) = (Some(3.0), Background::Colour([0, 255, 0, 255]));
    (shot.settings.environment, shot.settings.samples) = (Environment::Uniform(0.0), Samples::One);
    for (x, y, [red, green, ..]) in shot.pixels(shot.whole()) {
        let ray = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5).1.normalize();
        let kept = libm::exp2(2.0 / ray.y / 3.0) as f32;
        assert!((red - kept).abs() + (green + kept - 1.0).abs() < 1e-3, "{red} against {kept}");
    }
}
