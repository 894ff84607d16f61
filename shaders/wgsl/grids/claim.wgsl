// Finds where the old density goes, and claims the bricks that the new state needs.

#import grids/voxel

var<storage, read_write> region_claims: Claims;

// Follows each node through the step, by the midpoint rule.
@compute @workgroup_size(LANES)
fn trace_nodes(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    if address >= old_bricks.count * FLOW_NODES {
        return;
    }
    let brick = old_bricks.list[address / FLOW_NODES];
    let start = vec3f(node_voxel(brick.cell, address));
    var cursor = grid_cursor(brick.copy);
    var travel = vec3f();
    if brick.peak_density > 0.0 && brick.copy < grid_step.copies && enter_copy(brick.copy) == COPY_RUNS {
        for (var stage = 0; stage < 2; stage++) {
            let place = start + 0.5 * travel;
            stand_at(place, grid_fog(old_index, old_density, old_color, brick.copy, place), old_flow_at(&cursor, place).xyz);
            travel = step_travel();
        }
    }
    // Just out of reach is as lost as far out, and is still inside the tree.
    old_nodes[address].vector = clamp(travel, -REACH - 24.0 - start, REACH + 24.0 - start);
}

@compute @workgroup_size(LANES)
fn claim_bricks(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number == 0u {
        old_claims.count = old_bricks.count;
    }
    if number >= old_bricks.count {
        return;
    }
    let brick = old_bricks.list[number];
    var fate = COPY_IS_FREE;
    if brick.copy < grid_step.copies {
        fate = enter_copy(brick.copy);
    }
    var claim = Claim();
    if fate == COPY_IS_HELD {
        let first = first_voxel(brick.cell);
        claim = Claim(first, brick.copy, first, max(brick.peak_density, TOKEN_DENSITY), brick.peak_color, 0u);
    } else if fate != COPY_RUNS {
        old_bricks.list[number].peak_density = 0.0;
        old_bricks.list[number].planes = 0u;
    } else if grid_has(GRID_PERSISTS) && brick.planes != 0u {
        claim = living_box(brick, brick.copy);
        if grid_has(GRID_MOVES) {
            claim = after_travel(claim, number);
        }
    } else if grid_has(GRID_PERSISTS) {
        // What is too faint to claim bricks still lands in others', and its colour must fit their scale.
        claim.color = brick.peak_color;
        claim.volume = brick.copy;
    }
    old_bricks.list[number].is_held = u32(fate == COPY_IS_HELD);
    old_claims.list[number] = claim;
}

fn after_travel(claim: Claim, brick: u32) -> Claim {
    let median = median_travel(brick);
    let first = vec3u(claim.low & vec3i(7)) / 2u;
    let size = vec3u(claim.high & vec3i(7)) / 2u + 2u - first;
    var least = vec3f(FAR);
    var most = vec3f(-FAR);
    for (var item = 0u; item < size.x * size.y * size.z; item++) {
        let travel = node_travel(brick, first + unflatten(item, size), median);
        least = min(least, travel);
        most = max(most, travel);
    }
    var moved = claim;
    moved.low += vec3i(floor(least)) - grid_step.margin;
    moved.high += vec3i(ceil(most)) + grid_step.margin;
    // A flow may gather the whole brick into one voxel.
    moved.density *= f32(BRICK_VOXELS);
    return moved;
}

@compute @workgroup_size(LANES)
fn claim_regions(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    let count = grid_step.copies * grid_step.regions;
    if index == 0u {
        region_claims.count = count;
        region_claims.team = LANES;
    }
    if index >= count {
        return;
    }
    let copy = index / grid_step.regions;
    var claim = Claim();
    if enter_copy(copy) <= COPY_STARTS {
        let region = grid_region(index % grid_step.regions);
        if all(finite_components(region.high - region.low)) && all(region.high > region.low) {
            let low = vec3i(floor(within_grid((region.low - grid_origin()) / grid_step.voxel)));
            let high = vec3i(floor(within_grid((region.high - grid_origin()) / grid_step.voxel)));
            claim = Claim(low - grid_step.margin, copy, high + grid_step.margin, TOKEN_DENSITY, 0.0, 1u);
        }
    }
    region_claims.list[index] = claim;
}
