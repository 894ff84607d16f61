//! The atmosphere's fluid, as `air_velocity` reads it.

use glam::Vec3;
use usva_fog::Fluid;
use usva_shaders::{Commands, Resources, shared_struct, storage_texture, uniform_buffer};

shared_struct! {
    struct AirWindow in "effect/instance" {
        corner: Vec3,
        _padding: u32,
        scale: Vec3,
        _more_padding: u32,
    }
}

/// The fluid that the host stepped last.
#[derive(Debug)]
pub(crate) struct Air {
    window: AirWindow,
    velocity: wgpu::TextureView,
}

impl Air {
    pub fn of(fluid: &Fluid) -> Self {
        let (corner, size) = fluid.window();
        let (corner, scale) = (corner.as_vec3(), size.as_vec3().recip());
        let velocity = fluid.resources().texture("fluid_velocity").clone();
        Self { window: AirWindow { corner, scale, ..Default::default() }, velocity }
    }

    /// Gives an effect still air.
    pub(super) fn prepare(device: &wgpu::Device, effect: &mut Resources) {
        let format = wgpu::TextureFormat::Rgba16Float;
        effect.set("air_window", uniform_buffer::<AirWindow>(device, "air window"));
        effect.set("air_flow", storage_texture(device, "still air", [1; 3], format));
        effect.set("air_sampler", usva_shaders::linear_sampler(device));
    }

    pub(super) fn upload(&self, commands: &mut Commands, effect: &mut Resources) {
        commands.write(effect.buffer("air_window"), 0, &[self.window]);
        effect.set("air_flow", self.velocity.clone());
    }
}
