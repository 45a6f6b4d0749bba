//! A small glTF writer.

use gigashot_scene::{Error, Loading, Scene};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node that holds one triangle, whose positions are accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "buffers": [{}], "bufferViews": [], "accessors": [],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.accessor(&TRIANGLE, FLOAT, "VEC3");
        gltf
    }

    /// A triangle whose colour comes from this image.
    pub fn textured(image: Value) -> Self {
        let mut gltf = Self::triangle();
        gltf.json["images"] = json!([image]);
        gltf.json["textures"] = json!([{"source": 0}]);
        gltf.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        gltf.primitive()["material"] = json!(0);
        gltf
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, items: &[T]) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytemuck::cast_slice(items));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": size_of_val(items)}))
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(items);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": items.len()}),
        )
    }

    pub fn attribute<T: bytemuck::Pod>(&mut self, name: &str, items: &[T], component: u32, kind: &str) -> usize {
        let accessor = self.accessor(items, component, kind);
        self.primitive()["attributes"][name] = json!(accessor);
        accessor
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |n: usize| (n as u32).to_le_bytes();
        let total = word(28 + text.len() + self.binary.len());
        [
            b"glTF",
            &word(2)[..],
            &total,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    pub fn open(&self) -> Result<Scene, Error> {
        Scene::from_gltf(self.glb())
    }

    /// Opens it with options as a settings file gives them.
    pub fn open_with(&self, loading: Value) -> Result<Scene, Error> {
        Scene::from_gltf_with(self.glb(), &serde_json::from_value::<Loading>(loading).unwrap())
    }
}

/// The corners of every placed triangle, in the world.
pub fn corners(scene: &Scene) -> Vec<DVec3> {
    let placed = scene.instances().iter().flat_map(|instance| {
        let mesh = &scene.meshes()[instance.mesh];
        let local = mesh.triangles.as_flattened().iter().map(|&index| Vec3::from(mesh.positions[index as usize]));
        local.map(|point| instance.world_from_mesh.transform_point3(point.as_dvec3()))
    });
    placed.collect()
}

#[track_caller]
pub fn assert_corners(scene: &Scene, expected: &[[f64; 3]]) {
    let found = corners(scene);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(|(a, &b)| a.distance(b.into()) < 1e-5);
    assert!(agree, "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error about {words:?}")).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

pub fn png(width: u32, colour: png::ColorType, depth: png::BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(vec![10, 20, 30, 40, 50, 60]);
        encoder.set_trns(vec![7]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

pub fn dot() -> Vec<u8> {
    png(1, png::ColorType::Rgb, png::BitDepth::Eight, &[1, 2, 3])
}

/// Copies of a file, each cut short or with a few bytes changed from `start` on.
pub fn damaged(file: &[u8], start: usize, rounds: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..rounds).map(move |round| {
        let mut copy = file.to_vec();
        for _ in 0..=round % 3 {
            let (at, any) = (random.usize(start..file.len()), random.u8(..));
            copy[at] = random.choice([0, 0xff, any, any, copy[at] ^ 1 << (any % 8)]).unwrap();
        }
        copy.truncate(if round % 50 == 0 { random.usize(..file.len()) } else { file.len() });
        copy
    })
}
