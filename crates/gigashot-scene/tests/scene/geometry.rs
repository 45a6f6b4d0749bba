//! Vertices land where the glTF specification puts them.

use gigashot_scene::Scene;
use serde_json::json;

use crate::support::*;

const PLAIN: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn tight_floats_are_borrowed_from_the_file() {
    let file = Gltf::triangle().glb();
    let span = file.as_ptr_range();
    assert!(span.contains(&Scene::from_gltf(file).unwrap().meshes()[0].positions.as_ptr().cast()));
}

#[test]
fn misaligned_and_interleaved_floats_are_read() {
    for (offset, stride) in [(1, 12), (4, 20), (2, 14)] {
        let mut gltf = Gltf::triangle();
        let mut bytes = vec![0xff_u8; offset + 3 * stride];
        for (at, corner) in TRIANGLE.iter().enumerate() {
            bytes[offset + at * stride..][..12].copy_from_slice(bytemuck::bytes_of(corner));
        }
        let view = gltf.view(&bytes);
        gltf.json["bufferViews"][view]["byteStride"] = json!(stride);
        gltf.json["accessors"][0]["bufferView"] = json!(view);
        gltf.json["accessors"][0]["byteOffset"] = json!(offset as f64);
        assert_corners(&gltf.open().unwrap(), &PLAIN);
    }
}

#[test]
fn long_quantised_arrays_are_converted_whole() {
    let points: Vec<[i16; 3]> = (0..150_000).map(|at| [at as i16, -32768, 32767]).collect();
    let mut gltf = Gltf::triangle();
    let accessor = gltf.attribute("POSITION", &points, 5122, "VEC3");
    assert!(
        gltf.open().unwrap().meshes()[0]
            .positions
            .iter()
            .eq(&points.iter().map(|p| p.map(f32::from)).collect::<Vec<_>>())
    );
    gltf.json["accessors"][accessor]["normalized"] = json!(true);
    assert_eq!(gltf.open().unwrap().meshes()[0].positions[65_536], [0.0, -1.0, 1.0]);
}

#[test]
fn sparse_values_replace_zeros() {
    let mut gltf = Gltf::triangle();
    let (indices, values) = (gltf.view(&[1_u8, 2]), gltf.view(&TRIANGLE[1..]));
    gltf.json["accessors"][0] = json!({"componentType": FLOAT, "type": "VEC3", "count": 3, "sparse": {
        "count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}});
    assert_corners(&gltf.open().unwrap(), &PLAIN);
}

#[test]
fn points_lines_loops_and_strips_join_their_vertices() {
    let modes: [&[f32]; 4] = [&[0., 1., 2.], &[0., 1.], &[0., 1., 1., 2., 2., 0.], &[0., 1., 1., 2.]];
    for (mode, expected) in modes.into_iter().enumerate() {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &[[0.0_f32; 3], [1.0; 3], [2.0; 3]], FLOAT, "VEC3");
        gltf.primitive()["mode"] = json!(mode);
        let scene = gltf.open().unwrap();
        assert_eq!(Vec::from_iter(scene.meshes()[0].corners(0..99).map(|corner| corner[0])), expected);
        assert_eq!(scene.point_count() + 2 * scene.line_count(), expected.len() as u64);
        assert_eq!(scene.bounds().unwrap()[1][0], if mode == 1 { 1.0 } else { 2.0 });
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, expected) in [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])] {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &[[0.0_f32; 3]; 4], FLOAT, "VEC3");
        gltf.primitive()["mode"] = json!(mode);
        assert_eq!(gltf.open().unwrap().meshes()[0].triangles[..], expected);
    }
}

#[test]
fn attributes_are_finite_and_colours_get_alpha() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("COLOR_0", &[[255_u8, 0, 51]; 3], 5121, "VEC3");
    gltf.attribute("NORMAL", &[[f32::NAN; 3]; 3], FLOAT, "VEC3");
    let scene = gltf.open().unwrap();
    assert_eq!(scene.meshes()[0].colours.as_ref().unwrap()[2], [1.0, 0.0, 0.2, 1.0]);
    assert_eq!(scene.meshes()[0].normals.as_ref().unwrap()[2], [0.0; 3]);
}

#[test]
fn transforms_keep_millimetres_at_the_earths_radius() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        {"translation": [6378137.123, 0, 0], "rotation": [0, 0, 1, 1], "children": [1]},
        {"mesh": 0, "scale": [2, 3, 1]}]);
    assert_corners(&gltf.open().unwrap(), &[[6378137.123, 0.0, 0.0], [6378137.123, 2.0, 0.0], [6378134.123, 0.0, 0.0]]);
}

#[test]
fn a_deep_hierarchy_needs_no_stack() {
    let mut gltf = Gltf::triangle();
    let chain = (1..=100_000).map(|child| json!({"translation": [1, 0, 0], "children": [child]}));
    gltf.json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(gltf.open().unwrap().bounds(), Some([[100_000.0, 0.0, 0.0], [100_001.0, 1.0, 0.0]]));
}

#[test]
fn only_visible_nodes_of_the_default_scene_show() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{"mesh": 0, "scale": [9, 9, 9]}, {"mesh": 0},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}]);
    gltf.push("scenes", json!({"nodes": [1, 1, 2]}));
    gltf.json["scene"] = json!(1);
    assert_corners(&gltf.open().unwrap(), &PLAIN);
}

#[test]
fn a_nodes_morph_weights_override_its_meshs() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.push("nodes", json!({"mesh": 0, "weights": [2]}));
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_corners(&gltf.open().unwrap(), &[1.5, 3.0].map(|size| PLAIN.map(|p| p.map(|n| n * size))).concat());
}

#[test]
fn a_skin_follows_its_joints_and_ignores_its_node() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("JOINTS_0", &[[0_u8, 1, 0, 0]; 3], 5121, "VEC4");
    gltf.attribute("WEIGHTS_0", &[[1.0_f32, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]], FLOAT, "VEC4");
    let binds =
        [glam::Mat4::IDENTITY, glam::Mat4::from_translation(glam::Vec3::NEG_Y)].map(|bind| bind.to_cols_array());
    let binds = gltf.accessor(&binds, FLOAT, "MAT4");
    gltf.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"translation": [0, 0, 7e6], "children": [2]}, {"translation": [0, 5, 0.25]}]);
    assert_corners(&gltf.open().unwrap(), &[[0.0, 0.0, 7e6], [1.0, 2.0, 7e6 + 0.125], [0.0, 5.0, 7e6 + 0.25]]);
}

#[test]
fn gpu_instances_are_placed_within_their_node() {
    let mut gltf = Gltf::triangle();
    let moves = gltf.accessor(&[[0.0_f32; 3], [0.0, 0.0, 1.0]], FLOAT, "VEC3");
    gltf.json["nodes"][0] = json!({"mesh": 0, "scale": [1, 1, 4],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}}});
    assert_corners(&gltf.open().unwrap(), &[PLAIN, PLAIN.map(|[x, y, _]| [x, y, 4.0])].concat());
}
