// Chooses the bricks to keep when more are wanted than the pool has: a histogram of their ranks,
// cut where the pool is full. A frame within its budget runs none of this.

#import core/scan
#import rasterizer/rows

const RANKS_PER_LANE = RANKS / LANES;

// Zero between frames.
var<storage, read_write> rank_counts: array<atomic<u32>, RANKS>;

@compute @workgroup_size(LANES)
fn measure_demand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(LEAF_LEVEL, group, lane);
    if row.wanted != 0u {
        let survey = &surveys[row.origin.volume];
        atomicAdd(&(*survey).bricks_wanted, countOneBits(row.wanted));
        let low = cell_in_row(row, firstTrailingBit(row.wanted));
        let high = cell_in_row(row, firstLeadingBit(row.wanted));
        for (var axis = 0; axis < 3; axis++) {
            atomicMax(&(*survey).wanted_down[axis], CELLS_ACROSS - low[axis]);
            atomicMax(&(*survey).wanted_up[axis], high[axis] + 1u);
        }
    }
}

@compute @workgroup_size(LANES)
fn find_best(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(LEAF_LEVEL, group, lane);
    for (var bits = row.wanted; bits != 0u; bits &= bits - 1u) {
        atomicMax(&surveys[row.origin.volume].best_worth, worth(row, firstTrailingBit(bits)));
    }
}

@compute @workgroup_size(LANES)
fn count_ranks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(LEAF_LEVEL, group, lane);
    for (var bits = row.wanted; bits != 0u; bits &= bits - 1u) {
        atomicAdd(&rank_counts[rank(row, firstTrailingBit(bits))], 1u);
    }
}

// Keeps the ranks that fit whole. The first is kept even if it does not, and fills the pool in order.
@compute @workgroup_size(LANES)
fn cut_ranks(@builtin(local_invocation_index) lane: u32) {
    let first = lane * RANKS_PER_LANE;
    var share = 0u;
    for (var at = first; at < first + RANKS_PER_LANE; at++) {
        share += atomicLoad(&rank_counts[at]);
    }
    var before = scan_workgroup(share, lane).before;
    for (var at = first; at < first + RANKS_PER_LANE; at++) {
        let after = before + atomicExchange(&rank_counts[at], 0u);
        if before <= pool.brick_capacity && after > pool.brick_capacity {
            counts.ranks_kept = max(at, 1u);
        }
        before = after;
    }
}
