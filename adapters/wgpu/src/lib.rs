//! gigashot for wgpu. [`GpuCapture`] saves a renderer's picture at any size; [`SurfaceQuad`] shows what the CPU drew.

mod gpu_capture;
mod quad;
mod target;

pub use gigashot_capture as capture;
pub use gigashot_surface as surface;
pub use gpu_capture::GpuCapture;
pub use quad::{Filter, QuadStyle, SurfaceQuad};
pub use target::{Target, TargetOptions};
