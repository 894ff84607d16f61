// Starts the new state from the bricks that the pool has allocated for it.

#import grids/state
#import rasterizer/pool

// Since the grid was made. All but the first two are the most in any step.
struct GridTally {
    bricks: u32,
    dropped_bricks: u32,
    bricks_wanted: u32,
    nodes_wanted: u32,
    invalid_points: u32,
    distant_points: u32,
    oversized_points: u32,
    lone_points: u32,
}

var<storage, read_write> grid_tally: GridTally;
// For 1, 8, 32, 64 and 125 invocations a brick.
var<storage, read_write> new_groups: array<Groups, 5>;
var new_index_out: texture_storage_2d<r32float, write>;

var<storage> density_sums: array<u32>;
var<storage> x_sums: array<i32>;
var<storage> y_sums: array<i32>;
var<storage> z_sums: array<i32>;

@compute @workgroup_size(1)
fn plan_state() {
    let count = counts.bricks;
    new_bricks.count = count;
    new_groups = array(groups_covering(count), groups_covering(8u * count), groups_covering(32u * count), groups(count), groups_covering(FLOW_NODES * count));

    let wanted = atomicLoad(&counts.bricks_wanted);
    let dropped = wanted - count + counts.nodes_wanted - counts.level_start[LEAF_LEVEL + 1u];
    let before = grid_tally;
    grid_tally = GridTally(
        count,
        before.dropped_bricks + min(dropped, ~before.dropped_bricks),
        max(before.bricks_wanted, wanted),
        max(before.nodes_wanted, counts.nodes_wanted),
        max(before.invalid_points, atomicLoad(&counts.invalid_points)),
        max(before.distant_points, atomicLoad(&counts.distant_points)),
        max(before.oversized_points, atomicLoad(&counts.oversized_points)),
        max(before.lone_points, atomicLoad(&counts.lone_points)),
    );
}

@compute @workgroup_size(LANES)
fn copy_index(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let node = group_index(group);
    if node < counts.level_start[LEAF_LEVEL + 1u] {
        for (var address = node * NODE_ENTRIES + lane; address < (node + 1u) * NODE_ENTRIES; address += LANES) {
            textureStore(new_index_out, grid_index_texel(address), vec4f(f32(tree_entry(address) & (VISIBLE - 1u))));
        }
    }
}

@compute @workgroup_size(LANES)
fn copy_bricks(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number < counts.bricks {
        let brick = bricks[number];
        let raised = bitcast<f32>(atomicLoad(&surveys[brick.volume].raised_threshold));
        let unit = power_of_two(brick.exponent) / FIXED_ONE;
        new_bricks.list[number] = GridBrick(brick.cell, brick.volume, unit, max_color(brick.volume), raised, 0u, 0.0, 0.0, 0u);
    }
}

// Runs while the sums hold only the splats, with the velocity's planes bound. That leaves no binding
// for the count, so the last workgroup may fill nodes that are not in use.
@compute @workgroup_size(LANES)
fn gather_momentum(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    if address / FLOW_NODES >= arrayLength(&bricks) {
        return;
    }
    let brick = bricks[address / FLOW_NODES];
    var cursor = new_cursor(brick.volume);
    var sum = vec4f();
    for (var corner = 0u; corner < 8u; corner++) {
        let voxel = node_voxel(brick.cell, address) - vec3i(unflatten(corner, vec3u(2u)));
        let entry = find_brick(&cursor, cell_of_voxel(voxel));
        if entry != 0u {
            let at = voxel_address(entry, voxel);
            let sums = vec4f(vec3f(vec3i(x_sums[at], y_sums[at], z_sums[at])), f32(density_sums[at]));
            sum += sums / (8.0 * FIXED_ONE) * power_of_two(entry_exponent(entry));
        }
    }
    let max_speed = bitcast<f32>(atomicLoad(&surveys[brick.volume].max_speed));
    new_nodes[address] = FlowNode(sum.xyz * max_speed, bitcast<u32>(sum.w));
}
