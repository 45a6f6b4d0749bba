//! `--shard` and `gigashot merge`, from scene to file.

use gigashot::{World, no_progress, scene::Scene};
use serde_json::{Value, json};

use crate::support::{Folder, add_box, options, white};

fn split(folder: &Folder, command: &str, count: u32) {
    for number in 1..=count {
        folder.run(&format!("{command} --shard {number}/{count} -o parts/{number}.shard"));
    }
}

#[test]
fn merged_shards_are_the_bytes_of_one_run() {
    let (folder, render) = (Folder::new(), "render yard.gltf --size 1500x900 --background transparent");
    split(&folder, render, 3);
    for (format, copied) in [("tif", true), ("png", false), ("pmtiles", false)] {
        folder.run(&format!("{render} -o whole.{format}"));
        let printed = folder.run(&format!("merge parts/*.shard -o merged.{format} --json"));
        assert!(folder.read(&format!("whole.{format}")) == folder.read(&format!("merged.{format}")), "{format}");
        let outputs = [format!("merged.{format}")];
        let expected = json!([{ "outputs": outputs, "width": 1500, "height": 900, "warnings": [], "copied": copied }]);
        assert_eq!(serde_json::from_slice::<Value>(&printed).unwrap()["results"], expected);
    }
}

#[test]
fn a_merged_map_has_its_json() {
    let (folder, map) = (Folder::new(), "map yard.gltf --size 700 --grid auto");
    split(&folder, map, 2);
    for (name, image) in [("a.png", "a.png"), ("a.tif", "a.tif"), ("a/", "a/2/1/1.png")] {
        folder.run(&format!("{map} -o whole/{name}"));
        folder.run(&format!("merge parts -o merged/{name}"));
        for file in [image, "a.map.json"] {
            assert!(folder.read(&format!("whole/{file}")) == folder.read(&format!("merged/{file}")), "{file}");
        }
    }
    assert!(folder.fail(2, "map yard.gltf --floors 0,1 --shard 1/2 -o a.shard").contains("--cut"));
}

#[test]
fn shards_of_another_scene_camera_or_light_are_refused() {
    let folder = Folder::new();
    folder.write_yard("other.gltf", |yard| yard["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = json!(1));
    folder.run("render yard.gltf --size 300x200 --shard 1/2 -o 1.shard");
    assert!(folder.fail(1, "merge 1.shard -o out.png").contains("2/2 is missing"));
    assert!(folder.fail(1, "merge 1.shard yard.gltf -o out.png").contains("not a shard"));
    for (change, message) in
        [("other.gltf", "the scene"), ("yard.gltf --view top", "camera"), ("yard.gltf --exposure 1", "light")]
    {
        folder.run(&format!("render {change} --size 300x200 --shard 2/2 -o 2.shard"));
        assert!(folder.fail(1, "merge 1.shard 2.shard -o out.png").contains(message), "{change}");
    }
    for wrong in ["--shard 0/2 -o a.shard", "--shard 3/2 -o a.shard", "--shard 1/2 -o a.png", "-o a.shard"] {
        folder.fail(2, &format!("render yard.gltf {wrong}"));
    }
}

#[test]
fn a_scene_from_code_needs_an_identity() {
    let (folder, mut scene) = (Folder::new(), Scene::default());
    add_box(&mut scene, "box", white(), [0.0; 3], [1.0; 3]);
    let save = |scene: &Scene| {
        let world = World::new(scene.clone());
        world.shot(&options("--size 64 --shard 1/1")).unwrap().save(folder.path("a.shard"), &mut no_progress)
    };
    assert!(save(&scene).unwrap_err().to_string().contains("identify"));
    scene.identify(b"one box");
    save(&scene).unwrap();
}
