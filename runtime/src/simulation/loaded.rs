//! One effect on the GPU. All its instances share its buffers and dispatches.

use glam::Mat4;
use usva_rasterizer::{Points, Volume};
use usva_shaders::{Commands, Groups, Kernel, Resources, storage_buffer, uniform_buffer};

use super::instances::{Instance, Instances};
use super::system::LoadedSystem;
use super::{Clock, PendingPoints};
use crate::{Effect, Error};

mod gpu {
    usva_shaders::shared_struct! {
        pub struct Clock in "effect/instance" {
            pub dt: f32,
            pub blend: f32,
            pub step: u32,
            pub instance_count: u32,
            pub first_volume: u32,
        }
    }
}

#[derive(Debug)]
pub(crate) struct LoadedEffect {
    pub effect: Effect,
    pub instances: Instances,
    resources: Resources,
    systems: Vec<LoadedSystem>,
    media: Option<Kernel>,
}

impl LoadedEffect {
    pub fn new(
        device: &wgpu::Device,
        effect: &Effect,
        capacity: u32,
        media: &wgpu::Buffer,
    ) -> Result<Self, Error> {
        let program = &effect.0;
        let defaults =
            program.params.iter().map(|param| param.accept(&param.default).map_err(Error::Request));
        let table =
            |label, bytes: usize| storage_buffer(device, label, bytes as u64 * u64::from(capacity));
        let systems =
            program.systems.iter().map(|system| LoadedSystem::new(device, system, capacity));
        Ok(Self {
            effect: effect.clone(),
            instances: Instances::new(capacity, defaults.collect::<Result<_, _>>()?),
            resources: Resources::new()
                .with("effect_clock", uniform_buffer::<gpu::Clock>(device, "clock"))
                .with("effect_instances", table("instances", size_of::<Instance>()))
                .with("effect_params", table("parameters", 16 * program.params.len()))
                .with("media", media.clone()),
            systems: systems.collect::<Result<_, _>>()?,
            media: program
                .media
                .as_ref()
                .map(|shader| Kernel::new(device, shader, "evaluate_media"))
                .transpose()?,
        })
    }

    /// Sends the host's changes, and gives new instances their first state.
    pub fn catch_up(&mut self, commands: &mut Commands, clock: &Clock) {
        if self.instances.upload(commands, &self.resources) {
            self.write_clock(commands, clock, 0);
            self.systems
                .iter()
                .for_each(|system| system.start(commands, &self.resources, self.instances.slots()));
        }
    }

    pub fn step(&self, commands: &mut Commands, clock: &Clock) {
        self.write_clock(commands, clock, 0);
        self.systems
            .iter()
            .for_each(|system| system.step(commands, &self.resources, self.instances.slots()));
    }

    /// Evaluates splats and media at the drawn moment, for volumes numbered from `first_volume`.
    pub fn describe(&mut self, commands: &mut Commands, clock: &Clock, first_volume: u32) {
        self.write_clock(commands, clock, first_volume);
        for system in &mut self.systems {
            system.write_splats(commands, &self.resources, self.instances.slots());
        }
        if let Some(kernel) = &self.media {
            commands.dispatch(
                kernel,
                &[&self.resources],
                Groups::covering(self.volumes().count() as u32),
            );
        }
    }

    /// Each slot's volumes, with its transform.
    pub fn volumes(&self) -> impl Iterator<Item = (Volume, Mat4)> {
        let volumes = self.effect.0.volumes.iter().zip(&self.effect.0.origins);
        self.instances.transforms.iter().flat_map(move |transform| {
            volumes
                .clone()
                .map(|(volume, origin)| (*volume, *transform * Mat4::from_translation(*origin)))
        })
    }

    /// The volumes that it needs with every instance alive.
    pub fn most_volumes(&self) -> usize {
        self.instances.capacity() * self.effect.0.volumes.len()
    }

    pub fn splats(&self, mist: bool) -> impl Iterator<Item = &Points> {
        self.systems.iter().flat_map(move |system| system.splats(mist))
    }

    pub fn live_points(&self) -> u64 {
        self.effect.points().map(|(_, pack)| pack.point_count() as u64).sum::<u64>()
            * self.instances.live() as u64
    }

    pub fn gpu_bytes(&self) -> u64 {
        // The fog owns the media.
        let own = self.resources.bytes() - self.resources.buffer("media").size();
        own + self.systems.iter().map(LoadedSystem::gpu_bytes).sum::<u64>()
    }

    pub fn download(
        &self,
        commands: &mut Commands,
        clock: &Clock,
        system: usize,
        slot: usize,
    ) -> PendingPoints {
        PendingPoints::request(
            commands,
            &self.effect,
            system,
            &self.systems[system].pages,
            slot as u32,
            clock,
        )
    }

    fn write_clock(&self, commands: &mut Commands, clock: &Clock, first_volume: u32) {
        let (dt, blend, step, instance_count) =
            (clock.dt(), clock.blend(), clock.step, self.instances.slots());
        commands.write(
            self.resources.buffer("effect_clock"),
            0,
            &[gpu::Clock { dt, blend, step, instance_count, first_volume }],
        );
    }
}
