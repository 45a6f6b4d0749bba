//! Showing a surface that the CPU drew.

use gigashot_surface::{OutputError, PackedFormat, Size, Surface};
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use crate::TargetOptions;
use crate::target::texture;

/// How a texture is magnified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// Smoothly.
    #[default]
    Bilinear,
    /// As squares.
    Point,
}

/// How a surface is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuadStyle {
    /// How it is magnified.
    pub filter: Filter,
    /// Multiplies red, green and blue.
    pub tint: [f32; 3],
    /// From 0 to 1.
    pub opacity: f32,
    /// The left, top, width and height of what is shown, where the surface's used part runs from 0 to 1. Past that
    /// part, its edge repeats.
    pub window: [f32; 4],
}

impl Default for QuadStyle {
    fn default() -> Self {
        Self { filter: Filter::Bilinear, tint: [1.0; 3], opacity: 1.0, window: [0.0, 0.0, 1.0, 1.0] }
    }
}

/// A [`Surface`] on the GPU, drawn over the whole viewport. Only its used part is uploaded, so the rest cannot bleed.
///
/// ```no_run
/// use gigashot_wgpu::{QuadStyle, SurfaceQuad, TargetOptions, surface::Surface};
/// # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, surface: &Surface<'_>, pass: &mut wgpu::RenderPass<'_>)
/// # -> Result<(), Box<dyn std::error::Error>> {
///
/// let mut quad = SurfaceQuad::new(device, TargetOptions::default());
/// quad.upload(queue, surface)?;
/// quad.draw(pass, &QuadStyle { opacity: 0.5, ..Default::default() });
/// # Ok(()) }
/// ```
pub struct SurfaceQuad {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    /// Whether the target takes linear light. A plain 8-bit target gets the surface's own codes.
    is_linear: bool,
    picture: Option<(wgpu::TextureView, Size, PackedFormat)>,
    unpacked: Vec<u8>,
}

impl SurfaceQuad {
    /// For passes that draw into such a target. It neither tests nor writes depth.
    pub fn new(device: &wgpu::Device, target: TargetOptions) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("quad.wgsl"));
        let TargetOptions { format, samples, depth } = target;
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("gigashot quad"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(false),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let is_linear = format.is_srgb() || matches!(format, Rg11b10Ufloat | Rgba16Float | Rgba32Float);
        Self { device: device.clone(), pipeline, is_linear, picture: None, unpacked: Vec::new() }
    }

    /// Replaces the picture, from the queue's next submission on. Formats that wgpu lacks are unpacked to RGBA8.
    pub fn upload(&mut self, queue: &wgpu::Queue, surface: &Surface<'_>) -> Result<(), OutputError> {
        let (size, packed, most) = (surface.size(), surface.format(), self.device.limits().max_texture_dimension_2d);
        if size.width.max(size.height) > most {
            return Err(OutputError::Limit(format!("the surface is {size}, but this device's textures end at {most}")));
        }
        let (format, bytes, pitch) = match (packed, u32::try_from(surface.pitch())) {
            (PackedFormat::Rgba8, Ok(pitch)) => (TextureFormat::Rgba8Unorm, surface.bytes(), pitch),
            (PackedFormat::A8R8G8B8 | PackedFormat::X8R8G8B8, Ok(pitch)) => {
                (TextureFormat::Bgra8Unorm, surface.bytes(), pitch)
            }
            _ => {
                self.unpacked.resize(4 * size.area() as usize, 0);
                surface.unpack(&mut self.unpacked)?;
                (TextureFormat::Rgba8Unorm, &self.unpacked[..], 4 * size.width)
            }
        };
        let format = if self.is_linear { format.add_srgb_suffix() } else { format };
        let kept = self.picture.take().filter(|(view, old, _)| (view.texture().format(), *old) == (format, size));
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let view = kept.map_or_else(|| texture(&self.device, size, format, 1, usage), |(view, ..)| view);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        queue.write_texture(view.texture().as_image_copy(), bytes, layout, view.texture().size());
        self.picture = Some((view, size, packed));
        Ok(())
    }

    /// Blends the picture over the pass's viewport. Before the first upload there is nothing to draw.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, style: &QuadStyle) {
        let Some((view, size, format)) = &self.picture else { return };
        let QuadStyle { filter, tint: [red, green, blue], opacity, window } = *style;
        let uniforms = [
            [red, green, blue, 1.0].map(|factor| factor * opacity.clamp(0.0, 1.0)),
            [0, 1, 2, 3].map(|at| window[at] * [size.width, size.height][at % 2] as f32),
            [(filter == Filter::Point).into(), (!format.has_alpha()).into(), 0.0, 0.0],
        ];
        // A buffer of its own lets one submission hold draws of several styles.
        let buffer = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("gigashot quad"),
            contents: bytemuck::bytes_of(&uniforms),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("gigashot quad"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(view) },
                wgpu::BindGroupEntry { binding: 1, resource: buffer.as_entire_binding() },
            ],
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
