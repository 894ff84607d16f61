//! What a frame used, wanted and lost.

use usva_shaders::shared_struct;

use crate::Capacity;

shared_struct! {
    pub(crate) struct PoolCounts in "bricks/layout" {
        pub level: u32,
        pub level_start: [u32; 5],
        pub bricks: u32,
        pub bricks_wanted: u32,
        pub nodes_wanted: u32,
        pub visible_bricks: u32,
        pub points: u32,
        pub invalid_points: u32,
        pub distant_points: u32,
        pub oversized_points: u32,
        pub lone_points: u32,
        pub ranks_kept: u32,
        pub raised_threshold: f32,
    }
}

/// What one call of [`Rasterizer::rasterize`](crate::Rasterizer::rasterize) used, wanted and lost.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Points read, usable or not.
    pub points: u32,
    /// Bricks allocated.
    pub bricks: u32,
    /// Those of them that hold fog above their volume's threshold.
    pub visible_bricks: u32,
    /// Nodes of the trees that find the bricks.
    pub nodes: u32,
    /// The brick budget that the frame needs. Once nodes run out this is a lower bound.
    pub bricks_wanted: u32,
    /// Bricks and nodes lost to the budget.
    pub dropped_bricks: u32,
    /// The highest density to which the budget raised a volume's threshold. Zero if it raised none.
    pub raised_threshold: f32,
    /// Points left out for a position, radius or density that is not finite, a negative radius or
    /// density, a density above 1e18, or an unknown volume.
    pub invalid_points: u32,
    /// Points left out for lying beyond [`REACH`](crate::REACH).
    pub distant_points: u32,
    /// Points left out for a radius above [`MAX_RADIUS`](crate::MAX_RADIUS).
    pub oversized_points: u32,
    /// Points of strands that were drawn as beads, because the search for a neighbour ran out
    /// after [`MAX_STRAND_GAP`](crate::MAX_STRAND_GAP) places.
    pub lone_points: u32,
}

impl Stats {
    pub(crate) fn new(counts: PoolCounts, spare_nodes: u32) -> Self {
        let nodes = counts.level_start[4];
        Self {
            points: counts.points,
            bricks: counts.bricks,
            visible_bricks: counts.visible_bricks,
            nodes,
            bricks_wanted: counts
                .bricks_wanted
                .max(Capacity::bricks_for_nodes(counts.nodes_wanted, spare_nodes)),
            dropped_bricks: (counts.bricks_wanted - counts.bricks) + (counts.nodes_wanted - nodes),
            raised_threshold: counts.raised_threshold,
            invalid_points: counts.invalid_points,
            distant_points: counts.distant_points,
            oversized_points: counts.oversized_points,
            lone_points: counts.lone_points,
        }
    }
}
