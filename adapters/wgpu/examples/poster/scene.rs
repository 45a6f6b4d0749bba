//! An ordinary small renderer: lit rings on a floor, under a HUD. All that it knows of tiling is in [`Scene::draw`].

use gigashot_wgpu::capture::Tile;
use gigashot_wgpu::{Target, TargetOptions};
use glam::{DMat4, DVec3, DVec4};

use crate::gpu::Gpu;

/// The HUD is laid out on a screen of this height.
const HUD_HEIGHT: f32 = 540.0;

/// "GIGASHOT" in letters of 3x5, a digit to a row.
const TITLE: [u16; 8] = [0o74557, 0o72227, 0o74557, 0o25755, 0o74717, 0o55755, 0o75557, 0o72222];

pub struct Scene {
    solids: (wgpu::RenderPipeline, wgpu::BindGroup),
    hud: (wgpu::RenderPipeline, wgpu::BindGroup),
    uniforms: wgpu::Buffer,
    rectangles: wgpu::Buffer,
    pub seconds: f64,
}

impl Scene {
    pub fn new(Gpu { device, .. }: &Gpu, target: TargetOptions) -> Self {
        let buffer = |size, usage| {
            let usage = usage | wgpu::BufferUsages::COPY_DST;
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let (uniforms, rectangles) =
            (buffer(144, wgpu::BufferUsages::UNIFORM), buffer(4096, wgpu::BufferUsages::VERTEX));
        let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let stage = |vertex, fragment, buffers: &[wgpu::VertexBufferLayout<'_>], compare| {
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: Default::default(),
                depth_stencil: target.depth.map(|format| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(target.format.into())],
                }),
                multiview_mask: None,
                cache: None,
            });
            let layout = &pipeline.get_bind_group_layout(0);
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }];
            (pipeline, device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
        };
        let rectangle = wgpu::VertexBufferLayout {
            array_stride: 16,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4],
        };
        let solids = stage("solid", "lit", &[], wgpu::CompareFunction::Greater);
        let hud = stage("hud", "white", &[rectangle], wgpu::CompareFunction::Always);
        Self { solids, hud, uniforms, rectangles, seconds: 0.0 }
    }

    /// Draws a tile of a poster, or a whole window.
    pub fn draw(&self, Gpu { queue, .. }: &Gpu, tile: &Tile, target: &Target, encoder: &mut wgpu::CommandEncoder) {
        let aspect = f64::from(tile.image.width) / f64::from(tile.image.height);
        let (sin, cos) = libm::sincos(0.5 + self.seconds * 0.1);
        let eye = DVec3::new(12.0 * sin, 6.0, 12.0 * cos);
        // Reversed depth, with no far plane.
        let projection =
            [[2.2 / aspect, 0.0, 0.0, 0.0], [0.0, 2.2, 0.0, 0.0], [0.0, 0.0, 0.0, -1.0], [0.0, 0.0, 0.1, 0.0]];
        let right = DVec3::Y.cross(eye).normalize();
        let axes = [right, eye.normalize().cross(right), eye.normalize()].map(|axis| axis.extend(0.0));
        let view_from_world = DMat4::from_cols(axes[0], axes[1], axes[2], DVec4::W + eye.extend(0.0)).inverse();
        let screen = [f64::from(HUD_HEIGHT) * aspect, HUD_HEIGHT.into()];

        let clip_from_world = DMat4::from_cols_array_2d(&tile.projection(projection)) * view_from_world;
        let clip_from_screen = tile.clip_from_screen(screen);

        let rows =
            [&clip_from_world.to_cols_array_2d()[..], &clip_from_screen, &[eye.extend(self.seconds).into()]].concat();
        let uniforms = Vec::from_iter(rows.as_flattened().iter().map(|&value| value as f32));
        let rectangles = hud(screen[0] as f32);
        queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&uniforms));
        queue.write_buffer(&self.rectangles, 0, bytemuck::cast_slice(&rectangles));

        let mut pass = target.begin_pass(encoder, wgpu::Color { r: 0.35, g: 0.52, b: 0.8, a: 1.0 }, 0.0);
        pass.set_pipeline(&self.solids.0);
        pass.set_bind_group(0, &self.solids.1, &[]);
        pass.draw(0..96 * 32 * 6, 1..26);
        pass.draw(0..6, 0..1);
        pass.set_pipeline(&self.hud.0);
        pass.set_bind_group(0, &self.hud.1, &[]);
        pass.set_vertex_buffer(0, self.rectangles.slice(..));
        pass.draw(0..6, 0..rectangles.len() as u32);
    }
}

/// A title, a crosshair and a bar, as left, top, width and height.
fn hud(width: f32) -> Vec<[f32; 4]> {
    let (x, y) = (width / 2.0, HUD_HEIGHT / 2.0);
    let mut rectangles = vec![[x - 14.0, y - 1.0, 28.0, 2.0], [x - 1.0, y - 14.0, 2.0, 28.0]];
    rectangles.extend((0..10).map(|step| [width - 40.0 - 18.0 * step as f32, HUD_HEIGHT - 40.0, 14.0, 14.0]));
    for (place, letter) in (0..).zip(TITLE) {
        let dots = (0..15_u16).filter(|dot| letter >> (14 - dot) & 1 == 1);
        rectangles
            .extend(dots.map(|dot| [4 + 4 * place + dot % 3, 4 + dot / 3, 1, 1].map(|cells| f32::from(6 * cells))));
    }
    rectangles
}
