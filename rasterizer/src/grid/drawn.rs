//! Puts a grid into the pool that is drawn.

use usva_shaders::{Commands, Kernel};

use super::Grid;
use super::state::{PerBrick, Pouring, State};
use crate::error::require;
use crate::fill::Claims;
use crate::pool::Pool;
use crate::{Error, Volume};

/// A grid at a moment between its last two steps, and the pool's volumes that its copies go into.
#[derive(Debug, Clone, Copy)]
pub struct DrawnGrid<'a> {
    /// The grid.
    pub grid: &'a Grid,
    /// How many of its copies are drawn, from the first on.
    pub copies: u32,
    /// The volume of its first copy. It needs the grid's voxel size, and colour if the grid has it.
    /// With the velocity channel, it gets the grid's velocity.
    pub first: u32,
    /// From one copy's volume to the next's.
    pub stride: u32,
    /// From 0, the step before the newest, to 1, the newest.
    pub blend: f32,
}

impl DrawnGrid<'_> {
    pub(crate) fn check(&self, volumes: &[Volume]) -> Result<(), Error> {
        let own = self.grid.settings.volume;
        let fits = |copy: usize| {
            volumes.get(self.first as usize + copy * self.stride as usize).is_some_and(|volume| {
                volume.voxel == own.voxel && volume.channels.color == own.channels.color
            })
        };
        require((0..self.copies as usize).all(fits), || {
            "each drawn copy of a grid needs a volume with its voxel size and colour channel".into()
        })?;
        require((0.0..=1.0).contains(&self.blend), || {
            format!("a grid's blend is {}, but must be from 0 to 1", self.blend)
        })
    }

    pub(crate) fn claims(&self) -> impl Iterator<Item = Claims<'_>> {
        self.shares().map(|(state, _)| self.grid.claims_of(state))
    }

    pub(crate) fn claim(&self, commands: &mut Commands, pool: &Pool, volumes: &[Volume]) {
        let Self { grid, copies, first, stride, .. } = *self;
        for (state, share) in self.shares() {
            let pouring = Pouring { first, stride, copies, share };
            commands.write(state.as_old.buffer("pouring"), 0, &[pouring]);
            let groups = state.groups(PerBrick::One);
            commands.dispatch(&grid.passes.claim_poured, &[&state.as_old, &pool.shared], groups);
            if let Some(kernel) = self.flow_survey(volumes) {
                let sets = &[&state.as_old, &pool.shared];
                commands.dispatch(kernel, sets, state.groups(PerBrick::FlowNodes));
            }
        }
    }

    pub(crate) fn pour(&self, commands: &mut Commands, pool: &Pool, volumes: &[Volume]) {
        let Grid { passes, shared, .. } = self.grid;
        let velocity = self.flow_survey(volumes).and(Some(&pool.velocity));
        for channel in [&pool.shared].into_iter().chain(velocity) {
            for (state, _) in self.shares() {
                let sets = &[&state.as_old, shared, channel, &pool.shared];
                commands.dispatch(&passes.pour, sets, state.groups(PerBrick::Workgroup));
            }
        }
    }

    /// Nothing unless the grid has a velocity, and its volumes want it.
    fn flow_survey(&self, volumes: &[Volume]) -> Option<&Kernel> {
        let is_wanted = volumes.get(self.first as usize)?.channels.velocity;
        self.grid.passes.survey_flow.as_ref().filter(|_| is_wanted)
    }

    fn shares(&self) -> impl Iterator<Item = (&State, f32)> {
        let shares = self.grid.states.iter().zip([self.blend, 1.0 - self.blend]);
        shares.filter(|(_, share)| *share > 0.0)
    }
}
