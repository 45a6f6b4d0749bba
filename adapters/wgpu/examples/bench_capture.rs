//! Times a capture of the poster's scene beside the classic loop: draw, wait, copy into one whole image, and save it at
//! the end with the `png` crate's fast setting. Each runs in a process of its own, for its peak memory.

#[path = "common/gpu.rs"]
mod gpu;
#[path = "poster/scene.rs"]
mod scene;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use gigashot_wgpu::capture::{Capture, CaptureOptions, ClipY, Region, Size, Tile};
use gigashot_wgpu::{GpuCapture, Target, TargetOptions};
use gpu::{Failure, Gpu};
use scene::Scene;

const TILE: u32 = 2048;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Classic,
    Gigashot,
}

#[derive(Parser)]
struct Arguments {
    /// Both unless given
    method: Option<Method>,
    /// The image's side, in the classic loop's tiles of 2048
    #[arg(long, default_value_t = 8)]
    tiles: u32,
    #[arg(long, default_value_t = 1)]
    samples: u32,
}

fn classic(gpu: &Gpu, scene: &Scene, options: TargetOptions, image: Size, path: &Path) -> Result<(), Failure> {
    let (size, stride) = (Size { width: TILE, height: TILE }, 3 * image.width as usize);
    let target = Target::new(&gpu.device, size, options);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let staging = wgpu::BufferDescriptor { label: None, size: 4 * size.area(), usage, mapped_at_creation: false };
    let (buffer, mut whole) = (&gpu.device.create_buffer(&staging), vec![0; stride * image.height as usize]);
    let starts = || (0..image.width).step_by(TILE as usize);
    for (x, y) in starts().flat_map(|y| starts().map(move |x| (x, y))) {
        let mut tile = Tile::whole(image, ClipY::Up);
        (tile.size, tile.view) = (size, Region { x, y, ..Region::whole(size) });
        let (mut encoder, texture) = (gpu.device.create_command_encoder(&Default::default()), target.colour.texture());
        scene.draw(gpu, &tile, &target, &mut encoder);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * TILE), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the device is alive"));
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        let rows = whole[y as usize * stride + 3 * x as usize..].chunks_mut(stride);
        for (row, out) in buffer.get_mapped_range(..).chunks(4 * TILE as usize).zip(rows) {
            for (&[red, green, blue, _], out) in row.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
                *out = [red, green, blue];
            }
        }
        buffer.unmap();
    }
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), image.width, image.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&whole)?;
    Ok(writer.finish()?)
}

fn main() -> Result<(), Failure> {
    let Arguments { method, tiles, samples } = Arguments::parse();
    let Some(method) = method else {
        for method in ["classic", "gigashot"] {
            let run = Command::new(std::env::current_exe()?).arg(method).args(std::env::args_os().skip(1)).status()?;
            run.success().then_some(()).ok_or("the benchmark failed")?;
        }
        return Ok(());
    };
    let options = TargetOptions { samples, depth: Some(wgpu::TextureFormat::Depth32Float), ..Default::default() };
    let (gpu, folder) = (Gpu::headless()?, tempfile::tempdir()?);
    let (scene, path) = (Scene::new(&gpu, options), folder.path().join("poster.png"));
    let (size, start) = (Size { width: tiles * TILE, height: tiles * TILE }, Instant::now());
    match method {
        Method::Classic => classic(&gpu, &scene, options, size, &path)?,
        Method::Gigashot => {
            let capture = Capture::start(&path, size, &CaptureOptions::default())?;
            GpuCapture::new(&gpu.device, &gpu.queue, capture, options)?.run(|tile, target, encoder| {
                scene.draw(&gpu, tile, target, encoder);
                Ok(())
            })?;
        }
    }
    let (seconds, megabytes) = (start.elapsed().as_secs_f64(), fs::metadata(path)?.len() as f64 / 1e6);
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("known only on Linux", str::trim);
    let device = gpu.device.adapter_info().name;
    println!("{method:?}: {size} in {seconds:.2} s, peak memory {peak}, file {megabytes:.1} MB, on {device}");
    Ok(())
}
