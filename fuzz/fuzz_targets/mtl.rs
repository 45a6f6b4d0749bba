#![no_main]

use std::{fs, sync::LazyLock};

use gigashot_scene::Scene;
use tempfile::TempDir;

const MODEL: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1 2 3\n";

/// A TGA of one grey pixel.
const PICTURE: [u8; 19] = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 8, 0, 99];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().expect("there is a temporary folder");
    fs::create_dir(folder.path().join("model")).expect("it can be written");
    for (name, bytes) in [("model/a.obj", MODEL.as_bytes()), ("model/a.tga", &PICTURE)] {
        fs::write(folder.path().join(name), bytes).expect("it can be written");
    }
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fs::write(FOLDER.path().join("model/a.mtl"), bytes).expect("the folder can be written");
    Scene::open(FOLDER.path().join("model/a.obj")).iter().for_each(gigashot_fuzz::check);
});
