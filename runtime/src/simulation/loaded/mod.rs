//! One effect on the GPU. All its instances share its buffers and dispatches.

mod clock;
mod parts;
mod step;
mod usage;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{Mat4, Vec3};
use usva_fog::Up;
use usva_rasterizer::{DrawnGrid, Points, Volume};
use usva_shaders::{Commands, Groups, Kernel, Latest, Resources};

use self::clock::gpu;
pub(crate) use self::parts::{Parts, Workshop};
use super::distances::DistanceUpload;
use super::events::Mail;
use super::grid::LoadedGrid;
use super::instances::Instances;
use super::planner::Holding;
use super::source::Upload;
use super::splats::LoadedSplat;
use super::system::{LoadedSystem, pools};
use super::tables::Tables;
use super::{Air, PendingPoints, Surroundings};
use crate::draw::{Drawings, Painter};
use crate::language::Role;
use crate::{Effect, EffectId, Error};

#[derive(Debug)]
pub(crate) struct LoadedEffect {
    id: EffectId,
    pub effect: Effect,
    pub instances: Instances,
    /// Whether it has its parts.
    pub is_ready: bool,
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
    /// With room for `room` instances. It takes their spawns, changes and events, but runs only once it has its [`Parts`].
    pub fn new(
        device: &wgpu::Device,
        (id, effect): (EffectId, &Effect),
        room: u32,
        up: Up,
    ) -> Result<Self, Error> {
        let program = &effect.0;
        let systems = program.systems.iter().zip(pools(program, room)?).enumerate();
        let mail = systems.filter_map(|(number, (system, pool))| match system.role {
            Role::Event { is_reported } => {
                Some((number, Mail::new(device, system, pool, is_reported)))
            }
            Role::Points => None,
        });
        Ok(Self {
            id,
            effect: effect.clone(),
            instances: Instances::new(device, effect, room, up)?,
            tables: effect.first_tables(),
            mail: mail.collect(),
            volumes: program.volumes.clone(),
            is_left_out: program.only_sampled.clone(),
            is_ready: false,
            resources: Resources::new(),
            systems: Vec::new(),
            drawings: Drawings::none(effect),
            splats: Vec::new(),
            grids: Vec::new(),
            media: None,
            uploads: Vec::new(),
            distances: Vec::new(),
            first_volume: 0,
            surveyor: OnceLock::new(),
            instance_count: 0,
            totals: Latest::default(),
        })
    }

    pub fn shift_origin(&mut self, by: Vec3) {
        self.instances.shift_origin(by);
        for (system, mail) in &mut self.mail {
            mail.shift_origin(&self.effect.0.systems[*system], by);
        }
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

    /// Evaluates all that is drawn, at the drawn moment, for volumes numbered from `first_volume`.
    pub fn describe(
        &mut self,
        commands: &mut Commands,
        around: &Surroundings,
        painter: &Painter,
        first_volume: u32,
    ) {
        self.first_volume = first_volume;
        let measures = around.lookout.measures() && self.instances.any_running();
        if !(measures || self.instances.any_shown()) {
            return;
        }
        let (frame_seconds, measures_boxes) = (around.frame_seconds as f32, measures.into());
        self.write_clock(
            commands,
            gpu::Clock { first_volume, frame_seconds, measures_boxes, ..self.drawn_clock(around) },
        );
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
        self.drawings.record(commands, painter, &self.resources, &self.systems, &self.instances);
        if measures {
            let drawn =
                self.grids.iter().filter(|it| it.is_drawn && !self.is_left_out[it.volume as usize]);
            drawn.for_each(|grid| grid.measure(commands, &self.resources));
            self.instances.request_boxes(commands);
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
        volumes.cycle().zip(self.instances.placements()).map(
            |(mut volume, (placement, is_hidden))| {
                volume.is_hidden = is_hidden;
                (volume, placement)
            },
        )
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
        if layout.layers() == 0 && !is_carried && self.instances.has_started(slot) {
            return Ok(pending);
        }
        self.write_clock(commands, self.drawn_clock(around));
        let copier = self.systems[system].copier(device, &self.effect.0)?;
        Ok(pending.request((device, commands), (copier, &self.resources), slot))
    }
}
