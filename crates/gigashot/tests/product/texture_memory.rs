//! A survey under more photos than `--memory` holds.

use std::{fs, process::Command};

use fastrand::Rng;
use serde_json::json;

use crate::support::{Folder, complaint, decode_png};

const PHOTOS: usize = 12;
const PHOTO: usize = 2048;
/// The ground is this many charts a side, each a square of this many texels from anywhere in a photo.
const CHARTS: usize = 16;
const CHART: usize = 48;

const SHOT: &str = "render survey.gltf --camera top --threads 2";

fn texel(x: usize, y: usize) -> [u8; 3] {
    [(x * 7 + y) as u8, (x ^ y) as u8, (x / 8 + y / 8 * 3) as u8]
}

/// Writes the survey, and returns the corner of each chart in its photo.
fn write_survey(folder: &Folder) -> Vec<[usize; 2]> {
    let mut photo = Vec::new();
    let mut encoder = png::Encoder::new(&mut photo, PHOTO as u32, PHOTO as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    let pixels: Vec<u8> = (0..PHOTO * PHOTO).flat_map(|at| texel(at % PHOTO, at / PHOTO)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    (0..PHOTOS).for_each(|number| folder.write(&format!("{number}.png"), &photo));

    let rng = &mut Rng::with_seed(12);
    let corners: Vec<_> = (0..CHARTS * CHARTS).map(|_| [(); 2].map(|()| rng.usize(..=PHOTO - CHART))).collect();
    let vertices = corners.iter().enumerate().flat_map(|(chart, corner)| {
        [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| {
            let [u, v] = [corner[0] + x * CHART, corner[1] + y * CHART].map(|texel| texel as f32 / PHOTO as f32);
            [(chart % CHARTS + x) as f32, -((chart / CHARTS + y) as f32), 0.0, u, v]
        })
    });
    let bytes: Vec<u8> = vertices.flatten().flat_map(f32::to_le_bytes).collect();
    folder.write("survey.bin", &bytes);
    let each = |count: usize, item: &dyn Fn(usize) -> serde_json::Value| (0..count).map(item).collect::<Vec<_>>();
    let half = CHARTS as f64 / 2.0;
    let survey = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "name": "top", "camera": 0, "translation": [half, -half, 1] }],
        "cameras": [{ "type": "orthographic", "orthographic": { "xmag": half, "ymag": half, "znear": 0, "zfar": 2 } }],
        "images": each(PHOTOS, &|photo| json!({ "uri": format!("{photo}.png") })),
        "textures": each(PHOTOS, &|photo| json!({ "source": photo })),
        "materials": each(PHOTOS, &|photo| json!({
            "pbrMetallicRoughness": { "baseColorTexture": { "index": photo } },
            "extensions": { "KHR_materials_unlit": {} },
        })),
        "meshes": [{ "primitives": each(corners.len(), &|chart| json!({
            "attributes": { "POSITION": 2 * chart, "TEXCOORD_0": 2 * chart + 1 },
            "material": chart % PHOTOS,
        })) }],
        "accessors": each(2 * corners.len(), &|at| json!({
            "bufferView": 0, "byteOffset": at / 2 * 120 + at % 2 * 12,
            "componentType": 5126, "count": 6, "type": if at % 2 == 0 { "VEC3" } else { "VEC2" },
        })),
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len(), "byteStride": 20 }],
        "buffers": [{ "uri": "survey.bin", "byteLength": bytes.len() }],
    });
    folder.write("survey.gltf", survey.to_string());
    corners
}

/// The command with its scratch file in `scratch`, under a shell's limit where the system keeps one.
fn limited(folder: &Folder, limit: &str, arguments: &str) -> Command {
    let mut command = folder.command(&format!("{SHOT} {arguments}"));
    if cfg!(target_os = "linux") {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limit}; exec \"$0\" \"$@\"")]).arg(command.get_program()).args(command.get_args());
        command = shell;
    }
    command.current_dir(folder.path("")).envs(["TMPDIR", "TMP"].map(|name| (name, folder.path("scratch"))));
    command
}

#[test]
fn photos_that_do_not_fit_are_drawn_texel_for_texel_through_a_scratch_file() {
    let (folder, side) = (Folder::new(), CHARTS * CHART);
    let corners = write_survey(&folder);
    // Decoded, the photos take 256 MiB.
    let run = |limit: &str, arguments: &str| limited(&folder, limit, arguments).output().unwrap();
    let full = format!("--size {side}x{side} --memory 48MiB -o full.png");

    // There is nowhere to put a scratch file yet, and a thumbnail needs none.
    let output = run("ulimit -d 98304", "--size 48x48 --memory 48MiB -o small.png");
    assert!(output.status.success(), "{}", complaint(&output));
    let output = run("true", &full);
    assert!(output.status.code() == Some(1) && complaint(&output).contains("--memory"), "{}", complaint(&output));

    fs::create_dir(folder.path("scratch")).unwrap();
    if cfg!(target_os = "linux") {
        // Like a full disk.
        let output = run("trap '' XFSZ; ulimit -f 8192", &full);
        assert!(output.status.code() == Some(1) && complaint(&output).contains("scratch"), "{}", complaint(&output));
    }
    assert!(!folder.path("full.png").exists());

    let output = run("ulimit -d 98304", &full);
    assert!(output.status.success(), "{}", complaint(&output));
    assert_eq!(fs::read_dir(folder.path("scratch")).unwrap().count(), 0);
    let (_, channels, bytes) = decode_png(&folder.read("full.png"));
    for (at, pixel) in bytes.chunks(channels).enumerate() {
        let (x, y) = (at % side, at / side);
        let corner = corners[y / CHART * CHARTS + x / CHART];
        assert_eq!(pixel[..3], texel(corner[0] + x % CHART, corner[1] + y % CHART), "at {x}, {y}");
    }
    folder.run(&format!("{SHOT} --size {side}x{side} -o roomy.png"));
    assert!(folder.read("roomy.png") == folder.read("full.png"));
}
