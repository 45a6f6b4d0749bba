//! Cameras and lights.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use super::{Importer, schema};
use crate::{Camera, Cone, Lamp, Lens, error::Result, transform::without_scale};

impl Importer<'_> {
    /// Adds the camera and the light of the scene's node `node`. One that cannot work is a warning.
    pub(super) fn place_rig(&mut self, node: usize, source: &schema::Node) -> Result<()> {
        let placed = self.scene.nodes[node].world_from_node;
        if let Some(index) = source.camera {
            let camera = index.of("camera", &self.document.cameras)?;
            match lens(camera).filter(|(lens, _)| lens.is_valid()).zip(without_scale(placed)) {
                Some(((lens, aspect), world_from_camera)) => {
                    let aspect = aspect.filter(|aspect| aspect.is_finite() && *aspect > 0.0);
                    self.scene.cameras.push(Camera {
                        name: camera.name.clone(),
                        node,
                        world_from_camera,
                        lens,
                        aspect,
                    });
                }
                None => self.scene.warnings.push(format!("camera {} can see nothing, and is left out", index.0)),
            }
        }
        let Some(held) = &source.extensions.punctual else { return Ok(()) };
        let light = held.light.of("light", &self.document.extensions.punctual.lights)?;
        let intensity = light.color.unwrap_or([1.0; 3]).map(|channel| channel * light.intensity.unwrap_or(1.0));
        let lamp = |cone| Lamp {
            name: light.name.clone(),
            position: placed.translation.into(),
            intensity,
            // Some exporters write 0 for no limit.
            range: light.range.filter(|&range| range > 0.0).unwrap_or(f64::INFINITY),
            cone,
        };
        let added = match light.r#type.as_str() {
            "directional" => self.scene.add_sun(&light.name, placed.matrix3.z_axis.into(), intensity),
            "point" => self.scene.add_lamp(lamp(None)),
            "spot" => {
                let outer = light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, FRAC_PI_2);
                let inner = light.spot.inner_cone_angle.clamp(0.0, outer);
                self.scene.add_lamp(lamp(Some(Cone { axis: (-placed.matrix3.z_axis).into(), inner, outer })))
            }
            kind => {
                self.unsupported(&format!("{} lights", kind.escape_debug()));
                Ok(())
            }
        };
        self.scene.warnings.extend(added.err().map(|error| format!("{error}, and is left out")));
        Ok(())
    }
}

/// The projection, and width over height.
fn lens(camera: &schema::Camera) -> Option<(Lens, Option<f64>)> {
    if let Some(schema::Perspective { yfov, znear, zfar, aspect_ratio }) = camera.perspective {
        return Some((
            Lens::Perspective { y_fov: yfov, near: znear, far: zfar.unwrap_or(f64::INFINITY) },
            aspect_ratio,
        ));
    }
    let schema::Orthographic { xmag, ymag, znear, zfar } = *camera.orthographic.as_ref()?;
    Some((Lens::Orthographic { half_height: ymag.abs(), near: znear, far: zfar }, Some((xmag / ymag).abs())))
}
