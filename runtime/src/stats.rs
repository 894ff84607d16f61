//! What the runtime uses and loses.

use usva_rasterizer::{MAX_RADIUS, REACH};

/// What the runtime uses and loses. Counts from the GPU are those of the newest finished frame.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Points in all instances, with those that died in the newest step.
    pub points: u64,
    /// What each `points` and `event` has lost for want of room, since its effect was loaded.
    pub losses: Vec<Loss>,
    /// The brick pool's use, demand and losses.
    pub pool: usva_rasterizer::Stats,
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
    /// Of the `points` or the `event`.
    pub name: String,
    /// How many.
    pub dropped: u64,
}

impl Stats {
    /// Points, events and bricks lost to their budgets, and points lost to a volume's limits.
    pub fn dropped(&self) -> u64 {
        let pool = [self.pool.dropped_bricks, self.pool.distant_points, self.pool.oversized_points];
        pool.map(u64::from).into_iter().chain(self.losses.iter().map(|loss| loss.dropped)).sum()
    }

    /// A sentence for each thing that is missing from the picture, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let pool = &self.pool;
        let wanted = pool.bricks_wanted;
        let thinned = if pool.raised_threshold > 0.0 {
            format!(", so the threshold rose to {:.2e}", pool.raised_threshold)
        } else {
            String::new()
        };
        let losses = [
            (pool.dropped_bricks, format!("brick(s) did not fit the budget{thinned}; the frame needs at least {wanted}. Use larger voxels or a threshold, or raise the budget.")),
            (pool.oversized_points, format!("point(s) with a radius above {MAX_RADIUS} voxels were left out. Use larger voxels or a smaller radius.")),
            (pool.distant_points, format!("point(s) over {REACH} voxels from the middle of their volume were left out. If they are not strays, use larger voxels.")),
            (pool.invalid_points, "point(s) were left out for a position, radius or density that is NaN, infinite or out of range. Check the file, and any expression that divides.".to_owned()),
        ];
        let unborn = self.losses.iter().map(|Loss { name, dropped }| {
            format!("{dropped} of `{name}` found no room. Raise its `capacity` or `pool`, or make fewer.")
        });
        losses
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .chain(unborn)
            .collect()
    }
}
