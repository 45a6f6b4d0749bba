//! Material layers, against their specifications and the conservation of energy.

use gigashot_render::{Environment, Samples};
use gigashot_scene::{Layers, Mapped, Material};
use glam::{DVec3, Vec3};

use crate::{
    scenes::{floor, only, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

fn plain() -> Layers {
    Layers::default()
}

#[test]
fn no_layer_makes_or_loses_much_light_in_a_white_furnace() {
    let all = [
        Layers { clearcoat: 1.0.into(), clearcoat_roughness: 0.3.into(), ..plain() },
        Layers { sheen_colour: [1.0; 3].into(), sheen_roughness: 0.5.into(), ..plain() },
        Layers { ior: 2.4, specular: 0.6.into(), ..plain() },
        Layers { anisotropy: 0.8.into(), ..plain() },
        Layers { transmission: 1.0.into(), ..plain() },
        Layers { transmission: 0.5.into(), thickness: 1.0.into(), ..plain() },
    ];
    for (index, layers) in all.into_iter().enumerate() {
        for (metallic, roughness) in [(0.0, 0.0), (0.0, 0.6), (1.0, 0.4)] {
            let material = Material { metallic, roughness, layers: layers.clone().boxed(), ..white() };
            let mut shot =
                Shot::new(only(sphere(40), material), view(3.0 * DVec3::Z, DVec3::ZERO, PERSPECTIVE, [60; 2]));
            (shot.settings.environment, shot.settings.background) =
                (Environment::Uniform(0.5), gigashot_render::Background::Environment);
            assert!(shot.pixels(shot.whole()).iter().all(|pixel| (pixel.2[0] - 0.5).abs() < 1e-3), "layers {index}");
        }
    }
}

/// A floor from straight above.
fn head_on(material: Material, sun: Option<DVec3>) -> Vec3 {
    let mut shot = Shot::new(only(floor(9.0, 0.0), material), view(DVec3::Y, DVec3::ZERO, orthographic(0.1), [1; 2]));
    shot.settings.samples = Samples::One;
    match sun {
        Some(sun) => shot = shot.lit_from(sun),
        None => shot.settings.environment = Environment::Uniform(1.0),
    }
    Vec3::from_slice(&shot.pixels(shot.whole())[0].2)
}

fn black_mirror(layers: Layers) -> Vec3 {
    head_on(Material { roughness: 0.0, layers: layers.boxed(), ..Material::matte([0.0; 3]) }, None)
}

#[test]
fn reflectance_head_on_is_as_each_extension_says() {
    let both = Some(Mapped::from([0.5, 0.2, 0.1, 1.0]));
    for (layers, expected) in [
        (Layers { ior: 2.0, ..plain() }, Vec3::splat(1.0 / 9.0)),
        (
            Layers { specular: 0.5.into(), specular_colour: [1.0, 2.0, 99.0].into(), ..plain() },
            Vec3::new(0.02, 0.04, 0.5),
        ),
        (Layers { clearcoat: 1.0.into(), ..plain() }, Vec3::splat(0.04 + 0.96 * 0.04)),
        (Layers { specular_glossiness: both, ..plain() }, Vec3::new(0.5, 0.2, 0.1)),
    ] {
        let found = black_mirror(layers);
        assert!(found.abs_diff_eq(expected, 3e-3), "{found} against {expected}");
    }
}

#[test]
fn a_quarter_wave_film_takes_the_green_from_a_reflection() {
    let film = |thickness: f32| Layers {
        iridescence: 1.0.into(),
        iridescence_ior: 1.225,
        iridescence_thickness: [thickness; 2].into(),
        ..plain()
    };
    let [quarter, half] = [1.0, 2.0].map(|quarters| black_mirror(film(quarters * 545.0 / 4.0 / 1.225)));
    assert!(quarter.y < 0.002 && quarter.z > quarter.y && (half.y - 0.04).abs() < 0.004, "{quarter} and {half}");
}

#[test]
fn anisotropy_draws_the_highlight_out_along_the_turned_tangent() {
    let (slope, alphas) = (0.3_f64, [0.04 + 0.96 * 0.25, 0.04]);
    for (rotation, along) in [(0.0, DVec3::X), (std::f32::consts::FRAC_PI_2, DVec3::Z)] {
        let layers = Layers { anisotropy: 0.5.into(), anisotropy_rotation: rotation, ..plain() };
        for (way, alpha) in [along, along.cross(DVec3::Y)].into_iter().zip(alphas) {
            let (half, metal) = (
                (DVec3::Y + slope * way).normalize(),
                Material { roughness: 0.2, layers: layers.clone().boxed(), ..Material::default() },
            );
            let sun = 2.0 * half.y * half - DVec3::Y;
            let spread = half.y * half.y * (1.0 + slope * slope / (alpha * alpha));
            let masking = sun.y + libm::hypot(alpha * sun.dot(way), sun.y);
            let expected = sun.y * 0.5 / (alphas[0] * alphas[1] * spread * spread * masking);
            assert!((f64::from(head_on(metal, Some(sun)).x) / expected - 1.0).abs() < 0.01);
        }
    }
}
