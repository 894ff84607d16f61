//! The calls that a host's frame makes once, for all its views.

use std::collections::BTreeMap;

use glam::Vec3;
use usva_fog::{Fluid, Stirrer};
use usva_rasterizer::Points;
use usva_shaders::check_device;

use super::{Runtime, is_running, is_shown};
use crate::simulation::{Air, LoadedEffect};
use crate::{EffectId, Error};

impl Runtime {
    /// Moves time on by `seconds`, in fixed steps. The result depends only on the total time and
    /// on what the host had set at each step, as long as no call needs more than [`max_steps`](crate::Settings::max_steps).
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
        check_device(&self.device)?;
        self.adopt_prepared()?;
        let mut commands = self.recorder.record(encoder);
        commands.stage("simulate");
        let around = &mut self.around;
        around.colliders.upload(&mut commands);
        let steps = around.clock.advance(seconds);
        around.frame_seconds += seconds;
        for loaded in self.effects.values_mut().filter(|loaded| loaded.is_ready) {
            loaded.instances.watch(&around.lookout);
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

    /// Fills and meshes the volumes, and evaluates what is drawn, with the points as they are now: between two steps.
    pub fn rasterize(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        check_device(&self.device)?;
        self.adopt_prepared()?;
        self.fit_pool()?;
        let mut commands = self.recorder.record(encoder);
        commands.stage("evaluate");
        self.around.colliders.upload(&mut commands);
        self.painter.begin_frame(&mut commands);
        let (mut volumes, mut placements) = (Vec::new(), Vec::new());
        for loaded in self.effects.values_mut().filter(|loaded| is_running(loaded)) {
            loaded.instances.watch(&self.around.lookout);
            loaded.instances.begin_drawing();
            loaded.catch_up(&mut commands, &self.around, false);
            loaded.describe(&mut commands, &self.around, &self.painter, volumes.len() as u32);
            for (volume, transform) in loaded.volumes(self.is_exact) {
                volumes.push(volume);
                placements.push(transform);
            }
        }
        self.around.frame_seconds = 0.0;
        let shown = self.effects.values().filter(|loaded| is_shown(loaded));
        let has_surfaces = shown.clone().any(|loaded| loaded.effect.0.surfaces.is_some());
        let grids = shown.flat_map(|loaded| loaded.drawn_grids(self.around.clock.blend()));
        let (points, grids) = (splats(&self.effects, false), grids.collect::<Vec<_>>());
        self.rasterizer.rasterize_with_grids(&mut commands, &volumes, &points, &grids)?;
        self.placements = placements;
        let meshed = has_surfaces.then_some(&self.rasterizer);
        self.painter.finish_frame(&mut commands, meshed, self.around.space.origin)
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
        check_device(&self.device)?;
        fluid.set_space(self.around.space);
        fluid.step(&mut self.recorder.record(encoder), seconds, centre, stirrers)?;
        self.around.air = Some(Air::of(fluid));
        Ok(())
    }
}

pub(super) fn splats(effects: &BTreeMap<EffectId, LoadedEffect>, mist: bool) -> Vec<&Points> {
    effects
        .values()
        .filter(|loaded| is_shown(loaded))
        .flat_map(|loaded| loaded.splats(mist))
        .collect()
}
