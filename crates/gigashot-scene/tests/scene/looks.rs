//! Materials, cameras, lights and warnings.

use gigashot_scene::{Filter, Lens, Wrap};
use glam::DVec3;
use serde_json::json;

use crate::support::*;

#[test]
fn textures_carry_their_sampler_transform_and_uv_set() {
    let mut gltf = Gltf::textured(json!({"bufferView": 1}));
    gltf.view(&dot());
    gltf.attribute("TEXCOORD_3", &[[0.25_f32, 0.5]; 3], FLOAT, "VEC2");
    gltf.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9985, "wrapS": 33648, "wrapT": 33071}]);
    gltf.json["textures"][0]["sampler"] = json!(0);
    gltf.json["materials"][0] = json!({"emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [5, 6], "scale": [2, 3], "texCoord": 3}}}});
    let scene = gltf.open().unwrap();
    let (material, map) = (&scene.materials()[0], scene.materials()[0].emissive_map.unwrap());
    assert_eq!((material.unlit, material.emissive), (true, [4.0, 2.0, 0.0]));
    assert_eq!(map.transform, [[2.0, 0.0, 5.0], [0.0, 3.0, 6.0]]);
    assert_eq!(
        (map.sampler.magnify, map.sampler.minify, map.sampler.mip),
        (Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
    );
    assert_eq!(map.sampler.wrap, [Wrap::Mirror, Wrap::Clamp]);
    assert_eq!(scene.meshes()[0].uvs[map.uv_set].as_ref().unwrap()[0], [0.25, 0.5]);
}

#[test]
fn cameras_and_suns_lose_their_nodes_scale() {
    let mut gltf = Gltf::triangle();
    gltf.json["cameras"] = json!([{"orthographic": {"xmag": 4, "ymag": 2, "znear": 0, "zfar": 9}}]);
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 2}]}});
    gltf.json["nodes"][0] = json!({"camera": 0, "scale": [-5, 6, 7], "rotation": [-1, 0, 0, 1],
        "extensions": {"KHR_lights_punctual": {"light": 0}}});
    let scene = gltf.open().unwrap();
    let (camera, sun) = (&scene.cameras()[0], &scene.suns()[0]);
    assert_eq!((camera.lens, camera.aspect), (Lens::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 }, Some(2.0)));
    assert!(
        camera.world_from_camera.transform_vector3(DVec3::new(1.0, 0.0, 2.0)).distance(DVec3::new(1.0, 2.0, 0.0))
            < 1e-9
    );
    assert!(DVec3::from(sun.toward).distance(DVec3::Y) < 1e-9 && sun.irradiance == [2.0; 3]);
}

#[test]
fn what_is_not_drawn_is_named() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_xmp_json_ld", "KHR_lights_punctual"]);
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot"}]}});
    gltf.json["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    let scene = gltf.open().unwrap();
    assert_eq!(scene.unsupported(), ["KHR_materials_sheen", "spot lights"]);
    assert_eq!(scene.warnings().len(), 2);
}
