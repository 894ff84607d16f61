//! The pipelines and the memory of an effect, which any thread may make.

use std::sync::Arc;

use usva_rasterizer::Kernels;
use usva_shaders::{Kernel, Resources, storage_buffer, uniform_buffer};

use super::{LoadedEffect, gpu};
use crate::draw::Drawings;
use crate::language::Role;
use crate::simulation::distances::{self, DistanceUpload};
use crate::simulation::grid::LoadedGrid;
use crate::simulation::planner::Holding;
use crate::simulation::source::{self, Upload};
use crate::simulation::splats::LoadedSplat;
use crate::simulation::system::{LoadedSystem, pools};
use crate::simulation::{Air, Surroundings};
use crate::{Effect, Error};

/// What they are made with.
#[derive(Debug)]
pub(crate) struct Workshop {
    pub device: wgpu::Device,
    pub kernels: Arc<Kernels>,
    pub keeps_velocity: bool,
}

/// [`LoadedEffect`] describes each.
#[derive(Debug)]
pub(crate) struct Parts {
    pub resources: Resources,
    pub drawings: Drawings,
    systems: Vec<LoadedSystem>,
    splats: Vec<(usize, LoadedSplat)>,
    grids: Vec<LoadedGrid>,
    media: Option<Kernel>,
    uploads: Vec<Upload>,
    distances: Vec<DistanceUpload>,
}

impl Parts {
    /// With room for `room` instances.
    pub fn new(workshop: &Workshop, effect: &Effect, room: u32) -> Result<Self, Error> {
        let (device, program) = (&workshop.device, &effect.0);
        let pools = pools(program, room)?;
        let ledger_bytes = (size_of::<Holding>() * pools.len().max(1)) as u64 * u64::from(room + 1);
        let mut resources = Resources::new()
            .with("effect_clock", uniform_buffer::<gpu::Clock>(device, "clock"))
            .with("effect_ledger", storage_buffer(device, "ledger", ledger_bytes));
        let (mut systems, mut uploads) = (Vec::new(), Vec::new());
        for (number, system) in program.systems.iter().enumerate() {
            systems.push(LoadedSystem::new(
                device,
                program,
                number,
                (&pools, room),
                &mut resources,
            )?);
            uploads.extend(source::load(device, number, &system.layout, &mut resources)?);
            if system.role == (Role::Event { is_reported: true }) {
                systems[number].copier(device, program)?;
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
        if program.reads_air {
            Air::prepare(device, &mut resources);
        }
        let drawn = program.splats.iter().enumerate().filter(|(_, splat)| splat.is_drawn);
        let splats = drawn.map(|(number, it)| {
            Ok((
                number,
                LoadedSplat::new(device, program, it, &systems[it.system], "splat_points")?,
            ))
        });
        let grids = program.grids.iter();
        let grids = grids
            .map(|it| LoadedGrid::new(workshop, (program, it), (&systems, room), &mut resources));
        let media =
            program.media.map(|it| Kernel::new(device, program.shader(it), "evaluate_media"));
        Ok(Self {
            drawings: Drawings::new(device, effect, &systems)?,
            splats: splats.collect::<Result<_, Error>>()?,
            grids: grids.collect::<Result<_, _>>()?,
            media: media.transpose()?,
            resources,
            systems,
            uploads,
            distances,
        })
    }
}

impl LoadedEffect {
    /// `media` is the fog's table of them.
    pub fn adopt(
        &mut self,
        device: &wgpu::Device,
        parts: Parts,
        around: &Surroundings,
        media: &wgpu::Buffer,
    ) -> Result<(), Error> {
        let mut resources = (parts.resources)
            .with("effect_instances", self.instances.buffer.clone())
            .with("instance_boxes", self.instances.boxes.buffer.clone())
            .with("host_colliders", around.colliders.buffer.clone())
            .with("media", media.clone());
        around.colliders.bind(&mut resources);
        self.tables.bind(device, &mut resources)?;
        (self.resources, self.drawings, self.media) = (resources, parts.drawings, parts.media);
        (self.systems, self.splats, self.grids) = (parts.systems, parts.splats, parts.grids);
        (self.uploads, self.distances, self.is_ready) = (parts.uploads, parts.distances, true);
        Ok(())
    }
}
