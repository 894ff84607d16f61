// What a body's stages hand each other.

struct BodyPixel {
    @builtin(position) @invariant clip: vec4f,
    // In view space.
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // As a `Skin` has them.
    @location(2) P: vec3f,
    @location(3) N: vec3f,
    @location(4) v: vec3f,
    @location(5) rest: vec3f,
    @location(6) uv: vec2f,
    @location(7) Cd: vec3f,
    @location(8) @interpolate(flat) part: i32,
    @location(9) @interpolate(flat) bone: u32,
    @location(10) @interpolate(flat) instance: u32,
    // In view space, since the frame before.
    @location(11) travel: vec3f,
}

struct BodyLook {
    color: vec3f,
    emission: vec3f,
    roughness: f32,
    metallic: f32,
    coat: f32,
    subsurface: f32,
}
