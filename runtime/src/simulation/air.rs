//! The atmosphere's fluid, as `air_velocity` reads it.

use glam::{DMat4, Mat4};
use usva_fog::{Fluid, Space};
use usva_shaders::{Commands, Resources, shared_struct, storage_texture, uniform_buffer};

shared_struct! {
    struct AirWindow in "effect/instance" {
        place_from_world: Mat4,
    }
}

/// The fluid that the host stepped last.
#[derive(Debug)]
pub(crate) struct Air {
    place_from_fixed: DMat4,
    velocity: wgpu::TextureView,
}

impl Air {
    pub fn of(fluid: &Fluid) -> Self {
        let (corner, size) = fluid.window();
        let place_from_fixed = DMat4::from_scale(size.recip()) * DMat4::from_translation(-corner);
        let velocity = fluid.resources().texture("fluid_velocity").clone();
        Self { place_from_fixed, velocity }
    }

    /// Gives an effect still air.
    pub(super) fn prepare(device: &wgpu::Device, effect: &mut Resources) {
        let format = wgpu::TextureFormat::Rgba16Float;
        effect.set("air_window", uniform_buffer::<AirWindow>(device, "air window"));
        effect.set("air_flow", storage_texture(device, "still air", [1; 3], format));
        effect.set("air_sampler", usva_shaders::linear_sampler(device));
    }

    pub(super) fn upload(&self, commands: &mut Commands, space: &Space, effect: &mut Resources) {
        let place_from_world = (self.place_from_fixed * space.fixed_from_world()).as_mat4();
        commands.write(effect.buffer("air_window"), 0, &[AirWindow { place_from_world }]);
        effect.set("air_flow", self.velocity.clone());
    }
}
