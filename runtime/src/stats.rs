//! What the runtime uses and loses.

use usva_rasterizer::{MAX_RADIUS, REACH};

/// What the runtime uses and loses. Counts from the GPU are those of the newest finished frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Live points in all instances.
    pub points: u64,
    /// The brick pool's use, demand and losses.
    pub pool: usva_rasterizer::Stats,
    /// GPU memory held, without the views.
    pub gpu_bytes: u64,
    /// Dispatches and draws recorded since the start.
    pub dispatches: u64,
    /// Steps left out since the start, because a frame was too long to catch up with.
    pub skipped_steps: u64,
}

impl Stats {
    /// Bricks lost to the budget, and points lost to a volume's limits.
    pub fn dropped(&self) -> u64 {
        [self.pool.dropped_bricks, self.pool.distant_points, self.pool.oversized_points]
            .map(u64::from)
            .iter()
            .sum()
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
        losses
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect()
    }
}
