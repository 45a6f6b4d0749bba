//! One capture, frame by frame.
//!
//! Bevy skips whatever it cannot draw yet, and a tile may be the first to show a material. So the render world judges
//! every frame that is read back, and a tile whose frame was incomplete is drawn again.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use bevy::asset::{RecursiveDependencyLoadState, RenderAssetUsages};
use bevy::prelude::*;
use bevy::render::gpu_readback::Readback;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use gigashot_capture::{Capture, CaptureOptions, ClipY, OutputError, Pixels, Report, Size, Step, TargetFormat, Tile};
use gigashot_image::{BitDepth, Format};

use crate::frame::{CurrentFrame, Frame, Pipelines};
use crate::stage::Stage;
use crate::{CaptureCamera, CaptureError, CaptureProgress, assets};

/// Frames in a row with nothing pending before the picture counts as complete. A scene is spawned, its assets are
/// uploaded and their pipelines are queued in different frames.
const CALM_FRAMES: u32 = 3;

/// Tiles that may be on their way back from the GPU.
const MOST_IN_FLIGHT: usize = 4;

pub(crate) struct Job {
    pub request: CaptureCamera,
    capture: Capture,
    /// `None` once the last tile is in and the world is free again.
    stage: Option<Stage>,
    format: TargetFormat,
    loading: Vec<UntypedHandle>,
    frames_with_assets: u32,
    pipelines: Arc<Pipelines>,
    last_progress: Instant,
    /// The tile on show, and for how many frames it has been drawn.
    shown: Option<(Tile, u32)>,
    shown_is_read: bool,
    again: VecDeque<Tile>,
    /// By the entity that asked for the read-back.
    in_flight: HashMap<Entity, InFlight>,
    /// Bevy reads back once for each frame in which this entity lives.
    reader: Option<Entity>,
    error: Option<CaptureError>,
}

struct InFlight {
    tile: Tile,
    /// How many calm frames ended with the one that was read.
    calm_frames: Arc<OnceLock<u32>>,
    since: Instant,
}

impl Job {
    pub fn start(world: &mut World, request: &CaptureCamera) -> Result<Self, CaptureError> {
        let device = world.get_resource::<RenderDevice>().ok_or(CaptureError::NoRenderer)?;
        let largest = device.limits().max_texture_dimension_2d;
        let CaptureOptions { tile, supersample, clip_y, ref output, .. } = request.options;
        if clip_y != ClipY::Up {
            return Err(OutputError::Usage("Y points up in Bevy's clip space; leave clip_y as it is".into()).into());
        }
        let options = CaptureOptions {
            tile: Size { width: tile.width.min(largest), height: tile.height.min(largest) },
            // Counted here, since a tile that is drawn again has to settle again.
            settle_frames: 0,
            ..request.options.clone()
        };
        let capture = Capture::start(&request.path, request.size, &options)?;

        let is_deep = Format::of(&request.path)?.is_float() || output.bit_depth == Some(BitDepth::Sixteen);
        let (format, texture_format) = match is_deep {
            true => (TargetFormat::Rgba16Float, TextureFormat::Rgba16Float),
            false => (TargetFormat::Rgba8, TextureFormat::Rgba8UnormSrgb),
        };
        let target = new_target(world, capture.tile_size(), texture_format);
        let whole = UVec2::new(request.size.width, request.size.height) * supersample;
        let stage = Stage::take(world, request.camera, target, whole, supersample)?;
        Ok(Self {
            request: request.clone(),
            capture,
            stage: Some(stage),
            format,
            loading: Vec::new(),
            frames_with_assets: 0,
            pipelines: default(),
            last_progress: Instant::now(),
            shown: None,
            shown_is_read: true,
            again: VecDeque::new(),
            in_flight: HashMap::new(),
            reader: None,
            error: None,
        })
    }

    pub fn cancel(&mut self) {
        // With every tile in, the output may appear at any moment.
        if !self.has_every_tile() {
            self.error.get_or_insert(CaptureError::Cancelled);
        }
    }

