// Puts transparents that were drawn at a reduced resolution over the picture.

#import core/screen
#import fog/veil

// Of their distance. A texel whose geometry lies this much further or nearer counts half.
const SAME_SURFACE = 0.02;

var reduced: texture_2d<f32>;

// Transparents fade against this very distance.
fn scene_distance(screen: vec2f) -> f32 {
    return min(distance_to_scene(screen, camera_ray(screen)), 1e9);
}

// Of the four texels around a pixel, those count that saw the same geometry, so no halo crosses an outline.
@fragment
fn enlarge(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let screen = (pixel.xy - view.corner) / vec2f(textureDimensions(inscatter));
    let size = vec2f(textureDimensions(reduced));
    let place = screen * size - 0.5;
    let own = scene_distance(screen);
    var sum = vec4f();
    var weights = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = floor(place) + vec2f(f32(corner & 1u), f32(corner >> 1u));
        let inside = clamp(texel, vec2f(), size - 1.0);
        let other = scene_distance((inside + 0.5) / size);
        let mismatch = min(abs(other - own) / max(SAME_SURFACE * min(own, other), 1e-9), 1e6);
        let shares = 1.001 - abs(place - texel);
        let weight = shares.x * shares.y / (1.0 + mismatch * mismatch);
        sum += weight * textureLoad(reduced, vec2u(inside), 0);
        weights += weight;
    }
    return sum / weights;
}
