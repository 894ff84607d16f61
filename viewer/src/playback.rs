//! Plays one instance of an effect offline: no step is skipped, and budgets grow to fit.

use std::time::Duration;

use glam::Mat4;
use usva_ingest::PointTable;
use usva_runtime::{Effect, EffectId, InstanceId, Runtime, Settings};

use crate::cli::Playing;
use crate::gpu::Gpu;
use crate::{Result, terminal};

const FIRST_BRICKS: u32 = 1024;
/// Simulated in one submission.
const BATCH_SECONDS: f64 = 0.25;

pub struct Playback {
    pub gpu: Gpu,
    pub runtime: Runtime,
    pub effect: Effect,
    loaded: EffectId,
    instance: InstanceId,
    /// GPU time per pass, without attempts that ran out of bricks.
    pub timings: Vec<(&'static str, Duration)>,
    time: f64,
    bricks: u32,
}

impl Playback {
    pub fn start(effect: &Effect, playing: &Playing) -> Result<Self> {
        let gpu = Gpu::open()?;
        let mut settings = Settings::default();
        settings.bricks = FIRST_BRICKS;
        settings.max_steps = u32::MAX;
        let mut runtime = Runtime::new(&gpu.device, settings)?;
        let (loaded, instance) = spawn(&mut runtime, effect, playing)?;
        Ok(Self {
            gpu,
            runtime,
            effect: effect.clone(),
            loaded,
            instance,
            timings: Vec::new(),
            time: 0.0,
            bricks: FIRST_BRICKS,
        })
    }

    /// Replaces the effect with another.
    pub fn restart(&mut self, effect: &Effect, playing: &Playing) -> Result {
        self.runtime.unload(self.loaded);
        (self.loaded, self.instance) = spawn(&mut self.runtime, effect, playing)?;
        (self.effect, self.time) = (effect.clone(), 0.0);
        Ok(())
    }

    pub fn place(&mut self, transform: Mat4) -> Result {
        Ok(self.runtime.set_transform(self.instance, transform)?)
    }

    pub fn points(&mut self, name: &str) -> Result<PointTable> {
        let pending = self
            .gpu
            .run(|encoder| Ok(self.runtime.download_points(encoder, self.instance, name)?))?;
        Ok(pending.finish()?)
    }

    pub fn play_to(&mut self, time: f64) -> Result {
        let batches = ((time - self.time) / BATCH_SECONDS).ceil() as u64;
        let bar = (batches > 2).then(|| terminal::progress("simulating", batches));
        while self.time < time {
            let next = time.min(self.time + BATCH_SECONDS);
            self.gpu.run(|encoder| Ok(self.runtime.simulate(encoder, next - self.time)?))?;
            self.time = next;
            bar.iter().for_each(|bar| bar.inc(1));
        }
        Ok(())
    }

    /// Tries again with a larger pool until everything fits, or the device's limit is reached.
    pub fn rasterize(&mut self) -> Result {
        self.timings = self.runtime.take_timings();
        loop {
            self.gpu.run(|encoder| Ok(self.runtime.rasterize(encoder)?))?;
            let (pool, most) = (self.runtime.stats().pool, self.runtime.max_bricks());
            if pool.dropped_bricks == 0 || self.bricks == most {
                return Ok(());
            }
            self.runtime.take_timings();
            let wanted = pool.bricks_wanted.max(self.bricks);
            self.bricks = wanted.saturating_add(wanted / 4).min(most);
            self.runtime.set_bricks(self.bricks)?;
        }
    }
}

fn spawn(
    runtime: &mut Runtime,
    effect: &Effect,
    playing: &Playing,
) -> Result<(EffectId, InstanceId)> {
    let loaded = runtime.load(effect, 1)?;
    let instance = runtime.spawn(loaded, Mat4::IDENTITY, playing.seed)?;
    for (name, value) in &playing.set {
        runtime
            .set_param(instance, name, value)
            .map_err(|error| format!("--set {name}: {error}"))?;
    }
    Ok((loaded, instance))
}
