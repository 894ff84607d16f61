//! What a grid is, and what it reports.

use usva_shaders::shared_struct;

use crate::{Capacity, Channels, Volume};

/// Voxels of air that a fluid keeps around its density.
const FLUID_MARGIN: i32 = 6;
/// Denormal densities must not keep bricks alive.
const LEAST_THRESHOLD: f32 = 1e-12;
/// It is above any density, and leaves the sums' scale finite.
const MOST_THRESHOLD: f32 = 1e18;

/// What becomes of a grid's density from one step to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GridMotion {
    /// Each step starts from nothing.
    Rebuilt,
    /// It stays where it is.
    Still,
    /// It moves with the program's `grid_drift`.
    Advected,
    /// It also moves with the grid's velocity, which is kept free of divergence.
    Fluid,
}

/// Describes a [`Grid`](crate::Grid).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GridSettings {
    /// Bricks live as long as they have a voxel at the threshold. With the velocity channel, the
    /// splats' velocities are mixed into the grid's.
    pub volume: Volume,
    /// What becomes of its density.
    pub motion: GridMotion,
    /// Whether it has a velocity field even if it is no fluid and no splat brings velocity.
    pub keeps_velocity: bool,
    /// Whether [`Grid::shift`](crate::Grid::shift) is needed.
    pub can_shift: bool,
    /// The most independent copies, each with its own tree. They share everything else.
    pub copies: u32,
    /// The budget of all copies together.
    pub bricks: u32,
    /// How many regions the program's `grid_region` gives for each copy.
    pub regions: u32,
}

impl GridSettings {
    /// One copy, with no regions.
    pub fn new(volume: Volume, motion: GridMotion, bricks: u32) -> Self {
        Self {
            volume,
            motion,
            keeps_velocity: false,
            can_shift: false,
            copies: 1,
            bricks,
            regions: 0,
        }
    }

    pub(super) fn capacity(&self) -> Capacity {
        Capacity { bricks: self.bricks, channels: self.volume.channels }
    }

    pub(super) fn has_flow(&self) -> bool {
        self.keeps_velocity || self.volume.channels.velocity || self.motion == GridMotion::Fluid
    }

    pub(super) fn step(&self, seconds: f32, copies: u32) -> GridStep {
        let Channels { color, velocity } = self.volume.channels;
        let is_fluid = self.motion == GridMotion::Fluid;
        // In the order of the bits in `grids/state.wgsl`.
        let features = [
            self.motion >= GridMotion::Still,
            self.motion >= GridMotion::Advected,
            is_fluid,
            color,
            self.has_flow(),
            velocity,
        ];
        GridStep {
            voxel: self.volume.voxel,
            seconds,
            threshold: self.volume.threshold.clamp(LEAST_THRESHOLD, MOST_THRESHOLD),
            margin: if is_fluid { FLUID_MARGIN } else { 0 },
            copies,
            regions: self.regions,
            features: features.iter().rev().fold(0, |bits, has| bits << 1 | u32::from(*has)),
        }
    }
}

shared_struct! {
    pub(super) struct GridStep in "grids/state" {
        pub voxel: f32,
        pub seconds: f32,
        pub threshold: f32,
        pub margin: i32,
        pub copies: u32,
        pub regions: u32,
        pub features: u32,
    }
}

shared_struct! {
    pub(super) struct GridTally in "grids/adopt" {
        bricks: u32,
        dropped_bricks: u32,
        bricks_wanted: u32,
        nodes_wanted: u32,
        invalid_points: u32,
        distant_points: u32,
        oversized_points: u32,
        lone_points: u32,
    }
}

/// What a grid has used, wanted and lost since it was made. Density that a step loses stays lost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GridStats {
    /// Bricks in the newest step.
    pub bricks: u32,
    /// The budget that the fullest step needed. Once bricks are lost this is a lower bound.
    pub bricks_wanted: u32,
    /// Bricks and nodes lost to the budget, in all steps together.
    pub dropped_bricks: u32,
    /// The most in any step of what [`Stats`](crate::Stats) counts under this name.
    pub invalid_points: u32,
    /// Likewise, with the bricks that drifted out of reach.
    pub distant_points: u32,
    /// Likewise, with the regions of more than 262,144 bricks.
    pub oversized_points: u32,
    /// Likewise.
    pub lone_points: u32,
}

impl GridStats {
    pub(super) fn new(tally: GridTally, spare_nodes: u32) -> Self {
        let for_nodes = Capacity::bricks_for_nodes(tally.nodes_wanted, spare_nodes);
        Self {
            bricks: tally.bricks,
            bricks_wanted: tally.bricks_wanted.max(for_nodes),
            dropped_bricks: tally.dropped_bricks,
            invalid_points: tally.invalid_points,
            distant_points: tally.distant_points,
            oversized_points: tally.oversized_points,
            lone_points: tally.lone_points,
        }
    }
}
