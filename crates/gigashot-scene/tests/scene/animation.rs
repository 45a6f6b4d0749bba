//! Animations, against poses worked out by hand.

use gigashot_scene::Lens;
use glam::DVec3;
use serde_json::{Value, json};

use crate::support::*;

impl Gltf {
    /// Adds an animation of one channel. `target` is a path of node 0, or a pointer.
    pub fn animate<const N: usize>(&mut self, target: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) {
        let input = self.accessor(times, FLOAT, "SCALAR");
        let output = self.accessor(values, FLOAT, ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        let name = target;
        let target = match target.starts_with('/') {
            true => json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}),
            false => json!({"node": 0, "path": target}),
        };
        if self.json["animations"] == Value::Null {
            self.json["animations"] = json!([]);
        }
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        self.push(
            "animations",
            json!({"name": name, "samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}),
        );
    }

    /// Where the triangle's corner at (1, 0, 0) has gone.
    #[track_caller]
    fn assert_tip(&self, time: f64, expected: [f64; 3]) {
        let found = corners(&self.open_with(json!({"time": time})).unwrap())[1];
        assert!(found.distance(expected.into()) < 1e-6, "at {time}: {found}");
    }
}

fn animated<const N: usize>(target: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.animate(target, interpolation, times, values);
    gltf
}

#[test]
fn steps_and_lines_hold_still_outside_their_keys() {
    let (times, places) = ([0.05, 0.1, 1.1], [[0.0, 2.0, 0.0], [0.0, 4.0, 0.0], [0.0, 8.0, 0.0]]);
    for (time, step, line) in [(0.0, 2.0, 2.0), (0.1, 4.0, 4.0), (0.35, 4.0, 5.0), (9.0, 8.0, 8.0)] {
        animated("translation", "STEP", &times, &places).assert_tip(time, [1.0, step, 0.0]);
        animated("translation", "LINEAR", &times, &places).assert_tip(time, [1.0, line, 0.0]);
    }
}

#[test]
fn rotations_turn_evenly_and_the_short_way() {
    // 120 degrees about Z, written as the far one of its two quaternions.
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.75_f32.sqrt(), -0.5]];
    for target in ["rotation", "/nodes/0/rotation"] {
        animated(target, "LINEAR", &[0.0, 4.0], &keys).assert_tip(1.0, [0.75_f64.sqrt(), 0.5, 0.0]);
    }
}

#[test]
fn a_spline_reproduces_a_cubic() {
    // The cube of the time, whose slopes at 1 and 3 are 3 and 27.
    let keys = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|size| [size; 3]);
    for (time, size) in [(0.0, 1.0), (1.5, 3.375), (2.0, 8.0), (5.0, 27.0)] {
        animated("scale", "CUBICSPLINE", &[1.0, 3.0], &keys).assert_tip(time, [size, 0.0, 0.0]);
    }
}

#[test]
fn weights_move_positions_normals_and_colours() {
    let mut gltf = animated("weights", "LINEAR", &[0.0, 1.0], &[[0.0], [0.0], [1.0], [4.0]]);
    let up = gltf.attribute("NORMAL", &[[0.0_f32, 0.0, 0.25]; 3], FLOAT, "VEC3");
    gltf.attribute("COLOR_0", &[[0.0_f32; 3]; 3], FLOAT, "VEC3");
    gltf.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": up, "NORMAL": 0, "COLOR_0": up}]);
    gltf.assert_tip(0.5, [1.5, 0.0, 0.5]);
    let scene = gltf.open_with(json!({"time": 0.5})).unwrap();
    assert_eq!(scene.meshes()[0].normals.as_ref().unwrap()[1], [2.0, 0.0, 0.25]);
    assert_eq!(scene.meshes()[0].colour(1), [0.0, 0.0, 0.5, 1.0]);
}

#[test]
fn a_matrix_keeps_what_is_not_animated() {
    let mut gltf = animated("translation", "STEP", &[0.0], &[[0.0, 0.0, 5.0]]);
    gltf.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 7, 7, 7, 1]);
    gltf.assert_tip(0.0, [0.0, 2.0, 5.0]);
}

