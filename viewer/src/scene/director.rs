//! Plays a stage's timeline to the runtime. Every fixed step sees the stage as it is at that step,
//! so no result depends on the frame rate or on which frames are drawn.

use usva_ingest::vdb::Fog;
use usva_ingest::{PointTable, Transform, TriangleMesh};
use usva_runtime::{EffectId, Fluid, InstanceId, Runtime};

use super::Stage;
use super::stage::{STEPS_PER_SECOND, seconds_at};
use crate::cli::Playing;
use crate::playback::Playback;
use crate::renderer::DepthView;
use crate::{Result, terminal};

/// For a volume with no `surface` node.
pub const USUAL_ISO: f32 = 0.5;
/// In one submission.
const BATCH_STEPS: u64 = 15;
/// Moments are rounded to this many parts of a step, so that one on a step never lies after it.
const TICKS_PER_STEP: u64 = 4096;
/// Sets the instances' seeds apart, so that no `--seed` only hands them on.
const SEED_STRIDE: u32 = 0x9e37_79b9;

/// Parameters by name.
type Overrides = Vec<(String, Vec<f32>)>;

pub struct Director {
    pub fluid: Option<Fluid>,
    depth: Option<DepthView>,
    effect: EffectId,
    needs_colliders: bool,
    /// Those of each of the stage's `effect` nodes, once they have started.
    instances: Vec<Vec<InstanceId>>,
    seed: u32,
    /// From `--set` or the window. They win over the stage.
    overrides: Overrides,
    /// The newest step.
    step: u64,
}

impl Director {
    pub fn new(playback: &mut Playback, stage: &Stage, playing: &Playing) -> Result<Self> {
        let parse = |(name, text): &(String, String)| match playback.effect.parse_param(name, text)
        {
            Ok(value) => Ok((name.clone(), value)),
            Err(error) => Err(format!("--set {name}: {error}").into()),
        };
        let overrides = playing.variant.set.iter().map(parse).collect::<Result<_>>()?;
        Self::start(playback, stage, playing.variant.seed, overrides)
    }

    /// With the same seed and overrides, for a new runtime.
    pub fn renewed(&self, playback: &mut Playback, stage: &Stage) -> Result<Self> {
        Self::start(playback, stage, self.seed, self.overrides.clone())
    }

    fn start(
        playback: &mut Playback,
        stage: &Stage,
        seed: u32,
        overrides: Overrides,
    ) -> Result<Self> {
        if let Some(field) = &stage.field {
            playback.runtime.set_world_field(Some(&field.distances))?;
            playback.runtime.place_world_field(field.placement)?;
        }
        let Playback { gpu, effect, .. } = &*playback;
        let has_depth = effect.needs_scene_depth() && stage.has_solids() && stage.camera.is_some();
        Ok(Self {
            fluid: None,
            depth: has_depth.then(|| DepthView::new(&gpu.device)).transpose()?,
            effect: playback.loaded,
            needs_colliders: effect.needs_colliders(),
            instances: vec![Vec::new(); stage.cast.len()],
            seed,
            overrides,
            step: 0,
        })
    }

    /// Goes back to before the first step. The runtime must have been cleared.
    pub fn rewind(&mut self, seed: u32) {
        (self.seed, self.step, self.fluid) = (seed, 0, None);
        self.instances.iter_mut().for_each(Vec::clear);
    }

    /// The newest.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// One copy of one `effect` node, once it has started.
    pub fn instance(&self, (role, copy): (usize, usize)) -> Option<InstanceId> {
        self.instances[role].get(copy).copied()
    }

    /// A parameter that is left out goes back to the stage's value, or to its default.
    pub fn set_overrides(&mut self, playback: &mut Playback, overrides: Overrides) -> Result {
        let Playback { runtime, effect, .. } = playback;
        let is_released = |name: &String| self.overrides.iter().any(|it| it.0 == *name);
        for param in effect.params().iter().filter(|param| is_released(&param.name)) {
            let mut instances = self.instances.iter().flatten();
            instances.try_for_each(|it| runtime.set_param(*it, &param.name, &param.default))?;
        }
        self.overrides = overrides;
        Ok(())
    }

