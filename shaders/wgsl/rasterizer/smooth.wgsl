// Blurs the sums along one axis, in place. A workgroup takes an unbroken run of bricks, and each
// lane walks one line of voxels through it, carrying what it has overwritten.

#import rasterizer/pool

var<uniform> smoothing_axis: u32;
// As in `rasterizer/sums`.
var<uniform> vector_channel: u32;
var<storage, read_write> density_sums: array<i32>;
var<storage, read_write> x_sums: array<i32>;
var<storage, read_write> y_sums: array<i32>;
var<storage, read_write> z_sums: array<i32>;

// One lane's voxels in any brick.
struct Line {
    // Zero for the density, then the components of the vector.
    plane: u32,
    slots: vec4u,
    stride: u32,
}

fn read_four(line: Line, entry: u32, first: u32) -> vec4f {
    if entry == 0u {
        return vec4f();
    }
    let at = entry_brick(entry) * BRICK_VOXELS + line.slots + first * line.stride;
    var sums: vec4i;
    switch line.plane {
        case 0u: { sums = vec4i(density_sums[at.x], density_sums[at.y], density_sums[at.z], density_sums[at.w]); }
        case 1u: { sums = vec4i(x_sums[at.x], x_sums[at.y], x_sums[at.z], x_sums[at.w]); }
        case 2u: { sums = vec4i(y_sums[at.x], y_sums[at.y], y_sums[at.z], y_sums[at.w]); }
        default: { sums = vec4i(z_sums[at.x], z_sums[at.y], z_sums[at.z], z_sums[at.w]); }
    }
    return vec4f(sums) / FIXED_ONE * power_of_two(entry_exponent(entry));
}

fn write_four(line: Line, entry: u32, first: u32, values: vec4f) {
    let at = entry_brick(entry) * BRICK_VOXELS + line.slots + first * line.stride;
    let sums = vec4i(round(values * power_of_two(-entry_exponent(entry)) * FIXED_ONE));
    switch line.plane {
        case 0u: { density_sums[at.x] = sums.x; density_sums[at.y] = sums.y; density_sums[at.z] = sums.z; density_sums[at.w] = sums.w; }
        case 1u: { x_sums[at.x] = sums.x; x_sums[at.y] = sums.y; x_sums[at.z] = sums.z; x_sums[at.w] = sums.w; }
        case 2u: { y_sums[at.x] = sums.x; y_sums[at.y] = sums.y; y_sums[at.z] = sums.z; y_sums[at.w] = sums.w; }
        default: { z_sums[at.x] = sums.x; z_sums[at.y] = sums.y; z_sums[at.z] = sums.z; z_sums[at.w] = sums.w; }
    }
}

// For four voxels in a row, from `offset` on. It is the ball's profile, and ends at `reach`.
fn tap_weights(offset: f32, reach: f32) -> vec4f {
    let shares = (offset + vec4f(0.0, 1.0, 2.0, 3.0)) / reach;
    let falloff = max(1.0 - shares * shares, vec4f());
    return falloff * falloff * falloff;
}

// What four voxels give to the four that lie `offset` further on. Its transpose gives the other way.
fn block_weights(offset: f32, reach: f32) -> mat4x4f {
    let total = 1.0 + 2.0 * dot(tap_weights(1.0, reach) + tap_weights(5.0, reach), vec4f(1.0));
    return mat4x4f(tap_weights(offset, reach), tap_weights(offset - 1.0, reach), tap_weights(offset - 2.0, reach), tap_weights(offset - 3.0, reach)) * (1.0 / total);
}

@compute @workgroup_size(LANES)
fn smooth_sums(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    let brick = bricks[select(0u, number, number < counts.bricks)];
    let volume = volumes[brick.volume];
    let way = vec3u(vec3u(smoothing_axis) == vec3u(0u, 1u, 2u));
    var cursor = new_cursor(brick.volume);
    let starts_run = number < counts.bricks && volume.smoothing > 0.0 && find_brick(&cursor, brick.cell - way) == 0u;
    let first_plane = u32(vector_channel != HAS_COLOR);
    let planes = select(0u, select(1u, 4u, (volume.channels & vector_channel) != 0u), starts_run);

    let own = block_weights(0.0, volume.smoothing + 1.0);
    let near = block_weights(4.0, volume.smoothing + 1.0);
    let far = block_weights(8.0, volume.smoothing + 1.0);
    let stride = slot_of(way);
    let slots = lane % stride + lane / stride * 8u * stride + stride * vec4u(0u, 1u, 2u, 3u);
    for (var plane = first_plane; plane < planes; plane++) {
        let line = Line(plane, slots, stride);
        var entry = tree_entry(brick.address);
        var behind = mat2x4f();
        var here = mat2x4f(read_four(line, entry, 0u), read_four(line, entry, 4u));
        for (var cell = brick.cell + way; entry != 0u; cell += way) {
            let next = find_brick(&cursor, cell);
            let ahead = mat2x4f(read_four(line, next, 0u), read_four(line, next, 4u));
            write_four(line, entry, 0u, far * behind[0] + near * behind[1] + own * here[0] + here[1] * near + ahead[0] * far);
            write_four(line, entry, 4u, far * behind[1] + near * here[0] + own * here[1] + ahead[0] * near + ahead[1] * far);
            behind = here;
            here = ahead;
            entry = next;
        }
    }
}