    /// Breaks when the job is ready to [finish](Self::finish).
    pub fn advance(&mut self, world: &mut World) -> ControlFlow<()> {
        if let Some(reader) = self.reader.take() {
            world.despawn(reader);
        }
        if self.has_every_tile() {
            self.release(world);
        }
        if self.error.is_some() {
            return ControlFlow::Break(());
        }
        if self.shown_is_read {
            match self.again.pop_front().map_or_else(|| self.capture.next_tile(), Step::Draw) {
                Step::Draw(tile) => (self.shown, self.shown_is_read) = (Some((tile, 0)), false),
                Step::Wait => {}
                Step::Done => return ControlFlow::Break(()),
            }
            self.last_progress = Instant::now();
        }
        self.error = self.draw(world).err();
        if self.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Takes the pixels of a read-back, if it is one of this job's.
    pub fn receive(&mut self, reader: Entity, bytes: &[u8]) {
        let Some(InFlight { tile, calm_frames, .. }) = self.in_flight.remove(&reader) else { return };
        if calm_frames.get().is_none_or(|&frames| frames < self.calm_frames_needed()) {
            return self.again.push_back(tile);
        }
        if self.error.is_none() {
            let stride = RenderDevice::align_copy_bytes_per_row(tile.size.width as usize * self.format.bytes());
            self.error = self.capture.submit(&tile, Pixels::new(bytes, stride, self.format)).err().map(Into::into);
        }
    }

    pub fn finish(mut self, world: &mut World) -> Result<Report, CaptureError> {
        self.release(world);
        match self.error {
            Some(error) => Err(error),
            None => Ok(self.capture.finish()?),
        }
    }

    fn has_every_tile(&self) -> bool {
        self.capture.tiles_done() == self.capture.tile_count()
    }

    fn calm_frames_needed(&self) -> u32 {
        CALM_FRAMES.max(self.request.options.settle_frames.saturating_add(1))
    }

    fn release(&mut self, world: &mut World) {
        if let Some(stage) = self.stage.take() {
            stage.give_back(world);
            world.insert_resource(CurrentFrame(None));
            world.remove_resource::<CaptureProgress>();
        }
    }

    /// Sets this frame up to draw the tile on show, and to read it back if it is ready.
    fn draw(&mut self, world: &mut World) -> Result<(), CaptureError> {
        if self.in_flight.values().any(|read| read.since.elapsed() > self.request.patience) {
            return Err(CaptureError::TimedOut("a tile's pixels from the GPU".into()));
        }
        let is_ready = !self.shown_is_read && self.is_ready(world)?;
        let (Some(stage), Some((tile, frames))) = (&self.stage, &mut self.shown) else { return Ok(()) };
        stage.hold(world)?;
        let has_settled = *frames >= self.request.options.settle_frames;
        *frames = frames.saturating_add(1);

        let calm_frames = Arc::new(OnceLock::new());
        if is_ready && has_settled && self.in_flight.len() < MOST_IN_FLIGHT {
            let reader = world.spawn(Readback::texture(stage.target.clone())).id();
            self.in_flight
                .insert(reader, InFlight { tile: *tile, calm_frames: calm_frames.clone(), since: Instant::now() });
            (self.reader, self.shown_is_read) = (Some(reader), true);
        }
        let (cameras, scale, pipelines) = (stage.cameras().collect(), stage.scale, self.pipelines.clone());
        world.insert_resource(CurrentFrame(Some(Frame { cameras, tile: *tile, scale, pipelines, calm_frames })));
        world.insert_resource(CaptureProgress { done: self.capture.tiles_done(), total: self.capture.tile_count() });
        Ok(())
    }

    /// Whether assets and pipelines seem to be there. The render world may be a frame behind, so it has the last word.
    fn is_ready(&mut self, world: &World) -> Result<bool, CaptureError> {
        if self.frames_with_assets < CALM_FRAMES {
            self.look_for_assets(world)?;
        }
        let awaited = match self.loading.first() {
            Some(handle) => Some(handle.path().map_or("an asset".into(), |path| format!("the asset {path}"))),
            None => self.pipelines.awaited().map(|label| format!("the pipeline {label}")),
        };
        if let Some(awaited) = awaited
            && self.last_progress.elapsed() > self.request.patience
        {
            return Err(CaptureError::TimedOut(awaited));
        }
        Ok(self.frames_with_assets >= CALM_FRAMES && self.pipelines.calm_frames() >= self.calm_frames_needed())
    }

    fn look_for_assets(&mut self, world: &World) -> Result<(), CaptureError> {
        let server = world.resource::<AssetServer>();
        for handle in &self.request.wait_for {
            if let RecursiveDependencyLoadState::Failed(error) = server.recursive_dependency_load_state(handle) {
                return Err(CaptureError::Asset(error.to_string()));
            }
        }
        // Searching the world is slow, so first see the known ones through.
        self.loading.retain(|handle| assets::is_loading(server, handle));
        if self.loading.is_empty() {
            self.loading = assets::loading(world);
            let named = self.request.wait_for.iter();
            self.loading.extend(named.filter(|handle| assets::is_loading(server, handle)).cloned());
        }
        if self.loading.is_empty() {
            self.frames_with_assets += 1;
        } else {
            self.frames_with_assets = 0;
        }
        if self.frames_with_assets == 1 {
            // The frames so far may have lacked an asset, so they settled nothing.
            self.pipelines = default();
            self.last_progress = Instant::now();
        }
        Ok(())
    }
}

fn new_target(world: &mut World, Size { width, height }: Size, format: TextureFormat) -> Handle<Image> {
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::all());
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    world.resource_mut::<Assets<Image>>().add(image)
}
