// The textbook way: one texture over the fog's whole box, a light volume, and fixed steps. It is all
// in voxels, with the box's corner at the origin.

#import bricks/walk
#import fog/medium

struct Dense {
    box_from_clip: mat4x4f,
    eye: vec3f,
    extinction: f32,
    to_sun: vec3f,
    g: f32,
}

// As `Quality::Medium` has them.
const LIGHT_SPACING = 2.0;
const SHADOW_STEP = 1.5;

var<uniform> dense: Dense;
var density: texture_3d<f32>;
var sunlight: texture_3d<f32>;
var sunlight_out: texture_storage_3d<rgba16float, write>;
var picture_out: texture_storage_2d<rgba16float, write>;
var samples_out: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn light(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= textureDimensions(sunlight_out)) {
        return;
    }
    let size = vec3f(textureDimensions(density));
    let start = (vec3f(id) + 0.5) * LIGHT_SPACING;
    let end = clip_to_box(start, dense.to_sun, vec3f(), size).y;
    var sum = 0.0;
    for (var way = 0.5 * SHADOW_STEP; way < end; way += SHADOW_STEP) {
        sum += textureSampleLevel(density, trilinear, (start + way * dense.to_sun) / size, 0.0).r;
    }
    textureStore(sunlight_out, id, nearest_f16(vec4f(exp(-dense.extinction * SHADOW_STEP * sum))));
}

@compute @workgroup_size(8, 8)
fn march(@builtin(global_invocation_id) id: vec3u) {
    let screen = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(picture_out));
    let far = dense.box_from_clip * vec4f(2.0 * screen.x - 1.0, 1.0 - 2.0 * screen.y, 1.0, 1.0);
    let direction = normalize(far.xyz / far.w - dense.eye);
    let size = vec3f(textureDimensions(density));
    let inside = clip_to_box(dense.eye, direction, vec3f(), size);
    var transmittance = 1.0;
    var light = 0.0;
    var samples = 0.0;
    for (var way = max(inside.x, 0.0) + 0.5; way < inside.y && transmittance > 0.001; way += 1.0) {
        let place = (dense.eye + way * direction) / size;
        let fog = textureSampleLevel(density, trilinear, place, 0.0).r;
        samples += 1.0;
        if fog > 0.0 {
            let lost = transmittance * (1.0 - exp(-dense.extinction * fog));
            light += lost * textureSampleLevel(sunlight, trilinear, place, 0.0).r;
            transmittance -= lost;
        }
    }
    textureStore(picture_out, id.xy, nearest_f16(vec4f(light * henyey_greenstein(dense.g, dot(direction, dense.to_sun)))));
    textureStore(samples_out, id.xy, vec4f(samples));
}
