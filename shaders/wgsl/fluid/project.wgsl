// Removes all divergence but what bursts ask for. But for a floor, the walls are open:
// the pressure is zero just below the window, and in its last layer of cells, whose upper faces
// are not stored.

#import fluid/multigrid
#import fluid/window

var stirred_faces: texture_3d<f32>;
var faces: texture_3d<f32>;
var faces_out: texture_storage_3d<rgba16float, write>;
var fluid_velocity_out: texture_storage_3d<rgba16float, write>;

fn upper_faces(field: texture_3d<f32>, cell: vec3i) -> vec3f {
    return vec3f(load_nearest(field, cell + X).x, load_nearest(field, cell + Y).y, load_nearest(field, cell + Z).z);
}

fn excess_in(cell: vec3i) -> f32 {
    let lower = load_nearest(stirred_faces, cell);
    let outflow = upper_faces(stirred_faces, cell) - lower.xyz;
    return outflow.x + outflow.y + outflow.z - lower.w * fluid.cell_size;
}

@compute @workgroup_size(8, 4, 4)
fn measure_excess(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3i(id);
    if any(texel >= texels(level.size)) {
        return;
    }
    let cell = texel * vec3i(4, 1, 1);
    let four = vec4f(excess_in(cell), excess_in(cell + X), excess_in(cell + 2 * X), excess_in(cell + 3 * X));
    textureStore(excess_out, texel, within_row(four, texel));
}

fn store_projected(cell: vec3i, gradient: vec3f) {
    if is_in_window(cell) {
        let stirred = textureLoad(stirred_faces, cell, 0);
        var velocity = clamp(stirred.xyz - gradient, vec3f(-MAX_SPEED), vec3f(MAX_SPEED));
        velocity.y = select(velocity.y, 0.0, is_on_floor(cell));
        textureStore(faces_out, cell, unbiased_f16(vec4f(velocity, stirred.w), cell, 1u));
    }
}

@compute @workgroup_size(8, 4, 4)
fn subtract_pressure(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3i(id);
    let here = pressure_at(texel);
    let gradients = transpose(mat3x4f(
        here - vec4f(pressure_at(texel - X).w, here.xyz),
        here - pressure_at(texel - Y),
        here - pressure_at(texel - Z),
    ));
    let cell = texel * vec3i(4, 1, 1);
    store_projected(cell, gradients[0]);
    store_projected(cell + X, gradients[1]);
    store_projected(cell + 2 * X, gradients[2]);
    store_projected(cell + 3 * X, gradients[3]);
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
