//! Many files in one process.

use std::{fs, ops::ControlFlow};

use gigashot::{Batch, BatchOptions, Error};
use serde_json::{Value, json};

use crate::support::*;

/// `kit/a.gltf`, `kit/b.GLTF` and `kit/deep/a.gltf`, among files that are no scenes.
fn kit() -> Folder {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("kit/deep")).unwrap();
    for (name, height) in [("kit/a.gltf", 1), ("kit/b.GLTF", 2), ("kit/deep/a.gltf", 3)] {
        folder.write_yard(name, |yard| yard["nodes"][1]["translation"] = json!([0, height, 0]));
    }
    ["kit/yard.bin", "kit/deep/yard.bin"].iter().for_each(|name| folder.write(name, folder.read("yard.bin")));
    ["kit/._a.gltf", "kit/notes.txt"].iter().for_each(|name| folder.write(name, "no scene"));
    folder
}

fn statuses(report: &[u8]) -> Vec<String> {
    let report: Value = serde_json::from_slice(report).unwrap();
    report["files"].as_array().unwrap().iter().map(|file| file["status"].as_str().unwrap().into()).collect()
}

#[test]
fn each_picture_is_what_render_writes_on_any_threads_and_memory() {
    let folder = kit();
    for (run, limits) in ["", "--threads 1", "--threads 5 --memory 1k"].into_iter().enumerate() {
        folder.run(&format!(
            "batch kit kit/a.gltf -o {run}/{{dir}}/{{stem}}-{{view}}.png --views top,-30:20 --size 90 {limits}"
        ));
        for (scene, name) in [("a.gltf", "a"), ("b.GLTF", "b"), ("deep/a.gltf", "deep/a")] {
            for (flags, view) in [("--view top", "top"), ("--orbit -30,20", "-30_20")] {
                let alone = folder.run(&format!("render kit/{scene} -o - --size 90 {flags}"));
                assert!(alone == folder.read(&format!("{run}/{name}-{view}.png")), "{scene} {view} {limits}");
            }
        }
        assert_eq!(fs::read_dir(folder.path(&run.to_string())).unwrap().count(), 5);
    }
    folder.run("batch yard.gltf demo:dungeon -o {dir}/{stem}.png --size 32");
    assert!(folder.path("yard.png").exists() && folder.path("dungeon.png").exists());
}

#[test]
fn a_bad_file_is_reported_and_the_rest_are_drawn() {
    let folder = kit();
    folder.write("kit/aa.gltf", "{ broken");
    let run =
        folder.command("batch kit gone.glb -o out/{dir}/{stem}.png --size 32 --report out/r.json").output().unwrap();
    let told = complaint(&run);
    assert!(run.status.code() == Some(1) && told.contains("aa.gltf") && told.contains("2 of 5 files failed"), "{told}");
    assert_eq!(statuses(&folder.read("out/r.json")), ["rendered", "failed", "rendered", "rendered", "failed"]);
    let report: Value = serde_json::from_slice(&folder.read("out/r.json")).unwrap();
    assert!(report["files"][4]["error"].as_str().unwrap().starts_with("gone.glb: "));
    assert!(folder.path(report["files"][3]["outputs"][0].as_str().unwrap()).exists());
}

#[test]
fn clashes_and_wrong_patterns_are_refused_at_the_start() {
    let folder = kit();
    folder.write_yard("kit/B.glb", |_| {});
    for (arguments, cause) in [
        ("kit/a.gltf kit/deep -o out/{stem}.png", "put {dir}"),
        ("kit -o out/{dir}/{stem}.png", "put {ext}"),
        ("kit -o out/{stem}/../a.png", "put {stem}"),
        ("yard.gltf -o {view}.png --views top,top", "each view once"),
        ("yard.gltf -o {stem}.png --turntable 4", "{frame}"),
        ("yard.gltf -o {view}.png", "--views"),
        ("yard.gltf -o {name}.png", "{stem}"),
        ("yard.gltf -o {stem}.gif", "format"),
        ("yard.gltf -o a.png --report yard.gltf", ".json"),
    ] {
        let told = folder.fail(2, &format!("batch {arguments}"));
        assert!(told.contains(cause), "{arguments}: {told}");
    }
    fs::create_dir(folder.path("empty")).unwrap();
    assert!(folder.fail(1, "batch empty -o {stem}.png").contains("no scene"));
}

