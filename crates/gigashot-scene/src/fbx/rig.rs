//! Cameras and lights. One that cannot work is a warning.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec3};
use ufbx::{Exporter, LightType, ProjectionMode};

use super::{Importer, affine, vector};
use crate::{Camera, Cone, Lamp, Lens, Up, error::Result, transform::without_scale};

impl Importer<'_> {
    pub(super) fn place_rig(&mut self) {
        let has_lights = self.shown.iter().any(|(node, _)| node.light.is_some());
        let bounds = has_lights.then(|| self.import.scene.bounds()).flatten().unwrap_or_default().map(DVec3::from);
        for (node, index) in self.shown.clone() {
            // Old files list the viewports of the program that saved them.
            if let Some(camera) = node.camera.as_deref().filter(|_| !node.element.name.starts_with("Producer ")) {
                self.add_camera(node, index, camera);
            }
            let light = node.light.as_deref().filter(|light| light.cast_light && light.intensity > 0.0);
            if let Some(Err(error)) = light.map(|light| self.add_light(node, light, bounds)) {
                self.import.warn(format!("{error}, and is left out"));
            }
        }
    }

    fn add_camera(&mut self, node: &ufbx::Node, index: usize, camera: &ufbx::Camera) {
        let (scene, mut placed) = (&mut self.import.scene, affine(&node.node_to_world));
        let scale = placed.matrix3.y_axis.length();
        if let Some(forward) = aim(node) {
            let up = if scene.up == Some(Up::Z) { DVec3::Z } else { DVec3::Y };
            let up = if forward.normalize().cross(up).length() < 1e-6 { placed.matrix3.y_axis } else { up };
            placed = DAffine3::from_mat3_translation(DMat3::from_cols(DVec3::X, up, -forward), placed.translation);
        }
        // Exporters disagree on the unit of the clipping planes, so they are set wide.
        let near = Some(camera.near_plane)
            .filter(|&near| near > 0.0)
            .unwrap_or(f64::MAX)
            .min(0.01 / scene.unit.unwrap_or(1.0));
        let lens = match camera.projection_mode {
            ProjectionMode::Perspective => {
                Lens::Perspective { y_fov: 2.0 * libm::atan(camera.field_of_view_tan.y), near, far: f64::INFINITY }
            }
            ProjectionMode::Orthographic => Lens::orthographic(camera.orthographic_size.y * scale),
        };
        let (name, aspect) = (
            camera.element.name.to_string(),
            Some(camera.aspect_ratio).filter(|aspect| aspect.is_normal() && *aspect > 0.0),
        );
        match without_scale(placed).filter(|_| lens.is_valid()) {
            Some(world_from_camera) => {
                scene.cameras.push(Camera { name, node: index, world_from_camera, lens, aspect })
            }
            None => self.import.warn(format!("camera {:?} can see nothing, and is left out", node.element.name)),
        }
    }

    /// Blender writes watts. Elsewhere 1 is the light that shows a surface's own colour, and most lamps do not fade with
    /// distance: ours do, so they are made to agree at the middle of the scene.
    fn add_light(&mut self, node: &ufbx::Node, light: &ufbx::Light, [low, high]: [DVec3; 2]) -> Result<()> {
        let (name, placed) = (node.element.name.to_string(), affine(&node.node_to_world));
        let axis = aim(node).unwrap_or(placed.matrix3 * vector(light.local_direction));
        let is_watts = matches!(self.source.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
        let shining = |factor: f64| (vector(light.color) * light.intensity * factor).as_vec3().into();
        if light.type_ == LightType::Directional {
            return self.import.scene.add_sun(name, (-axis).into(), shining(if is_watts { 1.0 } else { PI }));
        }
        let unit = self.import.scene.unit.unwrap_or(1.0);
        let distance = placed.translation.distance(low.midpoint(high)).max(low.distance(high) / 4.0);
        let factor = match is_watts {
            true => 1.0 / (if light.type_ == LightType::Area { PI } else { 4.0 * PI } * unit * unit),
            false => PI * libm::pow(distance, 2.0 - f64::from(light.decay as u32)),
        };
        let angles = match light.type_ {
            LightType::Spot => Some([light.inner_angle.min(light.outer_angle), light.outer_angle]),
            LightType::Area => Some([0.0, 180.0]),
            _ => None,
        };
        let half = |degrees: f64| degrees.to_radians() / 2.0;
        let cone = angles.map(|[inner, outer]| Cone { axis: axis.into(), inner: half(inner), outer: half(outer) });
        let position = placed.translation.into();
        self.import.scene.add_lamp(Lamp { name, position, intensity: shining(factor), range: f64::INFINITY, cone })
    }
}

/// The way to the node that this one looks at, if there is one.
fn aim(node: &ufbx::Node) -> Option<DVec3> {
    let link = node.element.connections_dst.iter().find(|link| link.dst_prop == "LookAtProperty")?;
    let target = ufbx::as_node(&link.src)?;
    Some(affine(&target.node_to_world).translation - affine(&node.node_to_world).translation)
        .filter(|way| way.length() > 0.0)
}
