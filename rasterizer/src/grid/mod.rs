//! Volumes that are stepped.
//!
//! A step fills a pool of the grid's own, as a frame fills the drawn one. The old bricks are one
//! more source beside the points: they claim the bricks that they will land in, and are carried
//! into them. The sums then pass through the program, and become the new state.

mod download;
mod drawn;
mod flow;
mod mesh;
mod passes;
mod settings;
mod shift;
mod state;
mod voxelizer;

use std::sync::Arc;

use glam::IVec3;
use usva_shaders::{
    Commands, Groups, Kernel, Latest, Resources, Shader, checked, storage_buffer, uniform_buffer,
};

use crate::error::require;
use crate::fill::{Claims, Filler, Kernels};
use crate::pool::{Pool, describe};
use crate::{Channels, Error, MAX_VOLUMES, Points, Volume};
pub use download::GridVelocity;
pub use drawn::DrawnGrid;
use flow::Flow;
pub use mesh::GridMesh;
use passes::Passes;
pub use settings::{GridMotion, GridSettings, GridStats};
use settings::{GridStep, GridTally};
use state::{PerBrick, SAMPLED, State, claims_buffer};
use voxelizer::Voxelizer;

/// In thresholds. Voxels under the threshold claim no bricks, but land in those that others claim.
const HEADROOM: f32 = 1024.0;
/// Their claims fit one binding.
const MAX_REGIONS: u32 = 1 << 21;

/// A sparse volume that keeps 32-bit density from one step to the next, in any number of copies.
///
/// Its program is a shader that imports `grids/program` and defines the functions listed there.
/// Moving the density keeps its mass at any speed, and a step costs the same dispatches for any
/// number of copies.
#[derive(Debug)]
pub struct Grid {
    device: wgpu::Device,
    settings: GridSettings,
    kernels: Arc<Kernels>,
    passes: Passes,
    pool: Pool,
    /// The newest first.
    states: [State; 2],
    /// After a resize, the states that the next steps write instead.
    resized: Vec<State>,
    shared: Resources,
    sampler: wgpu::Sampler,
    /// Has the regions as `claims`.
    regions: Resources,
    voxelizer: Option<Voxelizer>,
    stats: Latest<GridStats>,
}

impl Grid {
    /// The voxels in one leap of [`shift`](Self::shift).
    pub const LEAP: f32 = 4096.0;

    /// Compiles the passes that the settings need, and allocates an empty grid.
    pub fn new(
        kernels: &Arc<Kernels>,
        settings: GridSettings,
        program: &Shader,
    ) -> Result<Self, Error> {
        let (device, GridSettings { copies, regions, volume, .. }) = (&kernels.device, settings);
        volume.settings(volume.channels)?;
        let has_room = copies.saturating_mul(regions) <= MAX_REGIONS;
        require((1..=MAX_VOLUMES).contains(&(copies as usize)) && has_room, || {
            format!(
                "a grid has 1 to {MAX_VOLUMES} copies, with at most {MAX_REGIONS} regions in all"
            )
        })?;
        let sampler = usva_shaders::linear_sampler(device);
        let region_claims = claims_buffer(device, copies * regions);
        let mut shared = Resources::new()
            .with("grid_step", uniform_buffer::<GridStep>(device, "grid step"))
            .with("grid_tally", storage_buffer(device, "grid tally", size_of::<GridTally>() as u64))
            .with("grid_sampler", sampler.clone())
            .with("region_claims", region_claims.clone());
        let (pool, states) = allocate(device, &settings, &mut shared)?;
        Ok(Self {
            device: device.clone(),
            settings,
            kernels: Arc::clone(kernels),
            passes: Passes::new(device, &settings, program)?,
            pool,
            states,
            resized: Vec::new(),
            shared,
            sampler,
            regions: Resources::new().with("claims", region_claims),
            voxelizer: None,
            stats: Latest::default(),
        })
    }

