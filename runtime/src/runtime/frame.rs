//! The calls of a host's frame.

use std::collections::BTreeMap;

use glam::Vec3;
use usva_fog::{Fluid, Frame, Stirrer, View};
use usva_rasterizer::Points;

use super::{Runtime, is_running};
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

    /// Fills and meshes the volumes, and evaluates what is drawn, with the points as they are now: between two steps.
    pub fn rasterize(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        let mut commands = self.recorder.record(encoder);
        commands.stage("evaluate");
        self.around.colliders.upload(&mut commands);
        self.painter.begin_frame(&mut commands);
        let (mut volumes, mut placements) = (Vec::new(), Vec::new());
        for loaded in self.effects.values_mut().filter(|loaded| is_running(loaded)) {
            loaded.catch_up(&mut commands, &self.around, false);
            loaded.describe(&mut commands, &self.around, volumes.len() as u32);
            loaded.drawings.record(
                &mut commands,
                &self.painter,
                &loaded.resources,
                &loaded.systems,
                loaded.instances.slots(),
            );
            for (volume, transform) in loaded.volumes(self.is_exact) {
                volumes.push(volume);
                placements.push(transform);
            }
        }
        let running = self.effects.values().filter(|loaded| is_running(loaded));
        let has_surfaces = running.clone().any(|loaded| loaded.effect.0.surfaces.is_some());
        let grids = running.flat_map(|loaded| loaded.drawn_grids(self.around.clock.blend()));
        let (points, grids) = (splats(&self.effects, false), grids.collect::<Vec<_>>());
        self.rasterizer.rasterize_with_grids(&mut commands, &volumes, &points, &grids)?;
        self.placements = placements;
        self.painter.finish_frame(&mut commands, has_surfaces.then_some(&self.rasterizer))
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
}

fn splats(effects: &BTreeMap<EffectId, LoadedEffect>, mist: bool) -> Vec<&Points> {
    effects
        .values()
        .filter(|loaded| is_running(loaded))
        .flat_map(|loaded| loaded.splats(mist))
        .collect()
}
