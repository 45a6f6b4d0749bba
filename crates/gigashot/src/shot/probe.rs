//! What a person who frames a shot needs to know of it.

use std::sync::Arc;

use gigashot_image::{Image, OutputOptions, PixelFormat, Region, no_progress};
use gigashot_render::{Pass, Settings};
use gigashot_scene::Lens;
use glam::DVec3;

use super::Shot;
use crate::{Error, Options, compass::Compass, framing::ByHand, subject::Subject};

impl Shot<'_> {
    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn subject(&self) -> &Arc<Subject> {
        &self.subject
    }

    /// The scene's axes, and its least and greatest height.
    pub(crate) fn ground(&self) -> (Compass, [f64; 2]) {
        let compass = self.subject.compass(self.options.camera.up);
        (compass, self.subject.heights(compass.up))
    }

    pub(crate) fn by_hand(&self) -> ByHand {
        ByHand::new(&self.subject, &self.options.camera, &self.framing)
    }

    /// The length that a pixel covers where the camera aims.
    pub(crate) fn pixel_at_focus(&self) -> f64 {
        self.by_hand().span() / f64::from(self.size().height)
    }

    /// The point of the scene that shows at a place in the picture, from 0 to 1 across and down.
    pub(crate) fn point_at(&self, place: [f64; 2]) -> Result<Option<DVec3>, Error> {
        let (view, size) = (self.framing.view, self.size());
        let sides = [size.width, size.height];
        let [x, y] = [0, 1].map(|axis| ((place[axis] * f64::from(sides[axis])) as u32).min(sides[axis] - 1));
        let settings = Settings { pass: Pass::Depth { range: [0.0, 1.0] }, ..self.settings(false)? };
        let options = OutputOptions { region: Some(Region { x, y, width: 1, height: 1 }), ..OutputOptions::default() };
        let (renderer, _) = self.subject.renderer(view, settings, &self.options.output)?;
        let pixel = Image::paint(&renderer, PixelFormat::LinearRgbaF32, &options, &mut no_progress)?;
        let [depth, .., alpha]: [f32; 4] = bytemuck::pod_read_unaligned(pixel.bytes());
        let distance = f64::from(depth);
        let half_height = match view.lens {
            Lens::Perspective { y_fov, .. } => distance * libm::tan(y_fov / 2.0),
            Lens::Orthographic { half_height, .. } => half_height,
        };
        let offset =
            |at: u32, side: u32| (f64::from(2 * at + 1) - f64::from(side)) / f64::from(size.height) * half_height;
        let point = DVec3::new(offset(x, size.width), -offset(y, size.height), -distance);
        Ok((alpha > 0.0).then(|| view.world_from_camera.transform_point3(point)))
    }
}
