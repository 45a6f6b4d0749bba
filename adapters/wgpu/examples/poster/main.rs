//! A window with a 3D scene and a HUD. P saves it as a poster, showing each tile as it is drawn; Escape cancels.

#[path = "../common/gpu.rs"]
mod gpu;
mod scene;
#[path = "../common/window.rs"]
mod window;

use std::path::PathBuf;

use clap::Parser;
use gigashot_wgpu::capture::{Capture, CaptureOptions, ClipY, ImageSize, OutputOptions, Report, Size, Tile};
use gigashot_wgpu::{GpuCapture, TargetOptions};
use gpu::{Failure, Gpu};
use scene::Scene;
use window::{Example, Frame, KeyCode};

#[derive(Parser)]
struct Arguments {
    /// Save at once, with no window
    #[arg(long)]
    headless: bool,
    /// WIDTHxHEIGHT, or the longer side
    #[arg(long, default_value = "32768")]
    size: ImageSize,
    #[arg(short, long, default_value = "poster.png")]
    output: PathBuf,
}

struct Poster {
    arguments: Arguments,
    scene: Scene,
    saving: Option<GpuCapture>,
}

impl Poster {
    fn new(gpu: &Gpu, arguments: Arguments) -> Self {
        Self { arguments, scene: Scene::new(gpu, Self::TARGET), saving: None }
    }

    fn start(&self, gpu: &Gpu, window: Size) -> Result<GpuCapture, Failure> {
        let mut output = OutputOptions::default();
        let size = self.arguments.size.resolve(f64::from(window.width) / f64::from(window.height), &mut output)?;
        let capture = Capture::start(&self.arguments.output, size, &CaptureOptions { output, ..Default::default() })?;
        Ok(GpuCapture::new(&gpu.device, &gpu.queue, capture, Self::TARGET)?)
    }

    fn announce(&self, report: Report) {
        println!("saved {} from {} tiles", self.arguments.output.display(), report.tiles);
        if let Some(warning) = report.seams.and_then(|seams| seams.warning()) {
            eprintln!("warning: {warning}");
        }
    }

    /// Draws one more tile and returns it, unless nothing is being saved any more.
    fn save_more(&mut self, gpu: &Gpu) -> Result<Option<wgpu::TextureView>, Failure> {
        let Some(mut saving) = self.saving.take() else { return Ok(None) };
        let drawn = saving.step(|tile, target, encoder| {
            self.scene.draw(gpu, tile, target, encoder);
            Ok(())
        })?;
        if drawn.is_none() {
            self.announce(saving.finish()?);
            return Ok(None);
        }
        Ok(Some(self.saving.insert(saving).target().colour.clone()))
    }
}

impl Example for Poster {
    const TARGET: TargetOptions = TargetOptions {
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        samples: 4,
        depth: Some(wgpu::TextureFormat::Depth32Float),
    };

    fn draw(&mut self, frame: Frame<'_>) -> Result<wgpu::TextureView, Failure> {
        match self.save_more(frame.gpu) {
            Ok(Some(tile)) => return Ok(tile),
            Ok(None) => {}
            Err(error) => eprintln!("{error}"),
        }
        // Time passes only here, so it stands still while a poster is saved.
        self.scene.seconds += frame.seconds.min(0.1);
        self.scene.draw(frame.gpu, &Tile::whole(frame.target.size(), ClipY::Up), frame.target, frame.encoder);
        Ok(frame.target.colour.clone())
    }

    fn press(&mut self, gpu: &Gpu, key: KeyCode, window: Size) -> Result<(), Failure> {
        match key {
            KeyCode::KeyP if self.saving.is_none() => self.saving = Some(self.start(gpu, window)?),
            KeyCode::Escape => self.saving = None,
            _ => {}
        }
        Ok(())
    }

    fn title(&self) -> String {
        match self.saving.as_ref().map(GpuCapture::capture) {
            Some(capture) => {
                format!("poster: tile {} of {}; Escape cancels", capture.tiles_done(), capture.tile_count())
            }
            None => "poster: P saves".into(),
        }
    }
}

fn main() -> Result<(), Failure> {
    let arguments = Arguments::parse();
    if !arguments.headless {
        return window::show(|gpu| Ok(Poster::new(gpu, arguments)));
    }
    let gpu = Gpu::headless()?;
    let mut poster = Poster::new(&gpu, arguments);
    poster.saving = Some(poster.start(&gpu, window::SIZE)?);
    while poster.save_more(&gpu)?.is_some() {}
    Ok(())
}
