//! One effect on the GPU. All its instances share its buffers and dispatches.

use std::collections::BTreeMap;

use glam::{Mat4, Vec2};
use usva_fog::Quality;
use usva_rasterizer::{Count, DrawnGrid, Points, Rasterizer, Volume};
use usva_shaders::{Commands, Groups, Kernel, Latest, Resources, storage_buffer, uniform_buffer};

use super::events::{Mail, Sender};
use super::grid::LoadedGrid;
use super::instances::Instances;
use super::planner::Holding;
use super::scene_depth::SceneDepth;
use super::source::{self, Upload};
use super::splats::LoadedSplat;
use super::system::{LoadedSystem, pools};
use super::tables::Tables;
use super::{Air, PendingPoints, Surroundings};
use crate::draw::Drawings;
use crate::language::Role;
use crate::{Effect, EffectId, Error, InstanceId, Loss};

const NOT_STARTING: u32 = u32::MAX;

mod gpu {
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
        }
    }
}

#[derive(Debug)]
pub(crate) struct LoadedEffect {
    id: EffectId,
    pub effect: Effect,
    pub instances: Instances,
    /// Everything that its expressions read.
    pub resources: Resources,
    pub tables: Tables,
    pub systems: Vec<LoadedSystem>,
    pub drawings: Drawings,
    /// By the number of their system.
    mail: BTreeMap<usize, Mail>,
    /// Those that are evaluated for each frame, by their number.
    splats: Vec<(usize, LoadedSplat)>,
    pub grids: Vec<LoadedGrid>,
    /// The pool's number for its first volume, in the newest frame.
    pub first_volume: u32,
    media: Option<Kernel>,
    uploads: Vec<Upload>,
    /// The count that the systems know.
    instance_count: u32,
    /// Each system's, of the newest finished frame.
    totals: Latest<Vec<Holding>>,
}

impl LoadedEffect {
    /// With room for `room` instances.
    pub fn new(
        (device, rasterizer): (&wgpu::Device, &Rasterizer),
        (id, effect): (EffectId, &Effect),
        room: u32,
        around: &Surroundings,
        media: &wgpu::Buffer,
    ) -> Result<Self, Error> {
        let program = &effect.0;
        let (pools, instances) = (pools(program, room)?, Instances::new(device, effect, room)?);
        let ledger_bytes = (size_of::<Holding>() * pools.len().max(1)) as u64 * u64::from(room + 1);
        let mut resources = Resources::new()
            .with("effect_clock", uniform_buffer::<gpu::Clock>(device, "clock"))
            .with("effect_instances", instances.buffer.clone())
            .with("effect_ledger", storage_buffer(device, "ledger", ledger_bytes))
            .with("host_colliders", around.colliders.buffer.clone())
            .with("media", media.clone());
        around.colliders.depth.bind(&mut resources);
        let tables = effect.first_tables();
        tables.bind(device, &mut resources)?;
        let (mut systems, mut mail, mut uploads) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (number, system) in program.systems.iter().enumerate() {
            systems.push(LoadedSystem::new(
                device,
                program,
                number,
                (&pools, room),
                &mut resources,
            )?);
            uploads.extend(source::load(device, number, &system.layout, &mut resources)?);
            if let Role::Event { is_reported } = system.role {
                mail.insert(number, Mail::new(device, system, pools[number], is_reported));
                if is_reported {
                    systems[number].copier(device, program)?;
                }
            }
        }
        let drawn = program.splats.iter().enumerate().filter(|(_, splat)| splat.is_drawn);
        let splats = drawn.map(|(number, it)| {
            Ok((
                number,
                LoadedSplat::new(device, program, it, &systems[it.system], "splat_points")?,
            ))
        });
        let grids = program.grids.iter().map(|grid| {
            LoadedGrid::new((device, rasterizer), (program, grid), (&systems, room), &mut resources)
        });
        let grids = grids.collect::<Result<_, _>>()?;
        if program.reads_air {
            Air::prepare(device, &mut resources);
        }
        let media = program
            .media
            .map(|shader| Kernel::new(device, program.shader(shader), "evaluate_media"));
        Ok(Self {
            id,
            effect: effect.clone(),
            instances,
            resources,
            tables,
            drawings: Drawings::new(device, effect, &systems)?,
            splats: splats.collect::<Result<_, Error>>()?,
            grids,
            first_volume: 0,
            systems,
            mail,
            media: media.transpose()?,
            uploads,
            instance_count: 0,
            totals: Latest::default(),
        })
    }

