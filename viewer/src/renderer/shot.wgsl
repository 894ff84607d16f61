// One exposure's camera, lights and depth, in world space.

struct Shot {
    world_from_view: mat4x4f,
    view_from_clip: mat4x4f,
    // Each has its top, then its bottom.
    sky: array<vec4f, 2>,
    backdrop: array<vec4f, 2>,
    exposure: f32,
    // This exposure's share of the picture.
    weight: f32,
    shows_sky: u32,
    lamp_count: u32,
    fog_shadowed_lamp: u32,
    downscale: u32,
}

struct Lamp {
    shadow_from_world: mat4x4f,
    position: vec3f,
    // Zero for a sun.
    range: f32,
    color: vec3f,
    inner_angle: f32,
    direction: vec3f,
    outer_angle: f32,
    // Negative if it has none.
    shadow_layer: i32,
}

var<uniform> shot: Shot;
var<uniform> lamps: array<Lamp, 64>;
var solid_depth: texture_2d<f32>;

// Zero where there is no solid.
fn depth_at(pixel: vec2u) -> f32 {
    return textureLoad(solid_depth, min(pixel, textureDimensions(solid_depth) - 1u), 0).r;
}

// `screen` runs from 0 to 1, from the top left.
fn view_position(screen: vec2f, depth: f32) -> vec3f {
    let position = shot.view_from_clip * vec4f((screen - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return position.xyz / position.w;
}

// `upness` is the Y of a direction.
fn sky_radiance(upness: f32) -> vec3f {
    return mix(shot.sky[1].rgb, shot.sky[0].rgb, 0.5 + 0.5 * upness);
}
