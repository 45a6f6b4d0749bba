//! Real files, with no options but the size.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use gigashot::World;

use crate::support::*;

fn scenes_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { scenes_in(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb"))
        .collect()
}

#[test]
fn every_level_and_showpiece_is_framed_and_lit() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    let showpieces = ["FlightHelmet", "ToyCar", "WaterBottle", "GlassVaseFlowers", "Suzanne"];
    let folders = showpieces.map(|name| corpus.join("gltf").join(name)).into_iter().chain([corpus.join("levels")]);
    let scenes: Vec<_> = folders.flat_map(|folder| scenes_in(&folder)).collect();
    assert!(scenes.len() > 100);
    for scene in scenes {
        let world = World::open([&scene]).unwrap();
        let image = draw(&world, "--size 64 --background transparent");
        let covered: Vec<_> = image.bytes().chunks(4).filter(|pixel| pixel[3] == 255).collect();
        let brightest = |pixel: &&[u8]| usize::from(pixel[0].max(pixel[1]).max(pixel[2]));
        let mean = covered.iter().map(brightest).sum::<usize>() / covered.len().max(1);
        let (share, colours) =
            (covered.len() as f64 / image.size().area() as f64, HashSet::<_>::from_iter(&covered).len());
        assert!(share > 0.05 && colours > 3 && (25..245).contains(&mean), "{scene:?}: {share} {colours} {mean}");
    }
}
