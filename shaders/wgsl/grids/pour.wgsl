// Adds a share of one state to the pool that is drawn.

#import grids/state
#import rasterizer/sums

struct Pouring {
    // Copy i goes into the pool's volume first + i * stride.
    first: u32,
    stride: u32,
    copies: u32,
    share: f32,
}

var<uniform> pouring: Pouring;

fn is_poured(brick: GridBrick) -> bool {
    return brick.copy < pouring.copies && (volumes[pouring.first + brick.copy * pouring.stride].channels & IS_HIDDEN) == 0u;
}

@compute @workgroup_size(LANES)
fn claim_poured(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number == 0u {
        old_claims.count = old_bricks.count;
    }
    if number < old_bricks.count {
        let brick = old_bricks.list[number];
        var claim = living_box(brick, pouring.first + brick.copy * pouring.stride);
        // Filtering carries a voxel into the brick below it.
        claim.low = max(claim.low - 1, vec3i(-i32(REACH)));
        claim.high = min(claim.high, vec3i(i32(REACH)));
        claim.density *= pouring.share;
        if !is_poured(brick) {
            claim = Claim();
        }
        old_claims.list[number] = claim;
    }
}

// The sums of velocity are fractions of the volume's highest speed.
@compute @workgroup_size(LANES)
fn survey_flow(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    let number = address / FLOW_NODES;
    if number < old_bricks.count && old_bricks.list[number].copy < pouring.copies {
        let survey = &surveys[pouring.first + old_bricks.list[number].copy * pouring.stride];
        let speed = bitcast<u32>(largest(abs(textureLoad(old_flow, flow_corner(number) + node_in_brick(address), 0).xyz)));
        if speed > atomicLoad(&(*survey).max_speed) {
            atomicMax(&(*survey).max_speed, speed);
        }
    }
}

// A lane adds a row. A second run with other planes bound adds the velocity.
@compute @workgroup_size(LANES)
fn pour(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= old_bricks.count {
        return;
    }
    let brick = old_bricks.list[number];
    if brick.planes == 0u || !is_poured(brick) {
        return;
    }
    let volume = pouring.first + brick.copy * pouring.stride;
    var cursor = new_cursor(volume);
    let entry = find_brick(&cursor, brick.cell);
    let color_scale = 1.0 / max(max_color(volume), 1e-30);
    let speed_scale = 1.0 / max(bitcast<f32>(atomicLoad(&surveys[volume].max_speed)), 1e-30);
    let has_vector = (volumes[volume].channels & vector_channel) != 0u;
    for (var slot = 8u * lane; slot < 8u * lane + 8u; slot++) {
        let at = vec3i(unflatten(slot, vec3u(8u)));
        var load = Load(grid_texel(old_density, number + 1u, at).x, has_vector, vec3f(), 0.5);
        if vector_channel == HAS_VELOCITY {
            load.vector = flow_in_brick(old_flow, number, vec3f(at) + 0.5).xyz * speed_scale;
        } else if has_vector {
            load.vector = saturate(grid_texel(old_color, number + 1u, at).rgb * color_scale);
        }
        deposit(load, entry, at, select(0.0, pouring.share, load.density >= grid_step.threshold));
    }
}
