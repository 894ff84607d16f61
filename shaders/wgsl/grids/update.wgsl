// Passes the pool's sums through the program, into the new state.

#import grids/voxel

const MOST_DENSITY = 1e12;

var<storage> density_sums: array<u32>;
var<storage> x_sums: array<u32>;
var<storage> y_sums: array<u32>;
var<storage> z_sums: array<u32>;
var new_density_out: texture_storage_3d<r32float, write>;
var new_color_out: texture_storage_3d<rgba16float, write>;

// The bits of the brick's peak density and colour, and its planes.
var<workgroup> brick_summary: array<atomic<u32>, 3>;

@compute @workgroup_size(LANES)
fn update_voxels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number < new_bricks.count {
        update_row(number, lane);
    }
    workgroupBarrier();
    if number < new_bricks.count && lane == 0u {
        new_bricks.list[number].peak_density = bitcast<f32>(atomicLoad(&brick_summary[0]));
        new_bricks.list[number].peak_color = bitcast<f32>(atomicLoad(&brick_summary[1]));
        new_bricks.list[number].planes = atomicLoad(&brick_summary[2]);
    }
}

fn update_row(number: u32, row: u32) {
    let brick = new_bricks.list[number];
    let fate = enter_copy(brick.copy);
    var cursor = grid_cursor(brick.copy);
    var peaks = vec2f();
    var planes = 0u;
    for (var slot = 8u * row; slot < 8u * row + 8u; slot++) {
        let at = number * BRICK_VOXELS + slot;
        let local = unflatten(slot, vec3u(8u));
        let sum = f32(density_sums[at]);
        var fog = vec4f(vec3f(1.0), sum * brick.density_unit);
        if grid_has(GRID_HAS_COLOR) && sum > 0.0 {
            fog = vec4f(vec3f(vec3u(x_sums[at], y_sums[at], z_sums[at])) / sum * brick.color_unit, fog.a);
        }
        fog.a = select(0.0, fog.a, fog.a >= brick.raised_threshold);
        let place = vec3f(first_voxel(brick.cell) + vec3i(local)) + 0.5;
        stand_at(place, fog, select(vec3f(), old_flow_at(&cursor, place).xyz, fate == COPY_RUNS));
        if fate != COPY_IS_HELD {
            update_voxel();
        }

        let density = select(0.0, min(voxel.density, MOST_DENSITY), is_finite(voxel.density) && voxel.density > 0.0);
        let color = nearest_f16(vec4f(max(finite_or_zero(voxel.Cd), vec3f()), 0.0));
        let texel = tile_of(number) * 8u + local;
        textureStore(new_density_out, texel, vec4f(density));
        if grid_has(GRID_HAS_COLOR) {
            textureStore(new_color_out, texel, color);
        }
        peaks = max(peaks, vec2f(density, select(0.0, largest(color.rgb), density > 0.0)));
        planes |= select(0u, (1u << local.x) | (256u << local.y) | (65536u << local.z), density >= grid_step.threshold);
    }
    atomicMax(&brick_summary[0], bitcast<u32>(peaks.x));
    atomicMax(&brick_summary[1], bitcast<u32>(abs(peaks.y)));
    atomicOr(&brick_summary[2], planes);
}
