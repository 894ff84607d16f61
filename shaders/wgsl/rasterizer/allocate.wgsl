// Gives every marked entry of one level a child: count per node, scan the counts, then assign.

#import core/scan
#import rasterizer/rows

// Entries of `pool_groups`, after one for each level.
const OVER_NODES = 4u;
const OVER_BRICKS = 5u;
const OVER_TILE_ROWS = 6u;
// These are empty unless the pool is crowded: more bricks are wanted than it has.
const ONCE_IF_CROWDED = 7u;
const OVER_CROWDED_LEAVES = 8u;
const OVER_CROWDED_BRICKS = 9u;
const COVERING_CROWDED_BRICKS = 10u;

var<storage, read_write> pool_groups: array<Groups, 11>;
// Per node: how many children it wants, then the number of the first.
var<storage, read_write> node_children: array<u32>;

// Only the nodes that the last frame used hold anything.
@compute @workgroup_size(LANES)
fn clear_nodes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let node = group_index(group);
    if node < pool.node_capacity {
        for (var slot = lane; slot < NODE_ENTRIES; slot += LANES) {
            atomicStore(&tree[node * NODE_ENTRIES + slot], 0u);
        }
    }
}

@compute @workgroup_size(LANES)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(counts.level, group, lane);
    let scan = scan_workgroup(countOneBits(admitted(row)), lane);
    if row.exists && lane == 0u {
        node_children[row.node] = scan.total;
        // A crowded pool's leaves are counted again, after the cut.
        if row.level == LEAF_LEVEL && counts.ranks_kept == 0u {
            atomicAdd(&counts.bricks_wanted, scan.total);
        }
    }
}

fn if_crowded(count: u32) -> u32 {
    return select(0u, count, atomicLoad(&counts.bricks_wanted) > pool.brick_capacity);
}

@compute @workgroup_size(1)
fn plan_budget() {
    pool_groups[ONCE_IF_CROWDED] = groups(if_crowded(1u));
    pool_groups[OVER_CROWDED_LEAVES] = groups(if_crowded(counts.level_start[LEAF_LEVEL + 1u] - counts.level_start[LEAF_LEVEL]));
}

// One workgroup turns the level's counts into ranges, and moves on to the next level.
@compute @workgroup_size(LANES)
fn reserve(@builtin(local_invocation_index) lane: u32) {
    let level = counts.level;
    let level_end = counts.level_start[level + 1u];
    let share = divide_up(level_end - counts.level_start[level], LANES);
    let first = min(counts.level_start[level] + lane * share, level_end);
    let end = min(first + share, level_end);

    var wanted = 0u;
    for (var node = first; node < end; node++) {
        wanted += node_children[node];
    }
    let scan = scan_workgroup(wanted, lane);
    var child = select(level_end, 0u, level == LEAF_LEVEL) + scan.before;
    for (var node = first; node < end; node++) {
        let children = node_children[node];
        node_children[node] = child;
        child += children;
    }

    // Every lane has read the level by now.
    storageBarrier();
    if lane == 0u {
        counts.level = level + 1u;
        if level < LEAF_LEVEL {
            let next_end = min(level_end + scan.total, pool.node_capacity);
            counts.level_start[level + 2u] = next_end;
            counts.nodes_wanted += scan.total;
            pool_groups[level + 1u] = groups(next_end - level_end);
            pool_groups[OVER_NODES] = groups(next_end);
        } else {
            counts.bricks = min(scan.total, pool.brick_capacity);
            pool_groups[OVER_BRICKS] = groups(counts.bricks);
            pool_groups[OVER_TILE_ROWS] = groups_covering(counts.bricks * TILE * TILE);
            pool_groups[OVER_CROWDED_BRICKS] = groups(if_crowded(counts.bricks));
            pool_groups[COVERING_CROWDED_BRICKS] = groups_covering(if_crowded(counts.bricks));
        }
    }
}

@compute @workgroup_size(LANES)
fn assign(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let level = counts.level - 1u;
    let row = read_row(level, group, lane);
    let kept = admitted(row);
    let scan = scan_workgroup(countOneBits(kept), lane);
    if !row.exists {
        return;
    }
    let volume = row.origin.volume;
    let capacity = select(pool.node_capacity, pool.brick_capacity, level == LEAF_LEVEL);
    var child = node_children[row.node] + scan.before;
    for (var x = 0u; x < ENTRIES_PER_LANE; x++) {
        let address = row.address + x;
        var entry = select(0u, LOST, level == LEAF_LEVEL && ((row.wanted >> x) & 1u) != 0u);
        if ((kept >> x) & 1u) != 0u && child < capacity {
            let cell = cell_in_row(row, x);
            if level == LEAF_LEVEL {
                let exponent = exponent_above(density_bound(volume, tree_entry(address)) + pool.headroom);
                bricks[child] = Brick(cell, volume, address, exponent, 0u);
                entry = leaf_entry(child, exponent);
            } else {
                node_origins[child] = NodeOrigin(cell, volume);
                entry = child;
            }
            child++;
        }
        atomicStore(&tree[address], entry);
    }
}
