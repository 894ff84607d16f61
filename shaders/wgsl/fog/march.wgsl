// The march's outputs: one ray for each pixel, and a coarser record by depth.

#import fog/integrate
#import fog/patches
#import fog/rays
#import fog/scene_depth

// Each a low and a high word.
struct MarchStats {
    samples: array<atomic<u32>, 2>,
    lookups: array<atomic<u32>, 2>,
}

var<storage> patches: Patches;
var glow: texture_2d<f32>;
var glow_slices: texture_3d<f32>;
var inscatter_out: texture_storage_2d<rgba16float, write>;
var transmittance_out: texture_storage_2d<rgba16float, write>;
var depth_out: texture_storage_2d<r32float, write>;
var inscatter_slices_out: texture_storage_3d<rgba16float, write>;
var transmittance_slices_out: texture_storage_3d<rgba16float, write>;
var<storage, read_write> march_counts: MarchStats;

fn pixel_in(area: Patch, lane: vec3u) -> vec2u {
    return PATCH * vec2u(area.place & 0xffffu, area.place >> 16u) + lane.xy;
}

@compute @workgroup_size(PATCH, PATCH)
fn march_pixels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let area = patches.list[group_index(group)];
    let pixel = pixel_in(area, lane);
    if group_index(group) >= patches.covered || any(pixel >= view.size) {
        return;
    }
    begin_march((vec2f(pixel) + 0.5) / vec2f(view.size), step_offset(pixel));
    let ray = march.ray;
    let ends = (vec2f(area.low, area.high) - ray.origin.z) * safe_inverse(ray.direction).z;
    march.stretch = clamp(select(ends, ends.yx, ends.x > ends.y), vec2f(), vec2f(FAR));
    let limit = distance_to_scene(march.screen, ray);
    march_until(limit);

    let opacity = 1.0 - mean(march.transmittance);
    let centre = ray.origin + ray.direction * march.distance_sum / max(opacity, 1e-20);
    store_pixel(pixel, merged(limit), select(0.0, abs(centre.z), opacity > 1e-4));
    if view.count_samples != 0u {
        add_to_counts();
    }
}

@compute @workgroup_size(PATCH, PATCH)
fn fill_bare_pixels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let index = patches.covered + group_index(group);
    let pixel = pixel_in(patches.list[index], lane);
    if index < patch_count() && all(pixel < view.size) {
        let screen = (vec2f(pixel) + 0.5) / vec2f(view.size);
        let ray = camera_ray(screen);
        let veil = veil_until(screen, ray, distance_to_scene(screen, ray));
        store_pixel(pixel, Veil(finite_or_zero(veil.light), veil.transmittance), 0.0);
    }
}

fn store_pixel(pixel: vec2u, without_glow: Veil, depth: f32) {
    var fog = without_glow;
    if view.has_glow != 0u {
        fog.light += textureLoad(glow, pixel, 0).rgb;
    }
    textureStore(inscatter_out, pixel, inscatter_texel(fog));
    textureStore(transmittance_out, pixel, transmittance_texel(fog));
    textureStore(depth_out, pixel, vec4f(depth));
}

@compute @workgroup_size(8, 8)
fn march_slices(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(inscatter_slices_out);
    if any(id.xy >= size.xy) {
        return;
    }
    begin_march((vec2f(id.xy) + 0.5) / vec2f(size.xy), 0.5);
    for (var slice = 0u; slice < size.z; slice++) {
        let limit = distance_to_slice(march.ray, slice, size.z);
        march_until(limit);
        var fog = merged(limit);
        if view.has_glow != 0u {
            fog.light += textureLoad(glow_slices, vec3u(id.xy, slice), 0).rgb;
        }
        textureStore(inscatter_slices_out, vec3u(id.xy, slice), inscatter_texel(fog));
        textureStore(transmittance_slices_out, vec3u(id.xy, slice), transmittance_texel(fog));
    }
}

fn inscatter_texel(fog: Veil) -> vec4f {
    return nearest_f16(vec4f(fog.light, 1.0 - mean(fog.transmittance)));
}

fn transmittance_texel(fog: Veil) -> vec4f {
    return nearest_f16(vec4f(fog.transmittance, mean(fog.transmittance)));
}

fn add_to_counts() {
    if atomicAdd(&march_counts.samples[0], march.samples) > ~march.samples {
        atomicAdd(&march_counts.samples[1], 1u);
    }
    if atomicAdd(&march_counts.lookups[0], march.lookups) > ~march.lookups {
        atomicAdd(&march_counts.lookups[1], 1u);
    }
}
