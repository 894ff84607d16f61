// The view's copy of the host's depth buffer.

#import fog/view

var scene_depth: texture_2d<f32>;

// Metres along the camera ray through `screen` to the host's geometry, or FAR.
fn distance_to_scene(screen: vec2f, ray: Ray) -> f32 {
    if view.has_depth == 0u {
        return FAR;
    }
    let size = textureDimensions(scene_depth);
    let surface = unproject(screen, textureLoad(scene_depth, min(vec2u(screen * vec2f(size)), size - 1u), 0).r);
    // An infinite projection puts the cleared depth at w = 0.
    if abs(surface.w) < 1e-20 {
        return FAR;
    }
    return length(surface.xyz / surface.w - ray.origin);
}