    /// Time only moves forwards. False if a volume lost density for want of bricks: it has more
    /// now, and everything must be played again.
    pub fn play_to(&mut self, playback: &mut Playback, stage: &Stage, time: f64) -> Result<bool> {
        if let Some(stirring) = stage.stirring.as_ref().filter(|_| self.fluid.is_none()) {
            self.fluid = Some(Fluid::new(&playback.gpu.device, stirring.settings)?);
        }
        let ticks = (time * STEPS_PER_SECOND * TICKS_PER_STEP as f64).round() as u64;
        let last = ticks.div_ceil(TICKS_PER_STEP);
        let count = last.saturating_sub(self.step);
        let bar = (count > 2 * BATCH_STEPS).then(|| terminal::progress("simulating", count));
        while self.step < last {
            let batch = BATCH_STEPS.min(last - self.step);
            let Playback { gpu, runtime, .. } = playback;
            gpu.run(|encoder| {
                (0..batch).try_for_each(|_| self.take_step(encoder, runtime, stage))
            })?;
            bar.iter().for_each(|bar| bar.inc(batch));
            if playback.grow_volumes()? {
                return Ok(false);
            }
        }
        let Playback { gpu, runtime, .. } = playback;
        match ticks % TICKS_PER_STEP {
            0 => gpu.run(|encoder| self.start_instances(encoder, runtime, stage))?,
            part => runtime.set_blend(part as f32 / TICKS_PER_STEP as f32)?,
        }
        self.pose(runtime, stage, time as f32)?;
        Ok(!playback.grow_volumes()?)
    }

    /// The points called `name` in one copy of one `effect` node; none before it starts.
    pub fn points(
        &self,
        playback: &mut Playback,
        place: (usize, usize),
        name: &str,
    ) -> Result<PointTable> {
        let Some(instance) = self.instance(place) else {
            let mut none = PointTable::new(0);
            none.set_f32("P", 3, Vec::new())?;
            return Ok(none);
        };
        let Playback { gpu, runtime, .. } = playback;
        Ok(gpu.run(|encoder| Ok(runtime.download_points(encoder, instance, name)?))?.finish()?)
    }

    /// The same for a `volume`.
    pub fn fog(&self, playback: &mut Playback, place: (usize, usize), name: &str) -> Result<Fog> {
        let Some(instance) = self.instance(place) else {
            return Ok(Fog::new([0.0; 3], 1.0, &Transform::default()));
        };
        playback.runtime.keep_volume(playback.loaded, name)?;
        playback.runtime.set_exact_density(true);
        playback.rasterize()?;
        let Playback { gpu, runtime, .. } = playback;
        Ok(gpu.run(|encoder| Ok(runtime.download_volume(encoder, instance, name)?))?.finish()?)
    }

    /// The same for a volume's surface, at `iso` or else as its `surface` node has it.
    pub fn surface(
        &self,
        playback: &mut Playback,
        place: (usize, usize),
        name: &str,
        iso: Option<f32>,
    ) -> Result<TriangleMesh> {
        let Some(instance) = self.instance(place) else {
            return Ok(TriangleMesh::default());
        };
        let iso = iso.or(playback.effect.surfaces().all(|it| it != name).then_some(USUAL_ISO));
        playback.runtime.keep_volume(playback.loaded, name)?;
        playback.runtime.set_exact_density(true);
        playback.rasterize()?;
        loop {
            let Playback { gpu, runtime, .. } = playback;
            let pending =
                gpu.run(|encoder| Ok(runtime.download_surface(encoder, instance, name, iso)?))?;
            if !playback.grow_triangles()? {
                return Ok(pending.finish()?);
            }
        }
    }

