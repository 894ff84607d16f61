//! All the drawings of one effect.

use usva_shaders::{Commands, Groups, Kernel, Resources};

use super::{LoadedDrawing, Painter, Subject};
use crate::simulation::LoadedSystem;
use crate::{Effect, Error};

#[derive(Debug)]
pub(crate) struct Drawings {
    effect: Effect,
    loaded: Vec<LoadedDrawing>,
    surfaces: Option<Kernel>,
}

impl Drawings {
    pub fn new(
        device: &wgpu::Device,
        effect: &Effect,
        systems: &[LoadedSystem],
    ) -> Result<Self, Error> {
        let loaded = effect.0.drawings.iter().map(|program| {
            let capacity = systems[program.drawing.system].capacity();
            LoadedDrawing::new(device, program, effect.0.shader(program.record), capacity)
        });
        let surfaces = effect.0.surfaces.as_ref().map(|program| effect.0.shader(program.shader));
        let surfaces = surfaces.map(|shader| Kernel::new(device, shader, "evaluate_surfaces"));
        Ok(Self {
            effect: effect.clone(),
            loaded: loaded.collect::<Result<_, _>>()?,
            surfaces: surfaces.transpose()?,
        })
    }

    /// Evaluates them at the moment that the clock in `resources` holds.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        painter: &Painter,
        resources: &Resources,
        systems: &[LoadedSystem],
        instances: u32,
    ) {
        if let Some((kernel, all)) = self.surfaces.as_ref().zip(painter.surfaces.as_ref()) {
            commands.dispatch(kernel, &[resources, &all.described], Groups::covering(instances));
        }
        for (loaded, program) in self.loaded.iter_mut().zip(&self.effect.0.drawings) {
            let points = systems[program.drawing.system].groups();
            loaded.record(commands, painter, program, resources, points);
        }
    }

    pub fn subjects<'a>(
        &'a mut self,
        resources: &'a Resources,
    ) -> impl Iterator<Item = Subject<'a>> {
        let effect = &self.effect.0;
        self.loaded.iter_mut().zip(&effect.drawings).map(move |(loaded, program)| {
            let deformer = program.deformer.map(|shader| effect.shader(shader));
            Subject { loaded, program, deformer, effect: resources }
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.loaded.iter().map(LoadedDrawing::gpu_bytes).sum()
    }
}
