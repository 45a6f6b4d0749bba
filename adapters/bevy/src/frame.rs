//! What a frame is to draw, and the render world's word on whether it could.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_resource::{PipelineCache, PipelineDescriptor, PollType};
use bevy::render::renderer::RenderDevice;
use bevy::render::{Render, RenderApp, RenderSystems};
use gigashot_capture::Tile;

/// `None` between captures. Both worlds have it.
#[derive(Resource, ExtractResource, Clone, Default)]
pub(crate) struct CurrentFrame(pub Option<Frame>);

#[derive(Clone)]
pub(crate) struct Frame {
    pub cameras: Vec<Entity>,
    pub tile: Tile,
    /// Drawn pixels across one logical pixel.
    pub scale: f32,
    pub pipelines: Arc<Pipelines>,
    /// [`Pipelines::calm_frames`] as this frame left it.
    pub calm_frames: Arc<OnceLock<u32>>,
}

/// The state of the pipeline cache after the last frame that was drawn.
#[derive(Default)]
pub(crate) struct Pipelines {
    calm_frames: AtomicU32,
    awaited: Mutex<Option<String>>,
}

impl Pipelines {
    /// How many frames in a row have had every pipeline that they asked for.
    pub fn calm_frames(&self) -> u32 {
        self.calm_frames.load(Ordering::Relaxed)
    }

    /// The label of a pipeline that is not compiled yet.
    pub fn awaited(&self) -> Option<String> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CurrentFrame>().add_plugins(ExtractResourcePlugin::<CurrentFrame>::default());
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render.init_resource::<CurrentFrame>().add_systems(
            Render,
            (
                wait_for_last_frame.after(RenderSystems::Prepare).before(RenderSystems::Render),
                judge_frame.in_set(RenderSystems::Cleanup),
            ),
        );
    }
}

/// With no window to pace them, frames would pile up in the GPU's queue without bound.
fn wait_for_last_frame(current: Res<CurrentFrame>, device: Res<RenderDevice>) {
    if current.0.is_some()
        && let Err(error) = device.poll(PollType::wait_indefinitely())
    {
        warn!("cannot wait for the GPU: {error}");
    }
}

/// The cache is worked through just before drawing, so what still waits now was missing from the frame.
fn judge_frame(current: Res<CurrentFrame>, cache: Res<PipelineCache>) {
    let Some(Frame { pipelines, calm_frames, .. }) = &current.0 else { return };
    let awaited = cache.waiting_pipelines().next().and_then(|id| cache.pipelines().nth(id)).map(|pipeline| {
        let label = match &pipeline.descriptor {
            PipelineDescriptor::RenderPipelineDescriptor(descriptor) => &descriptor.label,
            PipelineDescriptor::ComputePipelineDescriptor(descriptor) => &descriptor.label,
        };
        label.as_deref().unwrap_or("with no label").to_owned()
    });
    let calm = if awaited.is_some() { 0 } else { pipelines.calm_frames().saturating_add(1) };
    pipelines.calm_frames.store(calm, Ordering::Relaxed);
    *pipelines.awaited.lock().unwrap_or_else(PoisonError::into_inner) = awaited;
    calm_frames.get_or_init(|| calm);
}
