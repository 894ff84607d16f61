//! One system of points on the GPU: its stores, and the passes of its step.

use std::sync::OnceLock;

use usva_rasterizer::Count;
use usva_shaders::{Commands, Groups, Kernel, Resources};

use super::neighbours::NeighbourGrid;
use super::planner::{BLOCK_LENGTH, Holding, Tally};
use super::store;
use crate::Error;
use crate::effect::Program;

// Entries of `system_groups`.
const OVER_POINTS: u32 = 0;
const OVER_BLOCKS: u32 = 1;
const OVER_OLDER_POINTS: u32 = 2;
const OVER_BIRTHS: u32 = 3;

#[derive(Debug)]
pub(crate) struct LoadedSystem {
    number: usize,
    pool: u32,
    extent: Extent,
    /// Absent where the effect changes nothing.
    bear: Option<Kernel>,
    /// Absent where nothing changes after the first moment.
    step: Option<Kernel>,
    /// With their iterations.
    stages: Vec<(Kernel, u32)>,
    pub grid: Option<NeighbourGrid>,
    /// Made when first needed.
    pub(super) copy: OnceLock<Kernel>,
    /// The newest state, the one before, and a spare for stages; as many as it needs.
    stores: Vec<wgpu::TextureView>,
    /// What the newer and the older store are bound as.
    names: [String; 2],
    /// For passes that write the step's result, and for those that write the spare.
    passes: [Resources; 2],
}

#[derive(Debug)]
enum Extent {
    Fixed { rows: u32, instances: u32 },
    Changing(Box<Changing>),
}

#[derive(Debug)]
pub(super) struct Changing {
    pub tally: Tally,
    ledger: wgpu::Buffer,
    want: Kernel,
    /// With the system whose points each counts for.
    censuses: Vec<(Kernel, usize)>,
}

/// The most points of each system, in `room` instances.
pub(super) fn pools(program: &Program, room: u32) -> Result<Vec<u32>, Error> {
    let pool = |system: &crate::codegen::SystemProgram| {
        let all = u64::from(system.budget.capacity) * u64::from(room);
        let shared = system.budget.pool.filter(|_| !system.layout.is_fixed);
        let pool = shared.map_or(all, |pool| all.min(pool.into()));
        let most = if system.layout.is_fixed { store::MAX_POINTS } else { store::MAX_POINTS / 4 };
        u32::try_from(pool).ok().filter(|pool| *pool <= most).ok_or_else(|| {
            let remedy = "allow fewer instances, or give it a smaller `capacity` or `pool`";
            Error::NoRoom(format!(
                "`{}` could have {pool} points, but the limit is {most}; {remedy}",
                system.name
            ))
        })
    };
    program.systems.iter().map(pool).collect()
}

