//! What a host calls.

mod budgets;
mod drawing;
mod frame;
mod inspection;
mod instances;
mod loading;
mod sight;
mod surfaces;
mod tables;
mod volumes;
mod world;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Mat4, Vec3};
use usva_fog::{Camera, Fog, Up};
use usva_rasterizer::{Capacity, Rasterizer, Voxels};
use usva_shaders::{Latest, Recorder, check_device};

pub use self::inspection::{PendingCell, PendingDistances};
pub use self::loading::Preparation;
use self::loading::Prepared;
pub use self::surfaces::PendingSurface;
use crate::Error;
use crate::draw::Painter;
use crate::simulation::{LoadedEffect, Surroundings};
pub use volumes::PendingVolume;

/// The runtime's budgets and its rate.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Bricks for all volumes together, from 1 to [`Runtime::max_bricks`]. Each takes about 9 KB,
    /// and 6 KB more for colour and for velocity. 8,192 by default.
    pub bricks: u32,
    /// Triangles for all surfaces together, from 1 to [`Runtime::max_triangles`]. Each takes 60
    /// bytes while an effect with a `surface` is loaded. 500,000 by default.
    pub triangles: u32,
    /// The most that all loaded effects may take together, by [`Effect::gpu_bytes`](crate::Effect::gpu_bytes). 16 GB by default.
    pub effect_bytes: u64,
    /// From 1 to 10,000. 60 by default.
    pub steps_per_second: f64,
    /// The most steps that one call of [`Runtime::simulate`] takes, at least 1. 8 by default.
    pub max_steps: u32,
    /// The host's own lights and shadows, as [`Fog::with_lights`] describes. None by default.
    pub lights_wgsl: Option<String>,
    /// Whether every advected volume stores its velocity for downloads, even if nothing reads it. Off by default.
    pub keeps_velocity: bool,
    /// The host's up axis. Effects are written with Y up, and are turned to match. Y by default.
    pub up: Up,
    /// Whether [`Runtime::bounds`] is known even with no [sights](Runtime::set_sights). Off by default.
    pub measures_bounds: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bricks: 8192,
            triangles: 500_000,
            effect_bytes: 16_000_000_000,
            steps_per_second: 60.0,
            max_steps: 8,
            lights_wgsl: None,
            keeps_velocity: false,
            up: Up::Y,
            measures_bounds: false,
        }
    }
}

/// A loaded effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(u64);

/// One running copy of an effect. Its id is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(crate) effect: EffectId,
    pub(crate) slot: usize,
    pub(crate) serial: u64,
}

/// Simulates effects and draws their fog. A frame is [`simulate`](Self::simulate) and
/// [`rasterize`](Self::rasterize) once, then [`draw`](Self::draw) for each view.
#[derive(Debug)]
pub struct Runtime {
    device: wgpu::Device,
    recorder: Recorder,
    rasterizer: Rasterizer,
    fog: Fog,
    painter: Painter,
    /// While one call makes several that would each ask, which takes microseconds.
    is_device_checked: bool,
    /// A texture of the view that the fog drew last, and its camera.
    last_drawn: Option<(wgpu::TextureView, Camera)>,
    around: Surroundings,
    effects: BTreeMap<EffectId, LoadedEffect>,
    /// Parts that wait for their effects to take them.
    prepared: Latest<Vec<Prepared>>,
    /// Where each rasterized volume lies.
    placements: Vec<Mat4>,
    /// Whether plain splats are rasterized without their threshold.
    is_exact: bool,
    effect_bytes: u64,
}

impl Runtime {
    /// Compiles the shared passes and allocates the pool. The device needs no more than wgpu's
    /// default limits, and no optional feature.
    pub fn new(device: &wgpu::Device, settings: Settings) -> Result<Self, Error> {
        let Settings { bricks, triangles, steps_per_second, max_steps, .. } = settings;
        let lights = settings.lights_wgsl.as_deref();
        check_device(device)?;
        if !(1.0..=10_000.0).contains(&steps_per_second) || max_steps == 0 {
            return Err(Error::Request(
                "steps_per_second must be from 1 to 10,000, and max_steps at least 1".into(),
            ));
        }
        Ok(Self {
            device: device.clone(),
            recorder: Recorder::new(device),
            rasterizer: Rasterizer::new(device, Capacity::new(bricks, Default::default()))?,
            painter: Painter::new(device, lights, triangles)?,
            is_device_checked: false,
            last_drawn: None,
            fog: lights.map_or_else(|| Fog::new(device), |wgsl| Fog::with_lights(device, wgsl))?,
            around: Surroundings::new(device, &settings)?,
            prepared: Latest::default(),
            effects: BTreeMap::new(),
            placements: Vec::new(),
            is_exact: false,
            effect_bytes: settings.effect_bytes,
        })
    }

    /// The optional features that it uses if the device has them: timestamps for [`measure_time`](Self::measure_time), and
    /// those that allow `Rg11b10Ufloat` and `Rgba32Float` targets and further counts of samples.
    pub fn helpful_features(adapter: &wgpu::Adapter) -> wgpu::Features {
        use wgpu::Features as Has;
        let formats = Has::RG11B10UFLOAT_RENDERABLE
            | Has::FLOAT32_BLENDABLE
            | Has::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        adapter.features() & (formats | Has::TIMESTAMP_QUERY)
    }

    /// wgpu's default limits, with the adapter's sizes of buffers, which allow larger budgets.
    pub fn helpful_limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
        let wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, .. } =
            adapter.limits();
        wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, ..Default::default() }
    }

    /// Ends every instance and stills the air, as for a level that starts again. The effects stay loaded.
    pub fn clear(&mut self) {
        self.around.air = None;
        self.around.clock.set_blend(1.0);
        self.effects.values_mut().for_each(|loaded| loaded.clear(&self.device));
    }

    /// Asks for a copy of all that the last [`rasterize`](Self::rasterize) filled in.
    /// [`volume_number`](Self::volume_number) finds an instance's volume in it.
    pub fn download_voxels(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Voxels, Error> {
        check_device(&self.device)?;
        Ok(self.rasterizer.download(&mut self.recorder.record(encoder)))
    }

    /// For each volume in that copy, the transform from a voxel's index to its centre in the world.
    pub fn voxels_to_world(&self) -> impl Iterator<Item = Mat4> {
        self.placements.iter().zip(self.rasterizer.volumes()).map(|(placement, volume)| {
            let voxel = Vec3::splat(volume.voxel);
            *placement * Mat4::from_translation(0.5 * voxel) * Mat4::from_scale(voxel)
        })
    }
}

/// Unique in the process, so that an id which outlives its runtime names nothing in the next.
fn new_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

fn unloaded() -> Error {
    Error::Gone("the effect has been unloaded".into())
}

fn is_running(loaded: &LoadedEffect) -> bool {
    loaded.is_ready && loaded.instances.slots() > 0
}

fn is_shown(loaded: &LoadedEffect) -> bool {
    loaded.is_ready && loaded.instances.any_shown()
}
