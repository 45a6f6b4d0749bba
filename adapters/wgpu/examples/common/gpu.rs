//! Opening a device.

pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn headless() -> Result<Self, Failure> {
        Ok(Self::open(&instance(), None)?.0)
    }

    pub fn open(
        instance: &wgpu::Instance,
        window: Option<&wgpu::Surface<'_>>,
    ) -> Result<(Self, wgpu::Adapter), Failure> {
        let options = wgpu::RequestAdapterOptions { compatible_surface: window, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let wanted = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        Ok((Self { device, queue }, adapter))
    }
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}
