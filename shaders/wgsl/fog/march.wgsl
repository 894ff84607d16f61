// The march's outputs: one ray for each pixel, and a coarser record by depth.

#import fog/integrate

// Each a low and a high word.
struct MarchStats {
    samples: array<atomic<u32>, 2>,
    lookups: array<atomic<u32>, 2>,
}

var scene_depth: texture_2d<f32>;
var inscatter_out: texture_storage_2d<rgba16float, write>;
var transmittance_out: texture_storage_2d<rgba16float, write>;
var depth_out: texture_storage_2d<r32float, write>;
var inscatter_slices_out: texture_storage_3d<rgba16float, write>;
var transmittance_slices_out: texture_storage_3d<rgba16float, write>;
var<storage, read_write> march_counts: MarchStats;

@compute @workgroup_size(8, 8)
fn march_pixels(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let screen = (vec2f(id.xy) + 0.5) / vec2f(view.size);
    let ray = camera_ray(screen);
    begin_march(ray, step_offset(id.xy));
    march_until(distance_to_scene(screen, ray));

    let opacity = 1.0 - mean(march.transmittance);
    let centre = ray.origin + ray.direction * march.distance_sum / max(opacity, 1e-20);
    textureStore(inscatter_out, id.xy, inscatter_texel());
    textureStore(transmittance_out, id.xy, transmittance_texel());
    textureStore(depth_out, id.xy, vec4f(select(0.0, abs(centre.z), opacity > 1e-4)));
    if view.count_samples != 0u {
        add_to_counts();
    }
}

// Slice i holds the fog in front of a plane; the planes are evenly spaced in log(depth).
@compute @workgroup_size(8, 8)
fn march_slices(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(inscatter_slices_out);
    if any(id.xy >= size.xy) {
        return;
    }
    let ray = camera_ray((vec2f(id.xy) + 0.5) / vec2f(size.xy));
    begin_march(ray, 0.5);
    for (var slice = 0u; slice < size.z; slice++) {
        let depth = view.slice_range.x * pow(view.slice_range.y / view.slice_range.x, f32(slice) / f32(size.z - 1u));
        march_until((depth - abs(ray.origin.z)) / abs(ray.direction.z));
        textureStore(inscatter_slices_out, vec3u(id.xy, slice), inscatter_texel());
        textureStore(transmittance_slices_out, vec3u(id.xy, slice), transmittance_texel());
    }
}

fn inscatter_texel() -> vec4f {
    return nearest_f16(vec4f(finite_or_zero(march.light), 1.0 - mean(march.transmittance)));
}

fn transmittance_texel() -> vec4f {
    return nearest_f16(vec4f(march.transmittance, mean(march.transmittance)));
}

// The R2 sequence over the screen: it turns the bands of a fixed step into fine, even grain.
fn step_offset(pixel: vec2u) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 16u) / 65536.0;
}

fn distance_to_scene(screen: vec2f, ray: Ray) -> f32 {
    if view.has_depth == 0u {
        return FAR;
    }
    let depth = textureLoad(scene_depth, vec2u(screen * vec2f(textureDimensions(scene_depth))), 0).r;
    let surface = unproject(screen, depth);
    // An infinite projection puts the cleared depth at w = 0.
    if abs(surface.w) < 1e-20 {
        return FAR;
    }
    return length(surface.xyz / surface.w - ray.origin);
}

fn add_to_counts() {
    if atomicAdd(&march_counts.samples[0], march.samples) > ~march.samples {
        atomicAdd(&march_counts.samples[1], 1u);
    }
    if atomicAdd(&march_counts.lookups[0], march.lookups) > ~march.lookups {
        atomicAdd(&march_counts.lookups[1], 1u);
    }
}
