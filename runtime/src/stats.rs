//! What the runtime uses and loses.

use usva_rasterizer::{GridStats, MAX_RADIUS, MAX_STRAND_GAP, MeshStats, REACH};

use crate::EffectId;

/// What the runtime uses and loses. Counts from the GPU are those of the newest finished frame.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Of all effects.
    pub instances: u32,
    /// Those of them that are not drawn, because they are out of sight.
    pub hidden_instances: u32,
    /// Those of these that sleep.
    pub sleeping_instances: u32,
    /// Points in all instances, with those that died in the newest step.
    pub points: u64,
    /// What each `points` and `event` has lost for want of room, since its effect was loaded.
    pub losses: Vec<Loss>,
    /// The `points` that were too crowded for a search of neighbours, since their effect was loaded.
    pub crowds: Vec<Crowd>,
    /// The brick pool's use, demand and losses.
    pub pool: usva_rasterizer::Stats,
    /// The same for each volume that is stepped, which has a budget of its own.
    pub volumes: Vec<VolumeStats>,
    /// The same for the triangles of all surfaces.
    pub mesh: MeshStats,
    /// GPU memory held, without the views.
    pub gpu_bytes: u64,
    /// Dispatches and draws recorded since the start.
    pub dispatches: u64,
    /// Steps left out since the start, because a frame was too long to catch up with.
    pub skipped_steps: u64,
}

/// Points or events that were not born, because their `capacity` or `pool` was full.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// Their effect.
    pub effect: EffectId,
    /// Of the `points` or the `event`.
    pub name: String,
    /// How many.
    pub dropped: u64,
}

/// Points among which searches stopped at their cap, and so missed neighbours.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crowd {
    /// Their effect.
    pub effect: EffectId,
    /// Of the `points`.
    pub name: String,
    /// How many stopped.
    pub searches: u64,
}

/// A volume that is stepped, in all instances of its effect.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VolumeStats {
    /// Its effect.
    pub effect: EffectId,
    /// Of the `volume`.
    pub name: String,
    /// The bricks that it has room for.
    pub budget: u32,
    /// Its use, demand and losses since the effect was loaded.
    pub grid: GridStats,
}

impl VolumeStats {
    fn warning(&self) -> Option<String> {
        let Self { name, budget, grid: GridStats { dropped_bricks, bricks_wanted, .. }, .. } = self;
        (*dropped_bricks > 0).then(|| {
            format!("{dropped_bricks} brick(s) of `{name}` did not fit its budget of {budget}; it needs at least {bricks_wanted}. Raise its `bricks`, its `threshold` or its `voxel`.")
        })
    }
}

impl Stats {
    /// Points, events, bricks, triangles and searches lost to their budgets, and points lost to a volume's limits.
    pub fn dropped(&self) -> u64 {
        let [distant, oversized, _] = self.unusable_points();
        let stepped = self.volumes.iter().map(|volume| volume.grid.dropped_bricks);
        let counts = stepped.chain([
            self.pool.dropped_bricks,
            self.mesh.dropped_triangles,
            distant,
            oversized,
        ]);
        let searches = self.crowds.iter().map(|crowd| crowd.searches);
        counts
            .map(u64::from)
            .chain(searches)
            .chain(self.losses.iter().map(|loss| loss.dropped))
            .sum()
    }

    /// A sentence for each thing that is missing from the picture, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let pool = &self.pool;
        let [distant, oversized, invalid] = self.unusable_points();
        let wanted = pool.bricks_wanted;
        let thinned = if pool.raised_threshold > 0.0 {
            format!(", so the threshold rose to {:.2e}", pool.raised_threshold)
        } else {
            String::new()
        };
        let lone =
            self.volumes.iter().map(|it| it.grid.lone_points).fold(pool.lone_points, u32::max);
        let losses = [
            (pool.dropped_bricks, format!("brick(s) did not fit the budget{thinned}; the frame needs at least {wanted}. Use larger voxels or a threshold, or raise the budget.")),
            (self.mesh.dropped_triangles, format!("triangle(s) did not fit the budget; the surfaces need {}. Use larger voxels, or raise the budget.", self.mesh.triangles_wanted)),
            (oversized, format!("point(s) with a radius above {MAX_RADIUS} voxels, `emit` region(s) too large for any budget, or voxelized mesh(es) scaled too far up, were left out. Use larger voxels or a smaller radius.")),
            (distant, format!("point(s) or brick(s) over {REACH} voxels from the middle of their volume were left out. If they are not strays, use larger voxels.")),
            (lone, format!("point(s) have no other of their `strand` within {MAX_STRAND_GAP} places, and were drawn as beads. Let at most {MAX_STRAND_GAP} strands take turns, or give each strand its points in one run.")),
            (invalid, "point(s) were left out for a position, radius or density that is NaN, infinite or out of range. Check the file, and any expression that divides.".to_owned()),
        ];
        let unborn = self.losses.iter().map(|Loss { name, dropped, .. }| {
            format!("{dropped} of `{name}` found no room. Raise its `capacity` or `pool`, or make fewer.")
        });
        let crowds = self.crowds.iter().map(|Crowd { name, searches, .. }| {
            format!("{searches} search(es) among `{name}` stopped early and may have missed neighbours. On its `neighbours` line, make `cell` about as wide as the radius; if it is, raise `most`.")
        });
        losses
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .chain(self.volumes.iter().filter_map(VolumeStats::warning))
            .chain(unborn)
            .chain(crowds)
            .collect()
    }

    /// The distant, the oversized and the invalid.
    fn unusable_points(&self) -> [u32; 3] {
        let pool = [self.pool.distant_points, self.pool.oversized_points, self.pool.invalid_points];
        self.volumes.iter().map(|volume| volume.grid).fold(pool, |sums, grid| {
            let counts = [grid.distant_points, grid.oversized_points, grid.invalid_points];
            std::array::from_fn(|kind| sums[kind].saturating_add(counts[kind]))
        })
    }
}
