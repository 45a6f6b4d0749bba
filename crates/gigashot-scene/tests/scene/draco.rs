//! Draco meshes.

use gigashot_scene::Scene;
use glam::Vec3;

use crate::support::*;

const FILES: [&[u8]; 2] =
    [include_bytes!("../data/draco-edgebreaker.glb"), include_bytes!("../data/draco-sequential.glb")];

#[test]
fn a_saddle_keeps_its_shape_normals_and_colours() {
    for file in FILES {
        let scene = Scene::from_gltf(file).unwrap();
        let mesh = &scene.meshes()[0];
        assert_eq!((mesh.triangles.len(), mesh.positions.len()), (50, 36));
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            let [x, y, _] = position.map(f32::round);
            assert!(Vec3::new(x, y, x * y / 8.0).distance(position.into()) < 1e-3);
            let normal = Vec3::new(-y, -x, 8.0).normalize();
            assert!(normal.distance(mesh.normals.as_ref().unwrap()[vertex].into()) < 0.01);
            assert_eq!(mesh.colour(vertex), [x / 5.0, y / 5.0, 0.0, 1.0]);
        }
        let turns = corners(&scene);
        assert!(turns.chunks(3).all(|at| ((at[1] - at[0]).cross(at[2] - at[0]).z - 1.0).abs() < 0.01));
    }
}

#[test]
fn real_files_match_their_plain_twins_in_any_pose() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    let twins = [
        ("Box", "embedded/Box.gltf", None),
        ("RiggedFigure", "RiggedFigure.glb", Some(0.6)),
        ("MorphPrimitivesTest", "MorphPrimitivesTest.glb", None),
    ];
    for (name, plain, time) in twins {
        let (folder, loading) =
            (corpus.join("gltf").join(name), gigashot_scene::Loading { time, ..Default::default() });
        let [plain, packed] = [plain, &format!("draco/{name}.gltf")].map(|file| {
            let corners = corners(&Scene::open_all([folder.join(file)], &loading).unwrap());
            Vec::from_iter(
                corners.chunks(3).map(|at| [(at[0] + at[1] + at[2]) / 3.0, (at[1] - at[0]).cross(at[2] - at[0])]),
            )
        });
        let is_packed =
            |a: &[glam::DVec3; 2]| packed.iter().any(|b| a[0].distance(b[0]) < 5e-3 && a[1].distance(b[1]) < 5e-3);
        assert!(plain.len() == packed.len() && plain.iter().all(is_packed), "{name}");
    }
}

#[test]
fn a_stream_cannot_hold_far_more_than_its_accessors_say() {
    let at = FILES[0].windows(11).position(|text| text == b"\"count\":150").unwrap();
    let mut file = FILES[0].to_vec();
    file[at + 8..at + 11].copy_from_slice(b"  3");
    assert_refused(Scene::from_gltf(file), "more than its accessors say");
}

#[test]
fn damaged_streams_are_refused_or_valid() {
    for file in FILES {
        let start = file.windows(5).position(|text| text == b"DRACO").unwrap();
        let opened = damaged(file, start, 20_000).filter_map(|file| Scene::from_gltf(file).ok());
        let checked =
            opened.map(|scene| scene.meshes().iter().all(|mesh| scene.clone().add_mesh(mesh.clone()).is_ok()));
        let outcomes = Vec::from_iter(checked);
        assert!(!outcomes.contains(&false) && (100..19_000).contains(&outcomes.len()), "{}", outcomes.len());
    }
}
