// The march's outputs: the rays of the pixels, and a coarser record by depth.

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
var glow_slices: texture_3d<f32>;
var soft_rays_out: texture_storage_2d<rgba16float, write>;
var inscatter_slices_out: texture_storage_3d<rgba16float, write>;
var transmittance_slices_out: texture_storage_3d<rgba16float, write>;
var<storage, read_write> march_counts: MarchStats;

// A group takes a sharp patch in quarters, or four soft ones.
@compute @workgroup_size(LANES)
fn march_pixels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let spot = unflatten(lane, vec3u(SOFT_RAYS));
    let is_soft = group_index(group) >= patches.sharp;
    let soft_number = SOFT_PATCHES_PER_GROUP * (group_index(group) - patches.sharp) + spot.z;
    let area = patches.list[select(group_index(group), soft_slot(soft_number), is_soft)];
    let corner = PATCH * column_and_row(area);
    let pixel = corner + SOFT_RAYS * unflatten(spot.z, vec3u(2u)).xy + spot.xy;
    let texel = select(pixel, SOFT_RAYS * column_and_row(area) + spot.xy, is_soft);
    if select(any(pixel >= view.size), soft_number >= patches.soft, is_soft) {
        return;
    }
    let through = select(vec2f(pixel), vec2f(corner) + SOFT_SPACING * vec2f(spot.xy), is_soft);
    begin_march((through + 0.5) / vec2f(view.size), step_offset(texel));
    let ray = march.ray;
    march.stretch = stretch_of(area, ray);
    let limit = distance_to_scene(march.screen, ray);
    march_until(limit);

    let opacity = 1.0 - mean(march.transmittance);
    let z = ray.origin.z + ray.direction.z * march.distance_sum / max(opacity, 1e-20);
    if is_soft {
        let share = saturate((z - area.low) / max(area.high - area.low, 1e-20));
        textureStore(soft_rays_out, texel, nearest_f16(vec4f(finite_or_zero(march.light), opacity * share)));
        textureStore(soft_rays_out, texel + vec2u(0u, SOFT_RAYS * patches_across().y), nearest_f16(vec4f(march.transmittance, opacity)));
    } else {
        store_pixel(pixel, fog_until(limit), select(0.0, abs(z), opacity > FAINTEST));
    }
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
        var fog = fog_until(limit);
        if view.has_glow != 0u {
            fog.light += textureLoad(glow_slices, vec3u(id.xy, slice), 0).rgb;
        }
        textureStore(inscatter_slices_out, vec3u(id.xy, slice), inscatter_texel(fog));
        textureStore(transmittance_slices_out, vec3u(id.xy, slice), transmittance_texel(fog));
    }
}

// All fog up to `limit`, which the march has reached.
fn fog_until(limit: f32) -> Veil {
    return merged(Veil(march.light, march.transmittance), veil_until(march.screen, march.ray, limit));
}

fn add_to_counts() {
    if atomicAdd(&march_counts.samples[0], march.samples) > ~march.samples {
        atomicAdd(&march_counts.samples[1], 1u);
    }
    if atomicAdd(&march_counts.lookups[0], march.lookups) > ~march.lookups {
        atomicAdd(&march_counts.lookups[1], 1u);
    }
}