    /// Gives each copy these meshes. `program` is the grid's own, and also imports `voxelizer/program`.
    pub fn set_meshes(&mut self, program: &Shader, meshes: &[GridMesh]) -> Result<(), Error> {
        if !meshes.is_empty() {
            let mut voxelizer = Voxelizer::new(&self.device, &self.settings, program, meshes)?;
            voxelizer.resources.set("grid_step", self.shared.buffer("grid_step").clone());
            self.voxelizer = Some(voxelizer);
        }
        Ok(())
    }

    /// What it was made with, and its present budget.
    pub fn settings(&self) -> &GridSettings {
        &self.settings
    }

    /// Changes the budget from the next step on. The density stays, as far as it fits.
    pub fn set_bricks(&mut self, bricks: u32) -> Result<(), Error> {
        if bricks != self.settings.bricks {
            let settings = GridSettings { bricks, ..self.settings };
            let tiles = self.voxelizer.as_ref().map(|it| it.tiles(&self.device, bricks));
            let tiles = tiles.transpose()?;
            let (pool, states) = allocate(&self.device, &settings, &mut self.shared)?;
            self.voxelizer.iter_mut().zip(tiles).for_each(|(it, tiles)| it.set_tiles(tiles));
            (self.settings, self.pool, self.resized) = (settings, pool, states.into());
        }
        Ok(())
    }

    /// Moves the first `copies` on by `seconds`, and ends the rest. Each of `points` is added to
    /// the copy that its volume column names. `resources` has what the program itself binds.
    pub fn step(
        &mut self,
        commands: &mut Commands,
        seconds: f32,
        copies: u32,
        points: &[&Points],
        resources: &[&Resources],
    ) -> Result<(), Error> {
        require(seconds.is_finite() && seconds >= 0.0 && copies <= self.settings.copies, || {
            format!(
                "a step takes zero or more seconds, and at most {} copies",
                self.settings.copies
            )
        })?;
        if let Some(state) = self.resized.pop() {
            self.states[1] = state;
        }
        let ([old, new], passes, pool) = (&self.states, &self.passes, &self.pool);
        let mut sets = vec![&old.as_old, &new.as_new, &self.shared, &pool.shared];
        sets.extend(self.voxelizer.iter().map(|it| &it.resources).chain(resources.iter().copied()));
        let sets = &sets;
        let step = self.settings.step(seconds, copies);
        let regions = copies * self.settings.regions;
        let mut claims = vec![self.claims_of(old)];
        claims.extend((regions > 0).then(|| Claims {
            mark: &passes.mark_claims,
            resources: &self.regions,
            groups: Groups::Count(regions),
            most: self.settings.copies * self.settings.regions,
        }));
        claims.extend(self.voxelizer.iter().map(|it| it.claims(copies)));

        commands.stage("grid bricks");
        let filler = Filler { kernels: &self.kernels, pool };
        let volumes = vec![
            Volume { threshold: 0.0, smoothing: 0.0, ..self.settings.volume };
            copies as usize
        ];
        filler.begin(commands, &volumes, points, &claims, HEADROOM * step.threshold)?;
        commands.write(self.shared.buffer("grid_step"), 0, &[step]);
        if let Some(kernel) = &passes.trace_nodes {
            commands.dispatch(kernel, sets, old.groups(PerBrick::FlowNodes));
        }
        commands.dispatch(&passes.claim_bricks, sets, old.groups(PerBrick::One));
        if let Some(kernel) = &passes.claim_regions {
            commands.dispatch(kernel, sets, Groups::covering(regions));
        }
        self.voxelizer.iter().for_each(|it| it.place(commands, sets, copies));
        filler.allocate(commands, points, &claims);
        commands.dispatch(&passes.plan_state, sets, Groups::Count(1));
        commands.dispatch(&passes.copy_index, sets, filler.over_nodes());

        commands.stage("grid density");
        let velocity = passes.gather_momentum.is_some();
        filler.splat(commands, points, Channels { velocity, ..self.settings.volume.channels });
        if let Some(kernel) = &passes.gather_momentum {
            let sets = &[&new.as_new, &pool.velocity, &pool.shared];
            commands.dispatch(kernel, sets, new.groups(PerBrick::FlowNodes));
        }
        commands.dispatch(&passes.carry, sets, old.groups(PerBrick::Workgroup));
        filler.thin(commands, false);
        commands.dispatch(&passes.copy_bricks, sets, new.groups(PerBrick::One));
        self.voxelizer.iter().for_each(|it| it.draw(commands, sets, new, copies));
        commands.dispatch(&passes.update_voxels, sets, new.groups(PerBrick::Workgroup));
        if let Some(flow) = &passes.flow {
            commands.stage("grid flow");
            flow.run(commands, sets, new);
        }
        self.states.swap(0, 1);
        Ok(())
    }

