//! A scene reads the files that belong to it, and no others.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use gigashot_scene::Scene;
use serde_json::json;

use crate::support::*;

/// Opens `models/scene.glb`, whose texture has this URI.
fn open(root: &Path, uri: &str) -> Scene {
    write(root, "models/scene.glb", &Gltf::textured(json!({"uri": uri})).glb());
    Scene::open(root.join("models/scene.glb")).unwrap()
}

fn write(root: &Path, name: &str, bytes: &[u8]) {
    fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
    fs::write(root.join(name), bytes).unwrap();
}

#[test]
fn names_are_found_as_exporters_write_them() {
    let root = tempfile::tempdir().unwrap();
    ["models/a b❤.png", "models/50%25.png", "models/sub/c.png", "Textures/d.png"]
        .into_iter()
        .for_each(|name| write(root.path(), name, &dot()));
    let inline = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(dot()));
    for uri in ["a%20b%E2%9D%A4.png", "a b❤.png", "50%25.png", "./sub\\c.png", "../Textures/d.png", &inline] {
        let scene = open(root.path(), uri);
        assert_eq!((scene.images().len(), scene.warnings()), (1, &[][..]), "{uri}");
    }
}

#[test]
fn other_files_are_left_alone_with_a_warning() {
    let root = tempfile::tempdir().unwrap();
    ["private/a.png", "b.png"].into_iter().for_each(|name| write(root.path(), name, &dot()));
    write(root.path(), "models/text.png", b"text");
    let absolute = root.path().join("b.png").display().to_string();
    let cases = [
        ("../private/a.png", "--allow"),
        ("../private/absent.png", "outside"),
        ("../textures/%2e%2e/b.png", "outside"),
        (&absolute, "outside"),
        ("scheme://b.png", "never fetched"),
        ("gone.png", "gone.png"),
        ("text.png", "not a PNG"),
        #[cfg(unix)]
        ("link.png", "outside"),
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink("../b.png", root.path().join("models/link.png")).unwrap();
    for (uri, words) in cases {
        let scene = open(root.path(), uri);
        let warning = &scene.warnings()[0];
        assert!(scene.images().is_empty() && warning.contains(words) && warning.contains("scene.glb"), "{warning}");
    }
}

#[test]
fn text_may_have_a_byte_order_mark_and_windows_line_ends() {
    let (root, mut gltf) = (tempfile::tempdir().unwrap(), Gltf::triangle());
    gltf.json["buffers"][0]["uri"] = json!("a.bin");
    write(root.path(), "a.bin", &gltf.binary);
    write(root.path(), "A.GLTF", format!("\u{feff}{:#}\n", gltf.json).replace('\n', "\r\n").as_bytes());
    assert_eq!(Scene::open(root.path().join("A.GLTF")).unwrap().triangle_count(), 1);
}

#[test]
fn the_hash_follows_side_files_and_not_folders() {
    let hash = |image: &[u8]| {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "models/a.png", image);
        open(root.path(), "a.png").content_hash().unwrap()
    };
    assert_eq!(hash(&dot()), hash(&dot()));
    assert_ne!(hash(&dot()), hash(&[dot(), vec![0]].concat()));
}
