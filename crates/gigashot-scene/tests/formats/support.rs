use std::{fs, path::Path};

use gigashot_scene::{Error, Material, Mesh, Scene, Texture};
use glam::{DVec3, Vec3};

pub const TEXTURED: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n";

pub fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Scene, Error> {
    Scene::from_memory(name, bytes.as_ref(), &Default::default())
}

pub fn write(root: &Path, files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
}

/// Opens the first of these files.
pub fn open_files(files: &[(&str, &[u8])]) -> Scene {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), files);
    Scene::open(root.path().join(files[0].0)).unwrap()
}

/// What `value` makes of each corner of everything placed.
pub fn at_corners<T>(scene: &Scene, value: impl Fn(&Mesh, usize, DVec3) -> T) -> Vec<T> {
    let mut values = Vec::new();
    for instance in scene.instances() {
        let mesh = &scene.meshes()[instance.mesh];
        for corner in 0..mesh.corner_count() {
            let vertex = mesh.indices().map_or(corner, |indices| indices[corner] as usize);
            let place = instance.world_from_mesh.transform_point3(Vec3::from(mesh.positions[vertex]).as_dvec3());
            values.push(value(mesh, vertex, place));
        }
    }
    values
}

pub fn corners(scene: &Scene) -> Vec<[f64; 3]> {
    at_corners(scene, |_, _, place| place.into())
}

pub fn uvs(scene: &Scene) -> Vec<[f32; 2]> {
    at_corners(scene, |mesh, vertex, _| mesh.uvs[0].as_ref().map_or([0.0; 2], |uvs| uvs[vertex]))
}

pub fn colours(scene: &Scene) -> Vec<[u8; 4]> {
    at_corners(scene, |mesh, vertex, _| mesh.srgb_colours.as_ref().map_or([255; 4], |colours| colours[vertex]))
}

/// Each triangle's normal times its area.
pub fn areas(scene: &Scene) -> Vec<DVec3> {
    let places = at_corners(scene, |_, _, place| place);
    places.as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

pub fn material(scene: &Scene, instance: usize) -> &Material {
    &scene.materials()[scene.meshes()[scene.instances()[instance].mesh].material]
}

pub fn texels(scene: &Scene, map: Option<Texture>) -> Vec<[u8; 4]> {
    let image = &scene.images()[map.unwrap_or_else(|| panic!("no map: {:?}", scene.warnings())).image];
    let mut pixels = vec![[0; 4]; image.size().iter().product::<u32>() as usize];
    image.decode_into(pixels.as_flattened_mut()).unwrap();
    pixels
}

/// One row of pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, pixels.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    file
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error about {words:?}")).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The same text as other systems and editors save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n  "),
        text.replace(' ', "\t "),
        text.replace('.', ","),
        text.to_uppercase(),
        text.trim_end().into(),
        format!("\u{feff}{text}"),
        format!("{text}\x1a"),
    ];
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}