impl LoadedSystem {
    /// Also binds its stores in `effect`.
    pub(super) fn new(
        device: &wgpu::Device,
        program: &Program,
        number: usize,
        (pools, room): (&[u32], u32),
        effect: &mut Resources,
    ) -> Result<Self, Error> {
        let system = &program.systems[number];
        let kernel = |entry: &str| Kernel::new(device, program.shader(system.shader), entry);
        let layers = system.layout.layers();
        let extent = if system.layout.is_fixed {
            Extent::Fixed { rows: system.layout.rows(), instances: 0 }
        } else {
            let parents =
                system.parents.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)));
            let censuses = parents
                .map(|(index, parent)| Ok((kernel(&format!("count_children_{index}"))?, parent)));
            Extent::Changing(Box::new(Changing {
                tally: Tally::new(device, system, number, pools, room)?,
                ledger: effect.buffer("effect_ledger").clone(),
                want: kernel("want_points")?,
                censuses: censuses.collect::<Result<_, Error>>()?,
            }))
        };
        let stages = system.iterations.iter().enumerate().filter(|_| system.steps);
        let stages =
            stages.map(|(index, iterations)| Ok((kernel(&format!("stage_{index}"))?, *iterations)));
        let stages = stages.collect::<Result<Vec<_>, Error>>()?;
        let stores = [layers > 0, system.steps, !stages.is_empty()].into_iter().filter(|is| *is);
        let loaded = Self {
            number,
            pool: pools[number],
            extent,
            bear: (layers > 0).then(|| kernel("bear_points")).transpose()?,
            step: system.steps.then(|| kernel("step_points")).transpose()?,
            stages,
            grid: NeighbourGrid::new(device, (program, number), (pools[number], room), effect)?,
            copy: OnceLock::new(),
            stores: stores
                .map(|_| store::create(device, "points", pools[number], layers))
                .collect(),
            names: [format!("points_{number}"), format!("older_points_{number}")],
            passes: Default::default(),
        };
        loaded.bind(effect);
        Ok(loaded)
    }

    /// The most points in all instances.
    pub fn capacity(&self) -> u32 {
        self.pool
    }

    /// What `point_count()` returns.
    pub fn count(&self) -> Count {
        match &self.extent {
            Extent::Fixed { rows, instances } => Count::Known(rows * instances),
            Extent::Changing(changing) => {
                let offset =
                    self.number * size_of::<Holding>() + std::mem::offset_of!(Holding, count);
                Count::OnGpu(changing.ledger.clone(), offset as u64)
            }
        }
    }

    /// Covers `point_count()`, and is never empty once the system has started.
    pub fn groups(&self) -> Groups<'_> {
        self.extent.groups(OVER_POINTS)
    }

    /// The kernel that copies its points out for the host.
    pub(super) fn copier(
        &self,
        device: &wgpu::Device,
        program: &Program,
    ) -> Result<&Kernel, Error> {
        if let Some(kernel) = self.copy.get() {
            return Ok(kernel);
        }
        let kernel = Kernel::new(
            device,
            program.shader(program.systems[self.number].shader),
            "copy_points",
        )?;
        Ok(self.copy.get_or_init(|| kernel))
    }

    pub(super) fn blocks(&self) -> Groups<'_> {
        match self.extent {
            Extent::Fixed { rows, instances } => Groups::Count(rows * instances / BLOCK_LENGTH + 1),
            Extent::Changing(_) => self.extent.groups(OVER_BLOCKS),
        }
    }

    pub(super) fn tally(&self) -> Option<&Tally> {
        match &self.extent {
            Extent::Fixed { .. } => None,
            Extent::Changing(changing) => Some(&changing.tally),
        }
    }

    pub(super) fn set_instance_count(&mut self, commands: &mut Commands, count: u32) {
        match &mut self.extent {
            Extent::Fixed { instances, .. } => *instances = count,
            Extent::Changing(changing) => changing.tally.set_instance_count(commands, count),
        }
    }

    /// Finds how many points each emitter wants. `systems` are all of the effect's.
    pub(super) fn count_births(
        &self,
        commands: &mut Commands,
        effect: &Resources,
        systems: &[Self],
        instances: u32,
    ) {
        if let Extent::Changing(changing) = &self.extent {
            let sets = &[&changing.tally.resources, effect];
            commands.dispatch(&changing.want, sets, Groups::covering(instances));
            for (kernel, parent) in &changing.censuses {
                commands.dispatch(kernel, sets, systems[*parent].groups());
            }
        }
    }

    /// Moves the points on and adds the newborn, then runs the stages. An instance's first pass has
    /// only births. `count_iteration` tells the shaders which iteration follows.
    pub(super) fn advance(
        &mut self,
        commands: &mut Commands,
        effect: &mut Resources,
        is_first_pass: bool,
        count_iteration: impl Fn(&mut Commands, u32),
    ) {
        let Some(bear) = &self.bear else { return self.build_lasting_grid(commands, effect) };
        let stages = if is_first_pass { &[][..] } else { &self.stages };
        // Passes alternate between the older store and the spare, and the last lands on the older.
        let mut side = stages.iter().map(|stage| stage.1 as usize).sum::<usize>() % 2;
        let target = |side: usize| self.stores[(1 + side).min(self.stores.len() - 1)].clone();
        let tally = match &self.extent {
            Extent::Fixed { .. } => &*effect,
            Extent::Changing(changing) => &changing.tally.resources,
        };

        self.passes[side].set("points_out", target(side));
        self.passes[side].set(&self.names[0], self.stores[0].clone());
        let sets = &[&self.passes[side], tally, effect];
        if let Some(step) = &self.step {
            commands.dispatch(step, sets, self.extent.groups(OVER_OLDER_POINTS));
        }
        if is_first_pass || self.tally().is_some() {
            commands.dispatch(bear, sets, self.extent.groups(OVER_BIRTHS));
        }
        for (stage, (kernel, iterations)) in stages.iter().enumerate() {
            for iteration in 0..*iterations {
                if iteration > 0 {
                    count_iteration(commands, iteration);
                }
                self.passes[1 - side].set(&self.names[0], target(side));
                side = 1 - side;
                self.passes[side].set("points_out", target(side));
                let groups = self.extent.groups(OVER_POINTS);
                if let Some(grid) = &mut self.grid {
                    grid.build_for(Some(stage), commands, [&self.passes[side], effect], groups);
                }
                commands.dispatch(kernel, &[&self.passes[side], tally, effect], groups);
            }
            if *iterations > 1 {
                count_iteration(commands, 0);
            }
        }
        if self.step.is_some() {
            self.stores.swap(0, 1);
            self.bind(effect);
        }
        self.build_lasting_grid(commands, effect);
    }

    fn build_lasting_grid(&mut self, commands: &mut Commands, effect: &Resources) {
        if let Some(grid) = &mut self.grid {
            grid.build_for(None, commands, [effect, effect], self.extent.groups(OVER_POINTS));
        }
    }

    /// Besides the two stores that the effect's resources hold.
    pub(super) fn gpu_bytes(&self) -> u64 {
        let spare =
            self.stores.get(2).map_or(Resources::new(), |it| Resources::new().with("", it.clone()));
        spare.bytes()
            + self.grid.as_ref().map_or(0, NeighbourGrid::gpu_bytes)
            + self.tally().map_or(0, |tally| tally.resources.bytes())
    }

    fn bind(&self, effect: &mut Resources) {
        self.names
            .iter()
            .zip(&self.stores)
            .for_each(|(name, store)| effect.set(name, store.clone()));
    }
}

impl Extent {
    fn groups(&self, entry: u32) -> Groups<'_> {
        match self {
            Extent::Fixed { rows, instances } => Groups::covering((rows * instances).max(1)),
            Extent::Changing(changing) => {
                Groups::Indirect(changing.tally.resources.buffer("system_groups"), entry)
            }
        }
    }
}
