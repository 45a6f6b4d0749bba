//! Pictures of OBJ, PLY and STL files.

use std::fmt::Write;

use crate::support::*;

/// Squares of 1 cm in three colours.
fn pattern([east, north, height]: [f64; 3]) -> String {
    let mut text = String::new();
    for cell in 0..64 {
        for [right, up] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
            let [x, y] = [cell % 8 + right, cell / 8 + up].map(|steps| f64::from(steps) / 100.0);
            writeln!(text, "v {:.2} {:.2} {height} {} 0 1", east + x, north + y, f64::from(cell % 3) / 2.0).unwrap();
        }
        text += "f -4 -3 -2 -1\n";
    }
    text
}

#[test]
fn a_centimetre_pattern_in_survey_coordinates_renders_as_at_the_origin() {
    let folder = Folder::new();
    folder.write("near.obj", pattern([0.0; 3]));
    folder.write("far.obj", pattern([500_000.0, 5_400_000.0, 312.0]));
    for command in ["map --size 203 --style unlit", "render --size 203x150 --style unlit"] {
        folder.run(&format!("{command} near.obj -o near.png --up z"));
        folder.run(&format!("{command} far.obj -o far.png"));
        let [near, far] = ["near.png", "far.png"].map(|name| decode_png(&folder.read(name)));
        let different = near.2.iter().zip(&far.2).filter(|(near, far)| near != far).count();
        assert!(near.2.len() == far.2.len() && different * 1000 < near.2.len(), "{command}: {different}");
    }
}

#[test]
fn the_files_up_axis_holds_unless_one_is_given() {
    let folder = Folder::new();
    folder.write("a.stl", "solid\nvertex 0 0 0\nvertex 4 0 1\nvertex 0 2 0\nendsolid");
    let height = |flags: &str| {
        folder.run(&format!("map a.stl -o a.png --size 40 {flags}"));
        let (width, channels, bytes) = decode_png(&folder.read("a.png"));
        bytes.len() / width / channels
    };
    assert_eq!([height(""), height("--up y")], [20, 10]);
    let info: serde_json::Value = serde_json::from_slice(&folder.run("info a.stl --json")).unwrap();
    assert_eq!((&info["up"], &info["unit"]), (&"z".into(), &serde_json::Value::Null));
}

#[test]
fn a_refused_side_file_fails_under_strict_until_it_is_allowed() {
    let folder = Folder::new();
    ["models", "common"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    folder.write("models/a.obj", "mtllib ../common/a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
    folder.write("common/a.mtl", "newmtl a\nKd 1 0 0");
    assert!(folder.fail(1, "render models/a.obj -o a.png --size 16 --strict").contains("--allow"));
    folder.run("render models/a.obj -o a.png --size 16 --strict --allow common");
}

#[test]
fn a_file_without_shapes_gives_no_picture() {
    let folder = Folder::new();
    let ply = "ply\nformat ascii 1.0\nelement vertex 0\nproperty float x\nend_header\n";
    for (name, text) in [("a.obj", "<html>Not found</html>"), ("a.stl", "solid\nendsolid"), ("a.ply", ply)] {
        folder.write(name, text);
        assert!(folder.fail(1, &format!("render {name} -o a.png")).contains("nothing to draw"), "{name}");
    }
}

#[test]
fn a_files_camera_that_sees_nothing_gives_way_to_a_fitted_one() {
    let folder = Folder::new();
    folder.write_yard("astray.gltf", |yard| yard["nodes"][2]["translation"] = serde_json::json!([0, 900, 0]));
    let covered = |flags: &str| {
        let arguments = format!("render astray.gltf -o a.png --size 32 --background transparent {flags}");
        assert!(complaint(&folder.command(&arguments).output().unwrap()).contains("sees none"));
        decode_png(&folder.read("a.png")).2.chunks(4).any(|pixel| pixel[3] > 0)
    };
    assert!(covered("") && !covered("--camera 0"));
}
