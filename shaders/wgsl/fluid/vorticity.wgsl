// Vorticity confinement, which gives eddies back the spin that interpolation takes from them.

#import fluid/window

// Eddies slower than this, in m/s, are left to die, so that the air comes to rest.
const CALM = 0.15;

var fluid_velocity: texture_3d<f32>;
// The curl times the cell size, and its length.
var curl: texture_3d<f32>;
var curl_out: texture_storage_3d<rgba16float, write>;
var eddy_push_out: texture_storage_3d<rgba16float, write>;

fn slope(field: texture_3d<f32>, cell: vec3i, axis: vec3i) -> vec4f {
    return 0.5 * (load_nearest(field, cell + axis) - load_nearest(field, cell - axis));
}

@compute @workgroup_size(8, 4, 4)
fn measure_curl(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if !is_in_window(cell) {
        return;
    }
    let by_x = slope(fluid_velocity, cell, X);
    let by_y = slope(fluid_velocity, cell, Y);
    let by_z = slope(fluid_velocity, cell, Z);
    let spin = vec3f(by_y.z - by_z.y, by_z.x - by_x.z, by_x.y - by_y.x);
    textureStore(curl_out, cell, nearest_f16(vec4f(spin, length(spin))));
}

@compute @workgroup_size(8, 4, 4)
fn confine(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if !is_in_window(cell) {
        return;
    }
    let spin = textureLoad(curl, cell, 0);
    let uphill = vec3f(slope(curl, cell, X).w, slope(curl, cell, Y).w, slope(curl, cell, Z).w);
    // Where the spin is nearly level, its slope has no direction worth following.
    let to_core = uphill / (length(uphill) + 0.05 * spin.w + 1e-6);
    let push = fluid.confinement * spin.w / (spin.w + CALM) * cross(to_core, spin.xyz);
    textureStore(eddy_push_out, cell, nearest_f16(vec4f(push, 0.0)));
}