/// Node 1 holds the triangle, which node 0 and the still node 2 pull on equally, each from a joint set of its own.
fn skinned(gltf: &mut Gltf) {
    for set in 0..2 {
        gltf.attribute(&format!("JOINTS_{set}"), &[[set, 0_u8, 0, 0]; 3], 5121, "VEC4");
        gltf.attribute(&format!("WEIGHTS_{set}"), &[[0.5_f32, 0.0, 0.0, 0.0]; 3], FLOAT, "VEC4");
    }
    gltf.json["skins"] = json!([{"joints": [0, 2]}]);
    gltf.json["nodes"] = json!([{}, {"mesh": 0, "skin": 0}, {}]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
}

#[test]
fn joints_carry_normals_and_tangents() {
    let mut gltf = animated("scale", "STEP", &[0.0], &[[3.0, 1.0, 1.0]]);
    skinned(&mut gltf);
    gltf.attribute("NORMAL", &[[6.0_f32, 4.0, 0.0]; 3], FLOAT, "VEC3");
    gltf.attribute("TANGENT", &[[2.0_f32, -3.0, 0.0, -1.0]; 3], FLOAT, "VEC4");
    gltf.json["materials"] = json!([{"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}}]);
    gltf.primitive()["material"] = json!(0);
    gltf.assert_tip(0.0, [2.0, 0.0, 0.0]);
    let scene = gltf.open_with(json!({"time": 0})).unwrap();
    assert_eq!(scene.meshes()[0].normals.as_ref().unwrap()[0], [0.6, 0.8, 0.0]);
    assert_eq!(scene.meshes()[0].tangents.as_ref().unwrap()[0], [0.8, -0.6, 0.0, -1.0]);
}

#[test]
fn a_mirrored_skeleton_keeps_its_faces_outward() {
    let mut gltf = animated("scale", "STEP", &[0.0], &[[-1.0, 1.0, 1.0]]);
    skinned(&mut gltf);
    gltf.json["nodes"][0]["children"] = json!([2]);
    gltf.assert_tip(0.0, [-1.0, 0.0, 0.0]);
    let scene = gltf.open_with(json!({"time": 0})).unwrap();
    assert_eq!(scene.meshes()[0].positions[..], TRIANGLE);
}

#[test]
fn cameras_lights_and_materials_follow() {
    let mut gltf = animated("translation", "LINEAR", &[0.0, 2.0], &[[0.0; 3], [2.0; 3]]);
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 1}}]);
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    gltf.json["nodes"] = json!([{"mesh": 0, "camera": 0, "children": [1], "extensions": {"KHR_lights_punctual": {"light": 0}}}, {"mesh": 0}]);
    gltf.json["materials"] = json!([{}]);
    gltf.primitive()["material"] = json!(0);
    gltf.animate("/materials/0/pbrMetallicRoughness/baseColorFactor", "LINEAR", &[0.0, 2.0], &[[0.0; 4], [1.0; 4]]);
    gltf.animate("/cameras/0/perspective/yfov", "STEP", &[0.0], &[[0.5]]);
    gltf.animate("/extensions/KHR_lights_punctual/lights/0/intensity", "STEP", &[0.0], &[[9.0]]);
    gltf.animate("/nodes/1/extensions/KHR_node_visibility/visible", "STEP", &[0.0], &[[0.0]]);
    gltf.animate("/materials/7/alphaCutoff", "STEP", &[0.0], &[[0.0]]);
    gltf.animate("/accessors/0/count", "STEP", &[0.0], &[[0.0]]);
    let scene = gltf.open_with(json!({"time": 1})).unwrap();
    assert_eq!(scene.cameras()[0].world_from_camera.translation, DVec3::ONE);
    assert!(matches!(scene.cameras()[0].lens, Lens::Perspective { y_fov: 0.5, .. }));
    assert_eq!((scene.lamps()[0].position, scene.lamps()[0].intensity), ([1.0; 3], [9.0; 3]));
    assert_eq!((scene.materials()[0].base_colour, scene.instances().len()), ([0.5; 4], 1));
    assert!(scene.warnings().len() == 2 && scene.warnings()[0].contains("/materials/7/alphaCutoff"));
}

#[test]
fn a_name_plays_one_animation_and_a_time_alone_all_that_do_not_clash() {
    let mut gltf = animated("translation", "LINEAR", &[0.0, 2.5], &[[0.0, 1.0, 0.0]; 2]);
    gltf.animate("/nodes/0/translation", "STEP", &[0.0], &[[0.0, 0.0, 7.0]]);
    gltf.animate("scale", "STEP", &[1.0], &[[3.0; 3]]);
    gltf.assert_tip(0.0, [3.0, 1.0, 0.0]);
    let tip = |loading| corners(&gltf.open_with(loading).unwrap())[1].to_array();
    assert_eq!(tip(json!({})), [1.0, 0.0, 0.0]);
    assert_eq!(tip(json!({"animation": "scale"})), [3.0, 0.0, 0.0]);
    assert_eq!(tip(json!({"animation": 1})), [1.0, 0.0, 7.0]);

    let [early, late] = [1, 2].map(|time| gltf.open_with(json!({"time": time})).unwrap());
    assert_ne!(early.content_hash().unwrap(), late.content_hash().unwrap());
    let listed = early.choices().animations.iter().map(|choice| (choice.seconds.unwrap(), choice.chosen));
    assert_eq!(Vec::from_iter(listed), [(2.5, true), (0.0, false), (1.0, true)]);
    assert_refused(gltf.open_with(json!({"animation": "Run"})), "choose from `translation`, `/nodes");
    assert_refused(gltf.open_with(json!({"time": -1})), "0 or more");
    assert_refused(Gltf::triangle().open_with(json!({"time": 1})), "no animations");
}

#[test]
fn a_damaged_animation_matters_only_when_it_is_played() {
    for (gltf, words) in [
        (animated("scale", "CUBICSPLINE", &[0.0, 1.0], &[[1.0; 3]; 3]), "2 keys have 9 values"),
        (animated("scale", "LINEAR", &[0.0], &[[1.0; 4]]), "4 numbers for a scale"),
        (animated("/nodes/0/children", "STEP", &[0.0], &[[1.0]]), "does not fit"),
        (animated("/nodes/3/scale", "STEP", &[0.0], &[[1.0; 3]]), "node 3"),
    ] {
        assert_eq!(gltf.open().unwrap().triangle_count(), 1);
        assert_refused(gltf.open_with(json!({"time": 0})), words);
    }
}
