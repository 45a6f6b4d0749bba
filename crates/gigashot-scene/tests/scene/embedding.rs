//! Maps embedded in levels.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gigashot_scene::{EmbeddedMap, Scene};
use gigashot_testkit::{corpus, node, output_of, repository};
use serde_json::{Value, json};

fn map(length: usize) -> EmbeddedMap {
    let images = vec![("a.png".into(), vec![7; length]), ("b \"2\".png".into(), vec![1, 2, 3])];
    EmbeddedMap { json: "{\n  \"version\": 1, \"scale\": 0.10000000000000000001\n}".into(), images }
}

/// Embeds into `to`, and returns the file.
fn embed(map: &EmbeddedMap, level: &Path, to: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    map.embed(level, &Default::default(), &mut bytes).unwrap();
    fs::write(to, &bytes).unwrap();
    bytes
}

fn json_of(glb: &[u8]) -> &str {
    str::from_utf8(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap()
}

const PRECISE: &str = r#"{"id":123456789012345678901234567890,"z":1.10,"a":1E+300}"#;

/// A textured triangle in two side buffers, with things that only an unknown tool understands.
fn level(folder: &Path) -> PathBuf {
    let floats = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    let mut picture = Vec::new();
    png::Encoder::new(&mut picture, 1, 1).write_header().unwrap().write_image_data(&[99]).unwrap();
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["ACME_sounds"],
        "extensions": { "ACME_sounds": { "sounds": [{ "uri": "ping.wav" }, { "uri": "urn:acme:pong" }] } },
        "extras": "PRECISE",
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": [6378137.123456789, 0, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "my%20wall.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "bufferViews": [
            { "buffer": 1, "byteOffset": 4, "byteLength": 36, "extras": "PRECISE" },
            { "buffer": 0, "byteLength": 24 },
        ],
        "buffers": [
            { "uri": "uv.bin", "byteLength": 25 },
            { "uri": "corners.bin", "byteLength": 40, "name": "Corners" },
        ],
    });
    for (name, bytes) in [
        ("level.gltf", document.to_string().replace("\"PRECISE\"", PRECISE).into_bytes()),
        ("uv.bin", vec![0; 25]),
        ("corners.bin", floats(&[9.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0])),
        ("my wall.png", picture),
        ("ping.wav", b"ping".into()),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    folder.join("level.gltf")
}

/// The codes of the errors and warnings that Khronos's validator finds.
fn faults(path: &Path) -> Option<Vec<String>> {
    const VALIDATE: &str = "
const { readFileSync } = require('fs'), { dirname, join } = require('path'), path = process.argv[1];
const externalResourceFunction = async (uri) =>
  new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri))));
require('gltf-validator').validateBytes(new Uint8Array(readFileSync(path)), { externalResourceFunction, maxIssues: 0 })
  .then(({ issues }) => issues.messages.forEach(({ severity, code }) => severity < 2 && console.log(code)));";
    let printed =
        output_of(node()?.current_dir(repository()).args(["--input-type=commonjs", "-e", VALIDATE]).arg(path));
    Some(printed.lines().map(Into::into).collect())
}

fn assert_same_scene(a: &Path, b: &Path) {
    let [a, b] = [a, b].map(|path| Scene::open(path).unwrap());
    assert_eq!(
        (a.warnings().len(), a.meshes().len(), a.images().len()),
        (b.warnings().len(), b.meshes().len(), b.images().len())
    );
    assert!(a.nodes().iter().zip(b.nodes()).all(|(a, b)| a.name == b.name && a.world_from_node == b.world_from_node));
    assert!(
        a.meshes().iter().zip(b.meshes()).all(|(a, b)| *a.positions == *b.positions && *a.triangles == *b.triangles)
    );
    assert!(a.images().iter().zip(b.images()).all(|(a, b)| a.size() == b.size()));
}

#[test]
fn the_copy_is_whole_and_valid_away_from_its_side_files() {
    let [from, to] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (level, copy) = (level(from.path()), to.path().join("copy.glb"));
    let bytes = embed(&map(1001), &level, &copy);
    assert_eq!((EmbeddedMap::read(&copy).unwrap(), EmbeddedMap::read(&level).unwrap()), (Some(map(1001)), None));
    assert_same_scene(&level, &copy);
    let text = json_of(&bytes);
    assert_eq!(text.matches(PRECISE).count(), 2);
    assert!(["Corners", ";base64,cGluZw==", "urn:acme:pong"].iter().all(|kept| text.contains(kept)));
    assert!(faults(&copy).is_none_or(|faults| faults.is_empty()));
}

