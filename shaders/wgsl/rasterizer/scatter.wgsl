// Adds the points' kernels into the bricks, as fixed-point sums, which do not depend on order.
// A second run with other planes bound adds the velocities.

#import rasterizer/points

// Which vector goes with the density: HAS_COLOR, or HAS_VELOCITY, which leaves the density alone.
var<uniform> vector_channel: u32;
var<storage, read_write> density_sums: array<atomic<u32>>;
var<storage, read_write> x_sums: array<atomic<u32>>;
var<storage, read_write> y_sums: array<atomic<u32>>;
var<storage, read_write> z_sums: array<atomic<u32>>;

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

// What a point adds to each voxel, apart from the kernel's weight.
struct Load {
    density: f32,
    has_vector: bool,
    // Relative to the volume's largest, so that it fits the density's scale.
    vector: vec3f,
    // Added before rounding down. It varies evenly between points, so that a million equal
    // contributions do not all round the same way.
    dither: f32,
}

fn read_load(splat: Splat, index: u32) -> Load {
    var load = Load(splat.density, (volumes[splat.volume].channels & vector_channel) != 0u, vec3f(), 0.0);
    load.dither = fract(golden_fraction(index) + 0.5);
    if load.has_vector {
        let volume = &surveys[splat.volume];
        if vector_channel == HAS_COLOR {
            load.vector = read_color(index) / max(bitcast<f32>(atomicLoad(&(*volume).max_color)), 1e-30);
        } else {
            load.vector = read_velocity(index) / max(bitcast<f32>(atomicLoad(&(*volume).max_speed)), 1e-30);
        }
    }
    return load;
}

fn kernel_weight(splat: Splat, voxel: vec3i) -> f32 {
    let offset = vec3f(voxel) - splat.centre;
    let falloff = max(0.0, 1.0 - dot(offset, offset) * (1.0 / (splat.radius * splat.radius)));
    return falloff * falloff * falloff;
}

fn deposit(load: Load, entry: u32, voxel: vec3i, weight: f32) {
    if weight > 0.0 && entry != 0u {
        let at = voxel_address(entry, voxel);
        let amount = load.density * power_of_two(-entry_exponent(entry)) * FIXED_ONE * weight;
        if vector_channel == HAS_COLOR {
            atomicAdd(&density_sums[at], u32(amount + load.dither));
        }
        if load.has_vector {
            let amounts = bitcast<vec3u>(vec3i(floor(amount * load.vector + load.dither)));
            atomicAdd(&x_sums[at], amounts.x);
            atomicAdd(&y_sums[at], amounts.y);
            atomicAdd(&z_sums[at], amounts.z);
        }
    }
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
    let index = invocation_index(id);
    if index >= point_count() {
        return;
    }
    let splat = read_splat(index);
    if splat.kind != NARROW {
        return;
    }
    var load = read_load(splat, index);
    if splat.radius < NORMALISE_BELOW {
        load.density *= normalisation(splat);
    }

    // Finding the bricks ahead lets all lanes run the same loops, wherever their borders fall.
    var cursor = new_cursor(splat.volume);
    let low = cell_of_voxel(splat.low);
    let high = cell_of_voxel(splat.high);
    let near = find_layer(&cursor, low.xy, high.xy, low.z);
    let far = find_layer(&cursor, low.xy, high.xy, high.z);
    let border = first_voxel(low) + 8;
    for (var z = splat.low.z; z <= splat.high.z; z++) {
        let layer = select(near, far, z >= border.z);
        for (var y = splat.low.y; y <= splat.high.y; y++) {
            let row = select(layer.xy, layer.zw, y >= border.y);
            for (var x = splat.low.x; x <= splat.high.x; x++) {
                let voxel = vec3i(x, y, z);
                deposit(load, select(row.x, row.y, x >= border.x), voxel, kernel_weight(splat, voxel));
            }
        }
    }
}

fn find_layer(cursor: ptr<function, Cursor>, low: vec2u, high: vec2u, z: u32) -> vec4u {
    return vec4u(
        find_brick(cursor, vec3u(low.x, low.y, z)),
        find_brick(cursor, vec3u(high.x, low.y, z)),
        find_brick(cursor, vec3u(low.x, high.y, z)),
        find_brick(cursor, vec3u(high.x, high.y, z)),
    );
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
            deposit(load, find_brick(&cursor, cell_of_voxel(voxel)), voxel, kernel_weight(splat, voxel));
        }
    }
}