    /// Sends the host's changes, and starts new instances. That overwrites the older state, so
    /// while others are drawn between two steps it waits, unless a step `is_due`.
    pub fn catch_up(&mut self, commands: &mut Commands, around: &Surroundings, is_due: bool) {
        around.colliders.depth.bind(&mut self.resources);
        self.uploads.drain(..).for_each(|upload| upload.record(commands));
        self.instances.upload(commands);
        self.grids.iter_mut().for_each(|grid| grid.follow(commands, &self.instances));
        if let Some(air) = around.air.as_ref().filter(|_| self.effect.0.reads_air) {
            air.upload(commands, &mut self.resources);
        }
        if self.instance_count != self.instances.slots() {
            self.instance_count = self.instances.slots();
            self.systems
                .iter_mut()
                .for_each(|it| it.set_instance_count(commands, self.instance_count));
        }
        let is_free = is_due || around.clock.is_on_step() || !self.instances.any_running();
        if is_free && self.instances.any_starting() {
            let warm_steps = around.clock.steps_in(self.effect.0.simulation.prewarm);
            for starting_step in 0..=warm_steps {
                self.run_pass(commands, around, gpu::Clock { starting_step, ..self.clock(around) });
            }
            if warm_steps == 0 {
                self.report_events(commands, around);
            }
            self.instances.finish_starting(around.clock.step.wrapping_sub(warm_steps));
            self.instances.upload(commands);
            self.download_totals(commands);
        }
    }

    /// Takes the step that the clock has just counted: `number` of the frame's `steps`, from 0.
    pub fn step(
        &mut self,
        commands: &mut Commands,
        around: &Surroundings,
        number: u32,
        steps: u32,
    ) {
        let (systems, instances) = (&self.systems, &self.instances);
        for (system, mail) in &mut self.mail {
            let is_alive = |slot, serial| instances.holds(slot, serial);
            systems[*system].tally().inspect(|tally| mail.deliver(commands, tally, is_alive));
        }
        let sweep = Vec2::new(number as f32, (number + 1) as f32) / steps as f32;
        let host_lead = ((steps - number) as f32 - 2.0 + around.clock.blend()) * around.clock.dt();
        self.run_pass(commands, around, gpu::Clock { sweep, host_lead, ..self.clock(around) });
        for (system, mail) in &mut self.mail {
            self.systems[*system].tally().inspect(|tally| mail.clear(commands, tally));
        }
        self.report_events(commands, around);
        if number + 1 == steps {
            self.download_totals(commands);
        }
    }

    /// Evaluates splats and media at the drawn moment, for volumes numbered from `first_volume`.
    pub fn describe(&mut self, commands: &mut Commands, around: &Surroundings, first_volume: u32) {
        self.write_clock(commands, gpu::Clock { first_volume, ..self.drawn_clock(around) });
        self.first_volume = first_volume;
        for (number, loaded) in &mut self.splats {
            let system = &self.systems[self.effect.0.splats[*number].system];
            loaded.write(commands, &self.resources, system);
        }
        if let Some(kernel) = &self.media {
            let count = self.instances.slots() * self.effect.0.volumes.len() as u32;
            commands.dispatch(kernel, &[&self.resources], Groups::covering(count));
        }
    }

    /// Each slot's volumes, with their transforms.
    pub fn volumes(&self) -> impl Iterator<Item = (Volume, Mat4)> {
        self.effect.0.volumes.iter().copied().cycle().zip(self.instances.placements())
    }

    /// The volumes that it needs with every instance alive.
    pub fn most_volumes(&self) -> usize {
        self.instances.room() as usize * self.effect.0.volumes.len()
    }

    /// The points for the atmosphere, or else those for the bricks.
    pub fn splats(&self, mist: bool) -> impl Iterator<Item = &Points> {
        let is_wanted = move |number: usize| self.effect.0.splats[number].is_mist == mist;
        self.splats.iter().filter(move |it| is_wanted(it.0)).flat_map(|(_, loaded)| loaded.points())
    }

