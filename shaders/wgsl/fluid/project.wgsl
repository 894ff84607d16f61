// Removes all divergence but what bursts ask for. The walls are open: the pressure is zero just
// below the window, and in its last layer of cells, whose upper faces are not stored.

#import fluid/multigrid
#import fluid/window

var stirred_faces: texture_3d<f32>;
var faces: texture_3d<f32>;
var faces_out: texture_storage_3d<rgba16float, write>;
var fluid_velocity_out: texture_storage_3d<rgba16float, write>;

fn upper_faces(field: texture_3d<f32>, cell: vec3i) -> vec3f {
    return vec3f(load_nearest(field, cell + X).x, load_nearest(field, cell + Y).y, load_nearest(field, cell + Z).z);
}

@compute @workgroup_size(8, 4, 4)
fn measure_excess(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if any(cell >= level.size) {
        return;
    }
    let lower = textureLoad(stirred_faces, cell, 0);
    let outflow = upper_faces(stirred_faces, cell) - lower.xyz;
    excess[slot(cell, level.size)] = outflow.x + outflow.y + outflow.z - lower.w * fluid.cell_size;
}

@compute @workgroup_size(8, 4, 4)
fn subtract_pressure(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if !is_in_window(cell) {
        return;
    }
    let here = slot(cell, level.size);
    let stride = strides(level.size);
    let gradient = pressure[here] - vec3f(pressure[here - 1], pressure[here - stride.y], pressure[here - stride.z]);
    let stirred = textureLoad(stirred_faces, cell, 0);
    let velocity = clamp(stirred.xyz - gradient, vec3f(-MAX_SPEED), vec3f(MAX_SPEED));
    textureStore(faces_out, cell, unbiased_f16(vec4f(velocity, stirred.w), cell, 1u));
}

@compute @workgroup_size(8, 4, 4)
fn centre_velocity(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if !is_in_window(cell) {
        return;
    }
    let lower = textureLoad(faces, cell, 0);
    textureStore(fluid_velocity_out, cell, nearest_f16(vec4f(0.5 * (lower.xyz + upper_faces(faces, cell)), lower.w)));
}
