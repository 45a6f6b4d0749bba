//! Outlines against geometry.

use gigashot_image::Region;
use gigashot_render::Outline;
use gigashot_scene::{AlphaMode, Image, Material, Mesh, Scene, Texture};
use glam::{DAffine3, DVec2, DVec3};

use crate::{
    marks::{around, seen, to_line},
    scenes::{add, cube, floor, only, sheet, sphere, unlit},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

const EYE: DVec3 = DVec3::new(3.0, 2.5, 5.0);

/// Green outlines, where all else is red.
fn outlined(scene: Scene, view: gigashot_render::View, width: f64) -> Shot {
    let mut shot = Shot::new(scene, view);
    shot.settings.strokes.outline = Some(Outline { width, colour: [0.0, 1.0, 0.0], crease: 40.0 });
    shot
}

fn red() -> Material {
    unlit([1.0, 0.0, 0.0])
}

/// Each triangle with vertices of its own, and no normals.
fn split(mesh: &Mesh) -> Mesh {
    let triangles = (0..mesh.triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    Mesh::new(Vec::from_iter(mesh.corners(0..usize::MAX)), Vec::from_iter(triangles), 0)
}

fn ink(shot: &Shot, region: Region) -> f32 {
    shot.pixels(region).iter().map(|pixel| pixel.2[1]).sum()
}

#[test]
fn a_box_on_a_floor_shows_its_nine_edges_at_full_width_and_nothing_within() {
    let signs = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0]];
    let edge = |axis: usize, [a, b]: [f64; 2]| {
        [-1.0, 1.0].map(|end| DVec3::from([[end, a, b], [a, end, b], [a, b, end]][axis]))
    };
    let edges: Vec<_> = (0..3).flat_map(|axis| signs.map(|signs| edge(axis, signs))).collect();
    for (side, width) in [(300, 2.0), (300, 9.0), (300, 40.0), (30_000, 3.0), (30_000, 120.0), (1_000_000, 150.0)] {
        for (lens, double_sided) in [(PERSPECTIVE, false), (orthographic(2.5), true)] {
            let mut scene = only(floor(90.0, -1.0), red());
            add(&mut scene, split(&cube()), Material { double_sided, ..red() }, DAffine3::IDENTITY);
            // Just under the skin.
            add(&mut scene, cube(), red(), DAffine3::from_scale(DVec3::splat(0.96)));
            let shot = outlined(scene, view(EYE, DVec3::ZERO, lens, [side; 2]), width);
            let lines: Vec<_> = edges.iter().map(|&edge| seen(&shot, edge)).collect();
            // The three edges along X end in six of the seven corners that show.
            for corner in &edges.as_flattened()[..if side == 300 { 1 } else { 6 }] {
                for (x, y, [_, green, ..]) in shot.pixels(around(&shot, shot.project(*corner).into(), 300)) {
                    let distance = lines.iter().map(|&line| to_line([x, y], line).0).fold(f64::MAX, f64::min);
                    assert!(distance > width / 2.0 - 0.6 || green == 1.0, "{side} {width} {lens:?}: a gap at {x}, {y}");
                    // The floor's own edge is at the horizon.
                    let is_far = distance > width / 2.0 + 0.6 + (width / 16.0).max(1.0) && y > 50;
                    assert!(!is_far || green == 0.0, "{side} {width} {lens:?}: ink at {x}, {y}");
                }
            }
        }
    }
}

#[test]
fn a_wall_that_runs_into_the_ground_has_a_line_there() {
    let mut scene = only(floor(90.0, 0.0), red());
    add(&mut scene, cube(), red(), DAffine3::IDENTITY);
    let foot = [DVec3::new(-0.9, 0.0, 1.0), DVec3::new(0.9, 0.0, 1.0)];
    for (side, width) in [(900, 2.0), (900, 30.0), (60_000, 50.0)] {
        let shot = outlined(scene.clone(), view(EYE, DVec3::ZERO, PERSPECTIVE, [side; 2]), width);
        for (x, y, [_, green, ..]) in shot.pixels(around(&shot, shot.project(DVec3::Z).into(), 150)) {
            let outside = to_line([x, y], seen(&shot, foot)).0 - width / 2.0;
            assert!(outside.abs() < 0.55 || green == f32::from(outside < 0.0), "{side} {width}: {x}, {y}");
        }
    }
}

