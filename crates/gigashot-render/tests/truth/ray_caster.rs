//! Visibility and shadows against brute-force rays that share no code with the renderer.

use fastrand::Rng;
use gigashot_render::{HalfSpace, Samples};
use gigashot_scene::{Lens, Material, Scene};
use glam::{DVec3, Vec3};

use crate::{
    scenes::{add, random_point, random_transform, soup},
    shot::{Shot, view},
};

struct Triangle {
    corners: [DVec3; 3],
    material: usize,
    is_double_sided: bool,
}

fn triangles(scene: &Scene) -> Vec<Triangle> {
    let mut all = Vec::new();
    for instance in scene.instances() {
        let (mesh, transform) = (&scene.meshes()[instance.mesh], instance.world_from_mesh);
        for triangle in mesh.triangles.iter() {
            let mut corners =
                triangle.map(|at| transform.transform_point3(Vec3::from(mesh.positions[at as usize]).as_dvec3()));
            if transform.matrix3.determinant() < 0.0 {
                corners.reverse();
            }
            all.push(Triangle {
                corners,
                material: mesh.material,
                is_double_sided: scene.materials()[mesh.material].double_sided,
            });
        }
    }
    all
}

/// Möller and Trumbore: the distance along the ray, and the normal of the front.
fn hit(triangle: &Triangle, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
    let [a, b, c] = triangle.corners;
    let (normal, turn) = ((b - a).cross(c - a), (origin - a).cross(direction));
    let scale = -1.0 / direction.dot(normal);
    let (u, v) = ((c - a).dot(turn) * scale, -(b - a).dot(turn) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| ((origin - a).dot(normal) * scale, normal.normalize()))
}

/// The material seen at a point of the image, and whether the sun reaches the place `pull` pixels before it.
fn trace(shot: &Shot, triangles: &[Triangle], [x, y, pull]: [f64; 3]) -> Option<(usize, bool)> {
    let (Lens::Perspective { near, far, .. } | Lens::Orthographic { near, far, .. }) = shot.view.lens;
    let is_kept = |point: DVec3| shot.settings.keep.iter().all(|half| (point - half.point).dot(half.inward) >= 0.0);
    let (origin, direction) = shot.ray(x, y);
    let hits = triangles.iter().filter_map(|triangle| Some((triangle, hit(triangle, origin, direction)?)));
    let (triangle, (distance, normal)) = hits
        .filter(|&(triangle, (distance, normal))| {
            let is_drawn = triangle.is_double_sided || normal.dot(direction) < 0.0;
            is_drawn && (near..far).contains(&distance) && is_kept(origin + distance * direction)
        })
        .min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    let (beside, onward) = shot.ray(x + 1.0, y);
    let pixel = (beside + distance * onward).distance(origin + distance * direction);
    let (point, sun) = (origin + (distance - pull * pixel) * direction, DVec3::from(shot.settings.suns[0].toward));
    let blocks =
        |other| hit(other, point, sun).is_some_and(|(distance, _)| distance > 1e-9 && is_kept(point + distance * sun));
    Some((triangle.material, normal.dot(sun) * normal.dot(direction) < 0.0 && !triangles.iter().any(blocks)))
}

/// Red names the material; green is lit by the sun.
fn random_shot(seed: u64, triangles: u32, largest: f64, size: [u32; 2]) -> Shot {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
    for material in 0..6 {
        let emissive = [100.0 * (material + 1) as f32, 0.0, 0.0];
        let material = Material { emissive, double_sided: rng.bool(), ..Material::matte([0.0, 1.0, 0.0]) };
        add(&mut scene, soup(rng, triangles / 6, largest), material, random_transform(rng));
    }
    let (near, far) = (0.5 + 2.0 * rng.f64(), 3.5 + 2.0 * rng.f64());
    let lens = if seed.is_multiple_of(2) {
        Lens::Perspective { y_fov: 0.9, near, far }
    } else {
        Lens::Orthographic { half_height: 1.3, near, far }
    };
    let mut shot = Shot::new(scene, view(3.0 * random_point(rng).normalize(), DVec3::ZERO, lens, size))
        .lit_from(random_point(rng));
    if seed.is_multiple_of(3) {
        shot.settings.keep.push(HalfSpace { point: 0.3 * random_point(rng), inward: random_point(rng) });
    }
    shot.settings.samples = Samples::One;
    shot
}

fn assert_agrees(shot: &Shot, seed: u64) {
    let triangles = triangles(shot.stage.scene());
    let (mut lit, mut dark) = (0, 0);
    for (x, y, [red, green, _, alpha]) in shot.pixels(shot.whole()) {
        let found = (alpha > 0.0).then(|| ((red / 100.0).round() as usize - 1, green > 0.0));
        // A pixel may side with any point that is within the renderer's margins of it.
        let around = [0.0, -0.01, 0.01, -0.1, 0.1];
        let near = around.iter().flat_map(|dx| around.map(|dy| [f64::from(x) + 0.5 + dx, f64::from(y) + 0.5 + dy]));
        let mut near = near.flat_map(|[x, y]| [[x, y, 0.0], [x, y, 0.04]]);
        assert!(near.any(|place| trace(shot, &triangles, place) == found), "seed {seed}: {found:?} at {x}, {y}");
        lit += u32::from(matches!(found, Some((_, true))));
        dark += u32::from(matches!(found, Some((_, false))));
    }
    assert!(lit > 0 && dark > 0, "seed {seed} shows too little");
}

#[test]
fn large_triangles_agree_with_rays() {
    for seed in 0..12 {
        assert_agrees(&random_shot(seed, 240, 1.5, [211, 150]), seed);
    }
}

#[test]
fn dense_triangles_agree_with_rays() {
    for seed in 20..23 {
        assert_agrees(&random_shot(seed, 18_000, 0.2, [64, 64]), seed);
    }
}
