//! The passes that give each point of a changing system its place in the next step.

use usva_shaders::{
    Commands, Composer, Groups, Kernel, Resources, filled_buffer, shared_struct, storage_buffer,
};

use crate::Error;
use crate::codegen::SystemProgram;
use crate::language::{MAX_EMITTERS, Role};

pub(super) const BLOCK_LENGTH: u32 = 2048;
const EMISSION_WORDS: u32 = 6;

shared_struct! {
    pub(super) struct Holding in "effect/holding" {
        first: u32,
        pub count: u32,
        older_first: u32,
        older_count: u32,
        survivors: u32,
        first_birth: u32,
        serial: u32,
        run: u32,
        pub dropped: u32,
    }
}

shared_struct! {
    struct Channel in "effect/tally" {
        length: u32,
        counts: u32,
        sums: u32,
        blocks: u32,
    }
}

shared_struct! {
    struct Budget in "effect/tally" {
        total: u32,
        first_holding: u32,
        capacity: u32,
        pool: u32,
        emitter_count: u32,
        instance_count: u32,
        inbox: u32,
        summed_channel: u32,
        channels: [Channel; MAX_EMITTERS + 1],
    }
}

#[derive(Debug)]
pub(super) struct Planner {
    sum_blocks: Kernel,
    plan_points: Kernel,
}

/// The working memory of one changing system.
#[derive(Debug)]
pub(super) struct Tally {
    pub resources: Resources,
    /// For each channel in use: the system whose points it counts, and the budget that names it.
    channels: Vec<(usize, Resources)>,
    /// In bytes.
    pub inbox: u64,
}

impl Planner {
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let shader = Composer::new().compose("effect/plan")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self { sum_blocks: kernel("sum_blocks")?, plan_points: kernel("plan_points")? })
    }

    /// `blocks` covers the points of a system.
    pub fn plan<'a>(
        &self,
        commands: &mut Commands,
        tally: &Tally,
        effect: &Resources,
        blocks: impl Fn(usize) -> Groups<'a>,
    ) {
        for (system, channel) in &tally.channels {
            commands.dispatch(&self.sum_blocks, &[channel, &tally.resources], blocks(*system));
        }
        commands.dispatch(&self.plan_points, &[&tally.resources, effect], Groups::Count(1));
    }
}

impl Tally {
    /// For the system `number`. `pools` has the most points of each.
    pub fn new(
        device: &wgpu::Device,
        system: &SystemProgram,
        number: usize,
        pools: &[u32],
        room: u32,
    ) -> Result<Self, Error> {
        let emitter_count = system.parents.len() as u32;
        let mut words = u64::from(room * (2 + EMISSION_WORDS * emitter_count));
        let mut take = |count: u32| {
            words += u64::from(count);
            (words - u64::from(count)) as u32
        };
        let mut budget = Budget {
            total: number as u32,
            first_holding: pools.len() as u32 + number as u32 * room,
            capacity: system.budget.capacity,
            pool: pools[number],
            emitter_count,
            inbox: take(
                1 + u32::from(system.role != Role::Points)
                    * system.inbox_room(pools[number])
                    * system.inbox_words(),
            ),
            ..Default::default()
        };
        let counted = [Some(number)].into_iter().chain(system.parents.iter().copied());
        let counted: Vec<_> =
            (0..).zip(counted).filter_map(|(channel, it)| Some((channel, it?))).collect();
        for &(channel, system) in &counted {
            let (length, counts) = (take(1), take(pools[system]));
            let (sums, blocks) = (take(pools[system] + 1), take(pools[system] / BLOCK_LENGTH + 1));
            budget.channels[channel as usize] = Channel { length, counts, sums, blocks };
        }
        if 4 * words > device.limits().max_storage_buffer_binding_size {
            return Err(Error::NoRoom(format!(
                "`{}` and the points that it comes from are too many to count on this device; lower their `capacity` or `pool`",
                system.name
            )));
        }

        let with_budget = |summed_channel| {
            let mut budget = budget;
            budget.summed_channel = summed_channel;
            let buffer = filled_buffer(
                device,
                "budget",
                &[budget],
                wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            );
            Resources::new().with("effect_budget", buffer)
        };
        Ok(Self {
            resources: with_budget(0)
                .with("effect_work", storage_buffer(device, "tally", 4 * words))
                .with("system_groups", storage_buffer(device, "system groups", 4 * 16)),
            channels: counted
                .into_iter()
                .map(|(channel, system)| (system, with_budget(channel)))
                .collect(),
            inbox: 4 * u64::from(budget.inbox),
        })
    }

    pub fn set_instance_count(&self, commands: &mut Commands, count: u32) {
        let offset = std::mem::offset_of!(Budget, instance_count) as u64;
        commands.write(self.resources.buffer("effect_budget"), offset, &[count]);
    }
}
