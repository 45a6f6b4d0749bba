//! LAS and LAZ files that laspy wrote.

use std::fs;

use gigashot_scene::{Scene, Up};
use gigashot_testkit::{output_of, python};
use glam::{DVec3, Vec3};
use tempfile::TempDir;

use crate::support::assert_refused;

fn written() -> Option<TempDir> {
    let folder = TempDir::new().unwrap();
    output_of(python("laspy, lazrs")?.args(["-c", include_str!("las.py")]).arg(folder.path()));
    Some(folder)
}

/// Each point's place and colour, from west to east.
fn points(scene: &Scene) -> Vec<(DVec3, [u8; 4])> {
    let mut points = Vec::new();
    for instance in scene.instances() {
        let mesh = &scene.meshes()[instance.mesh];
        let places = mesh.positions.iter().map(|&at| instance.world_from_mesh.transform_point3(Vec3::from(at).into()));
        points.extend(places.zip(mesh.srgb_colours.as_deref().unwrap().iter().copied()));
    }
    points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    points
}

#[test]
fn every_point_format_keeps_its_places_and_colours() {
    let Some(folder) = written() else { return };
    let formats = (0..11).map(|format| (format!("format{format}"), [2, 3, 5, 7, 8, 10].contains(&format)));
    let others = [("bytes", true), ("shifted", true), ("black", false), ("vast", true)];
    for (name, has_colours) in formats.chain(others.map(|(name, has_colours)| (name.into(), has_colours))) {
        let [plain, packed] =
            ["las", "laz"].map(|kind| Scene::open(folder.path().join(format!("{name}.{kind}"))).unwrap());
        assert_eq!((plain.up(), plain.unit()), (Some(Up::Z), (name == "format6").then_some(0.3048)));
        let (found, stride) = (points(&plain), if name == "vast" { 30_001.0 } else { 1.0 });
        assert!(found == points(&packed) && found.len() == 59_940, "{name}");
        for (at, (place, colour)) in (0..60_000).filter(|at| at % 1000 != 1).zip(found) {
            let steps = DVec3::new(f64::from(at) * stride, (at % 250).into(), (-(at % 7)).into());
            let expected = steps * DVec3::new(0.001, 0.001, 0.01) + DVec3::new(500_000.0, 5_400_000.0, 100.0);
            assert!(place.distance(expected) < 1e-4, "{name} {at}: {place}");
            if has_colours {
                assert_eq!(colour, [at % 256, at % 100, at % 3, 255].map(|level| level as u8), "{name} {at}");
            } else {
                assert!(
                    colour[0] == colour[2] && (i32::from(colour[0]) - 40 - at % 100 * 215 / 99).abs() < 5,
                    "{name} {at}"
                );
            }
        }
    }
}

#[test]
fn counts_are_checked_against_the_file() {
    let Some(folder) = written() else { return };
    for name in ["small2.las", "small2.laz"] {
        let (path, mut bytes) = (folder.path().join(name), fs::read(folder.path().join(name)).unwrap());
        bytes[107..111].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
        fs::write(&path, bytes).unwrap();
        assert_refused(Scene::open(&path), "promises 4000000000 points");
    }
}

#[test]
fn cut_and_mutated_files_are_refused_or_valid() {
    let Some(folder) = written() else { return };
    let (rng, path) = (&mut fastrand::Rng::with_seed(7), folder.path().join("changed.laz"));
    for name in (0..11).flat_map(|format| ["las", "laz"].map(|kind| format!("small{format}.{kind}"))) {
        let whole = fs::read(folder.path().join(&name)).unwrap();
        fs::write(&path, &whole[..whole.len() - 30]).unwrap();
        assert_refused(Scene::open(&path), "damaged");
        for _ in 0..150 {
            let mut bytes = whole.clone();
            for _ in 0..rng.usize(1..4) {
                bytes[rng.usize(..whole.len())] = [rng.u8(..), 0, 0xFF][rng.usize(..3)];
            }
            fs::write(&path, bytes).unwrap();
            if let Ok(scene) = Scene::open(&path) {
                let mut copy = Scene::default();
                scene.materials().iter().for_each(|material| _ = copy.add_material(material.clone()).unwrap());
                scene.meshes().iter().for_each(|mesh| _ = copy.add_mesh(mesh.clone()).unwrap());
            }
        }
    }
}
