// The view's copy of the host's depth buffer.

#import fog/view

var scene_depth: texture_2d<f32>;

// Metres along the camera ray through `screen` to the host's geometry, or FAR.
fn distance_to_scene(screen: vec2f, ray: Ray) -> f32 {
    if view.has_depth == 0u {
        return FAR;
    }
    return distance_to_depth(screen, ray, scene_depth_at(screen));
}

fn scene_depth_at(screen: vec2f) -> f32 {
    let size = textureDimensions(scene_depth);
    return textureLoad(scene_depth, min(vec2u(screen * vec2f(size)), size - 1u), 0).r;
}

fn distance_to_depth(screen: vec2f, ray: Ray, depth: f32) -> f32 {
    let surface = unproject(screen, depth);
    // Cleared depth is the sky, wherever the far plane lies.
    if depth == 1.0 - view.near_depth || abs(surface.w) < 1e-20 {
        return FAR;
    }
    return length(surface.xyz / surface.w - ray.origin);
}
