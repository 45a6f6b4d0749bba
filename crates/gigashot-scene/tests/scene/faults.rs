//! Bad files get a message, never a panic.

use gigashot_scene::{Loading, Scene};
use serde_json::{Value, json};

use crate::{compression, support::*};

#[test]
fn a_fault_deep_in_a_list_is_placed_by_its_line() {
    let nodes = ["{},\n".repeat(700), "{\"mesh\": -1},\n".into(), "{},\n".repeat(700)].concat();
    let text = format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}{{"mesh": null, "name": 1}}]}}"#);
    assert_refused(Scene::from_gltf(text.into_bytes()), "not a valid index or count at line 701 ");
}

#[test]
fn each_fault_is_named() {
    let cases = [
        ("/nodes/0", json!({"children": [0]}), "its own ancestor"),
        ("/nodes", json!([{"children": [2]}, {"children": [2]}, {}]), "more than one parent"),
        ("/nodes/0/mesh", json!(4), "mesh 4 is used but does not exist"),
        ("/nodes/0/mesh", json!(-1), "not a valid index"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "do not fit in buffer view 0"),
        ("/accessors/0", json!({"componentType": FLOAT, "type": "VEC3", "count": 1_u64 << 40}), "unpacks to over"),
        ("/accessors/0/type", json!("MAT3"), "has type Mat3 where 3 numbers belong"),
        ("/bufferViews/0/byteLength", json!(400), "buffer 0 is cut off"),
        ("/asset/version", json!("1.0"), "export the scene as glTF 2.0"),
        ("/buffers/0", json!({"uri": "a.bin"}), "open it from a file"),
    ];
    for (place, value, words) in cases {
        let mut gltf = Gltf::triangle();
        *gltf.json.pointer_mut(place).unwrap() = value;
        assert_refused(gltf.open(), words);
    }
    let changed = |change: fn(&mut Gltf)| {
        let mut gltf = Gltf::triangle();
        change(&mut gltf);
        gltf.open()
    };
    assert_refused(changed(|gltf| gltf.json["extensionsRequired"] = json!(["EXT_new"])), "requires EXT_new");
    assert_refused(changed(|gltf| gltf.binary[..4].fill(0xff)), "NaN");
    assert_refused(
        changed(|gltf| gltf.primitive()["indices"] = gltf.accessor(&[0_u16, 1, 3], 5123, "SCALAR").into()),
        "vertex 3 of 3",
    );
    assert_refused(Scene::from_gltf(&b"solid cube"[..]), "neither a GLB nor glTF");
    assert_refused(Scene::open("nowhere.glb"), "nowhere.glb: cannot read");
    assert_refused(Scene::open("demo:moon"), "try demo:city");
}

#[test]
fn runaway_instancing_is_refused() {
    let mut gltf = Gltf::triangle();
    let zeros = gltf.push("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 20_000_000}));
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}});
    assert_refused(gltf.open(), "over the limit of 16777216");
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let gltf = Gltf::triangle();
    for file in [gltf.glb(), gltf.json.to_string().into_bytes()] {
        (4..file.len()).for_each(|length| assert_refused(Scene::from_gltf(&file[..length]), "cut off"));
    }
}

/// A file that uses most of the importer.
fn rich() -> Gltf {
    let mut gltf = compression::packed(&[[1_i16, 2, 300, 7]; 3], "OCTAHEDRAL", 5122);
    let (image, sparse) = (gltf.view(&dot()), gltf.view(&[1_u8]));
    gltf.attribute("JOINTS_0", &[[0_u8; 4]; 3], 5121, "VEC4");
    gltf.attribute("WEIGHTS_0", &[[64_u8; 4]; 3], 5121, "VEC4");
    gltf.attribute("NORMAL", &TRIANGLE, FLOAT, "VEC3");
    gltf.attribute("TANGENT", &[[1.0_f32; 4]; 3], FLOAT, "VEC4");
    gltf.attribute("TEXCOORD_0", &[[9_u16; 2]; 3], 5123, "VEC2");
    gltf.primitive()["indices"] = gltf.accessor(&[0_u32, 1, 2, 0], 5125, "SCALAR").into();
    gltf.primitive()["mode"] = json!(5);
    gltf.primitive()["material"] = json!(0);
    gltf.primitive()["targets"] = json!([{"POSITION": 0, "NORMAL": 0}]);
    gltf.json["bufferViews"][0]["byteStride"] = json!(12);
    gltf.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": sparse, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 0}});
    gltf.json["images"] = json!([{"bufferView": image}]);
    gltf.json["textures"] = json!([{"source": 0}]);
    gltf.json["materials"] =
        json!([{"normalTexture": {"index": 0, "scale": 1, "texCoord": 0}, "emissiveFactor": [1, 1, 1]}]);
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 1}}]);
    gltf.animate("rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]]);
    gltf.animate("/materials/0/normalTexture/scale", "CUBICSPLINE", &[0.0, 1.0], &[[1.0]; 6]);
    gltf.json["skins"] = json!([{"joints": [1]}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0, "weights": [1], "children": [1], "scale": [1, 1, 1]},
        {"camera": 0, "mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}}]);
    gltf
}

fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mutate(item, random)),
        Value::Object(fields) => {
            fields.retain(|name, _| random.u16(..if name == "TANGENT" { 2 } else { 300 }) != 0);
            fields.values_mut().for_each(|field| mutate(field, random));
        }
        Value::Number(_) if random.u8(..70) == 0 => {
            *value = json!(random.choice([
                0.0,
                1.0,
                2.0,
                3.0,
                4.0,
                7.0,
                255.0,
                5121.0,
                5126.0,
                4294967295.0,
                2e14,
                3e38,
                1e300,
                -1.0
            ]));
        }
        _ => {}
    }
}

#[test]
fn mutated_files_are_refused_or_valid() {
    let (original, mut random, mut opened) = (rich(), fastrand::Rng::with_seed(1), 0);
    assert_eq!(original.open().unwrap().instances().len(), 4);
    for round in 0..12_000 {
        let mut gltf = original.clone();
        mutate(&mut gltf.json, &mut random);
        let mut file = gltf.glb();
        for _ in 0..round % 3 {
            let at = if round % 16 == 0 { random.usize(..24) } else { file.len() - random.usize(1..gltf.binary.len()) };
            file[at] = random.u8(..);
        }
        let loading = Loading { time: (round % 2 == 0).then_some(0.5), ..Loading::default() };
        let Ok(scene) = Scene::from_gltf_with(file, &loading) else { continue };
        opened += 1;
        // Adding each part again runs the checks that scenes built in code get.
        let mut copy = scene.clone();
        scene.meshes().iter().for_each(|mesh| _ = copy.add_mesh(mesh.clone()).unwrap());
        scene.materials().iter().for_each(|material| _ = copy.add_material(material.clone()).unwrap());
        scene.images().iter().for_each(|image| _ = image.decode_into(&mut [0; 4]));
        assert!(scene.instances().iter().all(|instance| instance.world_from_mesh.is_finite()));
        assert_eq!(scene.bounds().is_some(), !scene.instances().is_empty(), "{}", gltf.json);
    }
    assert!((1000..11_000).contains(&opened), "{opened} files opened");
}
