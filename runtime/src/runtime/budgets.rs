//! The runtime's budgets, and what it uses of them.

use std::time::Duration;

use usva_rasterizer::Capacity;

use super::Runtime;
use crate::draw::Surfaces;
use crate::simulation::LoadedEffect;
use crate::{EffectId, Error, Stats};

impl Runtime {
    /// The largest brick budget that the device's limits allow.
    pub fn max_bricks(&self) -> u32 {
        Capacity::max_bricks(&self.device)
    }

    /// Changes the brick budget. Volumes are empty until the next [`rasterize`](Self::rasterize).
    pub fn set_bricks(&mut self, bricks: u32) -> Result<(), Error> {
        self.resize_pool(Capacity::new(bricks, self.rasterizer.capacity().channels))
    }

    /// Changes the budget of one of the volumes in [`Stats::volumes`], and keeps its density.
    pub fn set_volume_bricks(
        &mut self,
        effect: EffectId,
        name: &str,
        bricks: u32,
    ) -> Result<(), Error> {
        let mut grids = self.effects.get_mut(&effect).into_iter().flat_map(|it| &mut it.grids);
        let unknown = || Error::Request(format!("the effect has no stepped volume `{name}`"));
        Ok(grids.find(|loaded| loaded.name == name).ok_or_else(unknown)?.grid.set_bricks(bricks)?)
    }

    /// What is in use, and what was lost.
    pub fn stats(&self) -> Stats {
        let (effects, surfaces) =
            (self.effects.values().filter(|it| it.is_ready), self.painter.surfaces.as_ref());
        let unseen =
            |kind: usize| effects.clone().map(|it| it.instances.unseen()[kind] as u32).sum();
        let grids =
            self.effects.iter().flat_map(|(id, it)| it.grids.iter().map(|grid| grid.stats(*id)));
        Stats {
            instances: self.effects.values().map(|it| it.instances.live() as u32).sum(),
            hidden_instances: unseen(0),
            sleeping_instances: unseen(1),
            volumes: grids.collect(),
            points: effects.clone().map(LoadedEffect::live_points).sum(),
            losses: self.effects.iter().flat_map(|(id, loaded)| loaded.losses(*id)).collect(),
            crowds: self.effects.iter().flat_map(|(id, loaded)| loaded.crowds(*id)).collect(),
            pool: self.rasterizer.stats(),
            mesh: surfaces.map(Surfaces::stats).unwrap_or_default(),
            gpu_bytes: effects.clone().map(LoadedEffect::gpu_bytes).sum::<u64>()
                + self.rasterizer.gpu_bytes()
                + surfaces.map_or(0, Surfaces::gpu_bytes)
                + self.around.colliders.field.gpu_bytes
                + self.fog.gpu_bytes(),
            dispatches: self.recorder.dispatches(),
            skipped_steps: self.around.clock.skipped_steps,
        }
    }

    /// Times every pass from now on, if the device has [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn measure_time(&mut self, queue: &wgpu::Queue) {
        self.recorder.measure_time(queue);
    }

    /// GPU time for each pass that has arrived since the last call.
    pub fn take_timings(&mut self) -> Vec<(&'static str, Duration)> {
        self.recorder.take_timings()
    }

    /// Gives the pool the channels and the room that the effects need. That empties it, so it waits for a frame.
    pub(super) fn fit_pool(&mut self) -> Result<(), Error> {
        let mut capacity = Capacity::new(self.rasterizer.capacity().bricks, Default::default());
        let volumes = self.effects.values().flat_map(|loaded| &loaded.effect.0.volumes);
        volumes.for_each(|volume| capacity.channels |= volume.pool_channels());
        self.rasterizer
            .reserve_volumes(self.effects.values().map(LoadedEffect::most_volumes).sum())?;
        self.resize_pool(capacity)
    }

    fn resize_pool(&mut self, capacity: Capacity) -> Result<(), Error> {
        if capacity != self.rasterizer.capacity() {
            self.recorder.renew_bind_groups();
        }
        self.rasterizer.resize(capacity)?;
        self.placements.truncate(self.rasterizer.volumes().len());
        Ok(())
    }
}
