//! Drawing tiles offscreen and reading them back, without waiting for each.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};

use gigashot_capture::{Capture, OutputError, Pixels, Report, SourceError, Step, TargetFormat, Tile};
use wgpu::TextureFormat;

use crate::{Target, TargetOptions};

/// One tile is drawn, one is copied and one is read.
const RING: usize = 3;

/// A [`Capture`] of a wgpu renderer. Dropping it cancels the capture and leaves nothing behind.
///
/// Each draw is submitted to the queue by itself, so it may set its uniforms with `Queue::write_buffer`.
///
/// ```no_run
/// use gigashot_wgpu::capture::{Capture, CaptureOptions, Matrix, Size};
/// use gigashot_wgpu::{GpuCapture, TargetOptions};
/// # fn draw_scene(_: &mut wgpu::RenderPass<'_>, _: Matrix) {}
/// # fn save(device: &wgpu::Device, queue: &wgpu::Queue, projection: Matrix) -> Result<(), Box<dyn std::error::Error>> {
///
/// let capture = Capture::start("poster.png", Size { width: 32768, height: 18432 }, &CaptureOptions::default())?;
/// let target = TargetOptions { samples: 4, depth: Some(wgpu::TextureFormat::Depth32Float), ..Default::default() };
/// GpuCapture::new(device, queue, capture, target)?.run(|tile, target, encoder| {
///     draw_scene(&mut target.begin_pass(encoder, wgpu::Color::BLACK, 1.0), tile.projection(projection));
///     Ok(())
/// })?;
/// # Ok(()) }
/// ```
pub struct GpuCapture {
    device: wgpu::Device,
    queue: wgpu::Queue,
    capture: Capture,
    target: Target,
    format: TargetFormat,
    stride: u32,
    idle: Vec<wgpu::Buffer>,
    in_flight: VecDeque<Readback>,
}

struct Readback {
    tile: Tile,
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl GpuCapture {
    /// Makes the targets and staging buffers. The capture's `clip_y` must be the default.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        capture: Capture,
        options: TargetOptions,
    ) -> Result<Self, OutputError> {
        let format = match options.format.remove_srgb_suffix() {
            TextureFormat::Rgba8Unorm => TargetFormat::Rgba8,
            TextureFormat::Bgra8Unorm => TargetFormat::Bgra8,
            TextureFormat::Rgba16Float => TargetFormat::Rgba16Float,
            TextureFormat::Rgba32Float => TargetFormat::Rgba32Float,
            other => {
                Err(OutputError::Usage(format!("{other:?} cannot be captured; use RGBA or BGRA of 8 bits, or floats")))?
            }
        };
        let (size, most) = (capture.tile_size(), device.limits().max_texture_dimension_2d);
        if size.width.max(size.height) > most {
            return Err(OutputError::Limit(format!(
                "a tile is {size}, but this device ends at {most}; make it smaller"
            )));
        }
        let stride = (size.width * format.bytes() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = wgpu::BufferDescriptor {
            label: Some("gigashot staging"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        let ring = 0..capture.tile_count().min(RING as u64);
        let (target, idle) = checked(device, || {
            (Target::new(device, size, options), ring.map(|_| device.create_buffer(&staging)).collect())
        })?;
        let (device, queue) = (device.clone(), queue.clone());
        Ok(Self { device, queue, capture, target, format, stride, idle, in_flight: VecDeque::new() })
    }

    /// The capture, for its progress.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// The targets, which hold the tile that was drawn last.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Draws once, and returns which tile; `None` means that it is time to [`Self::finish`]. It waits only if the GPU
    /// or the encoder is behind. After an error, which may be `draw`'s or wgpu's, drop the capture.
    pub fn step(
        &mut self,
        draw: impl FnOnce(&Tile, &Target, &mut wgpu::CommandEncoder) -> Result<(), SourceError>,
    ) -> Result<Option<Tile>, OutputError> {
        if self.idle.is_empty() {
            self.read_oldest()?;
        }
        let tile = loop {
            match self.capture.wait_for_tile() {
                Step::Draw(tile) => break tile,
                Step::Wait if self.in_flight.is_empty() => {
                    Err(OutputError::Usage("a tile was lost to an earlier error".into()))?
                }
                Step::Wait => self.read_oldest()?,
                Step::Done => return Ok(None),
            }
        };
        let buffer = self.idle.pop_if(|_| tile.is_final);
        let submitted = checked(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            draw(&tile, &self.target, &mut encoder).map_err(OutputError::Source)?;
            if let Some(buffer) = &buffer {
                let texture = self.target.colour.texture();
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.stride), ..Default::default() };
                let copy = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
            }
            Ok::<_, OutputError>(self.queue.submit([encoder.finish()]))
        });
        let submission = submitted??;
        if let Some(buffer) = buffer {
            let (sender, mapped) = mpsc::channel();
            buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            self.in_flight.push_back(Readback { tile, buffer, submission, mapped });
        }
        Ok(Some(tile))
    }

    fn read_oldest(&mut self) -> Result<(), OutputError> {
        let Some(Readback { tile, buffer, submission, mapped }) = self.in_flight.pop_front() else { return Ok(()) };
        let wait = || -> Result<(), SourceError> {
            self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None })?;
            Ok(mapped.recv()??)
        };
        wait().map_err(OutputError::Source)?;
        self.capture.submit(&tile, Pixels::new(&buffer.get_mapped_range(..), self.stride as usize, self.format))?;
        buffer.unmap();
        self.idle.push(buffer);
        Ok(())
    }

    /// Reads the last tiles back, and waits until the output is whole.
    pub fn finish(mut self) -> Result<Report, OutputError> {
        while !self.in_flight.is_empty() {
            self.read_oldest()?;
        }
        self.capture.finish()
    }

    /// Does all the steps, and finishes.
    pub fn run(
        mut self,
        mut draw: impl FnMut(&Tile, &Target, &mut wgpu::CommandEncoder) -> Result<(), SourceError>,
    ) -> Result<Report, OutputError> {
        while self.step(&mut draw)?.is_some() {}
        self.finish()
    }
}

/// Catches wgpu's errors: an application that only logs them would otherwise get a file with stale tiles.
fn checked<R>(device: &wgpu::Device, work: impl FnOnce() -> R) -> Result<R, OutputError> {
    let memory = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let result = work();
    // Outside a browser, which has no threads for a capture anyway, the answer is ready at once.
    let errors = [validation, memory].map(|scope| pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())));
    match errors {
        [Poll::Ready(Some(error)), _] | [_, Poll::Ready(Some(error))] => {
            Err(OutputError::Source(error.to_string().into()))
        }
        _ => Ok(result),
    }
}
