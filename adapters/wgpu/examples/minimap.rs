//! Bakes the demo city's map at load time, straight into a texture, and shows it magnified around a moving player.

#[path = "common/gpu.rs"]
#[expect(dead_code, reason = "it always has a window")]
mod gpu;
#[path = "common/window.rs"]
#[expect(dead_code, reason = "its frames need no device")]
mod window;

use std::time::Instant;

use gigashot::map::MapInfo;
use gigashot::{MapOptions, World, no_progress};
use gigashot_wgpu::surface::{F, PackedFormat, PixelFunction, Simd, Size, Surface};
use gigashot_wgpu::{Filter, QuadStyle, SurfaceQuad, TargetOptions};
use gpu::{Failure, Gpu};
use window::{Example, Frame, KeyCode};

const TEXTURE: Size = Size { width: 1024, height: 1024 };
const MARKER: Size = Size { width: 32, height: 32 };

/// A red dot in a white ring.
struct Marker;

impl PixelFunction for Marker {
    const HAS_ALPHA: bool = true;

    #[inline(always)]
    fn colour<S: Simd>(&self, u: F<S>, v: F<S>) -> [F<S>; 4] {
        let pixels_out = ((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)).sqrt() * MARKER.width as f32;
        [F::splat(u.simd(), 1.0), pixels_out - 9.0, pixels_out - 9.0, -pixels_out + 14.0]
    }
}

struct Minimap {
    info: MapInfo,
    map: SurfaceQuad,
    marker: SurfaceQuad,
    filter: Filter,
    /// Window pixels across a map pixel.
    zoom: f32,
    seconds: f64,
}

impl Minimap {
    fn load(Gpu { device, queue }: &Gpu) -> Result<Self, Failure> {
        let (start, world) = (Instant::now(), World::open(["demo:city"])?);
        let mut options = MapOptions { size: Some(TEXTURE.width.to_string().parse()?), ..Default::default() };
        options.look.background = Some("#202830".parse()?);
        let city = world.map(&options)?;
        let mut memory = vec![0; 2 * TEXTURE.area() as usize];
        let surface = Surface::new(&mut memory, 2 * TEXTURE.width as usize, TEXTURE, PackedFormat::R5G6B5)?;
        let mut surface = surface.corner(city.size())?;
        for warning in city.fill(0, &mut surface, &mut no_progress)? {
            eprintln!("warning: {warning}");
        }
        println!("baked {} in {:.2} s", city.size(), start.elapsed().as_secs_f64());
        let [mut map, mut marker] = [(); 2].map(|()| SurfaceQuad::new(device, Self::TARGET));
        map.upload(queue, &surface)?;

        let mut surface = Surface::new(&mut memory, 2 * MARKER.width as usize, MARKER, PackedFormat::A4R4G4B4)?;
        surface.draw(&Marker)?;
        marker.upload(queue, &surface)?;
        Ok(Self { info: city.info(), map, marker, filter: Filter::Bilinear, zoom: 3.0, seconds: 0.0 })
    }

    /// In the world, on a figure of eight.
    fn player(&self) -> [f64; 3] {
        [240.0 * libm::sin(self.seconds * 0.08), 2.0, 140.0 * libm::sin(self.seconds * 0.16) - 60.0]
    }
}

impl Example for Minimap {
    const TARGET: TargetOptions =
        TargetOptions { format: wgpu::TextureFormat::Rgba8UnormSrgb, samples: 1, depth: None };

    fn draw(&mut self, frame: Frame<'_>) -> Result<wgpu::TextureView, Failure> {
        self.seconds += frame.seconds;
        let screen = frame.target.size();
        // The part of a picture that fills the screen when its pixel `centre` is in the middle.
        let around = |centre: [f32; 2], width: u32, height: u32, zoom: f32| {
            let span = [screen.width as f32 / zoom / width as f32, screen.height as f32 / zoom / height as f32];
            [centre[0] / width as f32 - span[0] / 2.0, centre[1] / height as f32 - span[1] / 2.0, span[0], span[1]]
        };
        let player = self.info.to_pixel(self.player()).map(|at| at as f32);
        let mut pass = frame.target.begin_pass(frame.encoder, wgpu::Color::BLACK, 1.0);
        let window = around(player, self.info.width, self.info.height, self.zoom);
        self.map.draw(&mut pass, &QuadStyle { filter: self.filter, window, ..Default::default() });
        let window = around([MARKER.width as f32 / 2.0; 2], MARKER.width, MARKER.height, 1.0);
        self.marker.draw(&mut pass, &QuadStyle { window, ..Default::default() });
        Ok(frame.target.colour.clone())
    }

    fn press(&mut self, _: &Gpu, key: KeyCode, _: Size) -> Result<(), Failure> {
        match key {
            KeyCode::KeyB => self.filter = if self.filter == Filter::Point { Filter::Bilinear } else { Filter::Point },
            KeyCode::ArrowUp => self.zoom = (self.zoom + 1.0).min(16.0),
            KeyCode::ArrowDown => self.zoom = (self.zoom - 1.0).max(3.0),
            _ => {}
        }
        Ok(())
    }

    fn title(&self) -> String {
        let [x, _, z] = self.player();
        format!("minimap: player at {x:.0}, {z:.0}  [B] {:?}  [Up, Down] zoom {}", self.filter, self.zoom)
    }
}

fn main() -> Result<(), Failure> {
    window::show(Minimap::load)
}
