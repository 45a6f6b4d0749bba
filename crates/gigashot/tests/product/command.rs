//! The command's usage, messages and listings.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_longer_side_takes_its_shape_from_the_camera() {
    let folder = Folder::new();
    folder.run("render yard.gltf -o new/folder/out.png --size 128");
    let (width, channels, bytes) = decode_png(&folder.read("new/folder/out.png"));
    assert_eq!((width, bytes.len() / width / channels), (128, 64));
}

#[test]
fn negative_numbers_need_no_equals_sign() {
    let folder = Folder::new();
    let flags = "--eye -9,4,-9 --target -.5,0,-1 --sun -30,40 --exposure -0.5";
    let joined = flags.replace(" -", "=-").replace("=--", " --");
    let picture = |flags: &str| folder.run(&format!("render yard.gltf -o - --size 40 {flags}"));
    assert!(picture(flags) == picture(&joined) && picture(flags) != picture("--orbit -30,10"));
}

#[test]
fn wrong_usage_is_found_before_the_scene_is_read() {
    let folder = Folder::new();
    for (flags, named) in [
        ("--camera a --view top", "--camera and --view"),
        ("--orbit 1,2 --eye 1,2,3", "--orbit and --eye"),
        ("--target 1,2,3", "--eye"),
        ("--camera a --fov 30", "--fov"),
        ("--camera a --ortho", "--ortho"),
        ("--ortho --fov 30", "--fov"),
        ("--eye 1,2,3 --target 1,2,3", "same point"),
        ("--eye 1,nan,3", "--eye"),
        ("--eye 1,2", "X,Y,Z"),
        ("--fov 180", "--fov"),
        ("--orbit 0,91", "--orbit"),
        ("--sun 1,2 --time-of-day 10:00", "--time-of-day"),
        ("--sun inf,2", "--sun"),
        ("--time-of-day 25:00", "HH:MM"),
        ("--environment -1", "--environment"),
        ("--exposure nan", "--exposure"),
        ("--background blurple", "CSS"),
        ("--samples 3", "1, 4, 8 or 16"),
        ("--occlusion -1", "--occlusion"),
        ("--threads 0", "--threads"),
        ("--size 0", "1048576"),
        ("--size 1048577x1", "1048576"),
        ("--size 10x10 --region 5,5,6,1", "region"),
        ("--size 10 --region 5,5,6,1", "region"),
        ("--resume", "--resume"),
        ("-o out.gif", "out.gif"),
    ] {
        let message = folder.fail(2, &format!("render absent.glb -o out.png {flags}"));
        assert!(message.contains(named), "{flags}: {message}");
    }
}

#[test]
fn a_region_may_lie_anywhere_in_an_image_of_unknown_shape() {
    let folder = Folder::new();
    assert_eq!(decode_png(&folder.run("render yard.gltf -o - --size 1000 --region 990,490,10,10")).0, 10);
    folder.fail(2, "render yard.gltf -o - --size 1000 --region 990,500,10,10");
}

#[test]
fn a_dry_run_tells_the_pixels_and_writes_nothing() {
    let folder = Folder::new();
    let plan = String::from_utf8(folder.run("render yard.gltf -o out/a.png --size A0 --dpi 300 --dry-run")).unwrap();
    assert!(plan.contains("9933x14043") && plan.contains("memory"), "{plan}");
    assert_eq!(folder.names(), ["yard.bin", "yard.gltf"]);
}

#[test]
fn a_warning_is_printed_and_strict_makes_it_a_failure() {
    let folder = Folder::new();
    folder.write_textured("lost.gltf", "absent.png");
    let whole = folder.run("render yard.gltf -o - --size 200");
    folder.write("cut.png", &whole[..whole.len() / 2]);
    folder.write_textured("cut.gltf", "cut.png");
    for (scene, named) in [("lost.gltf", "absent.png"), ("cut.gltf", "cut.png"), ("yard.gltf --exclude roof*", "roof*")]
    {
        let output = folder.command(&format!("render {scene} -o - --size 16")).output().unwrap();
        let message = complaint(&output);
        assert!(output.status.success() && message.starts_with("warning: ") && message.contains(named), "{message}");
        assert!(folder.fail(1, &format!("render {scene} -o out.png --size 16 --strict")).contains(named));
    }
}

#[test]
fn info_lists_what_the_scenes_hold() {
    let folder = Folder::new();
    let info: Value = serde_json::from_slice(&folder.run("info yard.gltf yard.gltf --json")).unwrap();
    assert_eq!(info["counts"]["triangles"], 48);
    assert_eq!(info["bounds"], json!({ "min": [-4.0, -1.0, -4.0], "max": [4.0, 2.0, 4.0] }));
    assert_eq!(
        (&info["cameras"][0]["node"], &info["cameras"][0]["projection"]),
        (&json!("tripod"), &json!("perspective"))
    );
    assert_eq!((&info["nodes"][1]["name"], &info["nodes"][1]["triangles"]), (&json!("crate"), &json!(12)));
    assert_eq!(info["lights"][0]["irradiance"], json!([2.0, 2.0, 2.0]));
    let text = String::from_utf8(folder.run("info yard.gltf")).unwrap();
    assert!(["24 placed", "-4,-1,-4 to 4,2,4", "0 tripod", "crate"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let (folder, name) = (Folder::new(), "é\u{1b}[2J\u{9b}31m\u{7}\r");
    folder.write_yard("odd.gltf", |yard| yard["nodes"][2]["name"] = name.into());
    let [text, json] =
        ["", "--json"].map(|flag| String::from_utf8(folder.run(&format!("info odd.gltf {flag}"))).unwrap());
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["nodes"][2]["name"], name);
    for printed in [text, json, folder.fail(1, "render odd.gltf -o out.png --camera other")] {
        assert!(printed.contains('é') && printed.chars().all(|it| it == '\n' || !it.is_control()), "{printed:?}");
    }
}

#[test]
fn closed_pipes_are_no_cause_for_panic() {
    let folder = Folder::new();
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for (arguments, status) in [
        ("info yard.gltf", 0),
        ("info yard.gltf --json", 0),
        ("render yard.gltf -o out.png --dry-run", 0),
        ("render yard.gltf -o out.png --size 16 --exclude roof", 0),
        ("render yard.gltf -o - --size 16", 1),
        ("render absent.glb -o out.png", 1),
    ] {
        let ended = folder.command(arguments).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}
