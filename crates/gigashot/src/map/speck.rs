//! Notices a sky box or a stray vertex that makes the level a speck on its own map.

use gigashot_scene::Scene;
use glam::{DVec2, DVec3, Vec3};

use crate::{framing::Bounds, options::Up, subject::Subject};

/// A level is a speck if the frame is this many times as wide.
const SPECK: f64 = 8.0;
/// About this many vertices stand for the level.
const SAMPLED: usize = 4096;

/// A warning that names the node which reaches farthest, if the level is a speck.
pub(super) fn warning(subject: &Subject, up: Up) -> Option<String> {
    let ground = |point: DVec3| DVec2::new(point.x, point[up.ground_axis()]);
    let scene = subject.scene();
    let boxes: Vec<_> = (0..scene.instances().len()).map(|index| subject.hull().placed(index)).collect();
    let width = |bounds: &Bounds| (ground(bounds.max) - ground(bounds.min)).max_element();
    let whole = width(&boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union));
    // A backdrop may have more vertices than the level, so the level is also taken to be all that is not vast.
    let small = boxes.iter().copied().filter(|bounds| width(bounds) < whole / 2.0).fold(Bounds::EMPTY, Bounds::union);
    let core = [bulk(scene), small].into_iter().find(|core| width(core) > 0.0 && SPECK * width(core) < whole)?;
    let reach = |bounds: &Bounds| ground((bounds.max - core.centre()).max(core.centre() - bounds.min)).max_element();
    let (farthest, _) = boxes.iter().enumerate().max_by(|a, b| reach(a.1).total_cmp(&reach(b.1)))?;
    let node = scene.instances()[farthest].node;
    let named = std::iter::successors(Some(&scene.nodes()[node]), |node| Some(&scene.nodes()[node.parent?]));
    let name = named.map(|node| node.name.clone()).find(|name| !name.is_empty());
    let culprit = name.map_or(format!("the unnamed node {node}"), |name| format!("node `{name}`"));
    let ([a0, b0], [a1, b1]) = (ground(core.min).floor().into(), ground(core.max).ceil().into());
    Some(format!(
        "{}: the level is a speck, 1/{:.0} of the map's width, because {culprit} reaches far beyond it; \
         --exclude that, or give --bounds {a0},{b0},{a1},{b1}",
        subject.name(),
        whole / width(&core),
    ))
}

/// The box around the vertices that are not far from where most are.
fn bulk(scene: &Scene) -> Bounds {
    let corners = 3 * scene.triangle_count() + 2 * scene.line_count() + scene.point_count();
    let (mut points, mut next, stride) = (Vec::new(), 0, (corners as usize / SAMPLED) | 1);
    for instance in scene.instances() {
        let mesh = &scene.meshes()[instance.mesh];
        while let Some(corner) = mesh.corners(next..next + 1).next() {
            points.push(instance.world_from_mesh.transform_point3(Vec3::from(corner).as_dvec3()));
            next += stride;
        }
        next -= mesh.corner_count();
    }
    let quantile = |share: f64, of: &dyn Fn(&DVec3) -> f64| {
        let mut values: Vec<_> = points.iter().map(of).collect();
        *values.select_nth_unstable_by((share * points.len() as f64) as usize, f64::total_cmp).1
    };
    let middle = DVec3::from([0, 1, 2].map(|axis| quantile(0.5, &|point| point[axis])));
    let radius = 3.0 * quantile(0.75, &|point| point.distance(middle));
    let near = points.iter().filter(|point| point.distance(middle) <= radius);
    near.fold(Bounds::EMPTY, |all, &point| all.union(Bounds { min: point, max: point }))
}
