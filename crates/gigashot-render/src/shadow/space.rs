//! The light's space for one bin.

use glam::{DAffine3, DMat3, DVec3};

use crate::{geometry::Form, job::Bin};

/// The third axis points at the light. The origin is on the bin's nearest lit surface and the unit is a pixel there,
/// so that `f32` is most precise where pixels are smallest.
pub struct LightSpace {
    /// From the eye.
    pub origin: DVec3,
    pub rotation: DMat3,
    pub from_world: DAffine3,
    /// Units of this space in one of the world.
    pub scale: f64,
}

impl LightSpace {
    /// `None` if nothing in the bin takes light.
    pub fn new(bin: Bin<'_, '_>, toward: DVec3) -> Option<Self> {
        let lit = bin.fragments.surfaces.iter().filter(|surface| surface.normals.is_some());
        let nearest = lit.min_by(|a, b| a.anchored.w.total_cmp(&b.anchored.w))?;
        let origin =
            bin.visibility.drawn[nearest.drawn].placed.transform.transform_point3(nearest.anchored.position()[0]);
        let rotation = bin.job.settings.axes_towards(toward).transpose();
        let scale = 1.0 / (bin.job.projection.pixel_size * nearest.anchored.w);
        let from_world = DAffine3::from_mat3_translation(rotation * scale, -(rotation * origin) * scale);
        Some(Self { origin, rotation, from_world, scale })
    }

    /// The three coordinates, of points in the space that `to_world` starts from.
    #[inline(always)]
    pub fn axes(&self, to_world: &DAffine3) -> [Form; 3] {
        let transform = self.from_world * *to_world;
        each!(axis in 3 => Form::coordinate(&transform, axis))
    }
}
