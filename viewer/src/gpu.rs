//! The command's own device.

use std::sync::{Arc, LazyLock, OnceLock};

use usva_runtime::Runtime;
use usva_shaders::{Latest, PipelineCache};

use crate::Result;

const NO_ADAPTER: &str = if cfg!(target_os = "linux") {
    "no graphics adapter was found. Install your GPU's Vulkan driver, or Mesa's software one:\n    \
     sudo apt-get install mesa-vulkan-drivers libvulkan1"
} else {
    "no graphics adapter was found. Usva needs Vulkan, Metal or Direct3D 12; update your graphics driver."
};

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: String,
    pub is_software: bool,
    /// The bytes that a scene may take.
    pub memory: u64,
    fault: Latest<Option<String>>,
    /// Counts its users.
    lease: Arc<PipelineCache>,
}

/// Those that have not failed. They keep their pipelines, so a reload compiles only what has changed.
static DEVICES: LazyLock<Latest<Vec<Gpu>>> = LazyLock::new(Latest::default);

impl Gpu {
    /// A device on the [`adapter`] that nothing else uses.
    pub fn open() -> Result<Self> {
        let mut devices = DEVICES.lock();
        if let Some(idle) = devices.iter().find(|gpu| Arc::strong_count(&gpu.lease) == 1) {
            idle.lease.forget_unused();
            return Ok(idle.clone());
        }
        let gpu = Self::create()?;
        devices.push(gpu.clone());
        Ok(gpu)
    }

    fn create() -> Result<Self> {
        let adapter = adapter()?;
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let name = adapter.get_info().name;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: Runtime::helpful_features(adapter),
            required_limits: Runtime::helpful_limits(adapter),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| {
            format!("the adapter {name} cannot be used: {error}. Update its driver, or choose another with WGPU_ADAPTER_NAME.")
        })?;
        let fault = Latest::<Option<String>>::default();
        let first = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            first.lock().get_or_insert(error.to_string());
        }));
        let lease = Arc::new(PipelineCache::new(&device));
        let memory = crate::memory::budget(is_software)?;
        Ok(Self { device, queue, adapter: name, is_software, memory, fault, lease })
    }

    /// Records with `record`, submits, and waits for the GPU and for any downloads.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>) -> Result<T> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder)?;
        self.queue.submit([encoder.finish()]);
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        let fault = self.fault.lock().take().or(waited.err().map(|error| error.to_string()));
        if fault.is_some() {
            DEVICES.lock().retain(|gpu| !Arc::ptr_eq(&gpu.lease, &self.lease));
        }
        match fault {
            Some(fault) => Err(format!(
                "{} failed: {fault}\nTry a smaller --size or larger voxels.",
                self.adapter
            )
            .into()),
            None => Ok(result),
        }
    }
}

/// The fastest, or the one that `WGPU_ADAPTER_NAME` and `WGPU_BACKEND` name.
pub fn adapter() -> Result<&'static wgpu::Adapter> {
    static ADAPTER: OnceLock<std::result::Result<wgpu::Adapter, String>> = OnceLock::new();
    let find = || {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // The runtime computes its own indirect arguments, so checking them only costs time.
        descriptor.flags = wgpu::InstanceFlags::empty();
        choose_adapter(&wgpu::Instance::new(descriptor.with_env())).map_err(|it| it.to_string())
    };
    Ok(ADAPTER.get_or_init(find).as_ref().map_err(String::as_str)?)
}

fn choose_adapter(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let found =
            names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let unknown =
            || format!("WGPU_ADAPTER_NAME is `{wanted}`, but the adapters here are {names:?}");
        return Ok(adapters[found.ok_or_else(unknown)?].clone());
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    Ok(pollster::block_on(instance.request_adapter(&options)).map_err(|_| NO_ADAPTER)?)
}
