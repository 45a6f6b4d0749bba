//! Scenes and variants within a file.

use gigashot_scene::{Loading, Scene};
use serde_json::json;

use crate::support::*;

fn showroom() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{"mesh": 0, "name": "first"}, {"mesh": 0, "name": "second"}]);
    gltf.json["scenes"] = json!([{"nodes": [0], "name": "1"}, {"nodes": [1]}, {"nodes": [0, 1], "name": "both"}]);
    gltf.json["scene"] = json!(1);
    gltf.json["materials"] = json!([{"name": "plain"}, {"name": "red"}]);
    gltf.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Day"}, {"name": "Night"}]}});
    gltf.primitive()["material"] = json!(0);
    gltf.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    gltf
}

#[test]
fn a_scene_is_chosen_by_name_before_number() {
    let nodes = |loading| Vec::from_iter(showroom().open_with(loading).unwrap().nodes().iter().map(|n| n.name.clone()));
    assert_eq!(nodes(json!({})), ["second"]);
    assert_eq!(nodes(json!({"gltf-scene": "both"})), ["first", "second"]);
    assert_eq!(nodes(json!({"gltf-scene": 2})), ["first", "second"]);
    assert_eq!(nodes(json!({"gltf-scene": "1"})), ["first"]);
    assert_refused(showroom().open_with(json!({"gltf-scene": 3})), "choose from `1`, `1`, `both`");
}

#[test]
fn a_variant_changes_the_materials_that_it_maps_and_the_hash() {
    let [plain, day, night] = [json!(null), json!("Day"), json!("Night")]
        .map(|variant| showroom().open_with(json!({"variant": variant})).unwrap());
    assert_eq!([&plain, &day, &night].map(|scene| scene.materials()[0].name.as_str()), ["plain", "plain", "red"]);
    assert_ne!(plain.content_hash().unwrap(), night.content_hash().unwrap());
    assert_refused(showroom().open_with(json!({"variant": "Dusk"})), "choose from `Day`, `Night`");
}

#[test]
fn one_of_the_files_must_offer_the_choice() {
    let folder = tempfile::tempdir().unwrap();
    let [with, without] = ["with.glb", "without.glb"].map(|name| folder.path().join(name));
    std::fs::write(&with, showroom().glb()).unwrap();
    std::fs::write(&without, Gltf::triangle().glb()).unwrap();
    let night = Loading { variant: Some("Night".into()), ..Loading::default() };
    assert_eq!(Scene::open_all([&without, &with], &night).unwrap().materials()[1].name, "red");
    assert_refused(Scene::open_all([&without], &night), "without.glb: no variant is named `Night`; it has no variants");
}
