//! Which instances are drawn, and which sleep.

use glam::Vec3;
use usva_shaders::Commands;

use super::{ASLEEP, FREE, Instances, RUNNING, Slot};
use crate::simulation::boxes::{Measured, transform_box};
use crate::simulation::lookout::Lookout;

#[derive(Debug, Default)]
pub(super) struct Sight {
    is_hidden_by_host: bool,
    is_measured: bool,
    has_drawn: bool,
    /// Around what it draws, in the space of its simulation.
    corners: Option<[Vec3; 2]>,
    unseen_steps: u32,
}

impl Sight {
    pub fn forget(&mut self) {
        *self = Self { is_hidden_by_host: self.is_hidden_by_host, ..Self::default() };
    }
}

impl Slot {
    pub(super) fn is_shown(&self) -> bool {
        self.record.status != FREE && self.record.is_hidden == 0
    }
}

impl Instances {
    pub fn any_shown(&self) -> bool {
        self.slots.iter().any(Slot::is_shown)
    }

    /// How many are hidden, and how many of those sleep.
    pub fn unseen(&self) -> [usize; 2] {
        [self.live() - self.slots.iter().filter(|it| it.is_shown()).count(), self.count(ASLEEP)]
    }

    pub fn set_hidden(&mut self, slot: usize, is_hidden: bool) {
        self.slots[slot].sight.is_hidden_by_host = is_hidden;
    }

    /// It then takes at least one step before it sleeps again.
    pub fn wake(&mut self, slot: usize) {
        let Slot { record, sight, .. } = &mut self.slots[slot];
        sight.unseen_steps = 0;
        if record.status == ASLEEP {
            (record.status, self.changed) = (RUNNING, true);
        }
    }

    /// In the world.
    pub fn bounds(&self, slot: usize) -> Option<[Vec3; 2]> {
        Some(transform_box(self.space_of(slot), self.slots[slot].sight.corners?))
    }

    pub fn has_faded(&self, slot: usize) -> bool {
        self.slots[slot].sight.has_drawn && self.slots[slot].sight.corners.is_none()
    }

    pub fn request_boxes(&self, commands: &mut Commands) {
        let runs =
            self.slots.iter().map(|it| (it.record.status == RUNNING).then_some(it.record.run));
        self.boxes.download(commands, &runs.collect::<Vec<_>>());
    }

    pub fn receive_boxes(&mut self) {
        for Measured { slot, run, corners } in self.boxes.take() {
            if let Some(Slot { sight, .. }) =
                self.slots.get_mut(slot).filter(|it| it.record.run == run)
            {
                (sight.corners, sight.is_measured) = (corners, true);
                sight.has_drawn |= corners.is_some();
            }
        }
    }

    /// Hides and shows each, and puts it to sleep or wakes it.
    pub fn watch(&mut self, lookout: &Lookout) {
        self.receive_boxes();
        for slot in 0..self.slots.len() {
            let is_hidden =
                self.slots[slot].sight.is_hidden_by_host || !self.is_seen(slot, lookout);
            let Slot { record, sight, .. } = &mut self.slots[slot];
            let before = (record.is_hidden, record.status);
            (record.is_hidden, sight.unseen_steps) =
                (is_hidden.into(), sight.unseen_steps * u32::from(is_hidden));
            if record.status >= RUNNING {
                let sleeps = lookout.sleep_delay.is_some_and(|delay| sight.unseen_steps > delay);
                record.status = if sleeps { ASLEEP } else { RUNNING };
            }
            self.changed |= before != (record.is_hidden, record.status);
        }
    }

    /// No time passes for those that sleep.
    pub fn count_step(&mut self) {
        for Slot { record, sight, .. } in &mut self.slots {
            sight.unseen_steps = sight.unseen_steps.saturating_add(record.is_hidden);
            record.start_step = record.start_step.wrapping_add((record.status == ASLEEP).into());
        }
    }

    /// Its own place counts too, since that is where it may start to draw.
    fn is_seen(&self, slot: usize, lookout: &Lookout) -> bool {
        if !self.slots[slot].sight.is_measured || lookout.sights.is_empty() {
            return true;
        }
        let place = self.transform_of(slot).w_axis.truncate();
        let [low, high] = self.bounds(slot).unwrap_or([place; 2]);
        lookout.sees([low.min(place), high.max(place)])
    }
}
