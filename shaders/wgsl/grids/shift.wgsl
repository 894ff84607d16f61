// Moves one copy's origin by whole entries of its root, which leaves the rest of its tree as it is.

#import grids/state

struct Shift {
    leaps: vec3i,
    copy: u32,
}

var<uniform> shift: Shift;
var<storage, read_write> shifted_root: array<f32, NODE_ENTRIES>;
var new_index_out: texture_storage_2d<r32float, write>;

@compute @workgroup_size(LANES)
fn shift_bricks(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number < old_bricks.count && old_bricks.list[number].copy == shift.copy {
        let cell = vec3u(vec3i(old_bricks.list[number].cell) - (shift.leaps << vec3u(level_shift(0u))));
        if largest(abs(vec3f(first_voxel(cell)))) < REACH {
            old_bricks.list[number].cell = cell;
        } else {
            old_bricks.list[number].peak_density = 0.0;
            old_bricks.list[number].planes = 0u;
        }
    }
}

@compute @workgroup_size(LANES)
fn read_root(@builtin(global_invocation_id) id: vec3u) {
    let was = vec3u(vec3i(unflatten(id.x, vec3u(8u))) + shift.leaps);
    shifted_root[id.x] = f32(select(0u, grid_entry(old_index, shift.copy, was), all(was < vec3u(8u))));
}

@compute @workgroup_size(LANES)
fn write_root(@builtin(global_invocation_id) id: vec3u) {
    textureStore(new_index_out, grid_index_texel(shift.copy * NODE_ENTRIES + id.x), vec4f(shifted_root[id.x]));
}
