//! An animated Julia set, drawn each frame on the CPU into a corner of a small texture.

#[path = "../common/gpu.rs"]
#[expect(dead_code, reason = "saving needs no device")]
mod gpu;
mod set;
#[path = "../common/window.rs"]
mod window;

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use clap::Parser;
use gigashot_wgpu::capture::ImageSize;
use gigashot_wgpu::surface::{OutputOptions, PackedFormat, Procedural, Size, Surface, no_progress};
use gigashot_wgpu::{Filter, QuadStyle, SurfaceQuad, TargetOptions};
use gpu::{Failure, Gpu};
use set::Julia;
use window::{Example, Frame, KeyCode};

const TEXTURE: Size = Size { width: 256, height: 256 };
const USED: Size = Size { width: 240, height: 135 };

#[derive(Clone, Parser)]
struct Arguments {
    /// Save at once, with no window
    #[arg(long)]
    headless: bool,
    /// Of the poster: WIDTHxHEIGHT, or the side of a square
    #[arg(long, default_value = "32768")]
    size: ImageSize,
    #[arg(short, long, default_value = "julia.png")]
    output: PathBuf,
    /// Seconds into the animation
    #[arg(long, default_value_t = 0.0)]
    time: f64,
}

fn save(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = OutputOptions::default();
    let size = arguments.size.resolve(1.0, &mut options)?;
    Procedural::new(&Julia::at(arguments.time), size)?.save(&arguments.output, &options, &mut no_progress)?;
    println!("saved {}", arguments.output.display());
    Ok(())
}

struct Animation {
    arguments: Arguments,
    memory: Vec<u8>,
    /// The first is in use.
    formats: [PackedFormat; 8],
    dither: bool,
    quad: SurfaceQuad,
    style: QuadStyle,
    saving: Option<JoinHandle<()>>,
}

impl Example for Animation {
    const TARGET: TargetOptions =
        TargetOptions { format: wgpu::TextureFormat::Rgba8UnormSrgb, samples: 1, depth: None };

    fn draw(&mut self, frame: Frame<'_>) -> Result<wgpu::TextureView, Failure> {
        self.arguments.time += frame.seconds;
        self.saving.take_if(|saving| saving.is_finished());
        let surface = Surface::new(&mut self.memory, 4 * TEXTURE.width as usize, TEXTURE, self.formats[0])?;
        let mut surface = surface.corner(USED)?.dither(self.dither);
        surface.draw(&Julia::at(self.arguments.time))?;
        self.quad.upload(&frame.gpu.queue, &surface)?;
        let backdrop = wgpu::Color { r: 0.0, g: 0.02, b: 0.2, a: 1.0 };
        self.quad.draw(&mut frame.target.begin_pass(frame.encoder, backdrop, 1.0), &self.style);
        Ok(frame.target.colour.clone())
    }

    fn press(&mut self, _: &Gpu, key: KeyCode, _: Size) -> Result<(), Failure> {
        let QuadStyle { filter, opacity, .. } = &mut self.style;
        match key {
            KeyCode::KeyF => self.formats.rotate_left(1),
            KeyCode::KeyD => self.dither ^= true,
            KeyCode::KeyB => *filter = if *filter == Filter::Point { Filter::Bilinear } else { Filter::Point },
            KeyCode::ArrowUp => *opacity = (*opacity + 0.1).min(1.0),
            KeyCode::ArrowDown => *opacity = (*opacity - 0.1).max(0.0),
            KeyCode::KeyP if self.saving.is_none() => {
                let now = self.arguments.clone();
                self.saving = Some(thread::spawn(move || save(&now).unwrap_or_else(|error| eprintln!("{error}"))));
            }
            _ => {}
        }
        Ok(())
    }

    fn title(&self) -> String {
        let (format, QuadStyle { filter, opacity, .. }) = (self.formats[0], self.style);
        let (dither, poster) =
            (if self.dither { "on" } else { "off" }, if self.saving.is_some() { "saving" } else { "save" });
        format!(
            "julia: [F] {format:?}  [B] {filter:?}  [D] dither {dither}  [Up, Down] opacity {opacity:.1}  [P] {poster}"
        )
    }
}

impl Drop for Animation {
    /// Lets a poster that is under way finish.
    fn drop(&mut self) {
        drop(self.saving.take().map(JoinHandle::join));
    }
}

fn main() -> Result<(), Failure> {
    let arguments = Arguments::parse();
    if arguments.headless {
        return save(&arguments);
    }
    window::show(|gpu| {
        Ok(Animation {
            arguments,
            memory: vec![0; 4 * TEXTURE.area() as usize],
            formats: PackedFormat::ALL,
            dither: false,
            quad: SurfaceQuad::new(&gpu.device, Animation::TARGET),
            style: QuadStyle::default(),
            saving: None,
        })
    })
}