#[test]
fn a_sphere_has_only_a_ring_however_its_vertices_are_split() {
    for (mesh, side) in [(sphere(60), 300), (split(&sphere(60)), 300), (sphere(400), 120)] {
        for eye in [EYE, DVec3::Z * 5.0] {
            let shot = outlined(only(mesh.clone(), red()), view(eye, DVec3::ZERO, orthographic(1.5), [side; 2]), 8.0);
            for (x, y, [_, green, _, alpha]) in shot.pixels(shot.whole()) {
                let middle = f64::from(side) / 2.0;
                let outside = (DVec2::new(x.into(), y.into()) + 0.5 - middle).length() - middle / 1.5;
                assert!(outside.abs() > 3.1 || [green, alpha] == [1.0; 2], "{side}: a gap at {x}, {y}");
                assert!(outside.abs() < 5.5 || green == 0.0, "{side}: ink at {x}, {y}");
            }
        }
    }
}

#[test]
fn tiles_and_the_parts_of_a_surface_have_no_lines_between_them() {
    let (mut tiles, mut parts) = (Scene::default(), Scene::default());
    for [x, z] in (0..64).map(|at| [at % 8, at / 8].map(|step| 2.0 * step as f32 - 7.0)) {
        add(&mut tiles, cube(), red(), DAffine3::from_translation(DVec3::new(x.into(), -1.0, z.into())));
        let place = |x: f32, z: f32| glam::Vec3::new(x, 0.1 * libm::sinf(x + z), z);
        add(&mut parts, sheet(9, |u, v| place(x + 2.0 * u, z + 2.0 * v)), red(), DAffine3::IDENTITY);
    }
    for scene in [tiles, parts] {
        let shot = outlined(scene, view(DVec3::new(1.0, 6.0, 3.0), DVec3::ZERO, PERSPECTIVE, [400; 2]), 3.0);
        assert_eq!(ink(&shot, shot.whole()), 0.0);
    }
}

#[test]
fn a_cut_out_quad_is_outlined_only_where_it_is_solid_to_its_edge() {
    for (margin, is_outlined) in [(0, true), (1, false)] {
        let mut scene = Scene::default();
        let is_solid = |at: u32| [at % 8, at / 8].iter().all(|step| (margin..8 - margin).contains(step)) && at != 27;
        let texels = (0..64).flat_map(|at| [255, 255, 255, 255 * u8::from(is_solid(at))]).collect();
        let base_colour_map = Some(Texture::new(scene.add_image(Image::from_rgba(8, 8, texels).unwrap())));
        add(
            &mut scene,
            floor(1.0, 0.0),
            Material { base_colour_map, alpha: AlphaMode::Mask(0.5), ..red() },
            DAffine3::IDENTITY,
        );
        let shot = outlined(scene, view(DVec3::Y, DVec3::ZERO, orthographic(2.0), [200; 2]), 2.0);
        assert!((ink(&shot, shot.whole()) - if is_outlined { 800.0 } else { 0.0 }).abs() < 2.0, "{margin}");
    }
}

#[test]
fn the_crease_angle_picks_the_edges() {
    let roof = sheet(2, |u, v| glam::Vec3::new(2.0 * u - 1.0, -(2.0 * u - 1.0).abs() * 0.268, 2.0 * v - 1.0));
    let mut shot = outlined(only(roof, red()), view(DVec3::Y, DVec3::ZERO, orthographic(0.5), [100; 2]), 4.0);
    for (crease, expected) in [(28.0, 400.0), (32.0, 0.0)] {
        shot.settings.strokes.outline.as_mut().unwrap().crease = crease;
        assert_eq!(ink(&shot, shot.whole()), expected);
    }
}
