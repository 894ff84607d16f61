//! What an effect holds, and what it has lost.

use usva_rasterizer::{Count, Points};
use usva_shaders::Commands;

use super::{Holding, LoadedEffect, LoadedGrid, LoadedSystem};
use crate::simulation::collider::Colliders;
use crate::{Crowd, EffectId, Loss};

impl LoadedEffect {
    pub fn live_points(&self) -> u64 {
        let (totals, live) = (self.totals.lock(), self.instances.live() as u64);
        let count = |number: usize| match self.systems[number].count() {
            Count::Known(_) => u64::from(self.effect.0.systems[number].layout.rows()) * live,
            Count::OnGpu(..) => {
                totals.get(number).filter(|_| live > 0).map_or(0, |total| total.count.into())
            }
        };
        (0..self.effect.points().count()).map(count).sum()
    }

    pub fn losses(&self, effect: EffectId) -> impl Iterator<Item = Loss> {
        self.effect.0.systems.iter().enumerate().filter_map(move |(number, system)| {
            let unborn = self.totals.lock().get(number).map_or(0, |total| u64::from(total.dropped));
            let dropped = unborn + self.mail.get(&number).map_or(0, |mail| *mail.dropped.lock());
            (dropped > 0).then(|| Loss { effect, name: system.name.clone(), dropped })
        })
    }

    pub fn crowds(&self, effect: EffectId) -> impl Iterator<Item = Crowd> {
        self.effect.0.systems.iter().zip(&self.systems).filter_map(move |(system, loaded)| {
            let searches = loaded.grid.as_ref()?.cut_short().into();
            (searches > 0).then(|| Crowd { effect, name: system.name.clone(), searches })
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        let borrowed = ["media", "host_colliders"].map(|name| self.resources.buffer(name).size());
        let splats =
            self.splats.iter().flat_map(|(_, splat)| splat.points()).map(Points::gpu_bytes);
        let parts = self.systems.iter().map(LoadedSystem::gpu_bytes).chain(splats);
        let parts = parts
            .chain(self.grids.iter().map(LoadedGrid::gpu_bytes))
            .chain([self.drawings.gpu_bytes()]);
        self.resources.bytes()
            - Colliders::lent_bytes(&self.resources)
            - borrowed.iter().sum::<u64>()
            + parts.sum::<u64>()
    }

    pub(super) fn download_totals(&self, commands: &mut Commands) {
        self.grids.iter().for_each(|loaded| loaded.grid.request_stats(commands));
        self.systems.iter().flat_map(|it| &it.grid).for_each(|grid| grid.request_stats(commands));
        if self.systems.iter().any(|system| system.tally().is_some()) {
            let (bytes, totals) =
                ((size_of::<Holding>() * self.systems.len()) as u64, self.totals.clone());
            commands.download(self.resources.buffer("effect_ledger"), 0..bytes, move |bytes| {
                *totals.lock() = bytemuck::pod_collect_to_vec(bytes);
            });
        }
    }
}
