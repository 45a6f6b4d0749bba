//! Real files.

use std::path::{Path, PathBuf};

use gigashot_scene::Scene;
use glam::DVec3;

use crate::images::{pixels, scalar_jpeg};

fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let wanted = |path: &PathBuf| extensions.iter().any(|extension| path.extension() == Some(extension.as_ref()));
    paths
        .flat_map(
            |path| if path.is_dir() { files(&path, extensions) } else { Vec::from_iter(Some(path).filter(wanted)) },
        )
        .collect()
}

#[test]
fn every_gltf_opens() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    let paths = files(&corpus, &["gltf", "glb"]);
    assert!(!paths.is_empty());
    for path in paths {
        let scene = Scene::open(&path).unwrap();
        assert!(scene.bounds().is_some(), "{path:?}");
        scene.images().iter().for_each(|image| _ = pixels(image).unwrap());
    }
}

#[test]
fn packed_files_match_their_plain_twins() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    let twins = [
        ["levels/tower/tower.glb", "levels/tower/tower-meshopt.glb"],
        ["gltf/AnimatedMorphCube/AnimatedMorphCube.glb", "gltf/AnimatedMorphCube/quantized/AnimatedMorphCube.gltf"],
        ["gltf/Box/embedded/Box.gltf", "gltf/BoxInterleaved/BoxInterleaved.glb"],
    ];
    for names in twins {
        let [plain, packed] =
            names.map(|name| Scene::open(corpus.join(name)).unwrap().bounds().unwrap().map(DVec3::from));
        let error = plain[0].distance(packed[0]).max(plain[1].distance(packed[1]));
        assert!(error < 1e-3 * plain[0].distance(plain[1]), "{names:?}");
    }
}

#[test]
fn real_jpegs_decode_alike_with_and_without_simd() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    for path in files(&corpus, &["jpg", "jpeg"]) {
        let file = std::fs::read(&path).unwrap();
        if file.starts_with(&[0xff, 0xd8]) {
            let image = gigashot_scene::Image::from_encoded("", &file[..]).unwrap();
            assert!(pixels(&image).unwrap() == scalar_jpeg(&file), "{path:?}");
        }
    }
}
