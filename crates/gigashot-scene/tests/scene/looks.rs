//! Materials, cameras, lights and warnings.

use gigashot_scene::{Cone, Filter, Layers, Lens, Mapped, Texture, Wrap};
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
    gltf.json["extensionsUsed"] = json!(["EXT_new", "KHR_xmp_json_ld", "KHR_lights_punctual"]);
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "area"}]}});
    gltf.json["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    let scene = gltf.open().unwrap();
    assert_eq!(scene.unsupported(), ["EXT_new", "area lights"]);
    assert_eq!(scene.warnings().len(), 2);
}

#[test]
fn lamps_stand_where_their_visible_nodes_do() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [
        {"type": "point", "color": [1, 0.5, 0], "intensity": 4, "range": 7}, {"type": "spot", "spot": {}}]}});
    let held = |light: usize| json!({"KHR_lights_punctual": {"light": light}});
    gltf.json["nodes"] = json!([
        {"translation": [1, 2, 3], "scale": [2, 2, 2], "extensions": held(0), "children": [1, 2]},
        {"translation": [1, 0, 0], "rotation": [0, 1, 0, 0], "extensions": held(1)},
        {"extensions": {"KHR_node_visibility": {"visible": false}}, "children": [3]},
        {"extensions": held(0)}]);
    let scene = gltf.open().unwrap();
    let [point, spot] = scene.lamps() else { panic!("{:?}", scene.lamps()) };
    assert_eq!(
        (point.position, point.intensity, point.range, point.cone),
        ([1.0, 2.0, 3.0], [4.0, 2.0, 0.0], 7.0, None)
    );
    assert_eq!((spot.position, spot.intensity, spot.range), ([3.0, 2.0, 3.0], [1.0; 3], f64::INFINITY));
    assert_eq!(spot.cone, Some(Cone { axis: [0.0, 0.0, 1.0], inner: 0.0, outer: 45_f64.to_radians() }));
}

#[test]
fn material_extensions_have_their_defaults_ranges_and_maps() {
    let read = |extensions: serde_json::Value| {
        let mut gltf = Gltf::textured(json!({"bufferView": 1}));
        gltf.view(&dot());
        let named =
            extensions.as_object().unwrap().iter().map(|(name, body)| (format!("KHR_materials_{name}"), body.clone()));
        gltf.json["materials"][0]["extensions"] = named.collect();
        gltf.open().unwrap().materials()[0].clone()
    };
    let empty = json!({"ior": {}, "specular": {}, "clearcoat": {}, "sheen": {}, "transmission": {}, "volume": {},
        "iridescence": {}, "anisotropy": {}});
    assert_eq!(read(empty).layers, None);

    let (map, image) = (json!({"index": 0, "scale": 3}), Some(Texture::new(0)));
    let full = read(json!({
        "ior": {"ior": 0.5},
        "specular": {"specularFactor": 2, "specularColorFactor": [9, 1, -1], "specularColorTexture": map},
        "clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25, "clearcoatNormalTexture": map},
        "sheen": {"sheenColorFactor": [0, 2, 0.5], "sheenRoughnessTexture": map},
        "transmission": {"transmissionFactor": 1},
        "volume": {"thicknessFactor": 6, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]},
        "iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 900},
        "anisotropy": {"anisotropyStrength": 0.75, "anisotropyRotation": -2, "anisotropyTexture": map},
    }));
    let expected = Layers {
        ior: 1.0,
        specular_colour: Mapped { factor: [9.0, 1.0, 0.0], map: image },
        clearcoat: 0.5.into(),
        clearcoat_roughness: 0.25.into(),
        clearcoat_normal: Mapped { factor: 3.0, map: image },
        sheen_colour: [0.0, 1.0, 0.5].into(),
        sheen_roughness: Mapped { factor: 0.0, map: image },
        transmission: 1.0.into(),
        thickness: 6.0.into(),
        attenuation_colour: [1.0, 0.5, 0.0],
        attenuation_distance: 2.0,
        iridescence: 1.0.into(),
        iridescence_thickness: [100.0, 900.0].into(),
        anisotropy: Mapped { factor: 0.75, map: image },
        anisotropy_rotation: -2.0,
        ..Layers::default()
    };
    assert_eq!(*full.layers(), expected);

    let glossy = read(json!({"pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0, 0, 1], "glossinessFactor": 0.75}}));
    assert_eq!((glossy.base_colour, glossy.base_colour_map), ([0.5, 0.0, 0.0, 1.0], None));
    assert_eq!(glossy.layers().specular_glossiness, Some([1.0, 1.0, 1.0, 0.75].into()));
}
