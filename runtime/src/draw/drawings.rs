//! All the drawings of one effect.

use usva_shaders::{Commands, Groups, Kernel, Resources};

use super::{BodySubject, LoadedBody, LoadedDrawing, Painter, Subject, Subjects};
use crate::simulation::{Instances, LoadedSystem};
use crate::{Effect, Error};

#[derive(Debug)]
pub(crate) struct Drawings {
    effect: Effect,
    loaded: Vec<LoadedDrawing>,
    bodies: Vec<LoadedBody>,
    surfaces: Option<Kernel>,
}

impl Drawings {
    /// What stands in until they are made.
    pub fn none(effect: &Effect) -> Self {
        Self { effect: effect.clone(), loaded: Vec::new(), bodies: Vec::new(), surfaces: None }
    }

    pub fn new(
        device: &wgpu::Device,
        effect: &Effect,
        systems: &[LoadedSystem],
    ) -> Result<Self, Error> {
        let loaded = effect.0.drawings.iter().map(|program| {
            let system = program.drawing.system;
            let room = (systems[system].capacity(), effect.0.systems[system].is_crowd());
            LoadedDrawing::new(device, program, effect.0.shader(program.record), room)
        });
        let bodies = effect.0.bodies.iter().map(|program| {
            let model = &effect.0.characters[program.character].model;
            LoadedBody::new(device, effect.0.shader(program.shader), model)
        });
        let surfaces = effect.0.surfaces.as_ref().map(|program| effect.0.shader(program.shader));
        let surfaces = surfaces.map(|shader| Kernel::new(device, shader, "evaluate_surfaces"));
        Ok(Self {
            effect: effect.clone(),
            loaded: loaded.collect::<Result<_, _>>()?,
            bodies: bodies.collect::<Result<_, _>>()?,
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
        instances: &Instances,
    ) {
        let (is_shown, instances) = (instances.any_shown(), instances.slots());
        if let Some((kernel, all)) = self.surfaces.as_ref().zip(painter.surfaces.as_ref()) {
            commands.dispatch(kernel, &[resources, &all.described], Groups::covering(instances));
        }
        for (loaded, program) in self.loaded.iter_mut().zip(&self.effect.0.drawings) {
            let points = systems[program.drawing.system].groups();
            loaded.record(commands, resources, points);
            if is_shown {
                loaded.link(commands, painter, program);
            }
        }
        self.bodies
            .iter_mut()
            .for_each(|body| body.record(commands, painter, resources, instances));
    }

    pub fn add_to<'a>(&'a mut self, subjects: &mut Subjects<'a>, resources: &'a Resources) {
        let effect = &self.effect.0;
        for (loaded, program) in self.loaded.iter_mut().zip(&effect.drawings) {
            let deformer = program.deformer.map(|shader| effect.shader(shader));
            subjects.drawings.push(Subject { loaded, program, deformer, effect: resources });
        }
        for (loaded, program) in self.bodies.iter_mut().zip(&effect.bodies) {
            let shader = effect.shader(program.shader);
            subjects.bodies.push(BodySubject { loaded, program, shader, effect: resources });
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let bodies = self.bodies.iter().map(LoadedBody::gpu_bytes);
        self.loaded.iter().map(LoadedDrawing::gpu_bytes).chain(bodies).sum()
    }
}
