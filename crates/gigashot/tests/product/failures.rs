//! A failure says why, leaves nothing behind and harms nothing that was there.

use serde_json::json;

use crate::support::*;

const OLDER: &[u8] = b"an older picture";

#[test]
fn a_bad_scene_gives_one_message_that_names_it() {
    let folder = Folder::new();
    folder.write("out.png", OLDER);
    folder.write("cut.gltf", &folder.read("yard.gltf")[..300]);
    folder.write("empty.glb", "");
    folder.write_yard("bare.gltf", |yard| yard["scenes"][0]["nodes"] = json!([2, 3]));
    folder.write_yard("speck.gltf", |yard| {
        yard["scenes"][0]["nodes"] = json!([1]);
        yard["nodes"][1]["scale"] = json!([0, 1, 0]);
    });
    for (scene, flags, fault) in [
        ("cut.gltf", "", ""),
        ("empty.glb", "", ""),
        ("absent.glb", "", "cannot read"),
        ("demo:moon", "", "demo:forest"),
        ("bare.gltf", "", "nothing to draw"),
        ("speck.gltf", "", "nothing to draw"),
        ("yard.gltf", "--include roof", "nothing to draw"),
        ("yard.gltf", "--camera crane", "`tripod`"),
    ] {
        let message = folder.fail(1, &format!("render {scene} -o out.png {flags}"));
        assert!(message.lines().count() == 1 && message.contains(scene) && message.contains(fault), "{message}");
        assert_eq!(folder.read("out.png"), OLDER);
    }
}

#[test]
fn an_unwritable_output_is_reported_before_the_scene_is_read() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    for output in ["yard.bin/out.png", "folder.png"] {
        let message = folder.fail(1, &format!("render absent.glb -o {output}"));
        assert!(message.contains(output) && !message.contains("absent.glb"), "{message}");
    }
}

#[test]
fn a_format_limit_is_reported_before_the_scene_is_read() {
    let folder = Folder::new();
    for (flags, limit) in [
        ("-o out.webp --size 16384", "16,383"),
        ("-o out.jpg --size 100x65501", "65,500"),
        ("-o out.bmp --size 40000x40000", "4 GiB"),
    ] {
        assert!(folder.fail(1, &format!("render absent.glb {flags}")).contains(limit), "{flags}");
    }
    // A square of this side would pass 4 GiB, but the camera's picture is half as high.
    folder.run("render yard.gltf -o out.bmp --size 40000 --dry-run");
}

#[test]
fn the_output_never_replaces_an_input() {
    let folder = Folder::new();
    folder.run("render yard.gltf -o wood.png --size 8");
    folder.write_textured("wood.gltf", "w%6fod.png");
    folder.write_yard("scene.png", |_| {});
    for (scene, output) in [("wood.gltf", "./wood.png"), ("scene.png", "scene.png")] {
        let before = folder.read(output);
        assert!(folder.fail(2, &format!("render {scene} -o {output}")).contains("part of the scene"));
        assert_eq!(folder.read(output), before);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_older_file() {
    let folder = Folder::new();
    folder.write("out.png", OLDER);
    let before = folder.names();
    let script = r#"ulimit -f 16 && exec "$0" render demo:forest -o out.png --size 512"#;
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_gigashot")]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.code() == Some(1) && complaint(&output).contains("out.png"), "{output:?}");
    assert_eq!((folder.names(), folder.read("out.png")), (before, OLDER.into()));
}

#[cfg(unix)]
#[test]
fn a_signal_at_any_stage_leaves_the_older_file() {
    use std::{os::unix::process::ExitStatusExt, thread::sleep, time::Duration};

    let folder = Folder::new();
    folder.write("out.png", OLDER);
    let before = folder.names();
    for (signal, while_writing) in [(2, true), (15, true), (15, false)] {
        let mut child = folder.command("render demo:forest -o out.png --size 100000 --threads 2").spawn().unwrap();
        while while_writing && folder.names() == before && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(5));
        }
        send(signal, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!((folder.names(), folder.read("out.png")), (before.clone(), OLDER.into()));
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_job_whose_reader_has_stalled() {
    use std::{io::Read, os::unix::process::ExitStatusExt, process::Stdio};

    let folder = Folder::new();
    let mut child = folder.command("render demo:forest -o - --size 4096").stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 64]).unwrap();
    send(15, &child);
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[cfg(unix)]
fn send(signal: i32, child: &std::process::Child) {
    std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
}
