//! One effect on the GPU. All its instances share its buffers and dispatches.

mod clock;
mod step;
mod usage;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::Mat4;
use usva_rasterizer::{DrawnGrid, GridMotion, Points, Rasterizer, Volume};
use usva_shaders::{Commands, Groups, Kernel, Latest, Resources, storage_buffer, uniform_buffer};

use self::clock::gpu;
use super::distances::{self, DistanceUpload};
use super::events::Mail;
use super::grid::LoadedGrid;
use super::instances::Instances;
use super::planner::Holding;
use super::source::{self, Upload};
use super::splats::LoadedSplat;
use super::system::{LoadedSystem, pools};
use super::tables::Tables;
use super::{Air, PendingPoints, Surroundings};
use crate::draw::Drawings;
use crate::language::Role;
use crate::{Effect, EffectId, Error};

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
    /// As the effect has them, but for what the host has changed.
    pub volumes: Vec<Volume>,
    /// Whether each is left out of the drawn pool.
    pub is_left_out: Vec<bool>,
    /// The pool's number for its first volume, in the newest frame.
    pub first_volume: u32,
    media: Option<Kernel>,
    /// Compiled on first use.
    surveyor: OnceLock<Kernel>,
    uploads: Vec<Upload>,
    distances: Vec<DistanceUpload>,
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
        around.colliders.bind(&mut resources);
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
        uploads.extend(
            program.grids.iter().flat_map(|it| source::load_cache(device, it, &mut resources)),
        );
        uploads.extend(source::load_characters(device, program, &mut resources)?);
        let mut distances = Vec::new();
        for (name, samples) in &program.distances {
            let (texture, uploads) = distances::load(device, samples)?;
            resources.set(name, texture);
            distances.extend(uploads);
        }
        let drawn = program.splats.iter().enumerate().filter(|(_, splat)| splat.is_drawn);
        let splats = drawn.map(|(number, it)| {
            Ok((
                number,
                LoadedSplat::new(device, program, it, &systems[it.system], "splat_points")?,
            ))
        });
        let grids = program.grids.iter().map(|grid| {
            let keeps_velocity = around.keeps_velocity && grid.motion >= GridMotion::Advected;
            LoadedGrid::new(
                (device, rasterizer),
                (program, grid),
                (&systems, room),
                keeps_velocity,
                &mut resources,
            )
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
            volumes: program.volumes.clone(),
            is_left_out: program.only_sampled.clone(),
            first_volume: 0,
            systems,
            mail,
            media: media.transpose()?,
            surveyor: OnceLock::new(),
            uploads,
            distances,
            instance_count: 0,
            totals: Latest::default(),
        })
    }

    pub fn clear(&mut self, device: &wgpu::Device) {
        while let Some(last) = self.instances.slots().checked_sub(1) {
            self.instances.remove(last as usize);
        }
        if self.effect.0.reads_air {
            Air::prepare(device, &mut self.resources);
        }
    }

    /// The kernel that measures its fields, with the clock at the drawn moment.
    pub fn surveyor(
        &self,
        device: &wgpu::Device,
        commands: &mut Commands,
        around: &Surroundings,
    ) -> Result<&Kernel, Error> {
        self.write_clock(commands, self.drawn_clock(around));
        if let Some(kernel) = self.surveyor.get() {
            return Ok(kernel);
        }
        let none = || Error::Request("the effect reads no field".into());
        let shader = self.effect.0.shader(self.effect.0.survey.as_ref().ok_or_else(none)?.shader);
        let kernel = Kernel::new(device, shader, "survey_distances")?;
        Ok(self.surveyor.get_or_init(|| kernel))
    }

    /// Evaluates splats and media at the drawn moment, for volumes numbered from `first_volume`.
    pub fn describe(&mut self, commands: &mut Commands, around: &Surroundings, first_volume: u32) {
        self.write_clock(commands, gpu::Clock { first_volume, ..self.drawn_clock(around) });
        self.first_volume = first_volume;
        for (number, loaded) in &mut self.splats {
            let splat = &self.effect.0.splats[*number];
            if !self.is_left_out[splat.volume] {
                loaded.write(commands, &self.resources, &self.systems[splat.system]);
            }
        }
        if let Some(kernel) = &self.media {
            let count = self.instances.slots() * self.effect.0.volumes.len() as u32;
            commands.dispatch(kernel, &[&self.resources], Groups::covering(count));
        }
    }

    /// Each slot's volumes, with their transforms. With `is_exact`, plain splats have no threshold.
    pub fn volumes(&self, is_exact: bool) -> impl Iterator<Item = (Volume, Mat4)> {
        let program = &self.effect.0;
        let volumes = self.volumes.iter().copied().enumerate().map(move |(number, mut volume)| {
            let is_stepped = || program.grids.iter().any(|it| it.is_drawn && it.volume == number);
            if is_exact && !is_stepped() {
                volume.threshold = 0.0;
            }
            volume
        });
        volumes.cycle().zip(self.instances.placements())
    }

    /// The volumes that it needs with every instance alive.
    pub fn most_volumes(&self) -> usize {
        self.instances.room() as usize * self.effect.0.volumes.len()
    }

    /// The points for the atmosphere, or else those for the bricks.
    pub fn splats(&self, mist: bool) -> impl Iterator<Item = &Points> {
        let is_wanted = move |number: usize| {
            let splat = &self.effect.0.splats[number];
            splat.is_mist == mist && !self.is_left_out[splat.volume]
        };
        self.splats.iter().filter(move |it| is_wanted(it.0)).flat_map(|(_, loaded)| loaded.points())
    }

    /// The volumes that are drawn as the steps leave them, numbered as they were last described.
    pub fn drawn_grids(&self, blend: f32) -> impl Iterator<Item = DrawnGrid<'_>> {
        let numbers = (self.first_volume, self.effect.0.volumes.len() as u32);
        let wanted = self.grids.iter().filter(|grid| !self.is_left_out[grid.volume as usize]);
        wanted.filter_map(move |grid| grid.drawn(numbers, self.instance_count, blend))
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
        let is_carried = layout.playback.is_some() || layout.binding.is_some();
        if layout.layers() == 0 && !is_carried && self.instances.is_running(slot) {
            return Ok(pending);
        }
        self.write_clock(commands, self.drawn_clock(around));
        let copier = self.systems[system].copier(device, &self.effect.0)?;
        Ok(pending.request((device, commands), (copier, &self.resources), slot))
    }
}
