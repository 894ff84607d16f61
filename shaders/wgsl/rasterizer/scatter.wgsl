// Adds the points' kernels into the bricks, as fixed-point sums, which do not depend on order.
// A second run with other planes bound adds the velocities.

#import rasterizer/planes
#import rasterizer/points
#import rasterizer/sums

@compute @workgroup_size(LANES)
fn clear_bricks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let brick = group_index(group);
    if brick >= counts.bricks {
        return;
    }
    let has_vector = (volumes[bricks[brick].volume].channels & vector_channel) != 0u;
    for (var at = brick * BRICK_VOXELS + lane; at < (brick + 1u) * BRICK_VOXELS; at += LANES) {
        if vector_channel == HAS_COLOR {
            atomicStore(&density_sums[at], 0u);
        }
        if has_vector {
            atomicStore(&x_sums[at], 0u);
            atomicStore(&y_sums[at], 0u);
            atomicStore(&z_sums[at], 0u);
        }
    }
}

fn read_load(splat: Splat, index: u32) -> Load {
    var load = Load(splat.density, (volumes[splat.volume].channels & vector_channel) != 0u, vec3f(), 0.0);
    load.dither = fract(golden_fraction(index) + 0.5);
    if load.has_vector {
        if vector_channel == HAS_COLOR {
            load.vector = read_color(index) / max(max_color(splat.volume), 1e-30);
        } else if adds_plane(splat) {
            load.vector = read_normal(index);
        } else {
            load.vector = read_velocity(index) / max(bitcast<f32>(atomicLoad(&surveys[splat.volume].max_speed)), 1e-30);
        }
    }
    return load;
}

fn kernel_weight(splat: Splat, voxel: vec3i) -> f32 {
    let offset = vec3f(voxel) - splat.centre;
    let falloff = max(0.0, 1.0 - dot(offset, offset) * (1.0 / (splat.radius * splat.radius)));
    return falloff * falloff * falloff;
}

// The kernel's integral over its sum on the grid, so that a small point keeps its mass anywhere.
fn normalisation(splat: Splat) -> f32 {
    let steps = vec4f(0.0, 1.0, 2.0, 3.0);
    let start = vec3f(splat.low) - splat.centre;
    let x = (start.x + steps) / splat.radius;
    var sum = 0.0;
    for (var row = 0u; row < 16u; row++) {
        let yz = (start.yz + vec2f(f32(row & 3u), f32(row >> 2u))) / splat.radius;
        let falloff = max(vec4f(), 1.0 - dot(yz, yz) - x * x);
        sum += dot(falloff * falloff, falloff);
    }
    return KERNEL_MASS * splat.radius * splat.radius * splat.radius / sum;
}

@compute @workgroup_size(LANES)
fn scatter_narrow(@builtin(global_invocation_id) id: vec3u) {
    let index = loose_point(id);
    if index == NO_LOOSE_POINT {
        return;
    }
    let splat = read_splat(index);
    if splat.kind == NARROW {
        scatter_ball(splat, index);
    }
}

fn read_ball(splat: Splat, index: u32) -> Load {
    var load = read_load(splat, index);
    if splat.radius < NORMALISE_BELOW {
        load.density *= normalisation(splat);
    }
    return load;
}

// All of a narrow point, in one invocation.
fn scatter_ball(splat: Splat, index: u32) {
    let load = read_ball(splat, index);
    // Finding the bricks ahead lets all lanes run the same loops, wherever their borders fall.
    let eight = find_eight(splat.volume, splat.low, splat.high);
    for (var z = splat.low.z; z <= splat.high.z; z++) {
        for (var y = splat.low.y; y <= splat.high.y; y++) {
            for (var x = splat.low.x; x <= splat.high.x; x++) {
                let voxel = vec3i(x, y, z);
                deposit(with_plane(load, splat, voxel), entry_among(eight, voxel), voxel, kernel_weight(splat, voxel));
            }
        }
    }
}

// Lanes take neighbouring columns of voxels, so that their atomics land side by side.
@compute @workgroup_size(LANES)
fn scatter_wide(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if !share.exists {
        return;
    }
    let splat = read_splat(share.index);
    let load = read_load(splat, share.index);
    var cursor = new_cursor(splat.volume);
    let size = vec3u(splat.high - splat.low + 1);
    for (var column = share.first; column < size.x * size.y; column += share.stride) {
        let xy = splat.low.xy + vec2i(unflatten(column, size).xy);
        let offset = vec2f(xy) - splat.centre.xy;
        let half_height = sqrt(max(0.0, splat.radius * splat.radius - dot(offset, offset)));
        for (var z = i32(floor(splat.centre.z - half_height)) + 1; f32(z) < splat.centre.z + half_height; z++) {
            let voxel = vec3i(xy, z);
            deposit(with_plane(load, splat, voxel), find_brick(&cursor, cell_of_voxel(voxel)), voxel, kernel_weight(splat, voxel));
        }
    }
}
