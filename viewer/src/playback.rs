//! Runs an effect offline: every submission is waited for, and budgets grow to fit.

use std::collections::BTreeMap;
use std::time::Duration;

use usva_runtime::{Effect, EffectId, Runtime, Settings, VolumeStats};

use crate::Result;
use crate::cli::Quality;
use crate::gpu::Gpu;

const FIRST_BRICKS: u32 = 1024;
const FIRST_TRIANGLES: u32 = 1 << 16;

pub struct Playback {
    pub gpu: Gpu,
    pub runtime: Runtime,
    pub effect: Effect,
    pub loaded: EffectId,
    /// GPU time per pass, without attempts that ran out of bricks.
    pub timings: Vec<(&'static str, Duration)>,
    /// Those of earlier frames, and of such attempts.
    spent_dispatches: u64,
    room: u32,
    pub quality: Quality,
    keeps_velocity: bool,
    is_timed: bool,
    bricks: u32,
    triangles: u32,
    /// The stepped volumes that have grown, with the budgets that the effect gave them.
    grown: BTreeMap<String, u32>,
}

impl Playback {
    /// With `room` for that many instances.
    pub fn start(
        effect: &Effect,
        room: u32,
        quality: Quality,
        keeps_velocity: bool,
    ) -> Result<Self> {
        Self::on(Gpu::open()?, effect, room, quality, keeps_velocity)
    }

    /// Starts again with a runtime that remembers nothing but the volumes' budgets.
    pub fn reset(&mut self) -> Result {
        let (volumes, grown) = (self.runtime.stats().volumes, std::mem::take(&mut self.grown));
        let is_timed = self.is_timed;
        *self = Self {
            grown,
            ..Self::on(
                self.gpu.clone(),
                &self.effect,
                self.room,
                self.quality,
                self.keeps_velocity,
            )?
        };
        if is_timed {
            self.measure_time();
        }
        for volume in volumes {
            self.runtime.set_volume_bricks(self.loaded, &volume.name, volume.budget)?;
        }
        Ok(())
    }

    fn on(
        gpu: Gpu,
        effect: &Effect,
        room: u32,
        quality: Quality,
        keeps_velocity: bool,
    ) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.keeps_velocity, settings.effect_bytes) = (keeps_velocity, gpu.memory);
        (settings.bricks, settings.triangles) = (FIRST_BRICKS, FIRST_TRIANGLES);
        let mut runtime = Runtime::new(&gpu.device, settings)?;
        runtime.set_quality(quality.into());
        Ok(Self {
            gpu,
            loaded: runtime.load(effect, room)?,
            runtime,
            effect: effect.clone(),
            timings: Vec::new(),
            spent_dispatches: 0,
            room,
            quality,
            keeps_velocity,
            is_timed: false,
            bricks: FIRST_BRICKS,
            triangles: FIRST_TRIANGLES,
            grown: BTreeMap::new(),
        })
    }

    /// Ends every instance, and replaces the effect.
    pub fn reload(&mut self, effect: Effect) -> Result {
        self.runtime.unload(self.loaded);
        self.loaded = self.runtime.load(&effect, self.room)?;
        self.effect = effect;
        Ok(())
    }

    pub fn measure_time(&mut self) {
        self.is_timed = true;
        self.runtime.measure_time(&self.gpu.queue);
    }

    /// Forgets the work that has been done so far.
    pub fn begin_frame(&mut self) {
        self.runtime.take_timings();
        self.spent_dispatches = self.runtime.stats().dispatches;
    }

    /// The runtime's dispatches and draws in this frame.
    pub fn dispatches(&self) -> u64 {
        self.runtime.stats().dispatches - self.spent_dispatches
    }

    /// Gives more bricks to the stepped volumes that are nearly full. True if that came too late for
    /// one, so that the effect must be played again.
    pub fn grow_volumes(&mut self) -> Result<bool> {
        let (most, mut is_late) = (self.runtime.max_bricks(), false);
        for VolumeStats { name, budget, grid, .. } in self.runtime.stats().volumes {
            if budget < most && (grid.dropped_bricks > 0 || grid.bricks_wanted > budget / 4 * 3) {
                let bricks = grid.bricks_wanted.max(budget).saturating_mul(2).min(most);
                self.runtime.set_volume_bricks(self.loaded, &name, bricks)?;
                self.grown.entry(name).or_insert(budget);
                is_late |= grid.dropped_bricks > 0;
            }
        }
        Ok(is_late)
    }

    /// What is missing from the result, and what would be in a game.
    pub fn warnings(&self) -> Vec<String> {
        let stats = self.runtime.stats();
        let outgrown = stats.volumes.iter().filter_map(|VolumeStats { name, grid, .. }| {
            let budget = self.grown.get(name).filter(|budget| grid.bricks_wanted > **budget)?;
            // Rounded, so that a sequence does not repeat the warning for every frame.
            let enough = grid.bricks_wanted.next_power_of_two();
            Some(format!("`{name}` outgrew its {budget} bricks, and a game would lose some of it. Give it bricks={enough}."))
        });
        stats.warnings().into_iter().chain(outgrown).collect()
    }

    /// Raises the triangle budget if the last mesh did not fit. True if it must then be made again.
    pub fn grow_triangles(&mut self) -> Result<bool> {
        let (mesh, most) = (self.runtime.stats().mesh, self.runtime.max_triangles());
        let can_grow = mesh.dropped_triangles > 0 && self.triangles < most;
        if can_grow {
            self.triangles =
                mesh.triangles_wanted.saturating_add(mesh.triangles_wanted / 8).min(most);
            self.runtime.set_triangles(self.triangles)?;
        }
        Ok(can_grow)
    }

    /// Tries again with larger budgets until everything fits, or the device's limit is reached.
    pub fn rasterize(&mut self) -> Result {
        self.timings = self.runtime.take_timings();
        let stepping = self.dispatches();
        loop {
            self.gpu.run(|encoder| Ok(self.runtime.rasterize(encoder)?))?;
            let (pool, most) = (self.runtime.stats().pool, self.runtime.max_bricks());
            if pool.dropped_bricks > 0 && self.bricks < most {
                let wanted = pool.bricks_wanted.max(self.bricks);
                self.bricks = wanted.saturating_add(wanted / 4).min(most);
                self.runtime.set_bricks(self.bricks)?;
            } else if !self.grow_triangles()? {
                return Ok(());
            }
            self.runtime.take_timings();
            self.spent_dispatches += self.dispatches() - stepping;
        }
    }
}
