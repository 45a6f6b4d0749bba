//! Scenes made, merged and thinned in code.

use gigashot_scene::{Image, Lens, Material, Mesh, Scene, Texture, Transform};

use crate::support::*;

fn flag(red: u8, place: [f64; 3]) -> Scene {
    let mut scene = Scene::default();
    let image = scene.add_image(Image::from_rgba(1, 1, vec![red, 0, 0, 255]).unwrap());
    let material = scene.add_material(Material { base_colour_map: Some(Texture::new(image)), ..Material::default() });
    let mesh = scene.add_mesh(Mesh::new(TRIANGLE, [[0, 1, 2]], material.unwrap())).unwrap();
    let pole = scene.add_node(format!("pole {red}"), None, place).unwrap();
    let cloth = scene.add_node("cloth", Some(pole), Transform::IDENTITY.turned([0.0, 1.0, 0.0], 90.0)).unwrap();
    scene.add_instance(cloth, mesh, Transform::IDENTITY.scaled([2.0; 3])).unwrap();
    scene
}

#[test]
fn merged_scenes_keep_their_own_parts() {
    let mut scene = flag(1, [0.0; 3]);
    scene.merge(flag(2, [5.0, 0.0, 0.0])).unwrap();
    let chosen = scene.nodes_under(|node| node.name == "pole 2");
    scene.retain_instances(|instance| chosen[instance.node]);
    assert_corners(&scene, &[[5.0, 0.0, 0.0], [5.0, 0.0, -2.0], [5.0, 2.0, 0.0]]);
    let material = &scene.materials()[scene.meshes()[scene.instances()[0].mesh].material];
    assert_eq!(crate::images::pixels(&scene.images()[material.base_colour_map.unwrap().image]).unwrap()[0], 2);
    assert_eq!(scene.content_hash(), None);
}

#[test]
fn mistakes_are_refused() {
    let mut scene = flag(1, [0.0; 3]);
    assert_refused(scene.add_mesh(Mesh::new(TRIANGLE, [[0, 1, 3]], 0)), "vertex 3");
    assert_refused(scene.add_mesh(Mesh::new(TRIANGLE, [[0, 1, 2]], 1)), "no material 1");
    let short = Mesh { normals: Some([[0.0; 3]].into()), ..Mesh::new(TRIANGLE, [[0, 1, 2]], 0) };
    assert_refused(scene.add_mesh(short), "1 normals for 3 positions");
    assert_refused(scene.place("far", 0, [f64::NAN; 3]), "not finite");
    assert_refused(
        scene.add_camera("c", Transform::looking([1.0; 3], [1.0; 3]), Lens::perspective(40.0)),
        "no direction",
    );
    assert_refused(scene.add_camera("c", [0.0; 3], Lens::perspective(180.0)), "can see nothing");
    assert_refused(scene.add_sun("s", [0.0; 3], [1.0; 3]), "no direction");
    assert_refused(Image::from_rgba(2, 2, vec![0; 4]), "2x2");
}
