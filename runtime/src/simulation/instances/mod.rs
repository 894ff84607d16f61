//! The instances of one effect: their slots, seeds, places and parameters.

mod placing;
mod sight;

use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};
use usva_fog::Up;
use usva_shaders::{Commands, shared_struct, storage_buffer};

use self::sight::Sight;
use super::boxes::Boxes;
use super::poses::{PoseStep, Poses};
use crate::{Effect, Error};

const FREE: u32 = 0;
const STARTING: u32 = 1;
const RUNNING: u32 = 2;
const ASLEEP: u32 = 3;

shared_struct! {
    struct Instance in "effect/instance" {
        path_start: [Vec4; 3],
        path_end: [Vec4; 3],
        drift: [Vec4; 3],
        anchor: Vec3,
        is_hidden: u32,
        velocity: Vec3,
        status: u32,
        seed: u32,
        start_step: u32,
        run: u32,
        is_emitting: u32,
    }
}

#[derive(Debug, Default)]
struct Slot {
    record: Instance,
    /// From the effect's own space into the host's world, or into a simulation that is in world space.
    transform: Mat4,
    /// Where the last frame drew it.
    drawn: Mat4,
    /// Where the newest step left it.
    stepped: Mat4,
    /// Its parameters, the origin of each of its volumes, and its characters' bones.
    values: Vec<Vec4>,
    poses: Poses,
    sight: Sight,
}

#[derive(Debug)]
pub(crate) struct Instances {
    pub buffer: wgpu::Buffer,
    pub(super) boxes: Boxes,
    /// Up to the highest live one.
    slots: Vec<Slot>,
    /// Who has each slot. Events on their way from the GPU keep the list of their own step.
    pub serials: Arc<Vec<u64>>,
    effect: Effect,
    /// From axes with Y up to the host's.
    turn: Mat4,
    defaults: Vec<Vec4>,
    room: u32,
    runs: u32,
    /// The host's seconds since the newest step.
    unstepped: f64,
    changed: bool,
}

impl Instances {
    pub fn new(device: &wgpu::Device, effect: &Effect, room: u32, up: Up) -> Result<Self, Error> {
        let params =
            effect.params().iter().map(|param| param.accept(&param.default).map(Vec4::from));
        let mut defaults = params.collect::<Result<Vec<_>, _>>().map_err(Error::Request)?;
        defaults.extend(effect.0.origins.iter().map(|origin| origin.extend(0.0)));
        defaults
            .resize((defaults.len() + Poses::values_for(&effect.0.characters)).max(1), Vec4::ZERO);
        let bytes = (size_of::<Instance>() + size_of_val(&defaults[..])) as u64 * u64::from(room);
        let most = device.limits().max_storage_buffer_binding_size;
        if bytes > most {
            return Err(Error::NoRoom(format!(
                "the bones and parameters of {room} instances take {bytes} bytes, but the limit is {most}; allow fewer instances"
            )));
        }
        Ok(Self {
            buffer: storage_buffer(device, "instances", bytes),
            boxes: Boxes::new(device, room),
            turn: up.turn(),
            slots: Vec::new(),
            serials: Arc::default(),
            effect: effect.clone(),
            defaults,
            room,
            runs: 0,
            unstepped: 0.0,
            changed: false,
        })
    }

    /// The most that there can be.
    pub fn room(&self) -> u32 {
        self.room
    }

