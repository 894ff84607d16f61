// A pane of green glass. All that it does about fog is to call `usva_fogged`.

struct Matrices {
    clip_from_world: mat4x4f,
    sun_clip_from_world: mat4x4f,
    towards_sun: vec4f,
    eye: vec4f,
}

@group(0) @binding(0) var<uniform> matrices: Matrices;

const FOOT = vec3f(1.75, 0.0, 2.3);
const ACROSS = vec3f(0.96, 0.0, 0.28);
const SIZE = vec2f(2.1, 2.7);

struct Vertex {
    @builtin(position) pixel: vec4f,
    @location(0) world: vec3f,
    // Metres from the pane's middle.
    @location(1) local: vec2f,
}

@vertex
fn pane(@builtin(vertex_index) vertex: u32) -> Vertex {
    let local = SIZE * (vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex)) & vec2u(1u)) - 0.5);
    let world = FOOT + local.x * ACROSS + vec3f(0.0, local.y + 0.5 * SIZE.y, 0.0);
    return Vertex(matrices.clip_from_world * vec4f(world, 1.0), world, local);
}

@fragment
fn shade_glass(in: Vertex) -> @location(0) vec4f {
    let facing = abs(dot(normalize(matrices.eye.xyz - in.world), cross(ACROSS, vec3f(0.0, 1.0, 0.0))));
    let reflectance = 0.08 + 0.92 * pow(1.0 - facing, 5.0);
    let streaks = smoothstep(0.3, 1.0, sin(3.1 * (in.local.x - 0.6 * in.local.y)) * sin(1.3 * in.local.x + 2.0));
    let body = vec4f(reflectance * vec3f(0.1, 0.9, 0.55) * (1.0 + 1.5 * streaks), 0.3 + reflectance);

    let to_edge = 0.5 * SIZE - abs(in.local);
    let inset = min(to_edge.x, to_edge.y);
    let color = mix(vec4f(0.1, 0.7, 0.5, 1.0), body, smoothstep(0.015, 0.035, inset));
    return usva_fogged(in.pixel, color * saturate(inset / fwidth(inset)));
}
