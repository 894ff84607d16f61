// The march's outputs: one ray for each pixel, and a coarser record by depth.

#import fog/integrate
#import fog/rays
#import fog/scene_depth

// Each a low and a high word.
struct MarchStats {
    samples: array<atomic<u32>, 2>,
    lookups: array<atomic<u32>, 2>,
}

var glow: texture_2d<f32>;
var glow_slices: texture_3d<f32>;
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
    begin_march(screen, step_offset(id.xy));
    let ray = march.ray;
    let limit = distance_to_scene(screen, ray);
    march_until(limit);
    var fog = merged(limit);
    if view.has_glow != 0u {
        fog.light += textureLoad(glow, id.xy, 0).rgb;
    }

    let opacity = 1.0 - mean(march.transmittance);
    let centre = ray.origin + ray.direction * march.distance_sum / max(opacity, 1e-20);
    textureStore(inscatter_out, id.xy, inscatter_texel(fog));
    textureStore(transmittance_out, id.xy, transmittance_texel(fog));
    textureStore(depth_out, id.xy, vec4f(select(0.0, abs(centre.z), opacity > 1e-4)));
    if view.count_samples != 0u {
        add_to_counts();
    }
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