#[test]
fn embedding_again_replaces_the_map_and_keeps_other_chunks() {
    let folder = tempfile::tempdir().unwrap();
    let (level, copy) = (level(folder.path()), folder.path().join("copy.glb"));
    let with_chunk = |mut glb: Vec<u8>| {
        glb.extend(b"\x04\0\0\0ACMEmine");
        let length = glb.len() as u32;
        glb[8..12].copy_from_slice(&length.to_le_bytes());
        glb
    };
    let expected = with_chunk(embed(&map(10), &level, &copy));
    fs::write(&copy, with_chunk(embed(&map(5001), &level, &copy))).unwrap();
    assert!(embed(&map(10), &copy, &copy) == expected && embed(&map(10), &copy, &copy) == expected);
}

#[test]
fn a_level_without_buffers_gets_one() {
    let folder = tempfile::tempdir().unwrap();
    let [level, copy] = ["empty.gltf", "copy.glb"].map(|name| folder.path().join(name));
    fs::write(&level, r#"{"asset":{"version":"2.0"}}"#).unwrap();
    for map in [map(1), EmbeddedMap { images: Vec::new(), ..map(1) }] {
        embed(&map, &level, &copy);
        assert_eq!(EmbeddedMap::read(&copy).unwrap(), Some(map));
        assert!(faults(&copy).is_none_or(|faults| faults.is_empty()));
    }
}

#[test]
fn meshopt_keeps_its_packed_bytes_and_its_fallback_buffer() {
    let folder = tempfile::tempdir().unwrap();
    let (level, copy) = (level(folder.path()), folder.path().join("copy.glb"));
    let packed = meshopt::encode_vertex_buffer(&[[0.0_f32; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]).unwrap();
    fs::write(folder.path().join("corners.bin"), &packed).unwrap();
    let mut document: Value = serde_json::from_str(&fs::read_to_string(&level).unwrap()).unwrap();
    let span = json!({ "buffer": 1, "byteLength": packed.len(), "byteStride": 12, "count": 3, "mode": "ATTRIBUTES" });
    document["bufferViews"][0] =
        json!({ "buffer": 2, "byteLength": 36, "extensions": { "KHR_meshopt_compression": span } });
    document["buffers"][1]["byteLength"] = packed.len().into();
    let fallback = json!({ "byteLength": 36, "extensions": { "KHR_meshopt_compression": { "fallback": true } } });
    document["buffers"].as_array_mut().unwrap().push(fallback.clone());
    fs::write(&level, document.to_string()).unwrap();
    let after: Value = serde_json::from_str(json_of(&embed(&map(9), &level, &copy))).unwrap();
    assert_same_scene(&level, &copy);
    assert_eq!((&after["buffers"][1], &after["bufferViews"][0]["buffer"]), (&fallback, &json!(1)));
}

#[test]
fn damage_is_an_error_and_never_a_wrong_image() {
    let folder = tempfile::tempdir().unwrap();
    let (level, copy) = (level(folder.path()), folder.path().join("copy.glb"));
    let bytes = embed(&map(40), &level, &copy);
    for at in 0..bytes.len() {
        assert!(EmbeddedMap::from_glb(&bytes[..at]).is_err());
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 3);
        if let Ok(Some(found)) = EmbeddedMap::from_glb(&damaged[..]) {
            assert!(found.images.iter().zip(&map(40).images).all(|(a, b)| a.1 == b.1));
        }
        fs::write(&copy, damaged).unwrap();
        let _ = map(1).embed(&copy, &Default::default(), std::io::sink());
    }
    let mut newer = bytes.clone();
    newer[20 + json_of(&bytes).find(r#""GIGASHOT_map":{"version":1"#).unwrap() + 26] = b'2';
    assert!(EmbeddedMap::from_glb(newer).unwrap_err().to_string().contains("newer gigashot"));

    let refusal = |map: EmbeddedMap| map.embed(&level, &Default::default(), std::io::sink()).unwrap_err().to_string();
    assert!(refusal(EmbeddedMap { json: "{}".into(), ..map(1) }).contains("version"));
    fs::remove_file(folder.path().join("my wall.png")).unwrap();
    assert!(refusal(map(1)).contains("my wall.png"));
}

#[test]
fn real_levels_gain_no_fault_and_lose_nothing() {
    let (Some(corpus), folder) = (corpus(), tempfile::tempdir().unwrap()) else { return };
    let copy = folder.path().join("copy.glb");
    for level in [
        "arena/arena.glb",
        "city-kit/kaykit/car_taxi.gltf",
        "scan-abalone/IridescenceAbalone.gltf",
        "tower/tower-meshopt.glb",
        "truck-town/town_model.gltf",
        "zdm2/zdm2.glb",
    ] {
        let level = corpus.join("levels").join(level);
        let first = embed(&map(60_001), &level, &copy);
        assert_same_scene(&level, &copy);
        assert!(embed(&map(60_001), &copy, &copy) == first, "{level:?}");
        if let Some((before, after)) = faults(&level).zip(faults(&copy)) {
            assert!(after.iter().all(|fault| before.contains(fault)), "{level:?}: {after:?}");
        }
    }
}
