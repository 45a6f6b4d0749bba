//! Tests on a real device. Lavapipe will do.

mod captures;
#[path = "../../examples/common/gpu.rs"]
mod gpu;
mod quads;
#[path = "../../examples/poster/scene.rs"]
mod scene;
#[cfg(target_os = "linux")]
mod windows;

use std::sync::LazyLock;

use gigashot_wgpu::capture::*;
use gigashot_wgpu::*;
use gpu::Gpu;
use wgpu::TextureFormat;

fn gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Option<Gpu>> = LazyLock::new(|| Gpu::headless().ok());
    gigashot_testkit::require("Vulkan, Metal or Direct3D 12", GPU.as_ref())
}

fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

fn capture(
    gpu: &Gpu,
    whole: Size,
    options: &CaptureOptions,
    target: TargetOptions,
    mut draw: impl FnMut(&Tile, &Target, &mut wgpu::CommandEncoder),
) -> Report {
    let capture = Capture::in_memory(whole, PixelFormat::Rgb8, options).unwrap();
    let report = GpuCapture::new(&gpu.device, &gpu.queue, capture, target).unwrap().run(|tile, target, encoder| {
        draw(tile, target, encoder);
        Ok(())
    });
    report.unwrap()
}

/// How many pixels differ by more than `tolerance`.
fn differing(a: &[u8], b: &[u8], tolerance: u8) -> usize {
    assert_eq!(a.len(), b.len());
    a.chunks(3).zip(b.chunks(3)).filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > tolerance)).count()
}
