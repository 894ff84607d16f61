//! The textures in which pictures of one size are made.

use glam::Vec2;
use usva_runtime::{Inspection, View};
use usva_shaders::{Resources, checked, storage_texture};
use wgpu::TextureFormat::{R32Float, Rgba8Unorm};

use super::plan::{Format, Plan};
use super::scenery::SURFACES;
use super::sitting::Sitting;
use super::targets::{COLOR, DEPTH, target};
use crate::Result;
use crate::playback::Playback;
use crate::scene::Scene;

pub struct Film {
    pub format: Format,
    pub view: View,
    pub(super) shifts: Vec<Vec2>,
    /// Of the solids, if there are any.
    pub(super) depth: Option<wgpu::TextureView>,
    pub(super) resources: Resources,
}

impl Film {
    pub(super) fn new(scene: &Scene, format: Format, has_solids: bool) -> Result<Self> {
        let (device, size) = (&scene.playback.gpu.device, format.size);
        check_memory(&scene.playback, size, has_solids)?;
        let plan = Plan::new(scene, format, has_solids);
        let view = View::new(device, plan.view)?;
        let resources = checked(device, "the picture; lower --size", || {
            let of_solids = if has_solids { size } else { [1, 1] };
            let resources = Resources::new()
                .with("solid_depth", target(device, "depth", of_solids, DEPTH))
                .with("transmittance", view.transmittance().clone())
                .with("fog_depth", view.depth().clone())
                // Without lights it is bound, but never read.
                .with("fog_shadow", view.surface_shadow().unwrap_or(view.transmittance()).clone())
                .with("radiance", target(device, "radiance", size, COLOR))
                .with("film", target(device, "film", size, COLOR))
                .with("picture", storage_texture(device, "picture", size, Rgba8Unorm))
                .with("nearest_depth", storage_texture(device, "nearest depth", size, R32Float));
            let add = |all: Resources, name| all.with(name, target(device, name, of_solids, COLOR));
            SURFACES.into_iter().fold(resources, add)
        })?;
        let depth = has_solids.then(|| resources.texture("solid_depth").clone());
        Ok(Self { format, view, shifts: plan.shifts, depth, resources })
    }

    pub fn rays(&self) -> f64 {
        let Format { size, downscale, .. } = self.format;
        size.iter().map(|side| f64::from(side.div_ceil(downscale))).product()
    }

    /// In the last exposure.
    pub fn samples_per_ray(&self) -> f64 {
        self.view.stats().samples as f64 / self.rays()
    }

    /// A number for each ray of the last exposure.
    pub fn inspect(
        &self,
        scene: &mut Scene,
        sitting: &Sitting,
        what: Inspection,
    ) -> Result<Vec<f32>> {
        let Scene { playback: Playback { gpu, runtime, .. }, director, .. } = scene;
        let frame = sitting.frame(self, director.fluid.as_ref());
        let asked = gpu.run(|encoder| Ok(runtime.inspect(encoder, &self.view, &frame, what)?))?;
        Ok(asked.finish().unwrap_or_default())
    }
}

fn check_memory(playback: &Playback, [width, height]: [u32; 2], has_solids: bool) -> Result {
    // The view's textures, and those above.
    let each = 45 + 24 + if has_solids { 28 } else { 0 };
    let left = playback.gpu.memory.saturating_sub(playback.runtime.stats().gpu_bytes);
    let [needed, left] =
        [each * u64::from(width) * u64::from(height), left].map(|it| it as f64 / 1e9);
    if needed > left {
        let remedy = "Lower --size, or raise USVA_MEMORY_GB if the adapter has more.";
        return Err(format!("a picture of {width}x{height} needs {needed:.2} GB, but only {left:.2} GB is left. {remedy}").into());
    }
    Ok(())
}