    /// Moves a copy's origin by whole [leaps](Self::LEAP), while its density stays where it is.
    /// What that puts out of reach is lost. It does nothing unless the settings have `can_shift`.
    pub fn shift(&self, commands: &mut Commands, copy: u32, leaps: IVec3) {
        if let Some(shifter) = self.passes.shifter.as_ref().filter(|_| copy < self.settings.copies)
        {
            shifter.run(commands, &self.states, copy, leaps);
        }
    }

    /// Puts the newest step into `resources`, for the functions of `grids/sample`: `NAME_index`,
    /// `NAME_density`, `NAME_color`, `NAME_flow` and `grid_sampler`. The next step outdates them.
    pub fn share(&self, name: &str, resources: &mut Resources) {
        for part in SAMPLED {
            let texture = self.states[0].as_old.texture(&format!("old_{part}"));
            resources.set(&format!("{name}_{part}"), texture.clone());
        }
        resources.set("grid_sampler", self.sampler.clone());
    }

    /// Runs a kernel of the program once for each of `old_bricks`, which are those of the newest step.
    pub fn visit_bricks(&self, commands: &mut Commands, kernel: &Kernel, resources: &Resources) {
        let newest = &self.states[0];
        let sets = &[&newest.as_old, &self.shared, resources];
        commands.dispatch(kernel, sets, newest.groups(PerBrick::One));
    }

    /// Asks for the counts that [`stats`](Self::stats) will have once the GPU has run this.
    pub fn request_stats(&self, commands: &mut Commands) {
        let (stats, spare_nodes) = (self.stats.clone(), self.pool.spare_nodes());
        let bytes = 0..size_of::<GridTally>() as u64;
        commands.download(self.shared.buffer("grid_tally"), bytes, move |bytes| {
            *stats.lock() = GridStats::new(bytemuck::pod_read_unaligned(bytes), spare_nodes);
        });
    }

    /// The newest counts that have arrived.
    pub fn stats(&self) -> GridStats {
        *self.stats.lock()
    }

    /// GPU memory held.
    pub fn gpu_bytes(&self) -> u64 {
        let states = self.states.iter().chain(&self.resized).map(|state| state.as_old.bytes());
        let meshes = self.voxelizer.iter().map(|it| it.resources.bytes());
        self.pool.bytes() + self.shared.bytes() + states.chain(meshes).sum::<u64>()
    }

    fn claims_of<'a>(&'a self, state: &'a State) -> Claims<'a> {
        Claims {
            mark: &self.passes.mark_claims,
            resources: &state.as_old,
            groups: state.groups(PerBrick::One),
            // This sets the sums' scale, and so their rounding, which the budget must not change.
            most: state.bricks.max(1 << 16),
        }
    }
}

/// All that depends on the budget. On an error, `shared` is left as it was.
fn allocate(
    device: &wgpu::Device,
    settings: &GridSettings,
    shared: &mut Resources,
) -> Result<(Pool, [State; 2]), Error> {
    let pool = Pool::new(device, settings.capacity(), settings.copies)?;
    let create = || {
        let states = [(); 2].map(|()| State::new(device, settings, pool.nodes()));
        (states, Flow::scratch(device, settings))
    };
    let (states, scratch) = checked(device, &describe(settings.bricks), create)?;
    scratch.into_iter().for_each(|(name, buffer)| shared.set(name, buffer));
    Ok((pool, states))
}
