//! What a host calls.

mod drawing;
mod instances;
mod tables;
mod world;

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{Mat4, Vec3};
use usva_fog::{Camera, Fluid, Fog, Frame, Stirrer, View};
use usva_rasterizer::{Capacity, MAX_VOLUMES, Points, Rasterizer, Voxels};
use usva_shaders::{Recorder, checked};

use crate::draw::Painter;
use crate::simulation::{Air, Clock, LoadedEffect, Surroundings};
use crate::{Effect, Error, Stats};

/// The most instances of one effect.
const MAX_INSTANCES: u32 = 1 << 14;

/// The runtime's budgets and its rate.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Bricks for all volumes together, from 1 to [`Runtime::max_bricks`]. Each takes about 9 KB,
    /// and 6 KB more for colour and for velocity. 8,192 by default.
    pub bricks: u32,
    /// From 1 to 10,000. 60 by default.
    pub steps_per_second: f64,
    /// The most steps that one call of [`Runtime::simulate`] takes, at least 1. 8 by default.
    pub max_steps: u32,
    /// The host's own lights and shadows, as [`Fog::with_lights`] describes. None by default.
    pub lights_wgsl: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { bricks: 8192, steps_per_second: 60.0, max_steps: 8, lights_wgsl: None }
    }
}

/// A loaded effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(u64);

/// One running copy of an effect. Its id is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(crate) effect: EffectId,
    pub(crate) slot: usize,
    pub(crate) serial: u64,
}

/// Simulates effects and draws their fog. A frame is [`simulate`](Self::simulate) and
/// [`rasterize`](Self::rasterize) once, then [`draw`](Self::draw) for each view.
#[derive(Debug)]
pub struct Runtime {
    device: wgpu::Device,
    recorder: Recorder,
    rasterizer: Rasterizer,
    fog: Fog,
    painter: Painter,
    /// A texture of the view that the fog drew last, and its camera.
    last_drawn: Option<(wgpu::TextureView, Camera)>,
    around: Surroundings,
    effects: BTreeMap<EffectId, LoadedEffect>,
    /// Where each rasterized volume lies.
    placements: Vec<Mat4>,
    last_id: u64,
}

impl Runtime {
    /// Compiles the shared passes and allocates the pool. The device needs no more than wgpu's
    /// default limits, and no optional feature.
    pub fn new(device: &wgpu::Device, settings: Settings) -> Result<Self, Error> {
        let Settings { bricks, steps_per_second, max_steps, lights_wgsl } = settings;
        if !(1.0..=10_000.0).contains(&steps_per_second) || max_steps == 0 {
            return Err(Error::Request(
                "steps_per_second must be from 1 to 10,000, and max_steps at least 1".into(),
            ));
        }
        Ok(Self {
            device: device.clone(),
            recorder: Recorder::new(device),
            rasterizer: Rasterizer::new(device, Capacity { bricks, channels: Default::default() })?,
            painter: Painter::new(device, lights_wgsl.as_deref())?,
            last_drawn: None,
            fog: lights_wgsl
                .map_or_else(|| Fog::new(device), |wgsl| Fog::with_lights(device, &wgsl))?,
            around: Surroundings::new(device, Clock::new(steps_per_second, max_steps))?,
            effects: BTreeMap::new(),
            placements: Vec::new(),
            last_id: 0,
        })
    }

    /// Compiles an effect and uploads its points, with room for `max_instances` at once.
    pub fn load(&mut self, effect: &Effect, max_instances: u32) -> Result<EffectId, Error> {
        if !(1..=MAX_INSTANCES).contains(&max_instances) {
            return Err(Error::Request(format!(
                "an effect has room for 1 to {MAX_INSTANCES} instances, not {max_instances}"
            )));
        }
        let volumes = self.effects.values().map(LoadedEffect::most_volumes).sum::<usize>()
            + effect.0.volumes.len() * max_instances as usize;
        if volumes > MAX_VOLUMES {
            return Err(Error::Request(format!(
                "the loaded effects could need {volumes} volumes, but the limit is {MAX_VOLUMES}; allow fewer instances"
            )));
        }
        let id = EffectId(self.last_id + 1);
        let load = || {
            LoadedEffect::new(
                (&self.device, &self.rasterizer),
                (id, effect),
                max_instances,
                &self.around,
                self.fog.media(),
            )
        };
        let loaded =
            checked(&self.device, "an effect's points; use fewer points or instances", load)??;
        let mut capacity = self.rasterizer.capacity();
        effect.0.volumes.iter().for_each(|volume| capacity.channels |= volume.channels);
        self.rasterizer.reserve_volumes(volumes)?;
        self.resize_pool(capacity)?;
        self.last_id += 1;
        self.effects.insert(id, loaded);
        Ok(id)
    }

    /// Ends an effect's instances and frees its buffers.
    pub fn unload(&mut self, effect: EffectId) {
        self.effects.remove(&effect);
    }

