// A floor and a row of pillars under one sun, and the tone mapping.

struct Matrices {
    clip_from_world: mat4x4f,
    sun_clip_from_world: mat4x4f,
    towards_sun: vec4f,
}

@group(0) @binding(0) var<uniform> matrices: Matrices;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
// What the fog lets through of the sun, for each pixel.
@group(0) @binding(2) var fog_shadow: texture_2d<f32>;
@group(0) @binding(3) var linear_color: texture_2d<f32>;

struct Vertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
}

// Box 0 is the floor. Each face is two triangles.
fn box_vertex(vertex: u32, box: u32, clip_from_world: mat4x4f) -> Vertex {
    let side = f32(vertex / 18u) * 2.0 - 1.0;
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u)) * 2.0 - 1.0;
    var local = vec3f(side, corner);
    var normal = vec3f(side, 0.0, 0.0);
    for (var turn = 0u; turn < vertex / 6u % 3u; turn++) {
        local = local.zxy;
        normal = normal.zxy;
    }
    let pillar = vec3f(1.7 * (f32(box) - 5.5), 3.0, -2.0) + local * vec3f(0.27, 3.0, 0.27);
    let world = select(pillar, (local - vec3f(0.0, 1.0, 0.0)) * vec3f(400.0, 1.0, 400.0), box == 0u);
    return Vertex(clip_from_world * vec4f(world, 1.0), world, normal);
}

@vertex
fn from_camera(@builtin(vertex_index) vertex: u32, @builtin(instance_index) box: u32) -> Vertex {
    return box_vertex(vertex, box, matrices.clip_from_world);
}

@vertex
fn from_sun(@builtin(vertex_index) vertex: u32, @builtin(instance_index) box: u32) -> Vertex {
    return box_vertex(vertex, max(box, 1u), matrices.sun_clip_from_world);
}

@fragment
fn shade(in: Vertex) -> @location(0) vec4f {
    let in_map = (matrices.sun_clip_from_world * vec4f(in.world + 0.04 * in.normal, 1.0)).xyz;
    let texel = saturate(in_map.xy * vec2f(0.5, -0.5) + 0.5) * (vec2f(textureDimensions(shadow_map)) - 3.0);
    var lit = 0.0;
    for (var tap = 0u; tap < 9u; tap++) {
        lit += step(min(in_map.z, 1.0), textureLoad(shadow_map, vec2u(texel) + vec2u(tap % 3u, tap / 3u), 0)) / 9.0;
    }
    let sun = vec3f(0.7, 1.0, 1.5) * lit * saturate(dot(in.normal, matrices.towards_sun.xyz));
    return vec4f(0.3 * (sun * textureLoad(fog_shadow, vec2u(in.clip.xy), 0).rgb + vec3f(0.02, 0.035, 0.07)), 1.0);
}

@vertex
fn whole_screen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn tone_map(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(1.0 - exp(-0.55 * textureLoad(linear_color, vec2u(pixel.xy), 0).rgb), 1.0);
}
