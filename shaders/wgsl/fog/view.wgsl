// One view's camera and quality. Everything is in view space, so that it stays precise far from
// the world's origin.

#import fog/medium

struct View {
    view_from_clip: mat4x4f,
    clip_from_view: mat4x4f,
    size: vec2u,
    // The depth of the near plane in clip space: 0, or 1 if depth is reversed.
    near_depth: f32,
    exposure: f32,
    // Steps, in voxels.
    march_step: f32,
    shadow_step: f32,
    sky_step: f32,
    sky_directions: u32,
    // Texels across a tile of the light atlas.
    light_texels: u32,
    volume_count: u32,
    // Zero for the reference march, which takes no shortcuts.
    shortcuts: u32,
    count_samples: u32,
    // The distances of the first and last slice by depth.
    slice_range: vec2f,
    has_depth: u32,
    // The light whose shadow falls on the host's geometry.
    shadow_light: u32,
    // Zero if no light is local.
    has_glow: u32,
    // A step past a local light, as a share of the distance to it, and the readings in each.
    glow_step: f32,
    glow_readings: f32,
    froxel_sky_directions: u32,
    // Fixes the sky's directions to the world, so that turning the camera changes nothing. Its Y is up.
    view_from_world: mat3x3f,
    // Of the viewport, in the host's targets.
    corner: vec2f,
    // Zero if it is known to be black.
    has_sky: u32,
    // Voxels of this many pixels across may share rays.
    soft_voxel: f32,
}

// A volume as this view sees it.
struct FogVolume {
    grid_from_view: mat4x3f,
    view_from_grid: mat4x3f,
    // Its visible bricks, in grid space.
    low: vec3f,
    drawn: u32,
    high: vec3f,
    // What a texel's colour is relative to.
    color_scale: f32,
    medium: Medium,
    // Its grid of probes around the eye, and the metres that it reaches: zero if it has none.
    eye_grid: u32,
    eye_reach: f32,
}

var<uniform> view: View;

// Metres along the longest edge of a voxel.
fn voxel_size(view_from_grid: mat4x3f) -> f32 {
    return largest(vec3f(length(view_from_grid[0]), length(view_from_grid[1]), length(view_from_grid[2])));
}

struct Ray {
    origin: vec3f,
    // Of unit length.
    direction: vec3f,
}

fn unproject(screen: vec2f, depth: f32) -> vec4f {
    return view.view_from_clip * vec4f(screen.x * 2.0 - 1.0, 1.0 - screen.y * 2.0, depth, 1.0);
}

// The ray from the near plane through a place on the screen, from 0 to 1 and downwards.
fn camera_ray(screen: vec2f) -> Ray {
    let near = unproject(screen, view.near_depth);
    return Ray(near.xyz / near.w, direction_from_eye(near.xyz / near.w));
}

fn direction_from_eye(position: vec3f) -> vec3f {
    // The eye is where clip space's x, y and w vanish. It is at infinity if the view is orthographic.
    let eye = view.view_from_clip[2];
    let away = select(position * eye.w - eye.xyz, -eye.xyz, eye.w == 0.0);
    let side = select(sign(eye.w), 2.0 * view.near_depth - 1.0, eye.w == 0.0);
    return side * away * inverseSqrt(max(dot(away, away), 1e-30));
}
