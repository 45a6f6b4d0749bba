//! Widths, and scenes that have only lines or points.

use gigashot::{
    MapOptions, PixelFormat, World, no_progress,
    scene::{Material, Mesh, Scene, Transform},
};

use crate::support::*;

fn world_of(mesh: Mesh) -> World {
    let mut scene = Scene::default();
    scene.add_material(white()).unwrap();
    let mesh = scene.add_mesh(mesh).unwrap();
    scene.place("marks", mesh, Transform::at([500_000.0, 0.0, 5_400_000.0])).unwrap();
    World::new(scene)
}

#[test]
fn a_width_is_pixels_millimetres_or_a_share_of_the_longer_side() {
    let world = world_of(Mesh::lines([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], [[0, 1]], 0));
    for (width, expected) in [("6px", 6.0), ("1%", 4.0), ("2.54mm", 30.0), ("2.54MM --dpi 100", 10.0)] {
        let image = draw(&world, &format!("--view front --size 400x100 --background black --line-width {width}"));
        let [_, [top, bottom]] = span(&image, |pixel| pixel[0] == 255);
        assert!((bottom - top - expected).abs() <= 1.0, "{width}: {top} to {bottom}");
    }
}

#[test]
fn a_lone_point_is_framed() {
    let image = draw(&world_of(Mesh::points([[1.0; 3]], 0)), "--size 100 --background black --point-size 9px");
    assert_near(centroid(&image, |pixel| pixel[0] == 255), [50.0; 2], 0.1, "the point");
}

#[test]
fn a_cloud_fills_its_map_in_every_style() {
    let points = (0..10_000).map(|at| [(at % 100) as f32, 0.05 * (at % 100) as f32, (at / 100) as f32]);
    let world = world_of(Mesh::points(Vec::from_iter(points), 0));
    assert_eq!(world.info().counts.points, 10_000);
    for style in ["shaded", "unlit", "clay", "plan", "height"] {
        for (cut, expected) in [(None, 1.0), (Some(2.5), 0.52)] {
            let look = options(&format!("--style {style}")).look;
            let options = MapOptions { look, cut, size: "128".parse().ok(), ..MapOptions::default() };
            let baked = world.map(&options).unwrap().bake(PixelFormat::Rgba8, &mut no_progress).unwrap();
            let share = count(&baked.images[0], |pixel| pixel[3] == 255) as f64 / 128.0 / 128.0;
            assert!((share - expected).abs() < if cut.is_some() { 0.02 } else { 1e-9 }, "{style} {cut:?}: {share}");
        }
    }
}

#[test]
fn an_outline_has_its_exact_colour_over_nothing() {
    let mut scene = Scene::default();
    add_box(&mut scene, "box", Material::matte([0.1; 3]), [0.0; 3], [1.0; 3]);
    let flags = "--view front --ortho --size 200 --background transparent --outline 4px --outline-colour #1e90ff";
    let image = draw(&World::new(scene), flags);
    let inked = count(&image, |pixel| pixel == [0x1e, 0x90, 0xff, 255]);
    assert!((4 * 4 * 184 - 16..=4 * 4 * 184).contains(&inked), "{inked}");
}

#[test]
fn bad_widths_are_wrong_usage() {
    let folder = Folder::new();
    for (flags, words) in [
        ("--outline 2", "with its unit"),
        ("--line-width 0px", "above 0"),
        ("--point-size nanpx", "above 0"),
        ("--crease-angle 20", "give --outline too"),
        ("--outline 1px --outline-colour transparent", "opaque"),
    ] {
        assert!(folder.fail(2, &format!("render demo:dungeon -o out.png {flags}")).contains(words), "{flags}");
    }
}
