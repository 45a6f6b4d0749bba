//! Poses, variants and scenes, through the command.

use gigashot::World;
use serde_json::{Value, json};

use crate::support::*;

/// `moving.gltf`, whose crate rises by 4 in two seconds, and `still.gltf`, which is that at one second and in red.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("keys.bin", [0.0_f32, 2.0, 0.0, 1.0, 0.0, 0.0, 5.0, 0.0].map(f32::to_le_bytes).as_flattened());
    let red = json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } });
    folder.write_yard("moving.gltf", |yard| {
        let mut push = |list: &str, item: Value| yard[list].as_array_mut().unwrap().push(item);
        push("buffers", json!({ "uri": "keys.bin", "byteLength": 32 }));
        push("bufferViews", json!({ "buffer": 1, "byteLength": 32 }));
        push("accessors", json!({ "bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR" }));
        push(
            "accessors",
            json!({ "bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" }),
        );
        push("materials", red.clone());
        push("scenes", json!({ "name": "bare", "nodes": [1] }));
        yard["animations"] = json!([{ "name": "Lift", "samplers": [{ "input": 2, "output": 3 }],
            "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }] }]);
        yard["extensions"]["KHR_materials_variants"] = json!({ "variants": [{ "name": "Red" }] });
        yard["meshes"][0]["primitives"][0]["extensions"] =
            json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } });
    });
    folder.write_yard("still.gltf", |yard| {
        yard["materials"][0] = red;
        yard["nodes"][1]["translation"][1] = 3.into();
    });
    folder
}

#[test]
fn a_pose_is_framed_and_drawn_like_a_still_scene() {
    let folder = folder();
    let draw = |scene: &str| folder.run(&format!("render {scene} -o - --size 64 --view iso"));
    assert!(draw("moving.gltf --animation Lift --time 1 --variant Red") == draw("still.gltf"));

    let level =
        "[[level]]\nscene = 'moving.gltf'\noutput = 'a.png'\nsize = 32\nanimation = 0\ntime = 1\nvariant = 'Red'";
    folder.write("gigashot.toml", format!("{level}\ngltf-scene = 0"));
    folder.run("map");
    folder.run("map still.gltf -o b.png --size 32");
    assert!(folder.read("a.png") == folder.read("b.png"));
}

#[test]
fn info_lists_the_choices_and_follows_them() {
    let folder = folder();
    let info: Value = serde_json::from_slice(&folder.run("info moving.gltf --json --time 2 --scene bare")).unwrap();
    assert_eq!(info["animations"], json!([{ "number": 0, "name": "Lift", "chosen": true, "seconds": 2.0 }]));
    assert_eq!(info["bounds"], json!({ "min": [-1.0, 4.0, -1.0], "max": [1.0, 6.0, 1.0] }));
    let text = String::from_utf8(folder.run("info moving.gltf")).unwrap();
    assert!(["0 Lift: 2 s\n", "0 Red\n", "1 bare\n"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_choice_that_cannot_be_met_is_never_ignored() {
    let folder = folder();
    assert!(folder.fail(1, "render moving.gltf -o a.png --animation lift").contains("choose from `Lift`"));
    assert!(folder.fail(1, "map still.gltf -o a.png --time 1").contains("leave out --time"));
    assert!(folder.fail(2, "info moving.gltf --time -1").contains("--time"));
    let world = World::open([folder.path("moving.gltf")]).unwrap();
    assert!(world.shot(&options("--time 1")).is_err_and(|error| error.to_string().contains("open_with")));
}

/// Windows refuses to cut a mapped file short.
#[cfg(unix)]
#[test]
fn a_file_that_is_overwritten_under_a_scene_gives_an_error() {
    let (folder, options) = (Folder::new(), options("--size 16"));
    let large = [folder.read("yard.bin"), vec![0; 1 << 20]].concat();
    let open = |name: &str| World::open([folder.path(name)]).unwrap();
    folder.write("yard.bin", &large);
    let replaced = open("yard.gltf");
    folder.write("new.bin", &large);
    std::fs::rename(folder.path("new.bin"), folder.path("yard.bin")).unwrap();

    let overwritten = open("yard.gltf");
    let shot = overwritten.shot(&options).unwrap();
    folder.write("yard.bin", "");
    let saved = shot.save(folder.path("a.png"), &mut gigashot::no_progress);
    for error in [overwritten.shot(&options).err(), saved.err()] {
        assert!(error.unwrap().to_string().contains("yard.bin was overwritten"));
    }
    replaced.shot(&options).unwrap().save(folder.path("a.tif"), &mut gigashot::no_progress).unwrap();

    // Text is not needed again, once it is parsed.
    folder.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n#{}", " ".repeat(1 << 20)));
    let parsed = open("a.obj");
    folder.write("a.obj", "");
    parsed.shot(&options).unwrap().save(folder.path("a.tif"), &mut gigashot::no_progress).unwrap();
}
