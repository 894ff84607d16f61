// Reads the marks of one level: a workgroup takes a node, and each lane a row of eight entries.

#import rasterizer/pool

const ENTRIES_PER_LANE = NODE_ENTRIES / LANES;

// Ranks order the bricks of all volumes from the densest, 0, to the faintest.
const RANKS = 1024u;

var<storage, read_write> node_origins: array<NodeOrigin>;

struct Row {
    exists: bool,
    level: u32,
    // Where its first entry lies in the tree.
    address: u32,
    node: u32,
    origin: NodeOrigin,
    // Bit i is set if entry i wants a child.
    wanted: u32,
}

fn read_row(level: u32, group: vec3u, lane: u32) -> Row {
    var row: Row;
    row.level = level;
    row.node = counts.level_start[level] + group_index(group);
    row.address = row.node * NODE_ENTRIES + lane * ENTRIES_PER_LANE;
    row.exists = row.node < counts.level_start[level + 1u];
    if row.exists {
        row.origin = NodeOrigin(vec3u(), row.node);
        if level > 0u {
            row.origin = node_origins[row.node];
        }
        let threshold = select(0.0, volumes[row.origin.volume].threshold, level == LEAF_LEVEL);
        for (var x = 0u; x < ENTRIES_PER_LANE; x++) {
            let mark = tree_entry(row.address + x);
            row.wanted |= u32(mark != 0u && density_bound(row.origin.volume, mark) >= threshold) << x;
        }
    }
    return row;
}

fn density_bound(volume: u32, weight: u32) -> f32 {
    return f32(weight) / pool.full_weight * max_density(volume);
}

fn cell_in_row(row: Row, x: u32) -> vec3u {
    return row.origin.cell + (unflatten(row.address % NODE_ENTRIES + x, vec3u(8u)) << vec3u(level_shift(row.level)));
}

// A brick's bound in 32nds of an octave, less up to two octaves towards the corners of its volume,
// so that even fog shrinks as one body. It is all integers, since several kernels must agree on it.
fn worth(row: Row, x: u32) -> u32 {
    let survey = &surveys[row.origin.volume];
    let low = vec3i(CELLS_ACROSS - vec3u(atomicLoad(&(*survey).wanted_down[0]), atomicLoad(&(*survey).wanted_down[1]), atomicLoad(&(*survey).wanted_down[2])));
    let high = vec3i(vec3u(atomicLoad(&(*survey).wanted_up[0]), atomicLoad(&(*survey).wanted_up[1]), atomicLoad(&(*survey).wanted_up[2])));
    let offset = 2 * vec3i(cell_in_row(row, x)) + 1 - low - high;
    let remoteness = 64u * u32(dot(offset, offset)) / u32(dot(high - low, high - low));
    return (bitcast<u32>(f32(tree_entry(row.address + x))) >> 18u) - remoteness;
}

// Relative to the best brick of its own volume, since volumes share no unit of density.
fn rank(row: Row, x: u32) -> u32 {
    return min(atomicLoad(&surveys[row.origin.volume].best_worth) - worth(row, x), RANKS - 1u);
}

// The wanted entries that the budget has room for.
fn admitted(row: Row) -> u32 {
    var kept = row.wanted;
    if counts.ranks_kept != 0u {
        for (var bits = row.wanted; bits != 0u; bits &= bits - 1u) {
            let x = firstTrailingBit(bits);
            kept ^= u32(rank(row, x) >= counts.ranks_kept) << x;
        }
    }
    return kept;
}
