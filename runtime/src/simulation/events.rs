//! Events between the host and an effect.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use usva_shaders::{Commands, Groups, Kernel, Latest, Resources};

use super::download::records;
use super::planner::Tally;
use super::splats::{EVERY_INSTANCE, Page};
use crate::codegen::{Attribute, SystemProgram};
use crate::language::Scalar;
use crate::problem::suggest;
use crate::{Effect, EffectId, Error, InstanceId};

/// What one step can report fits a recycled staging buffer.
const REPORT_WORDS: u32 = (1 << 14) - 4;
/// Reports that wait for the host to take them.
const MOST_UNREAD: usize = 1 << 16;

/// An event with `report=#true`, back from the GPU.
#[derive(Debug, Clone)]
pub struct Event {
    /// Where it happened. The instance may have ended since.
    pub instance: InstanceId,
    /// The runtime's seconds at the end of the step in which it happened.
    pub time: f64,
    effect: Effect,
    system: usize,
    values: Vec<f32>,
    /// The host's, in that step.
    origin: DVec3,
}

impl Event {
    /// As written in the effect.
    pub fn name(&self) -> &str {
        &self.effect.0.systems[self.system].name
    }

    /// The numbers of a field. `P`, `v`, `N` and `up` are in the world.
    pub fn field(&self, name: &str) -> Option<&[f32]> {
        self.values.get(words_of(name, self.effect.0.systems[self.system].layout.copied())?)
    }

    /// Brings `P` into the world as it lies now.
    pub(crate) fn shift_origin(&mut self, origin: DVec3) {
        let place = words_of("P", self.effect.0.systems[self.system].layout.copied());
        for (number, way) in
            self.values[place.unwrap_or_default()].iter_mut().zip((origin - self.origin).to_array())
        {
            *number -= way as f32;
        }
    }

    pub(crate) fn order(&self) -> (f64, EffectId, usize) {
        (self.time, self.instance.effect, self.system)
    }
}

/// The two ways of one `event`.
#[derive(Debug)]
pub(super) struct Mail {
    /// Records that wait for a step, as `effect/emission` reads them, each with its sender's serial.
    inbox: Vec<(u64, Vec<u32>)>,
    inbox_room: usize,
    is_delivered: bool,
    outbox: Option<(Page, Resources)>,
    /// Events that did not fit either way.
    pub dropped: Latest<u64>,
}

impl Mail {
    pub fn new(
        device: &wgpu::Device,
        system: &SystemProgram,
        pool: u32,
        is_reported: bool,
    ) -> Self {
        let words = system.layout.copied_words();
        let page =
            Page { first: 0, room: pool.min(REPORT_WORDS / words), instance: EVERY_INSTANCE };
        Self {
            inbox: Vec::new(),
            inbox_room: system.inbox_room(pool) as usize,
            is_delivered: false,
            outbox: is_reported.then(|| (page, page.resources(device, "copied_words", words))),
            dropped: Latest::default(),
        }
    }

    pub fn post(
        &mut self,
        system: &SystemProgram,
        to: InstanceId,
        payload: &[(&str, &[f32])],
    ) -> Result<(), Error> {
        let fields = || system.layout.fields();
        if let Some((name, _)) =
            payload.iter().find(|(name, _)| fields().all(|field| field.name != *name))
        {
            let remedy = suggest(name, fields().map(|field| field.name.as_str()));
            return Err(Error::Request(format!(
                "the event `{}` has no field `{name}`. {remedy}",
                system.name
            )));
        }
        let mut record = vec![to.slot as u32, 0];
        for (bit, field) in fields().enumerate() {
            let given =
                payload.iter().rfind(|(name, _)| *name == field.name).map(|(_, numbers)| *numbers);
            record[1] |= u32::from(given.is_some()) << bit.min(31);
            record.extend(encode(field, given.unwrap_or(&[0.0]))?);
        }
        if self.inbox.len() < self.inbox_room {
            self.inbox.push((to.serial, record));
        } else {
            *self.dropped.lock() += 1;
        }
        Ok(())
    }

    pub fn shift_origin(&mut self, system: &SystemProgram, by: Vec3) {
        let place = words_of("P", system.layout.fields()).unwrap_or_default();
        for (_, record) in &mut self.inbox {
            for (word, way) in record[2..][place.clone()].iter_mut().zip(by.to_array()) {
                *word = (f32::from_bits(*word) - way).to_bits();
            }
        }
    }

