//! What an effect's shaders are told of the moment and of the world.

use glam::Vec2;
use usva_fog::{Quality, Up};
use usva_shaders::Commands;

use super::LoadedEffect;
use crate::simulation::Surroundings;

const NOT_STARTING: u32 = u32::MAX;

pub(super) mod gpu {
    usva_shaders::shared_struct! {
        pub struct Clock in "effect/instance" {
            pub gravity: glam::Vec3,
            pub dt: f32,
            pub wind: glam::Vec3,
            pub blend: f32,
            pub sweep: glam::Vec2,
            pub step: u32,
            pub starting_step: u32,
            pub instance_count: u32,
            pub instance_room: u32,
            pub first_volume: u32,
            pub iteration: u32,
            pub host_lead: f32,
            pub quality_tier: u32,
            pub quality_count: f32,
            pub quality_life: f32,
            pub frame_seconds: f32,
            pub is_z_up: u32,
            pub measures_boxes: u32,
            pub _padding: u32,
        }
    }
}

impl LoadedEffect {
    /// At the newest step, with each instance where the host last put it.
    pub(super) fn clock(&self, around: &Surroundings) -> gpu::Clock {
        let quality_tier = match around.quality {
            Quality::Low => 0,
            Quality::Medium => 1,
            _ => 2,
        };
        let tier = self.effect.0.simulation.tiers[quality_tier as usize];
        gpu::Clock {
            gravity: around.gravity,
            dt: around.clock.dt(),
            wind: around.wind,
            blend: 1.0,
            sweep: Vec2::ONE,
            step: around.clock.step,
            starting_step: NOT_STARTING,
            instance_count: self.instances.slots(),
            instance_room: self.instances.room(),
            quality_tier,
            quality_count: tier.count,
            quality_life: tier.life,
            is_z_up: (around.space.up == Up::Z).into(),
            ..Default::default()
        }
    }

    pub(super) fn drawn_clock(&self, around: &Surroundings) -> gpu::Clock {
        gpu::Clock { blend: around.clock.blend(), ..self.clock(around) }
    }

    pub(super) fn write_clock(&self, commands: &mut Commands, clock: gpu::Clock) {
        commands.write(self.resources.buffer("effect_clock"), 0, &[clock]);
    }
}