    fn take_step(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        runtime: &mut Runtime,
        stage: &Stage,
    ) -> Result {
        self.start_instances(encoder, runtime, stage)?;
        self.give_cues(runtime, stage)?;
        self.step += 1;
        let seconds = STEPS_PER_SECOND.recip();
        if let Some((fluid, stirring)) = self.fluid.as_mut().zip(stage.stirring.as_ref())
            && (!stirring.is_for_acts || stage.acts.have_begun_by(self.step))
        {
            let centre = stirring.centre(stage, seconds_at(self.step));
            let stirrers = stirring.stirrers(stage, self.step);
            runtime.stir(encoder, fluid, seconds as f32, centre, &stirrers)?;
        }
        self.set_world(encoder, runtime, stage)?;
        self.pose(runtime, stage, seconds_at(self.step))?;
        Ok(runtime.simulate(encoder, seconds)?)
    }

    /// Moves on to the newest step, and starts the instances that are due there.
    fn start_instances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        runtime: &mut Runtime,
        stage: &Stage,
    ) -> Result {
        runtime.set_blend(1.0)?;
        let (time, mut any) = (seconds_at(self.step), false);
        for (role, instances) in stage.cast.iter().zip(&mut self.instances) {
            if role.start == self.step && instances.is_empty() {
                for (transform, own) in role.transforms(time).zip(role.seed..) {
                    let seed = self.seed.wrapping_add(own.wrapping_mul(SEED_STRIDE));
                    instances.push(runtime.spawn(self.effect, transform, seed)?);
                }
                any = true;
            }
        }
        if any {
            self.set_world(encoder, runtime, stage)?;
            self.pose(runtime, stage, time)?;
            runtime.simulate(encoder, 0.0)?;
        }
        Ok(())
    }

    /// Stops emitters and sends events, for the step after the newest.
    fn give_cues(&self, runtime: &mut Runtime, stage: &Stage) -> Result {
        for (role, instances) in stage.cast.iter().zip(&self.instances) {
            if role.stop == Some(self.step) {
                instances.iter().try_for_each(|it| runtime.set_emitting(*it, false))?;
            }
            for cue in role.cues.iter().filter(|cue| cue.step == self.step) {
                for (instance, offset) in instances.iter().zip(&role.offsets) {
                    let fields = cue.fields(*offset);
                    let fields: Vec<_> = fields.iter().map(|(name, it)| (*name, &it[..])).collect();
                    runtime.send(*instance, &cue.event, &fields)?;
                }
            }
            for (event, position, velocity) in stage.acts.events(self.step) {
                let fields = [("P", &position.to_array()[..]), ("v", &velocity.to_array())];
                instances.iter().try_for_each(|it| runtime.send(*it, event, &fields))?;
            }
        }
        Ok(())
    }

    fn set_world(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        runtime: &mut Runtime,
        stage: &Stage,
    ) -> Result {
        let time = seconds_at(self.step);
        stage.gravity.iter().try_for_each(|gravity| runtime.set_gravity(gravity.at(time)))?;
        stage.wind.iter().try_for_each(|wind| runtime.set_wind(wind.at(time)))?;
        if self.needs_colliders {
            runtime.set_colliders(&stage.colliders(self.step))?;
        }
        if let Some(depth) = &self.depth {
            runtime.set_scene_depth(Some(depth.draw(encoder, stage, time)))?;
        }
        Ok(())
    }

    fn pose(&self, runtime: &mut Runtime, stage: &Stage, time: f32) -> Result {
        for (role, instances) in stage.cast.iter().zip(&self.instances) {
            let params: Vec<_> = role.params(time).collect();
            let overrides = self.overrides.iter().map(|(name, value)| (name.as_str(), value));
            let params = params.iter().map(|(name, value)| (*name, value)).chain(overrides);
            for (instance, transform) in instances.iter().zip(role.transforms(time)) {
                match role.has_jumped(time) {
                    true => runtime.teleport(*instance, transform)?,
                    false => runtime.set_transform(*instance, transform)?,
                }
                params.clone().try_for_each(|(name, it)| runtime.set_param(*instance, name, it))?;
            }
        }
        Ok(())
    }
}
