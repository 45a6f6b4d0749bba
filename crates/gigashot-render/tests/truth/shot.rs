//! Takes pictures for the tests.

use std::sync::Arc;

use gigashot_image::{PixelFormat, PixelsMut, Region, Size, Source};
use gigashot_lanes::Isa;
use gigashot_render::{Background, Environment, Renderer, Settings, Stage, ToneMap, View};
use gigashot_scene::{Lens, Scene, Sun};
use glam::{DAffine3, DMat3, DVec3};

pub struct Shot {
    pub stage: Stage,
    pub view: View,
    pub settings: Settings,
    pub isa: Isa,
}

impl Shot {
    /// In the dark, over nothing, with no tone mapping.
    pub fn new(scene: Scene, view: View) -> Self {
        let settings = Settings {
            environment: Environment::Uniform(0.0),
            tone_map: ToneMap::Linear,
            background: Background::Colour([0; 4]),
            ..Settings::default()
        };
        Self { stage: Stage::new(Arc::new(scene)), view, settings, isa: Isa::selected().unwrap() }
    }

    /// A sun under which white matte shows about the cosine.
    pub fn lit_from(mut self, toward: DVec3) -> Self {
        let irradiance = [std::f32::consts::PI; 3];
        self.settings.suns.push(Sun { name: String::new(), toward: toward.normalize().into(), irradiance });
        self
    }

    pub fn whole(&self) -> Region {
        Region { x: 0, y: 0, width: self.view.size.width, height: self.view.size.height }
    }

    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::new(&self.stage, self.view, self.settings.clone(), self.isa).unwrap()
    }

    pub fn bytes(&self, region: Region, format: PixelFormat) -> Vec<u8> {
        let pitch = region.width as usize * format.bytes();
        let mut bytes = vec![0; pitch * region.height as usize];
        self.renderer().painter().paint(region, &mut PixelsMut::new(format, bytes.chunks_mut(pitch))).unwrap();
        bytes
    }

    /// Each pixel's column, row and premultiplied linear colour.
    pub fn pixels(&self, region: Region) -> Vec<(u32, u32, [f32; 4])> {
        let colours: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&self.bytes(region, PixelFormat::LinearRgbaF32));
        (0..)
            .zip(colours)
            .map(|(at, colour)| (region.x + at % region.width, region.y + at / region.width, colour))
            .collect()
    }

    /// The ray through a point of the image. A step along it adds one to distance.
    pub fn ray(&self, x: f64, y: f64) -> (DVec3, DVec3) {
        let (camera, [width, height]) = (self.view.world_from_camera, self.sides());
        let offset = DVec3::new(2.0 * x - width, height - 2.0 * y, 0.0) / height;
        match self.view.lens {
            Lens::Perspective { y_fov, .. } => {
                (camera.translation, camera.transform_vector3(offset * libm::tan(y_fov / 2.0) - DVec3::Z))
            }
            Lens::Orthographic { half_height, .. } => (camera.transform_point3(offset * half_height), -camera.z_axis),
        }
    }

    /// Where a world point lands.
    pub fn project(&self, point: DVec3) -> [f64; 2] {
        let (point, [width, height]) = (self.view.world_from_camera.inverse().transform_point3(point), self.sides());
        let half = match self.view.lens {
            Lens::Perspective { y_fov, .. } => -point.z * libm::tan(y_fov / 2.0),
            Lens::Orthographic { half_height, .. } => half_height,
        };
        [(width + point.x / half * height) / 2.0, (height - point.y / half * height) / 2.0]
    }

    fn sides(&self) -> [f64; 2] {
        [self.view.size.width, self.view.size.height].map(f64::from)
    }
}

pub fn view(eye: DVec3, target: DVec3, lens: Lens, [width, height]: [u32; 2]) -> View {
    let back = (eye - target).normalize();
    let right = DVec3::Y.cross(back).try_normalize().unwrap_or(DVec3::X);
    let world_from_camera = DAffine3::from_mat3_translation(DMat3::from_cols(right, back.cross(right), back), eye);
    View { world_from_camera, lens, size: Size { width, height } }
}

pub const PERSPECTIVE: Lens = Lens::Perspective { y_fov: 0.8, near: 0.01, far: f64::INFINITY };

pub fn orthographic(half_height: f64) -> Lens {
    Lens::Orthographic { half_height, near: 0.0, far: f64::INFINITY }
}
