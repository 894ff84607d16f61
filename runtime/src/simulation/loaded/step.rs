//! The order of the passes that start an effect's instances and step them.

use glam::Vec2;
use usva_shaders::Commands;

use super::{LoadedEffect, gpu};
use crate::simulation::Surroundings;
use crate::simulation::events::Sender;
use crate::{Error, InstanceId};

impl LoadedEffect {
    /// Sends the host's changes, and starts new instances. That overwrites the older state, so
    /// while others are drawn between two steps it waits, unless a step `is_due`.
    pub fn catch_up(&mut self, commands: &mut Commands, around: &Surroundings, is_due: bool) {
        around.colliders.bind(&mut self.resources);
        self.distances.drain(..).for_each(|upload| upload.record(commands));
        self.uploads.drain(..).for_each(|upload| upload.record(commands));
        self.instances.upload(commands);
        self.grids.iter_mut().for_each(|grid| grid.follow(commands, &self.instances));
        if let Some(air) = around.air.as_ref().filter(|_| self.effect.0.reads_air) {
            air.upload(commands, &around.space, &mut self.resources);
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
                self.instances.pose((Some(starting_step), 0), around.clock.dt().into(), 1.0);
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
        self.instances.count_step();
        if !self.instances.any_running() {
            return;
        }
        let (systems, instances) = (&self.systems, &self.instances);
        for (system, mail) in &mut self.mail {
            let is_alive = |slot, serial| instances.holds(slot, serial);
            systems[*system].tally().inspect(|tally| mail.deliver(commands, tally, is_alive));
        }
        let share = ((steps - number) as f32).recip();
        self.instances.pose((None, around.clock.step), around.clock.dt().into(), share);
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

    fn run_pass(&mut self, commands: &mut Commands, around: &Surroundings, clock: gpu::Clock) {
        self.instances.upload(commands);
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
                Sender {
                    id: self.id,
                    effect,
                    system,
                    serials,
                    time,
                    origin: around.space.origin,
                    reports,
                },
            );
        }
    }
}
