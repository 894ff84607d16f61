// Splits a local light's falloff in two. Probes and froxels are too coarse for the part near the
// light, so they hold only the far part, and `fog/glow` integrates the rest for each ray.

#import fog/atmosphere

// The atmosphere uses no more lights.
const MAX_FROXEL_LIGHTS = 256u;

// How far the near part reaches.
const NEAR_VOXELS = 56.0;
const NEAR_COLUMNS = 12.0;
const NEAR_SLICES = 3.0;

// `bounds` are those of `light_bounds`. A light that reaches further counts as directional.
fn is_local(bounds: vec4f) -> bool {
    return bounds.w < 1e9;
}

// Zero around the light, so that the far part has no pole, and one from `near_radius` on.
fn far_share(bounds: vec4f, near_radius: f32, distance: f32) -> f32 {
    let share = min(distance / near_radius, 1.0);
    return select(1.0, smoothstep(0.15, 1.0, share * share), is_local(bounds));
}

fn near_radius_in_volume(view_from_grid: mat4x3f) -> f32 {
    return NEAR_VOXELS * voxel_size(view_from_grid);
}

// It follows the size of the froxels at the light's distance, so it is nearly fixed on the screen.
fn near_radius_in_froxels(light: vec3f) -> f32 {
    let size = vec3f(atmosphere.size);
    let distance = min(length(light), atmosphere.far);
    let clip = atmosphere.clip_from_view;
    let width = 2.0 * (abs(clip[2].w) * distance + abs(clip[3].w)) / (abs(clip[1].y) * size.y);
    let thickness = (2.0 * sqrt(distance * atmosphere.far) + atmosphere.far / size.z) / size.z;
    return max(NEAR_COLUMNS * width, NEAR_SLICES * thickness);
}
