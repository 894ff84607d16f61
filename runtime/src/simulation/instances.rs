//! The instances of one effect: their slots, seeds, places and parameters.

use glam::Mat4;
use usva_shaders::{Commands, Resources, shared_struct};

const FREE: u32 = 0;
const STARTING: u32 = 1;
const RUNNING: u32 = 2;

shared_struct! {
    pub(super) struct Instance in "effect/instance" {
        status: u32,
        seed: u32,
        start_step: u32,
    }
}

#[derive(Debug, Default)]
pub(crate) struct Instances {
    // One for each slot up to the highest live one.
    records: Vec<Instance>,
    serials: Vec<u64>,
    pub transforms: Vec<Mat4>,
    /// Slot after slot.
    params: Vec<[f32; 4]>,
    defaults: Vec<[f32; 4]>,
    capacity: usize,
    changed: bool,
}

impl Instances {
    pub fn new(capacity: u32, defaults: Vec<[f32; 4]>) -> Self {
        Self { capacity: capacity as usize, defaults, ..Self::default() }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// One more than the highest live slot.
    pub fn slots(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn live(&self) -> usize {
        self.records.iter().filter(|record| record.status != FREE).count()
    }

    pub fn holds(&self, slot: usize, serial: u64) -> bool {
        self.records
            .get(slot)
            .is_some_and(|record| record.status != FREE && self.serials[slot] == serial)
    }

    /// Takes the lowest free slot, if there is one.
    pub fn add(
        &mut self,
        serial: u64,
        transform: Mat4,
        seed: u32,
        start_step: u32,
    ) -> Option<usize> {
        let slot = self
            .records
            .iter()
            .position(|record| record.status == FREE)
            .unwrap_or(self.records.len());
        if slot == self.capacity {
            return None;
        }
        self.resize(self.records.len().max(slot + 1));
        self.records[slot] = Instance { status: STARTING, seed, start_step };
        (self.serials[slot], self.transforms[slot]) = (serial, transform);
        self.params[slot * self.defaults.len()..][..self.defaults.len()]
            .copy_from_slice(&self.defaults);
        Some(slot)
    }

    pub fn remove(&mut self, slot: usize) {
        self.records[slot].status = FREE;
        self.resize(
            self.records
                .iter()
                .rposition(|record| record.status != FREE)
                .map_or(0, |last| last + 1),
        );
    }

    pub fn set_param(&mut self, slot: usize, param: usize, value: [f32; 4]) {
        self.params[slot * self.defaults.len() + param] = value;
        self.changed = true;
    }

    /// Sends what has changed. Returns whether any instance has yet to start, and counts it as started.
    pub fn upload(&mut self, commands: &mut Commands, resources: &Resources) -> bool {
        if !std::mem::take(&mut self.changed) {
            return false;
        }
        commands.write(resources.buffer("effect_instances"), 0, &self.records);
        commands.write(resources.buffer("effect_params"), 0, &self.params);
        let starting = self.records.iter_mut().filter(|record| record.status == STARTING);
        starting.map(|record| record.status = RUNNING).count() > 0
    }

    fn resize(&mut self, slots: usize) {
        self.records.resize(slots, Instance::default());
        self.serials.resize(slots, 0);
        self.transforms.resize(slots, Mat4::IDENTITY);
        self.params.resize(slots * self.defaults.len(), [0.0; 4]);
        self.changed = true;
    }
}
