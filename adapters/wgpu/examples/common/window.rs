//! A window that shows an example's offscreen picture and passes it keys.

use std::sync::Arc;
use std::time::Instant;

use gigashot_wgpu::capture::Size;
use gigashot_wgpu::{Target, TargetOptions};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
pub use winit::keyboard::KeyCode;
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowId};

use crate::gpu::{self, Failure, Gpu};

pub const SIZE: Size = Size { width: 960, height: 540 };

/// What an example draws with.
pub struct Frame<'a> {
    pub gpu: &'a Gpu,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub target: &'a Target,
    /// Since the frame before.
    pub seconds: f64,
}

pub trait Example {
    const TARGET: TargetOptions;

    /// Returns the picture to show: as a rule, the frame's target.
    fn draw(&mut self, frame: Frame<'_>) -> Result<wgpu::TextureView, Failure>;
    fn press(&mut self, gpu: &Gpu, key: KeyCode, window: Size) -> Result<(), Failure>;
    fn title(&self) -> String;
}

/// Runs until the window is closed or Q is pressed.
pub fn show<E: Example>(start: impl FnOnce(&Gpu) -> Result<E, Failure>) -> Result<(), Failure> {
    let mut shell = Shell { start: Some(start), open: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut shell)?;
    shell.outcome
}

struct Shell<S, E> {
    start: Option<S>,
    open: Option<Open<E>>,
    outcome: Result<(), Failure>,
}

impl<E: Example, S: FnOnce(&Gpu) -> Result<E, Failure>> ApplicationHandler for Shell<S, E> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(start) = self.start.take() else { return };
        self.outcome = Open::new(events, start).map(|open| self.open = Some(open));
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => open.resize(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw() {
                    self.outcome = Err(error);
                    events.exit();
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.physical_key {
                    PhysicalKey::Code(KeyCode::KeyQ) => events.exit(),
                    PhysicalKey::Code(key) => {
                        open.example
                            .press(&open.gpu, key, open.target.size())
                            .unwrap_or_else(|error| eprintln!("{error}"));
                    }
                    PhysicalKey::Unidentified(_) => {}
                }
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The swap chain must go while there is still a display.
        self.open = None;
    }
}

struct Open<E> {
    example: E,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    blitter: wgpu::util::TextureBlitter,
    target: Target,
    gpu: Gpu,
    window: Arc<Window>,
    last_frame: Instant,
}

impl<E: Example> Open<E> {
    fn new(events: &ActiveEventLoop, start: impl FnOnce(&Gpu) -> Result<E, Failure>) -> Result<Self, Failure> {
        let wanted = winit::dpi::LogicalSize::new(SIZE.width, SIZE.height);
        let window = Arc::new(events.create_window(Window::default_attributes().with_inner_size(wanted))?);
        let instance = gpu::instance();
        let surface = instance.create_surface(window.clone())?;
        let (gpu, adapter) = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("this device cannot draw in a window")?;
        config.format = config.format.add_srgb_suffix();
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let blitter = wgpu::util::TextureBlitter::new(&gpu.device, config.format);
        let (example, target) = (start(&gpu)?, Target::new(&gpu.device, SIZE, E::TARGET));
        let mut open = Self { example, surface, config, blitter, target, gpu, window, last_frame: Instant::now() };
        open.resize();
        Ok(open)
    }

    fn resize(&mut self) {
        let inner = self.window.inner_size();
        let size = Size { width: inner.width.max(1), height: inner.height.max(1) };
        (self.config.width, self.config.height) = (size.width, size.height);
        self.surface.configure(&self.gpu.device, &self.config);
        self.target = Target::new(&self.gpu.device, size, E::TARGET);
        self.window.request_redraw();
    }

    fn redraw(&mut self) -> Result<(), Failure> {
        use wgpu::CurrentSurfaceTexture::*;
        let (gpu, target) = (&self.gpu, &self.target);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let picture = self.example.draw(Frame { gpu, encoder: &mut encoder, target, seconds })?;
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                self.blitter.copy(&gpu.device, &mut encoder, &picture, &frame.texture.create_view(&Default::default()));
                gpu.queue.submit([encoder.finish()]);
                frame.present();
            }
            Timeout | Occluded => {}
            Outdated => self.resize(),
            Lost | Validation => return Err("the window was lost".into()),
        }
        self.window.set_title(&self.example.title());
        self.window.request_redraw();
        Ok(())
    }
}
