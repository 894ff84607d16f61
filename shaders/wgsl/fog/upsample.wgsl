// Enlarges fog that was marched at a reduced resolution. A coarse pixel counts only as far as its
// ray stopped where this pixel's does, so fog neither spills over an outline nor leaves a halo.

#import fog/scene_depth

var coarse_inscatter: texture_2d<f32>;
var coarse_transmittance: texture_2d<f32>;
var full_inscatter_out: texture_storage_2d<rgba16float, write>;
var full_transmittance_out: texture_storage_2d<rgba16float, write>;

// Two bits for each tap along each axis: 0 is outwards, 1 the nearest ray and 2 inwards.
const TAPS = vec2u(0x09099u, 0x009a5u);
const SETTLED_WEIGHT = 0.2;

fn log_distance(screen: vec2f) -> f32 {
    return log2(clamp(distance_to_scene(screen, camera_ray(screen)), 1e-6, 1e6));
}

@compute @workgroup_size(8, 8)
fn upsample(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(full_inscatter_out);
    if any(id.xy >= size) {
        return;
    }
    let screen = (vec2f(id.xy) + 0.5) / vec2f(size);
    let own = log_distance(screen);
    let among = screen * vec2f(view.size) - 0.5;
    var inscatter = vec4f();
    var transmittance = vec4f();
    var total = 0.0;
    // The four around it come first. A sliver of geometry may need the five beyond to find its own depth.
    let inwards = select(vec2f(-1.0), vec2f(1.0), among > round(among));
    for (var index = 0u; index < select(9u, 4u, index == 4u && total > SETTLED_WEIGHT); index++) {
        let spot = round(among) + inwards * (vec2f((TAPS >> vec2u(2u * index)) & vec2u(3u)) - 1.0);
        let pixel = vec2u(clamp(spot, vec2f(), vec2f(view.size - 1u)));
        let nearness = max(1.0 - abs(spot - among), vec2f());
        let mismatch = (log_distance((vec2f(pixel) + 0.5) / vec2f(view.size)) - own) / 0.1;
        let weight = (nearness.x * nearness.y + 1e-3) / (1.0 + mismatch * mismatch * mismatch * mismatch);
        inscatter += weight * textureLoad(coarse_inscatter, pixel, 0);
        transmittance += weight * textureLoad(coarse_transmittance, pixel, 0);
        total += weight;
    }
    textureStore(full_inscatter_out, id.xy, nearest_f16(inscatter / total));
    textureStore(full_transmittance_out, id.xy, nearest_f16(transmittance / total));
}
