//! A device with default limits and no optional feature.

use std::sync::{Arc, LazyLock, OnceLock};

use usva_shaders::{Latest, PipelineCache};

/// A device and its queue. Any validation error panics.
#[derive(Debug, Clone)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// Counts its users.
    lease: Arc<PipelineCache>,
}

impl Gpu {
    /// The adapter that all devices share, or how to get one.
    pub fn adapter() -> Result<&'static wgpu::Adapter, &'static str> {
        static ADAPTER: OnceLock<Option<wgpu::Adapter>> = OnceLock::new();
        let adapter = ADAPTER.get_or_init(|| {
            let instance = wgpu::Instance::new(
                wgpu::InstanceDescriptor::new_without_display_handle_from_env(),
            );
            pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))
                .ok()
        });
        adapter.as_ref().ok_or("there is no graphics adapter; on Debian or Ubuntu, scripts/test installs a software one")
    }

    /// A device of its own, so that waiting on it waits for no other test.
    pub fn new(limits: wgpu::Limits) -> Self {
        let adapter = Self::adapter().expect("these tests draw");
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .expect("the adapter has default limits");
        Self { lease: PipelineCache::new(&device).into(), device, queue }
    }

    /// Records, submits and waits.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the GPU finishes");
        result
    }
}

impl Default for Gpu {
    /// One that no other test is using, with the pipelines that earlier ones have compiled.
    fn default() -> Self {
        static ALL: LazyLock<Latest<Vec<Gpu>>> = LazyLock::new(Latest::default);
        let mut all = ALL.lock();
        if let Some(idle) = all.iter().find(|gpu| Arc::strong_count(&gpu.lease) == 1) {
            return idle.clone();
        }
        let gpu = Self::new(wgpu::Limits::default());
        all.push(gpu.clone());
        gpu
    }
}

/// A texture that can be drawn into, sampled and read back.
pub fn target(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
