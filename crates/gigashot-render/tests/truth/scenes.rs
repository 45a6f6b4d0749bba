//! Small scenes for the tests.

use fastrand::Rng;
use gigashot_scene::{Material, Mesh, Scene};
use glam::{DAffine3, DQuat, DVec3, Vec3};

pub fn add(scene: &mut Scene, mut mesh: Mesh, material: Material, transform: DAffine3) {
    mesh.material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh(mesh).unwrap();
    scene.place("", mesh, transform).unwrap();
}

pub fn only(mesh: Mesh, material: Material) -> Scene {
    let mut scene = Scene::default();
    add(&mut scene, mesh, material, DAffine3::IDENTITY);
    scene
}

pub fn white() -> Material {
    Material { double_sided: true, ..Material::matte([1.0; 3]) }
}

pub fn unlit([red, green, blue]: [f32; 3]) -> Material {
    Material { unlit: true, base_colour: [red, green, blue, 1.0], ..Material::default() }
}

/// A surface over (u, v) in the unit square, with those as its UVs. Its front is where v x u points.
pub fn sheet(steps: u32, mut place: impl FnMut(f32, f32) -> Vec3) -> Mesh {
    let uvs: Vec<_> = (0..(steps + 1).pow(2))
        .map(|at| [at % (steps + 1), at / (steps + 1)].map(|step| step as f32 / steps as f32))
        .collect();
    let positions: Vec<_> = uvs.iter().map(|&[u, v]| place(u, v).to_array()).collect();
    let corners = (0..steps * steps).map(|cell| cell + cell / steps);
    let triangles: Vec<_> =
        corners.flat_map(|a| [[a, a + steps + 1, a + 1], [a + 1, a + steps + 1, a + steps + 2]]).collect();
    Mesh { uvs: [Some(uvs.into()), None], ..Mesh::new(positions, triangles, 0) }
}

/// A square from -half to half on X and Z, facing up.
pub fn floor(half: f32, height: f32) -> Mesh {
    sheet(1, |u, v| Vec3::new((2.0 * u - 1.0) * half, height, (2.0 * v - 1.0) * half))
}

/// A smooth unit sphere.
pub fn sphere(steps: u32) -> Mesh {
    let mut mesh = sheet(steps, |u, v| {
        let (around, down) = (-std::f32::consts::TAU * u.fract(), std::f32::consts::PI * v);
        let radius = libm::sinf(down).max(0.0);
        Vec3::new(radius * libm::cosf(around), libm::cosf(down), radius * libm::sinf(around))
    });
    mesh.normals = Some(mesh.positions.clone());
    mesh
}

/// A cube from -1 to 1, facing out.
pub fn cube() -> Mesh {
    let positions: Vec<_> = (0..8).map(|at| [1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 })).collect();
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new(positions, faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect::<Vec<_>>(), 0)
}

pub fn random_point(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Turned, stretched, sometimes mirrored, and moved by up to one.
pub fn random_transform(rng: &mut Rng) -> DAffine3 {
    let scale = random_point(rng).map(|side| side.signum() * 0.4 + side * 0.6);
    DAffine3::from_scale_rotation_translation(
        scale,
        DQuat::from_scaled_axis(3.0 * random_point(rng)),
        random_point(rng),
    )
}

/// Loose triangles of all sizes around the origin.
pub fn soup(rng: &mut Rng, triangles: u32, largest: f64) -> Mesh {
    let positions = (0..triangles).flat_map(|_| {
        let (centre, size) = (random_point(rng), largest * rng.f64() * rng.f64());
        [(); 3].map(|()| (centre + size * random_point(rng)).as_vec3().to_array())
    });
    Mesh::new(
        positions.collect::<Vec<_>>(),
        (0..triangles).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect::<Vec<_>>(),
        0,
    )
}