#[test]
fn a_picture_never_replaces_another_scenes_texture() {
    let folder = Folder::new();
    folder.run("render yard.gltf -o yard.png --size 8");
    let texture = folder.read("yard.png");
    folder.write_textured("zoo.gltf", "yard.png");
    assert!(folder.fail(2, "batch . -o {stem}.png --size 32").contains("zoo.gltf"));
    assert!(folder.read("yard.png") == texture);
}

#[test]
fn update_draws_only_what_has_changed() {
    let folder = kit();
    let update = |flags: &str| {
        statuses(&folder.run(&format!("batch kit -o out/{{dir}}/{{stem}}.png --size 32 --update --json {flags}")))
    };
    assert_eq!(update(""), ["rendered"; 3]);
    assert_eq!(update("--threads 1"), ["skipped"; 3]);
    folder.write("kit/deep/yard.bin", [folder.read("yard.bin"), vec![0; 4]].concat());
    fs::remove_file(folder.path("out/a.png")).unwrap();
    assert_eq!(update(""), ["rendered", "skipped", "rendered"]);
    assert_eq!(update("--shadows off"), ["rendered"; 3]);
    folder.write("out/.gigashot-batch.json", "damaged");
    assert_eq!(update("--shadows off"), ["rendered"; 3]);

    let svg = |inside: &str| format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'>{inside}</svg>");
    folder.write("frame.svg", svg("<image href='logo.svg' width='9' height='9'/>"));
    for radius in ["2", "2.5"] {
        folder.write("logo.svg", svg(&format!("<circle r='{radius}'/>")));
        assert_eq!(update("--overlay frame.svg"), ["rendered"; 3]);
        assert_eq!(update("--overlay frame.svg"), ["skipped"; 3]);
    }
}

#[test]
fn a_turntable_keeps_its_size_and_scale_and_crops_nothing() {
    let folder = Folder::new();
    folder.write_yard("yard.gltf", |yard| yard["nodes"][0]["scale"] = json!([6, 0.5, 1]));
    let frames = |flags: &str| -> Vec<[[usize; 2]; 3]> {
        folder.run(&format!(
            "batch yard.gltf -o {{frame}}.png --turntable 8 --size 200 --background transparent {flags}"
        ));
        let measure = |frame: usize| {
            let (width, _, bytes) = decode_png(&folder.read(&format!("00{frame}.png")));
            let covered = || {
                bytes.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0).map(|(at, _)| [at % width, at / width])
            };
            let ends = |axis: usize| {
                [covered().map(|at| at[axis]).min().unwrap(), covered().map(|at| at[axis]).max().unwrap()]
            };
            [[width, bytes.len() / 4 / width], ends(0), ends(1)]
        };
        (0..8).map(measure).collect()
    };
    let usual = frames("");
    for [size, across, down] in &usual {
        assert!(
            *size == usual[0][0] && across[0] > 0 && down[0] > 0 && across[1] < size[0] - 1 && down[1] < size[1] - 1
        );
    }
    // The floor is 12 long and 2 deep.
    let widths: Vec<_> = frames("--view front --ortho").iter().map(|[_, [left, right], _]| right - left).collect();
    assert!(widths[0].abs_diff(184) <= 1 && widths[2].abs_diff(184 / 6) <= 1 && widths[4] == widths[0], "{widths:?}");
}

#[test]
fn the_library_cancels_between_files_and_keeps_what_is_finished() {
    let folder = kit();
    let options = BatchOptions { picture: options("--size 32 --threads 1"), update: true, ..Default::default() };
    let plan = || Batch::plan([folder.path("kit")], folder.path("out/{dir}/{stem}.png"), &options).unwrap();
    let stopped =
        plan().run(&mut |progress| if progress.done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let report = plan().run(&mut |_| ControlFlow::Continue(())).unwrap();
    assert_eq!([report.rendered, report.skipped, report.failed], [2, 1, 0]);
}
