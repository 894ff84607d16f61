// The low-frequency fog, as every pass sees it. It has a smooth part that formulas describe (even
// fog, height fog and shapes), and detail that only the froxels hold (noise, points and stirring).
//
// Froxels divide the screen evenly. Slice boundaries lie at far * (i / slices)² behind the near plane.

#import bricks/walk
#import fog/known
#import fog/view

struct Atmosphere {
    medium: Medium,
    clip_from_view: mat4x4f,
    // From this frame's view space to the last frame's clip space, and to its depth.
    last_clip_from_view: mat4x4f,
    last_depth_plane: vec4f,
    depth_plane: vec4f,
    // Gives the height above the base of the height fog.
    height_plane: vec4f,
    noise_from_view: mat4x3f,
    // Onto the fluid's window, from 0 to 1.
    fluid_from_view: mat4x3f,
    size: vec3u,
    far: f32,
    density: f32,
    height_density: f32,
    height_falloff: f32,
    noise_amount: f32,
    shadow_distance: f32,
    shape_count: u32,
    // The history's weight, and what brings it to this frame's exposure.
    history: f32,
    history_gain: f32,
    frame: u32,
    enabled: u32,
    has_fluid: u32,
    fluid_is_grounded: u32,
    // Zero where there is no detail to march through.
    detail_steps: u32,
    has_mist: u32,
}

// A unit cube or sphere, from -1 to 1.
struct Shape {
    shape_from_view: mat4x3f,
    density: f32,
    softness: f32,
    is_sphere: u32,
}

var<uniform> atmosphere: Atmosphere;
var<uniform> shapes: array<Shape, 32>;
// The density, and the part of it that is detail.
var froxel_density: texture_3d<f32>;

// Texture coordinates of a place that has this position in clip space and this depth.
fn froxel_place(clip: vec4f, depth: f32) -> vec3f {
    let screen = clip.xy / max(clip.w, 1e-12) * vec2f(0.5, -0.5) + 0.5;
    return vec3f(screen, select(-1.0, sqrt(max(depth, 0.0) / atmosphere.far), depth >= 0.0));
}

fn slice_depth(share: f32) -> f32 {
    return atmosphere.far * share * share;
}

fn position_of(place: vec3f) -> vec3f {
    let ray = camera_ray(place.xy);
    return ray.origin + ray.direction * slice_depth(place.z) / abs(ray.direction.z);
}

fn is_inside(place: vec3f) -> bool {
    return all(place == saturate(place));
}

// The mean of the height fog's profile between two heights. It is constant below its base.
fn height_profile(start: f32, end: f32) -> f32 {
    let low = min(start, end);
    let high = max(start, end);
    let below = select(f32(high <= 0.0), saturate(-low / (high - low)), high > low);
    let falls = max(vec2f(low, high), vec2f()) / atmosphere.height_falloff;
    return mix(exp(-falls.x) * mean_transmittance(vec3f(falls.y - falls.x)).x, 1.0, below);
}

// Even and height fog, integrated along a ray.
fn open_air_column(ray: Ray, reach: f32) -> f32 {
    let start = dot(atmosphere.height_plane, vec4f(ray.origin, 1.0));
    let end = start + dot(atmosphere.height_plane.xyz, ray.direction) * reach;
    return reach * (atmosphere.density + atmosphere.height_density * height_profile(start, end));
}

// Where a ray is inside a shape. Its soft edge is centred on its surface, so this holds for it too.
fn chord(shape: Shape, ray: Ray) -> vec2f {
    let origin = shape.shape_from_view * vec4f(ray.origin, 1.0);
    let direction = shape.shape_from_view * vec4f(ray.direction, 0.0);
    if shape.is_sphere == 0u {
        return clip_to_box(origin, direction, vec3f(-1.0), vec3f(1.0));
    }
    let closest = -dot(origin, direction) / dot(direction, direction);
    let miss = origin + closest * direction;
    return closest + vec2f(-1.0, 1.0) * sqrt(max(0.0, 1.0 - dot(miss, miss)) / dot(direction, direction));
}

// The smooth density integrated towards a light. Open air counts only within the shadow distance,
// or no sun would get through it.
fn smooth_column(ray: Ray, reach: f32) -> f32 {
    var column = open_air_column(ray, min(reach, atmosphere.shadow_distance));
    for (var index = 0u; index < atmosphere.shape_count; index++) {
        let inside = clamp(chord(shapes[index], ray), vec2f(), vec2f(reach));
        column += shapes[index].density * max(0.0, inside.y - inside.x);
    }
    return column;
}

// What the detail adds to that, or takes from it, in steps that lengthen. It is unknown off screen.
fn detail_column(ray: Ray, reach: f32, steps: u32) -> f32 {
    let unit = min(reach, atmosphere.shadow_distance) / f32(max(steps * steps, 1u));
    var column = 0.0;
    for (var step = 0.5; step < f32(steps); step += 1.0) {
        let position = vec4f(ray.origin + ray.direction * unit * (step * step + 0.25), 1.0);
        let place = froxel_place(atmosphere.clip_from_view * position, dot(atmosphere.depth_plane, position));
        let fade = saturate(20.0 * smallest(vec3f(0.55 - abs(place.xy - 0.5), place.z * (1.05 - place.z))));
        column += 2.0 * step * unit * fade * textureSampleLevel(froxel_density, trilinear, place, 0.0).g;
    }
    return column;
}

// The optical depth that the atmosphere puts between a point and a light.
fn atmosphere_shadow(ray: Ray, reach: f32, detail_steps: u32) -> vec3f {
    if !(MAY_HAVE_ATMOSPHERE & (atmosphere.enabled != 0u)) {
        return vec3f();
    }
    return shadow_extinction(atmosphere.medium) * max(0.0, smooth_column(ray, reach) + detail_column(ray, reach, detail_steps));
}
