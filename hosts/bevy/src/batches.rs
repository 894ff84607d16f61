//! Room in the runtime for the instances of each asset.
//!
//! A loaded effect has a fixed room, so an asset that outgrows it is loaded again beside it, at twice the size.

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use usva_runtime::{Effect, EffectId, Error, Runtime, Targets};

use crate::UsvaEffect;

/// The runtime's limit for one loaded effect.
const MOST_ROOM: u32 = 1 << 14;

pub(crate) type Asset = AssetId<UsvaEffect>;

pub(crate) struct Batch {
    pub asset: Asset,
    pub effect: Effect,
    pub used: u32,
    /// Whether its asset has changed or gone. It runs on until its instances have moved.
    pub is_stale: bool,
    room: u32,
    preparation: Option<Task<Result<(), Error>>>,
}

#[derive(Default)]
pub(crate) struct Batches {
    pub all: HashMap<EffectId, Batch>,
    /// Assets that get no more room until they change, or another makes way.
    refused: HashSet<Asset>,
}

impl Batches {
    pub fn outdate(&mut self, asset: Asset) {
        self.refused.remove(&asset);
        self.all.values_mut().filter(|it| it.asset == asset).for_each(|it| it.is_stale = true);
    }

    /// Starts to compile more room, if the asset lacks it for `wanted` instances.
    pub fn make_room(
        &mut self,
        runtime: &mut Runtime,
        (asset, loaded): (Asset, &UsvaEffect),
        wanted: u32,
        targets: &[Targets],
    ) -> Result<(), Error> {
        let room: u32 = self.current(asset).map(|(_, batch)| batch.room).sum();
        let lacking = wanted.max(loaded.instances).saturating_sub(room);
        if lacking == 0 || self.refused.contains(&asset) {
            return Ok(());
        }
        let effect = loaded.effect.clone();
        let mut load = |room: u32| {
            let room = room.min(MOST_ROOM);
            runtime.load_later(&effect, room, targets).map(|loading| (room, loading))
        };
        // Near a limit there may be room for what is lacking, but not for twice as much.
        let loading = load(lacking.max(room)).or_else(|_| load(lacking));
        let (room, (id, preparation)) = loading.inspect_err(|_| {
            self.refused.insert(asset);
        })?;
        let preparation = Some(AsyncComputeTaskPool::get().spawn(async { preparation.run() }));
        self.all.insert(id, Batch { asset, effect, used: 0, is_stale: false, room, preparation });
        Ok(())
    }

    /// One that is ready for another instance.
    pub fn vacant(&self, runtime: &Runtime, asset: Asset) -> Option<EffectId> {
        let vacant =
            self.current(asset).filter(|(id, it)| it.used < it.room && runtime.is_ready(*id));
        vacant.map(|(id, _)| id).min()
    }

    /// Unloads those that are spent or have failed, and returns the failures.
    pub fn tidy(&mut self, runtime: &mut Runtime) -> Vec<(Asset, Error)> {
        let (mut failures, before) = (Vec::new(), self.all.len());
        self.all.retain(|id, batch| {
            let finished = batch.preparation.as_mut().and_then(check_ready);
            batch.preparation.take_if(|_| finished.is_some());
            if let Some(Err(error)) = finished.filter(|_| !batch.is_stale) {
                self.refused.insert(batch.asset);
                failures.push((batch.asset, error));
                batch.is_stale = true;
            }
            let is_spent = batch.is_stale && batch.used == 0;
            is_spent.then(|| runtime.unload(*id)).is_none()
        });
        if self.all.len() < before && failures.is_empty() {
            self.refused.clear();
        }
        failures
    }

    fn current(&self, asset: Asset) -> impl Iterator<Item = (EffectId, &Batch)> {
        let all = self.all.iter().map(|(id, batch)| (*id, batch));
        all.filter(move |(_, batch)| batch.asset == asset && !batch.is_stale)
    }
}
