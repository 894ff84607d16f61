//! The `simulation` and `quality` nodes, which hold for the whole effect.

use super::Sources;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Simulation {
    /// Whether points stay behind when their instance moves.
    pub in_world_space: bool,
    /// Seconds that an instance has already run when it appears.
    pub prewarm: f32,
    /// For low, medium and high quality.
    pub tiers: [Tier; 3],
}

/// Factors on the number of points that are born, and on their lives.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tier {
    pub count: f32,
    pub life: f32,
}

impl Simulation {
    pub(super) fn read(sources: &Sources) -> Self {
        let tiers = [Tier { count: 1.0, life: 1.0 }; 3];
        let mut simulation = Self { in_world_space: false, prewarm: 0.0, tiers };
        for node in sources.all("simulation") {
            node.allow(0, &["space", "prewarm"]);
            let spaces = [("local", false), ("world", true)];
            let space = node.property("space").and_then(|value| value.choice("space", &spaces));
            let prewarm = node.property("prewarm").and_then(|value| value.number(0.0..=120.0));
            simulation.in_world_space = space.unwrap_or(simulation.in_world_space);
            simulation.prewarm = prewarm.unwrap_or(simulation.prewarm);
        }
        for (_, node) in sources.named("quality") {
            node.allow(1, &["count", "life"]);
            let factor = |name| {
                node.property(name).and_then(|value| value.number(0.0..=100.0)).unwrap_or(1.0)
            };
            let names = [("low", 0), ("medium", 1), ("high", 2)];
            if let Some(tier) = node.arguments().next().and_then(|name| name.choice("tier", &names))
            {
                simulation.tiers[tier] = Tier { count: factor("count"), life: factor("life") };
            }
        }
        simulation
    }
}