    /// Moves time on by `seconds`, in fixed steps. The result depends only on the total time and
    /// on what the host had set at each step, as long as no call needs more than [`Settings::max_steps`].
    pub fn simulate(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        seconds: f64,
    ) -> Result<(), Error> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(Error::Request(format!(
                "a frame must last zero or more seconds, not {seconds}"
            )));
        }
        let mut commands = self.recorder.record(encoder);
        commands.stage("simulate");
        let around = &mut self.around;
        around.colliders.upload(&mut commands);
        let steps = around.clock.advance(seconds);
        for loaded in self.effects.values_mut() {
            loaded.instances.begin_frame(seconds, steps > 0);
            loaded.catch_up(&mut commands, around, steps > 0);
        }
        for number in 0..steps {
            around.clock.step = around.clock.step.wrapping_add(1);
            for loaded in self.effects.values_mut().filter(|loaded| is_running(loaded)) {
                loaded.step(&mut commands, around, number, steps);
            }
        }
        Ok(())
    }

    /// Fills the volumes, and evaluates what is drawn, with the points as they are now: between two steps.
    pub fn rasterize(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        let mut commands = self.recorder.record(encoder);
        commands.stage("evaluate");
        self.around.colliders.upload(&mut commands);
        let (mut volumes, mut placements) = (Vec::new(), Vec::new());
        for loaded in self.effects.values_mut().filter(|loaded| is_running(loaded)) {
            loaded.catch_up(&mut commands, &self.around, false);
            loaded.describe(&mut commands, &self.around, volumes.len() as u32);
            loaded.drawings.record(
                &mut commands,
                &self.painter,
                &loaded.resources,
                &loaded.systems,
            );
            for (volume, transform) in loaded.volumes() {
                volumes.push(volume);
                placements.push(transform);
            }
        }
        self.painter.finish_frame(&mut commands);
        let running = self.effects.values().filter(|loaded| is_running(loaded));
        let grids = running.flat_map(|loaded| loaded.drawn_grids(self.around.clock.blend()));
        let (points, grids) = (splats(&self.effects, false), grids.collect::<Vec<_>>());
        self.rasterizer.rasterize_with_grids(&mut commands, &volumes, &points, &grids)?;
        self.placements = placements;
        Ok(())
    }

    /// Lights and draws the volumes and the frame's atmosphere into `view`.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        frame: &Frame,
    ) -> Result<(), Error> {
        let mut mist = splats(&self.effects, true);
        mist.extend(frame.mist);
        let mut frame = *frame;
        frame.mist = &mist;
        self.last_drawn = Some((view.inscatter().clone(), frame.camera));
        Ok(self.fog.draw(
            &mut self.recorder.record(encoder),
            &self.rasterizer,
            &self.placements,
            view,
            &frame,
        )?)
    }

    /// Moves `fluid` on by one step, as [`Fluid::step`] does. From then on, it is what effects
    /// read with `air_velocity`.
    pub fn stir(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        fluid: &mut Fluid,
        seconds: f32,
        centre: Vec3,
        stirrers: &[Stirrer],
    ) -> Result<(), Error> {
        fluid.step(&mut self.recorder.record(encoder), seconds, centre, stirrers)?;
        self.around.air = Some(Air::of(fluid));
        Ok(())
    }

    /// Puts a drawn view over `target`, as [`View::composite`] does.
    pub fn composite(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        target: &wgpu::TextureView,
    ) {
        view.composite(&mut self.recorder.record(encoder), target);
    }

    /// The largest brick budget that the device's limits allow.
    pub fn max_bricks(&self) -> u32 {
        Capacity::max_bricks(&self.device)
    }

    /// Changes the brick budget. Volumes are empty until the next [`rasterize`](Self::rasterize).
    pub fn set_bricks(&mut self, bricks: u32) -> Result<(), Error> {
        self.resize_pool(Capacity { bricks, ..self.rasterizer.capacity() })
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

    /// Asks for a copy of all that the last [`rasterize`](Self::rasterize) filled in.
    /// [`volume_number`](Self::volume_number) finds an instance's volume in it.
    pub fn download_voxels(&mut self, encoder: &mut wgpu::CommandEncoder) -> Voxels {
        self.rasterizer.download(&mut self.recorder.record(encoder))
    }

    /// For each volume in that copy, the transform from a voxel's index to its centre in the world.
    pub fn voxels_to_world(&self) -> impl Iterator<Item = Mat4> {
        self.placements.iter().zip(self.rasterizer.volumes()).map(|(placement, volume)| {
            let voxel = Vec3::splat(volume.voxel);
            *placement * Mat4::from_translation(0.5 * voxel) * Mat4::from_scale(voxel)
        })
    }

    /// What is in use, and what was lost.
    pub fn stats(&self) -> Stats {
        let effects = self.effects.values();
        let grids =
            self.effects.iter().flat_map(|(id, it)| it.grids.iter().map(|grid| grid.stats(*id)));
        Stats {
            volumes: grids.collect(),
            points: effects.clone().map(LoadedEffect::live_points).sum(),
            losses: effects.clone().flat_map(LoadedEffect::losses).collect(),
            pool: self.rasterizer.stats(),
            gpu_bytes: effects.map(LoadedEffect::gpu_bytes).sum::<u64>()
                + self.rasterizer.gpu_bytes()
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

    fn resize_pool(&mut self, capacity: Capacity) -> Result<(), Error> {
        self.rasterizer.resize(capacity)?;
        self.placements.truncate(self.rasterizer.volumes().len());
        Ok(())
    }
}

fn splats(effects: &BTreeMap<EffectId, LoadedEffect>, mist: bool) -> Vec<&Points> {
    effects
        .values()
        .filter(|loaded| is_running(loaded))
        .flat_map(|loaded| loaded.splats(mist))
        .collect()
}

fn unloaded() -> Error {
    Error::Request("the effect has been unloaded".into())
}

fn is_running(loaded: &LoadedEffect) -> bool {
    loaded.instances.slots() > 0
}
