// Removes all divergence from the flow but what was asked for, with one multigrid cycle over 4x4x4,
// 2x2x2 and single cells a brick. What is left is part of the next step's. The air beyond the bricks is open.

#import grids/state

// A brick's cells, finest first.
const CELLS = 73u;
const AROUND = 27u;

struct PressureLevel {
    across: u32,
    // The colour of the chessboard that is relaxed.
    parity: u32,
}

var<uniform> level: PressureLevel;
// What `grid_brick` finds at the 3x3x3 cells around each brick.
var<storage, read_write> around: array<u32>;
var<storage, read_write> pressure: array<f32>;
var<storage, read_write> excess: array<f32>;
var new_flow_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(LANES)
fn find_neighbours(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < new_bricks.count * AROUND {
        let brick = new_bricks.list[index / AROUND];
        var cursor = grid_cursor(brick.copy);
        around[index] = grid_brick(new_index, &cursor, brick.cell + unflatten(index % AROUND, vec3u(3u)) - 1u);
    }
}

fn cell_address(brick: u32, cell: vec3u, across: u32) -> u32 {
    let first = select(select(72u, 64u, across == 2u), 0u, across == 4u);
    return brick * CELLS + first + cell.x + across * (cell.y + across * cell.z);
}

// The pressure in a cell that may lie in a neighbouring brick, and 1 if there is such a cell.
fn pressure_near(brick: u32, cell: vec3i, across: u32) -> vec2f {
    let side = vec3u(cell >= vec3i()) + vec3u(cell >= vec3i(i32(across)));
    let found = around[brick * AROUND + side.x + 3u * side.y + 9u * side.z];
    let value = pressure[cell_address(max(found, 1u) - 1u, vec3u(cell & vec3i(i32(across) - 1)), across)];
    return select(vec2f(), vec2f(value, 1.0), found != 0u);
}

// The sum of the six neighbours' pressures, and the weight of the cell's own against it.
fn stencil(brick: u32, cell: vec3u, across: u32) -> vec2f {
    let at = vec3i(cell);
    let one = vec2i(1, 0);
    let sum = pressure_near(brick, at - one.xyy, across) + pressure_near(brick, at + one.xyy, across)
        + pressure_near(brick, at - one.yxy, across) + pressure_near(brick, at + one.yxy, across)
        + pressure_near(brick, at - one.yyx, across) + pressure_near(brick, at + one.yyx, across);
    // On every level the pressure is zero half a finest cell outside the bricks.
    let open = 8.0 / (4.0 + f32(across));
    return vec2f(sum.x, sum.y + (6.0 - sum.y) * open);
}

@compute @workgroup_size(LANES)
fn measure_excess(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let brick = group_index(group);
    if brick >= new_bricks.count {
        return;
    }
    let cell = unflatten(lane, vec3u(4u));
    var outflow = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = unflatten(index, vec3u(2u));
        let node = new_nodes[node_address(brick, cell + corner)];
        outflow += 0.5 * dot(node.vector, vec3f(corner) - 0.5) - 0.25 * grid_step.voxel * unpack_rates(node.extra).x;
    }
    excess[cell_address(brick, cell, 4u)] = outflow;
    pressure[cell_address(brick, cell, 4u)] = 0.0;
}

@compute @workgroup_size(LANES)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let across = level.across;
    let size = vec3u(max(across / 2u, 1u), across, across);
    let brick = invocation_index(id) / (size.x * size.y * size.z);
    if brick >= new_bricks.count {
        return;
    }
    var cell = unflatten(invocation_index(id) % (size.x * size.y * size.z), size);
    cell.x = 2u * cell.x + ((level.parity + cell.y + cell.z + across * dot(new_bricks.list[brick].cell, vec3u(1u))) & 1u);
    if cell.x < across {
        let at = cell_address(brick, cell, across);
        let sums = stencil(brick, cell, across);
        // The coarsest level has no other to speed it up, so it overshoots.
        pressure[at] = mix(pressure[at], (sums.x - excess[at]) / sums.y, select(1.15, 1.5, across == 1u));
    }
}

// Starts this level with what the finer one has left.
@compute @workgroup_size(LANES)
fn coarsen(@builtin(global_invocation_id) id: vec3u) {
    let across = level.across;
    let brick = invocation_index(id) / (across * across * across);
    if brick >= new_bricks.count {
        return;
    }
    let cell = unflatten(invocation_index(id) % (across * across * across), vec3u(across));
    var left = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let fine = 2u * cell + unflatten(index, vec3u(2u));
        let at = cell_address(brick, fine, 2u * across);
        let sums = stencil(brick, fine, 2u * across);
        left += excess[at] - sums.x + sums.y * pressure[at];
    }
    excess[cell_address(brick, cell, across)] = 0.5 * left;
    pressure[cell_address(brick, cell, across)] = 0.0;
}

// Adds what the coarser level found to this one.
@compute @workgroup_size(LANES)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    let across = level.across;
    let brick = invocation_index(id) / (across * across * across);
    if brick < new_bricks.count {
        let cell = unflatten(invocation_index(id) % (across * across * across), vec3u(across));
        pressure[cell_address(brick, cell, across)] += pressure[cell_address(brick, cell / 2u, across / 2u)];
    }
}

@compute @workgroup_size(LANES)
fn store_flow(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    let brick = address / FLOW_NODES;
    if brick >= new_bricks.count {
        return;
    }
    let node = node_in_brick(address);
    var velocity = new_nodes[address].vector;
    if grid_has(GRID_IS_FLUID) && new_bricks.list[brick].is_held == 0u {
        var is_inside = 1.0;
        for (var index = 0u; index < 8u; index++) {
            let corner = vec3i(unflatten(index, vec3u(2u)));
            let near = pressure_near(brick, vec3i(node) + corner - 1, 4u);
            velocity -= 0.5 * (vec3f(corner) - 0.5) * near.x;
            is_inside *= near.y;
        }
        // The flow fades into the still air outside, alike on all sides.
        velocity *= is_inside;
    }
    let flow = vec4f(max(velocity, vec3f(-6e4)), unpack_rates(new_nodes[address].extra).y);
    textureStore(new_flow_out, flow_corner(brick) + node, nearest_f16(flow));
}
