//! Whether there is anything to see. Each search ends at the first triangle of an ordinary scene.

use gigashot_render::View;
use gigashot_scene::{Lens, Mesh, Scene};
use glam::{DMat3, DVec3, Vec3};

use super::hull::Hull;

/// Searches that multiply instances by triangles stop after this many.
const SEARCHED: usize = 1 << 20;

/// Whether any line or point is placed, or any triangle with an area.
pub(crate) fn has_surface(scene: &Scene) -> bool {
    let mut seen = vec![false; scene.meshes().len()];
    has_marks(scene)
        || (scene.instances().iter())
            .filter(|instance| {
                // Scaled to a point or a line, a mesh has no area left.
                let DMat3 { x_axis: x, y_axis: y, z_axis: z } = instance.world_from_mesh.matrix3;
                [x.cross(y), y.cross(z), z.cross(x)] != [DVec3::ZERO; 3]
            })
            .filter(|instance| !std::mem::replace(&mut seen[instance.mesh], true))
            .any(|instance| normals(&scene.meshes()[instance.mesh]).any(|normal| normal != DVec3::ZERO))
}

/// Whether a distant camera in this direction would see only the backs of single-sided faces.
pub(super) fn faces_away(scene: &Scene, direction: DVec3) -> bool {
    let mut facing = scene.instances().iter().flat_map(|instance| {
        let mesh = &scene.meshes()[instance.mesh];
        let local = instance.world_from_mesh.matrix3.inverse() * direction;
        let double_sided = scene.materials()[mesh.material].double_sided;
        normals(mesh).map(move |normal| double_sided || normal.dot(local) > 0.0 || !local.is_finite())
    });
    !has_marks(scene) && !facing.by_ref().take(SEARCHED).any(|faces| faces) && facing.next().is_none()
}

/// Whether the whole scene lies beyond one of the planes that bound the view. `hull` is seldom asked for.
pub(super) fn is_out_of_view<'a>(scene: &Scene, view: &View, hull: impl Fn() -> &'a Hull) -> bool {
    let aspect = f64::from(view.size.width) / f64::from(view.size.height);
    let (slope, half_height, near, far) = match view.lens {
        Lens::Perspective { y_fov, near, far } => (libm::tan(y_fov / 2.0), 0.0, near, far),
        Lens::Orthographic { half_height, near, far } => (0.0, half_height, near, far),
    };
    let sides = [1.0, -1.0].into_iter().flat_map(|sign| {
        [(DVec3::new(sign, 0.0, -slope * aspect), -half_height * aspect), (DVec3::new(0.0, sign, -slope), -half_height)]
    });
    let eye = view.world_from_camera.translation;
    sides.chain([(DVec3::NEG_Z, near), (DVec3::Z, -far)]).any(|(inward, least)| {
        let inward = view.world_from_camera.matrix3 * inward;
        let mut samples = scene.instances().iter().flat_map(|instance| {
            let positions = &scene.meshes()[instance.mesh].positions;
            (positions.iter().step_by(positions.len() / 64 + 1))
                .map(|&position| instance.world_from_mesh.transform_point3(Vec3::from(position).as_dvec3()))
        });
        !samples.any(|point| inward.dot(point - eye) >= least) && hull().reach(inward, eye).0 < least
    })
}

fn has_marks(scene: &Scene) -> bool {
    let is_marks = |mesh: &Mesh| mesh.marks.is_some();
    scene.meshes().iter().any(is_marks)
        && scene.instances().iter().any(|instance| is_marks(&scene.meshes()[instance.mesh]))
}

fn normals(mesh: &Mesh) -> impl Iterator<Item = DVec3> {
    mesh.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]).as_dvec3());
        (b - a).cross(c - a)
    })
}