    /// Hands the coming step what was posted to the instances that `is_alive` still knows.
    pub fn deliver(
        &mut self,
        commands: &mut Commands,
        tally: &Tally,
        is_alive: impl Fn(usize, u64) -> bool,
    ) {
        self.inbox.retain(|(serial, record)| is_alive(record[0] as usize, *serial));
        if !self.inbox.is_empty() {
            self.inbox.sort_by_key(|(_, record)| record[0]);
            let count = self.inbox.len() as u32;
            let records = self.inbox.drain(..).flat_map(|(_, record)| record);
            let words: Vec<_> = [count].into_iter().chain(records).collect();
            commands.write(tally.resources.buffer("effect_work"), tally.inbox, &words);
            self.is_delivered = true;
        }
    }

    /// After the step, so that no other sees the same events.
    pub fn clear(&mut self, commands: &mut Commands, tally: &Tally) {
        if std::mem::take(&mut self.is_delivered) {
            commands.write(tally.resources.buffer("effect_work"), tally.inbox, &[0u32]);
        }
    }

    /// Sends the step's events on their way to the host.
    pub fn report(
        &self,
        commands: &mut Commands,
        (copy, effect): (&Kernel, &Resources),
        sender: Sender,
    ) {
        let Some((page, resources)) = &self.outbox else { return };
        commands.dispatch(copy, &[resources, effect], Groups::covering(page.room));
        let (buffer, page, dropped) =
            (resources.buffer("copied_words"), *page, self.dropped.clone());
        commands.download(buffer, 0..buffer.size(), move |bytes| {
            let words = sender.effect.0.systems[sender.system].layout.copied_words();
            let unread = &mut *sender.reports.lock();
            unread.extend(records(bytes, page, words).map(|record| sender.event(record)));
            let excess = bytemuck::pod_read_unaligned::<u32>(&bytes[..4]).saturating_sub(page.room);
            *dropped.lock() += u64::from(excess) + unread.len().saturating_sub(MOST_UNREAD) as u64;
            unread.truncate(MOST_UNREAD);
        });
    }
}

/// What turns a step's records into events, once they arrive.
pub(super) struct Sender {
    pub id: EffectId,
    pub effect: Effect,
    pub system: usize,
    pub serials: Arc<Vec<u64>>,
    pub time: f64,
    pub origin: DVec3,
    pub reports: Latest<Vec<Event>>,
}

impl Sender {
    fn event(&self, record: &[u32]) -> Event {
        let (slot, layout) = (record[0] as usize, &self.effect.0.systems[self.system].layout);
        let scalars =
            layout.copied().flat_map(|it| std::iter::repeat_n(it.ty.scalar, it.ty.width as usize));
        let values = scalars.zip(&record[2..]).map(|(scalar, word)| match scalar {
            Scalar::F32 => f32::from_bits(*word),
            Scalar::I32 => *word as i32 as f32,
            Scalar::U32 | Scalar::Bool => *word as f32,
        });
        Event {
            instance: InstanceId { effect: self.id, slot, serial: self.serials[slot] },
            time: self.time,
            effect: self.effect.clone(),
            system: self.system,
            values: values.collect(),
            origin: self.origin,
        }
    }
}

/// Where a field lies among `fields`.
fn words_of<'a>(name: &str, fields: impl Iterator<Item = &'a Attribute>) -> Option<Range<usize>> {
    let mut end = 0;
    fields.into_iter().find_map(|field| {
        let start = end;
        end += field.ty.width as usize;
        (field.name == name).then_some(start..end)
    })
}

/// One number stands for all of a vector's components.
fn encode(field: &Attribute, numbers: &[f32]) -> Result<Vec<u32>, Error> {
    let (name, width) = (&field.name, field.ty.width as usize);
    if ![1, width].contains(&numbers.len()) || numbers.iter().any(|number| !number.is_finite()) {
        return Err(Error::Request(format!(
            "the field `{name}` takes {width} finite number(s), not {numbers:?}"
        )));
    }
    let word = |number: &f32| match field.ty.scalar {
        Scalar::F32 => number.to_bits(),
        Scalar::I32 => *number as i32 as u32,
        Scalar::U32 | Scalar::Bool => *number as u32,
    };
    Ok(numbers.iter().cycle().take(width).map(word).collect())
}
