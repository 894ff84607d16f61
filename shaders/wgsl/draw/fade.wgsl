// How transparents fade out.

// For one with no texture. `place` is one long at the rim, and changes by `pixel` over a pixel.
fn fade_to_rim(place: vec2f, pixel: f32, feather: f32) -> f32 {
    return smoothstep(0.0, clamp(max(pixel, feather), 1e-6, 1.0), 1.0 - length(place));
}

// As it nears the geometry at `limit`, and as it nears the eye.
fn fade_in_depth(distance: f32, limit: f32, softness: f32) -> f32 {
    return saturate(min(limit - distance, distance) / max(softness, 1e-6));
}
