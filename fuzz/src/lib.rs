//! What every target asks: a file is refused, or gives a valid scene.

use gigashot_scene::{Loading, Scene};

/// Opens `bytes` as a file of this name.
pub fn open(name: &str, bytes: &[u8]) {
    Scene::from_memory(name, bytes, &Loading::default()).iter().for_each(check);
}

/// Adding each part again runs the checks that scenes built in code get.
pub fn check(scene: &Scene) {
    let mut copy = scene.clone();
    for mesh in scene.meshes() {
        copy.add_mesh(mesh.clone()).expect("an opened mesh is valid");
    }
    for material in scene.materials() {
        copy.add_material(material.clone()).expect("an opened material is valid");
    }
    assert!(scene.instances().iter().all(|instance| instance.world_from_mesh.is_finite()));
}