    /// One more than the highest live slot.
    pub fn slots(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn live(&self) -> usize {
        self.slots.len() - self.count(FREE)
    }

    pub fn any_starting(&self) -> bool {
        self.any(STARTING)
    }

    pub fn any_running(&self) -> bool {
        self.any(RUNNING)
    }

    pub fn has_started(&self, slot: usize) -> bool {
        self.slots[slot].record.status >= RUNNING
    }

    pub fn holds(&self, slot: usize, serial: u64) -> bool {
        self.slots
            .get(slot)
            .is_some_and(|it| it.record.status != FREE && self.serials[slot] == serial)
    }

    /// Takes the lowest free slot, if there is one.
    pub fn add(&mut self, serial: u64, transform: Mat4, seed: u32) -> Option<usize> {
        let free = self.slots.iter().position(|slot| slot.record.status == FREE);
        let slot = free.or(Some(self.slots.len()).filter(|next| *next < self.room as usize))?;
        self.resize(self.slots.len().max(slot + 1));
        Arc::make_mut(&mut self.serials)[slot] = serial;
        let record = Instance { seed, ..Default::default() };
        self.slots[slot] = Slot { record, values: self.defaults.clone(), ..Slot::default() };
        self.start(slot, transform);
        Some(slot)
    }

    pub fn remove(&mut self, slot: usize) {
        self.slots[slot].record.status = FREE;
        let last = self.slots.iter().rposition(|slot| slot.record.status != FREE);
        self.resize(last.map_or(0, |last| last + 1));
    }

    pub fn restart(&mut self, slot: usize) {
        self.start(slot, self.transform_of(slot));
    }

    fn start(&mut self, slot: usize, transform: Mat4) {
        self.runs = self.runs.wrapping_add(1).max(1);
        let Slot { record, sight, .. } = &mut self.slots[slot];
        (record.status, record.run, record.is_emitting) = (STARTING, self.runs, 1);
        record.anchor = Vec3::ZERO;
        sight.forget();
        self.teleport(slot, transform);
    }

    pub fn set_emitting(&mut self, slot: usize, is_emitting: bool) {
        self.slots[slot].record.is_emitting = is_emitting.into();
        self.changed = true;
    }

    pub fn set_param(&mut self, slot: usize, param: usize, value: [f32; 4]) {
        self.slots[slot].values[param] = value.into();
        self.changed = true;
    }

    /// Follows the rows of a parameter's table. An instance whose row is gone gets the default.
    pub fn renumber_rows(&mut self, param: usize, moved: impl Fn(f32) -> Option<f32>) {
        let default = moved(self.defaults[param].x).unwrap_or(0.0);
        self.defaults[param] = Vec4::splat(default);
        for value in self.slots.iter_mut().filter_map(|slot| slot.values.get_mut(param)) {
            *value = Vec4::splat(moved(value.x).unwrap_or(default));
        }
        self.changed = true;
    }

    pub fn set_pose(&mut self, slot: usize, character: usize, skinning: Vec<Mat4>) {
        self.slots[slot].poses.hold(character, skinning);
    }

    /// Poses the characters for a pass: those of the starting instances at `starting_step`, or else the
    /// others at the clock's `step`. They go `share` of the way to the host's poses.
    pub fn pose(&mut self, (starting_step, step): (Option<u32>, u32), dt: f64, share: f32) {
        let program = &self.effect.0;
        if program.characters.is_empty() {
            return;
        }
        let status = if starting_step.is_some() { STARTING } else { RUNNING };
        for slot in self.slots.iter_mut().filter(|slot| slot.record.status == status) {
            let count = starting_step.unwrap_or(step.wrapping_sub(slot.record.start_step));
            let values = &mut slot.values[program.params.len() + program.volumes.len()..];
            slot.poses.advance(&program.characters, values, PoseStep { count, dt, share });
        }
        self.changed = true;
    }

    /// Counts the starting instances as running since `start_step`.
    pub fn finish_starting(&mut self, start_step: u32) {
        for slot in self.slots.iter_mut().filter(|slot| slot.record.status == STARTING) {
            (slot.record.status, slot.record.start_step) = (RUNNING, start_step);
        }
        self.changed = true;
    }

    /// Sends what has changed.
    pub fn upload(&mut self, commands: &mut Commands) {
        if std::mem::take(&mut self.changed) {
            let mut bytes = Vec::with_capacity(
                self.buffer.size() as usize / self.room as usize * self.slots.len(),
            );
            for slot in &self.slots {
                bytes.extend_from_slice(bytemuck::bytes_of(&slot.record));
                bytes.extend_from_slice(bytemuck::cast_slice(&slot.values));
            }
            commands.write(&self.buffer, 0, &bytes);
        }
    }

    fn any(&self, status: u32) -> bool {
        self.slots.iter().any(|slot| slot.record.status == status)
    }

    fn count(&self, status: u32) -> usize {
        self.slots.iter().filter(|slot| slot.record.status == status).count()
    }

    fn resize(&mut self, slots: usize) {
        self.slots.resize_with(slots, Slot::default);
        Arc::make_mut(&mut self.serials).resize(slots, 0);
        self.changed = true;
    }
}
