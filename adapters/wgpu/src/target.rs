//! The textures that a tile is drawn into.

use gigashot_capture::Size;
use wgpu::{TextureFormat, TextureUsages, TextureView};

/// What the renderer's pipelines expect to draw into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetOptions {
    /// To be captured, it must be `Rgba8Unorm` or `Bgra8Unorm`, sRGB or not, or `Rgba16Float` or `Rgba32Float`.
    pub format: TextureFormat,
    /// Samples a pixel.
    pub samples: u32,
    /// The format of the depth and stencil buffer, if one is wanted.
    pub depth: Option<TextureFormat>,
}

impl Default for TargetOptions {
    fn default() -> Self {
        Self { format: TextureFormat::Rgba8UnormSrgb, samples: 1, depth: None }
    }
}

/// Offscreen textures of one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// Where the finished picture must end up. It has one sample a pixel, and can be bound and copied from.
    pub colour: TextureView,
    /// What is drawn into and resolved to `colour`, if there are several samples.
    pub multisampled: Option<TextureView>,
    /// The depth and stencil buffer.
    pub depth: Option<TextureView>,
}

impl Target {
    /// Makes the textures.
    pub fn new(device: &wgpu::Device, size: Size, options: TargetOptions) -> Self {
        let view =
            |format, samples, usage| texture(device, size, format, samples, usage | TextureUsages::RENDER_ATTACHMENT);
        let TargetOptions { format, samples, depth } = options;
        Self {
            colour: view(format, 1, TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING),
            multisampled: (samples != 1).then(|| view(format, samples, TextureUsages::empty())),
            depth: depth.map(|format| view(format, samples, TextureUsages::empty())),
        }
    }

    /// Their size.
    pub fn size(&self) -> Size {
        Size { width: self.colour.texture().width(), height: self.colour.texture().height() }
    }

    /// Begins a pass that clears colour, depth and stencil, and leaves its picture in `colour`.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        colour: wgpu::Color,
        depth: f32,
    ) -> wgpu::RenderPass<'a> {
        fn clear<V>(value: V) -> wgpu::Operations<V> {
            wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
        }
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.colour),
                depth_slice: None,
                resolve_target: self.multisampled.as_ref().map(|_| &self.colour),
                ops: clear(colour),
            })],
            depth_stencil_attachment: self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: view.texture().format().has_depth_aspect().then(|| clear(depth)),
                stencil_ops: view.texture().format().has_stencil_aspect().then(|| clear(0)),
            }),
            ..Default::default()
        })
    }
}

pub(crate) fn texture(
    device: &wgpu::Device,
    Size { width, height }: Size,
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("gigashot"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
