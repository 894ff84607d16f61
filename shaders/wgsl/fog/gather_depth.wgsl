// Copies a view's part of the host's depth buffer, so that no other pass need know its form.

#import fog/region

var depth_pixels: texture_2d<f32>;
var scene_depth_out: texture_storage_2d<r32float, write>;

fn host_pixel(id: vec2u) -> vec2u {
    return region.corner + (2u * id + 1u) * region.size / (2u * textureDimensions(scene_depth_out));
}

@compute @workgroup_size(8, 8)
fn gather_pixels(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(scene_depth_out)) {
        textureStore(scene_depth_out, id.xy, textureLoad(depth_pixels, host_pixel(id.xy), 0));
    }
}

// A ray goes on to its pixel's farthest sample. `fog/composite` finds other fog for the nearer ones.
@compute @workgroup_size(8, 8)
fn gather_samples(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(scene_depth_out)) {
        var range = vec2f(1.0, 0.0);
        for (var sample = 0u; sample < textureNumSamples(depth_samples); sample++) {
            let depth = textureLoad(depth_samples, host_pixel(id.xy), i32(sample)).r;
            range = vec2f(min(range.x, depth), max(range.y, depth));
        }
        textureStore(scene_depth_out, id.xy, vec4f(select(range.y, range.x, region.is_reversed != 0u)));
    }
}
