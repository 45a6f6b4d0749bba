//! Generated tangents.

use gigashot_scene::{Material, Mesh, Scene, Tangents};
use glam::{Vec3, Vec4};
use serde_json::json;

use crate::support::*;

/// For each corner.
fn generated(mesh: &Mesh) -> Vec<Vec4> {
    let mut brushed = Material::default();
    brushed.layers.get_or_insert_default().anisotropy = 1.0.into();
    let tangents = Tangents::generate(&Mesh { tangents: None, ..mesh.clone() }, &brushed).unwrap();
    (0..mesh.triangles.len()).flat_map(|triangle| tangents.at(triangle)).map(Vec4::from).collect()
}

fn given(mesh: &Mesh) -> impl Iterator<Item = Vec4> {
    mesh.triangles.as_flattened().iter().map(|&vertex| mesh.tangents.as_ref().unwrap()[vertex as usize].into())
}

/// A bumpy sheet whose UVs are uneven, and mirrored about its middle.
fn sheet() -> Mesh {
    const SIDE: u32 = 201;
    let mut random = fastrand::Rng::with_seed(3);
    let (mut positions, mut normals, mut uvs, mut triangles) = (vec![], vec![], vec![], vec![]);
    for at in 0..SIDE * SIDE {
        let ([x, y], mut noise) = ([at % SIDE, at / SIDE].map(|n| n as f32), || random.f32() * 0.3);
        positions.push([x + noise(), y + noise(), noise()]);
        normals.push(Vec3::new(noise(), noise(), 1.0).normalize().to_array());
        uvs.push([(x - 100.0).abs() + noise(), -y + noise()]);
        if x > 0.0 && y > 0.0 {
            triangles.extend([[at - SIDE - 1, at - SIDE, at], [at - SIDE - 1, at, at - 1]]);
        }
    }
    Mesh { normals: Some(normals.into()), uvs: [Some(uvs.into()), None], ..Mesh::new(positions, triangles, 0) }
}

#[test]
fn they_agree_with_meshoptimizers_mikktspace_across_a_mirror() {
    let mesh = sheet();
    let upward = Vec::from_iter(mesh.uvs[0].as_ref().unwrap().iter().map(|&[u, v]| [u, -v]));
    let (normals, options) = (mesh.normals.as_ref().unwrap(), meshopt::TangentOptions::Compatible);
    let theirs = meshopt::generate_tangents(mesh.indices(), &mesh.positions, normals, &upward, options);
    assert_eq!(theirs.len(), mesh.corner_count());
    assert!(generated(&mesh).iter().zip(theirs).all(|(ours, theirs)| ours.distance(theirs.into()) < 1e-3));
}

#[test]
fn neither_indexing_nor_spare_vertices_nor_threads_change_them() {
    fn spread<T: Copy + Send + Sync + 'static>(values: &[T], mesh: &Mesh) -> gigashot_scene::Array<T> {
        Vec::from_iter(mesh.indices().unwrap().iter().flat_map(|&at| [values[at as usize], values[0]])).into()
    }
    let mesh = sheet();
    let triangles = Vec::from_iter((0..mesh.triangles.len() as u32).map(|at| [0, 2, 4].map(|corner| 6 * at + corner)));
    let soup = Mesh {
        normals: Some(spread(mesh.normals.as_ref().unwrap(), &mesh)),
        uvs: [Some(spread(mesh.uvs[0].as_ref().unwrap(), &mesh)), None],
        ..Mesh::new(spread(&mesh.positions, &mesh), triangles, 0)
    };
    let on = |threads, mesh: &Mesh| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| generated(mesh))
    };
    assert!(on(1, &soup) == on(5, &soup));
    assert!(on(2, &soup).iter().zip(on(2, &mesh)).all(|(a, b)| a.distance(b) < 1e-5));
}

#[test]
fn they_agree_with_an_exporters() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    let scene = Scene::open(corpus.join("gltf/FlightHelmet/FlightHelmet.gltf")).unwrap();
    let pairs = scene.meshes().iter().flat_map(|mesh| given(mesh).zip(generated(mesh)));
    let close = Vec::from_iter(pairs.map(|(theirs, ours)| theirs.distance(ours) < 0.1));
    let share = close.iter().filter(|&&close| close).count() as f64 / close.len() as f64;
    assert!(share > 0.95, "{share}");
}

#[test]
fn a_file_gets_them_where_its_material_needs_them() {
    let tangent = |material: serde_json::Value, uvs: [[f32; 2]; 3]| {
        let mut gltf = Gltf::textured(json!({"bufferView": 1}));
        gltf.view(&dot());
        gltf.attribute("NORMAL", &[[0.0_f32, 0.0, 1.0]; 3], FLOAT, "VEC3");
        gltf.attribute("TEXCOORD_0", &uvs, FLOAT, "VEC2");
        gltf.json["materials"][0] = material;
        let scene = gltf.open().unwrap();
        Tangents::generate(&scene.meshes()[0], &scene.materials()[0]).map(|tangents| tangents.at(0)[0])
    };
    let upright = [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]];
    assert_eq!(tangent(json!({"emissiveTexture": {"index": 0}}), upright), None);
    assert_eq!(tangent(json!({"normalTexture": {"index": 0}}), upright), Some([1.0, 0.0, 0.0, 1.0]));
    let brushed = json!({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}});
    assert_eq!(tangent(brushed.clone(), upright), Some([1.0, 0.0, 0.0, 1.0]));
    let flipped = json!({"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [-2, 1]}}}});
    assert_eq!(tangent(flipped, upright), Some([-1.0, 0.0, 0.0, -1.0]));
    let [x, y, z, _] = tangent(brushed, [[0.5; 2]; 3]).unwrap();
    assert_eq!([x * x + y * y, z], [1.0, 0.0]);
}
