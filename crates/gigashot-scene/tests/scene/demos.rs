//! The generated scenes.

use std::collections::HashMap;

use gigashot_scene::Scene;
use glam::DVec3;

use crate::{images::pixels, support::corners};

#[test]
fn demos_do_not_depend_on_the_threads() {
    for name in ["demo:city", "demo:dungeon", "demo:forest"] {
        let [one, many] = [1, 3].map(|threads| {
            let scene = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| Scene::open(name))
                .unwrap();
            assert_eq!((scene.cameras().len(), scene.suns().len(), scene.warnings().len()), (1, 1, 0));
            let mut hasher = blake3::Hasher::new();
            scene.meshes().iter().for_each(|mesh| _ = hasher.update(bytemuck::cast_slice(&mesh.positions)));
            scene.images().iter().for_each(|image| _ = hasher.update(&pixels(image).unwrap()));
            for instance in scene.instances() {
                hasher
                    .update(bytemuck::bytes_of(&instance.world_from_mesh.to_cols_array()))
                    .update(&instance.mesh.to_le_bytes());
            }
            hasher.finalize()
        });
        assert_eq!(one, many, "{name}");
    }
}

#[test]
fn the_city_fills_its_cameras_frame() {
    let scene = Scene::open("demo:city").unwrap();
    let (camera, [low, high]) = (&scene.cameras()[0], scene.bounds().unwrap());
    let gigashot_scene::Lens::Perspective { y_fov, .. } = camera.lens else { panic!("not a perspective") };
    let (eye, reach) = (camera.world_from_camera.translation, libm::tan(y_fov / 2.0));
    for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
        let ray = camera.world_from_camera.transform_vector3(DVec3::new(x * reach * 16.0 / 9.0, y * reach, -1.0));
        let ground = eye - ray * eye.y / ray.y;
        assert!([0, 2].into_iter().all(|axis| (low[axis] + 6.0..high[axis] - 6.0).contains(&ground[axis])), "{ground}");
    }
}

#[test]
fn the_dungeons_walls_are_closed_and_its_markers_are_on_its_floors() {
    let mut scene = Scene::open("demo:dungeon").unwrap();
    let height =
        |name: &str| scene.nodes().iter().find(|node| node.name == name).unwrap().world_from_node.translation.y;
    assert_eq!(["spawn", "checkpoint", "boss"].map(height), [0.0, 4.0, 8.0]);
    let walls = scene.nodes_under(|node| node.name == "walls");
    scene.retain_instances(|instance| walls[instance.node]);
    assert_eq!(scene.instances().len(), 3);
    // In a closed surface each edge is walked as often one way as the other.
    let mut balance = HashMap::new();
    for triangle in corners(&scene).chunks(3) {
        for edge in 0..3 {
            let [from, to] = [edge, (edge + 1) % 3].map(|at| triangle[at].to_array().map(|n| (n * 1e3).round() as i64));
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    assert!(balance.values().all(|&walks| walks == 0));
}