    /// The volumes that are drawn as the steps leave them, numbered as they were last described.
    pub fn drawn_grids(&self, blend: f32) -> impl Iterator<Item = DrawnGrid<'_>> {
        let numbers = (self.first_volume, self.effect.0.volumes.len() as u32);
        self.grids.iter().filter_map(move |grid| grid.drawn(numbers, self.instance_count, blend))
    }

    pub fn post(
        &mut self,
        system: usize,
        to: InstanceId,
        payload: &[(&str, &[f32])],
    ) -> Result<(), Error> {
        self.mail
            .get_mut(&system)
            .map_or(Ok(()), |mail| mail.post(&self.effect.0.systems[system], to, payload))
    }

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

    pub fn losses(&self) -> impl Iterator<Item = Loss> {
        self.effect.0.systems.iter().enumerate().filter_map(|(number, system)| {
            let unborn = self.totals.lock().get(number).map_or(0, |total| u64::from(total.dropped));
            let dropped = unborn + self.mail.get(&number).map_or(0, |mail| *mail.dropped.lock());
            (dropped > 0).then(|| Loss { name: system.name.clone(), dropped })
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
            - SceneDepth::lent_bytes(&self.resources)
            - borrowed.iter().sum::<u64>()
            + parts.sum::<u64>()
    }

    pub fn download(
        &self,
        device: &wgpu::Device,
        commands: &mut Commands,
        around: &Surroundings,
        (system, slot): (usize, usize),
    ) -> Result<PendingPoints, Error> {
        let pending = PendingPoints::unchanged(&self.effect, system);
        let layout = &self.effect.0.systems[system].layout;
        if layout.layers() == 0 && layout.playback.is_none() && self.instances.is_running(slot) {
            return Ok(pending);
        }
        self.write_clock(commands, self.drawn_clock(around));
        let copier = self.systems[system].copier(device, &self.effect.0)?;
        Ok(pending.request((device, commands), (copier, &self.resources), slot))
    }

    fn run_pass(&mut self, commands: &mut Commands, around: &Surroundings, clock: gpu::Clock) {
        self.write_clock(commands, clock);
        let buffer = self.resources.buffer("effect_clock").clone();
        let count_iteration = |commands: &mut Commands, iteration: u32| {
            commands.write(
                &buffer,
                std::mem::offset_of!(gpu::Clock, iteration) as u64,
                &[iteration],
            );
        };
        for &number in &self.effect.0.order {
            let (systems, effect) = (&self.systems, &self.resources);
            systems[number].count_births(commands, effect, systems, self.instance_count);
            if let Some(tally) = systems[number].tally() {
                around.planner.plan(commands, tally, effect, |counted| systems[counted].blocks());
            }
            self.systems[number].advance(
                commands,
                &mut self.resources,
                clock.starting_step == 0,
                count_iteration,
            );
        }
        for grid in &mut self.grids {
            let (effect, step) = (&mut self.resources, (clock.dt, self.instance_count));
            grid.step(commands, (&self.systems, effect), step, clock.starting_step == 0);
        }
    }

    fn report_events(&self, commands: &mut Commands, around: &Surroundings) {
        for (&system, mail) in &self.mail {
            let Some(copier) = self.systems[system].copy.get() else { continue };
            let (effect, serials) = (self.effect.clone(), self.instances.serials.clone());
            let (time, reports) = (around.clock.seconds(), around.reports.clone());
            mail.report(
                commands,
                (copier, &self.resources),
                Sender { id: self.id, effect, system, serials, time, reports },
            );
        }
    }

    fn download_totals(&self, commands: &mut Commands) {
        self.grids.iter().for_each(|loaded| loaded.grid.request_stats(commands));
        if self.systems.iter().any(|system| system.tally().is_some()) {
            let (bytes, totals) =
                ((size_of::<Holding>() * self.systems.len()) as u64, self.totals.clone());
            commands.download(self.resources.buffer("effect_ledger"), 0..bytes, move |bytes| {
                *totals.lock() = bytemuck::pod_collect_to_vec(bytes);
            });
        }
    }

    /// At the newest step, with each instance where the host last put it.
    fn clock(&self, around: &Surroundings) -> gpu::Clock {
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
            ..Default::default()
        }
    }

    fn drawn_clock(&self, around: &Surroundings) -> gpu::Clock {
        gpu::Clock { blend: around.clock.blend(), ..self.clock(around) }
    }

    fn write_clock(&self, commands: &mut Commands, clock: gpu::Clock) {
        commands.write(self.resources.buffer("effect_clock"), 0, &[clock]);
    }
}
