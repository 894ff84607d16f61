//! One stepped volume on the GPU, with a copy for each instance.

use glam::Vec3;
use usva_rasterizer::{Capacity, DrawnGrid, Grid, GridMotion, GridSettings};
use usva_shaders::{Commands, Kernel, Resources};

use super::instances::Instances;
use super::loaded::Workshop;
use super::splats::LoadedSplat;
use super::system::LoadedSystem;
use crate::codegen::GridProgram;
use crate::effect::Program;
use crate::{EffectId, Error, VolumeStats};

/// The budget of a volume that states none, for all instances and at least for each.
const USUAL_BRICKS: u32 = 4096;
const BRICKS_PER_INSTANCE: u32 = 32;

#[derive(Debug)]
pub(crate) struct LoadedGrid {
    pub name: String,
    pub grid: Grid,
    pub volume: u32,
    pub is_drawn: bool,
    measure: Kernel,
    /// Where each instance's copy lies.
    origins: Vec<Vec3>,
    /// What its sampling functions call it.
    sampled_as: String,
    /// Each with the number of its system, and whether it stands in `spawn`.
    splats: Vec<(LoadedSplat, usize, bool)>,
}

/// With room for `room` instances.
pub(super) fn brick_budget(grid: &GridProgram, room: u32) -> u32 {
    // Half as many again as its file fills, so that the budget never looks nearly spent.
    let for_each = BRICKS_PER_INSTANCE + grid.cache.as_ref().map_or(0, |it| it.bricks / 2 * 3);
    grid.bricks.unwrap_or(USUAL_BRICKS.max(for_each.saturating_mul(room)))
}

impl LoadedGrid {
    /// With room for `room` instances.
    pub(super) fn new(
        Workshop { device, kernels, keeps_velocity, .. }: &Workshop,
        (program, own): (&Program, &GridProgram),
        (systems, room): (&[LoadedSystem], u32),
        effect: &mut Resources,
    ) -> Result<Self, Error> {
        let mut volume = program.volumes[own.volume];
        (volume.channels, volume.is_oriented) = (own.channels, false);
        let bricks = brick_budget(own, room);
        let mut settings =
            GridSettings::new(volume, own.motion, bricks.min(Capacity::max_bricks(device)));
        (settings.copies, settings.regions) = (room, own.regions);
        settings.keeps_velocity =
            own.keeps_velocity || (*keeps_velocity && own.motion >= GridMotion::Advected);
        settings.can_shift = program.simulation.in_world_space;
        let mut grid = Grid::new(kernels, settings, program.shader(own.shader))?;
        let meshes: Vec<_> = own.meshes.iter().map(|source| source.mesh()).collect();
        grid.set_meshes(program.shader(own.shader), &meshes)?;
        let sampled_as = format!("volume_{}", own.volume);
        grid.share(&sampled_as, effect);

        let splats =
            program.splats.iter().filter(|splat| splat.volume == own.volume).map(|splat| {
                let loaded = LoadedSplat::new(
                    device,
                    program,
                    splat,
                    &systems[splat.system],
                    "splat_into_grid",
                )?;
                Ok((loaded, splat.system, splat.is_spawn))
            });
        Ok(Self {
            name: own.name.clone(),
            grid,
            volume: own.volume as u32,
            is_drawn: own.is_drawn,
            measure: Kernel::new(device, program.shader(own.shader), "measure_bricks")?,
            origins: Vec::new(),
            sampled_as,
            splats: splats.collect::<Result<_, Error>>()?,
        })
    }

    /// Keeps the density in place where an instance has taken its grid along.
    pub(super) fn follow(&mut self, commands: &mut Commands, instances: &Instances) {
        self.origins.resize(instances.slots() as usize, Vec3::ZERO);
        let leap = Grid::LEAP * self.grid.settings().volume.voxel;
        for (slot, known) in self.origins.iter_mut().enumerate() {
            let origin = instances.origin(slot, self.volume as usize);
            let way = origin - std::mem::replace(known, origin);
            if way != Vec3::ZERO && instances.has_started(slot) {
                self.grid.shift(commands, slot as u32, (way / leap).round().as_ivec3());
            }
        }
    }

    /// Runs after the systems. `is_birth` is the pass at the new instances' time zero.
    pub(super) fn step(
        &mut self,
        commands: &mut Commands,
        (systems, effect): (&[LoadedSystem], &mut Resources),
        (dt, instances): (f32, u32),
        is_birth: bool,
    ) {
        let spawns = is_birth && self.grid.settings().motion != GridMotion::Rebuilt;
        let mut points = Vec::new();
        for (splat, system, _) in self.splats.iter_mut().filter(|splat| splat.2 == spawns) {
            splat.write(commands, effect, &systems[*system]);
            points.extend(LoadedSplat::points(splat));
        }
        let stepped = self.grid.step(commands, dt, instances, &points, &[effect]);
        stepped.expect("the grid has a copy for each instance, and its points fit in memory");
        commands.stage("simulate");
        self.grid.share(&self.sampled_as, effect);
    }

    /// Adds its bricks to their instances' boxes.
    pub(super) fn measure(&self, commands: &mut Commands, effect: &Resources) {
        self.grid.visit_bricks(commands, &self.measure, effect);
    }

    /// The instances' volumes are numbered from `first`, and each has `stride` of them.
    pub fn drawn(
        &self,
        (first, stride): (u32, u32),
        copies: u32,
        blend: f32,
    ) -> Option<DrawnGrid<'_>> {
        let first = first + self.volume;
        self.is_drawn.then_some(DrawnGrid { grid: &self.grid, copies, first, stride, blend })
    }

    pub fn stats(&self, effect: EffectId) -> VolumeStats {
        let (budget, grid) = (self.grid.settings().bricks, self.grid.stats());
        VolumeStats { effect, name: self.name.clone(), budget, grid }
    }

    /// Without the textures that it shares, which the effect's resources count.
    pub fn gpu_bytes(&self) -> u64 {
        let mut shared = Resources::new();
        self.grid.share(&self.sampled_as, &mut shared);
        let points = self.splats.iter().flat_map(|(splat, ..)| splat.points());
        self.grid.gpu_bytes() - shared.bytes()
            + points.map(|points| points.gpu_bytes()).sum::<u64>()
    }
}
