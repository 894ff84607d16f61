// Gives every marked entry of one level a child: count per node, scan the counts, then assign.

#import core/scan
#import rasterizer/pool

// Entries of `pool_groups`, after one for each level.
const OVER_NODES = 4u;
const OVER_BRICKS = 5u;
const OVER_TILE_ROWS = 6u;

const ENTRIES_PER_LANE = NODE_ENTRIES / LANES;

var<storage, read_write> pool_groups: array<Groups, 7>;
var<storage, read_write> node_origins: array<NodeOrigin>;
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

// One lane's eight entries of a node.
struct Row {
    exists: bool,
    node: u32,
    origin: NodeOrigin,
    // Bit i is set if entry i wants a child.
    wanted: u32,
}

fn read_row(level: u32, group: vec3u, lane: u32) -> Row {
    var row: Row;
    row.node = counts.level_start[level] + group_index(group);
    row.exists = row.node < counts.level_start[level + 1u];
    if row.exists {
        row.origin = NodeOrigin(vec3u(), row.node);
        if level > 0u {
            row.origin = node_origins[row.node];
        }
        let threshold = select(0.0, volumes[row.origin.volume].threshold, level == LEAF_LEVEL);
        for (var x = 0u; x < ENTRIES_PER_LANE; x++) {
            let mark = tree_entry(row.node * NODE_ENTRIES + lane * ENTRIES_PER_LANE + x);
            row.wanted |= u32(mark != 0u && density_bound(row.origin.volume, mark) >= threshold) << x;
        }
    }
    return row;
}

fn density_bound(volume: u32, weight: u32) -> f32 {
    return f32(weight) / pool.full_weight * max_density(volume);
}

@compute @workgroup_size(LANES)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(counts.level, group, lane);
    let scan = scan_workgroup(countOneBits(row.wanted), lane);
    if row.exists && lane == 0u {
        node_children[row.node] = scan.total;
    }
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
            counts.bricks_wanted = scan.total;
            counts.bricks = min(scan.total, pool.brick_capacity);
            pool_groups[OVER_BRICKS] = groups(counts.bricks);
            pool_groups[OVER_TILE_ROWS] = groups_covering(counts.bricks * TILE * TILE);
        }
    }
}

@compute @workgroup_size(LANES)
fn assign(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let level = counts.level - 1u;
    let row = read_row(level, group, lane);
    let scan = scan_workgroup(countOneBits(row.wanted), lane);
    if !row.exists {
        return;
    }
    let volume = row.origin.volume;
    let capacity = select(pool.node_capacity, pool.brick_capacity, level == LEAF_LEVEL);
    var child = node_children[row.node] + scan.before;
    for (var x = 0u; x < ENTRIES_PER_LANE; x++) {
        let address = row.node * NODE_ENTRIES + lane * ENTRIES_PER_LANE + x;
        var entry = 0u;
        if ((row.wanted >> x) & 1u) != 0u && child < capacity {
            let cell = row.origin.cell + (vec3u(x, lane & 7u, lane >> 3u) << vec3u(level_shift(level)));
            if level == LEAF_LEVEL {
                let exponent = exponent_above(density_bound(volume, tree_entry(address)));
                bricks[child] = Brick(cell, volume, address, exponent);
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
