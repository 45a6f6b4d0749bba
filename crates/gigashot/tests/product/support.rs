//! Small scenes, a scratch folder to run the command in, and ways to measure a picture.

use std::{
    fs,
    io::Cursor,
    path::PathBuf,
    process::{Command, Output},
};

use clap::Parser;
use gigashot::{
    Image, Options, PixelFormat, World, no_progress,
    scene::{Material, Mesh, Scene, Transform},
};
use serde_json::{Value, json};

/// A cube from -1 to 1, wound outward.
const CORNERS: [[f32; 3]; 8] = [
    [-1., -1., -1.],
    [1., -1., -1.],
    [-1., 1., -1.],
    [1., 1., -1.],
    [-1., -1., 1.],
    [1., -1., 1.],
    [-1., 1., 1.],
    [1., 1., 1.],
];
const QUADS: [[u32; 4]; 6] = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3]];

fn triangles() -> Vec<[u32; 3]> {
    QUADS.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

pub fn add_cube_mesh(scene: &mut Scene, material: Material) -> usize {
    let material = scene.add_material(material).unwrap();
    scene.add_mesh(Mesh::new(CORNERS.to_vec(), triangles(), material)).unwrap()
}

pub fn add_box(scene: &mut Scene, name: &str, material: Material, centre: [f64; 3], half: [f64; 3]) {
    let mesh = add_cube_mesh(scene, material);
    scene.place(name, mesh, Transform::at(centre).scaled(half)).unwrap();
}

pub fn white() -> Material {
    Material::matte([1.0; 3])
}

/// Shows exactly this colour.
pub fn flat(colour: [f32; 3]) -> Material {
    Material { unlit: true, ..Material::matte(colour) }
}

pub fn options(flags: &str) -> Options {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        options: Options,
    }
    Flags::try_parse_from(["test"].into_iter().chain(flags.split_whitespace())).unwrap().options
}

pub fn draw(world: &World, flags: &str) -> Image {
    world.shot(&options(flags)).unwrap().image(PixelFormat::Rgba8, &mut no_progress).unwrap().image
}

fn pixels_where(image: &Image, test: impl Fn(&[u8]) -> bool) -> Vec<[f64; 2]> {
    let width = image.size().width as usize;
    let found = image.bytes().chunks(4).enumerate().filter(|(_, pixel)| test(pixel));
    found.map(|(index, _)| [(index % width) as f64 + 0.5, (index / width) as f64 + 0.5]).collect()
}

pub fn count(image: &Image, test: impl Fn(&[u8]) -> bool) -> usize {
    pixels_where(image, test).len()
}

/// The mean place of the pixels that pass.
#[track_caller]
pub fn centroid(image: &Image, test: impl Fn(&[u8]) -> bool) -> [f64; 2] {
    let points = pixels_where(image, test);
    assert!(!points.is_empty(), "no pixel passes");
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

/// For each axis, the first and the last edge of the pixels that pass.
#[track_caller]
pub fn span(image: &Image, test: impl Fn(&[u8]) -> bool) -> [[f64; 2]; 2] {
    let points = pixels_where(image, test);
    assert!(!points.is_empty(), "no pixel passes");
    [0, 1].map(|axis| {
        let along = || points.iter().map(|point| point[axis]);
        [along().fold(f64::MAX, f64::min) - 0.5, along().fold(0.0, f64::max) + 0.5]
    })
}

#[track_caller]
pub fn assert_near(found: [f64; 2], expected: [f64; 2], within: f64, case: &str) {
    assert!((0..2).all(|axis| (found[axis] - expected[axis]).abs() <= within), "{case}: {found:?}, not {expected:?}");
}

/// A PNG's width, channels and bytes, by somebody else's reader.
pub fn decode_png(file: &[u8]) -> (usize, usize, Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    (frame.width as usize, frame.color_type.samples(), bytes)
}

/// A scratch folder that holds `yard.gltf`: a crate on a floor, with a camera and a sun.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let positions = CORNERS.as_flattened().iter().map(|number| number.to_le_bytes());
        let indices = triangles().into_iter().flatten().map(u32::to_le_bytes);
        folder.write("yard.bin", positions.chain(indices).flatten().collect::<Vec<u8>>());
        folder.write_yard("yard.gltf", |_| {});
        folder
    }

    pub fn write_yard(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let down = [-0.5_f64.sqrt(), 0.0, 0.0, 0.5_f64.sqrt()];
        let mut document = json!({
            "asset": { "version": "2.0" },
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 2 }] } },
            "scenes": [{ "nodes": [0, 1, 2, 3] }],
            "nodes": [
                { "name": "floor", "mesh": 0, "scale": [4, 0.5, 4], "translation": [0, -0.5, 0] },
                { "name": "crate", "mesh": 0, "translation": [0, 1, 0] },
                { "name": "tripod", "camera": 0, "translation": [0, 2, 12] },
                { "name": "lamp", "rotation": down, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            ],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.7, "znear": 0.1, "aspectRatio": 2 } }],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3" },
                { "bufferView": 0, "byteOffset": 96, "componentType": 5125, "count": 36, "type": "SCALAR" },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": 240 }],
            "buffers": [{ "uri": "yard.bin", "byteLength": 240 }],
        });
        edit(&mut document);
        self.write(name, document.to_string());
    }

    /// The yard, with a texture of this URI.
    pub fn write_textured(&self, name: &str, uri: &str) {
        self.write_yard(name, |yard| {
            yard["images"] = json!([{ "uri": uri }]);
            yard["textures"] = json!([{ "source": 0 }]);
            yard["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
        });
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gigashot"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed in silence, and returns its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Vec<u8> {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {}", complaint(&output));
        output.stdout
    }

    /// Runs a command that must fail with this status and change nothing, and returns its message.
    #[track_caller]
    pub fn fail(&self, status: i32, arguments: &str) -> String {
        let before = self.names();
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {}", complaint(&output));
        assert_eq!(self.names(), before, "{arguments}");
        complaint(&output)
    }
}

pub fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}
