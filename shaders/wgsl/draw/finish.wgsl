// How one volume's surface looks, and where it lies.

struct SurfaceFinish {
    // From the volume's space.
    to_world: mat4x4f,
    // Give the way in the world that a place has come since the frame before: one from the place, and the other from its velocity.
    drift: mat4x3f,
    travel_from_velocity: mat3x3f,
    color: vec3f,
    roughness: f32,
    emission: vec3f,
    metallic: f32,
    casts_shadows: u32,
    // How much of the volume's colour shows in the reflectance.
    tint: f32,
    // Emission comes in as the volume's colour rises from the first to the second.
    glow: vec2f,
    coat: f32,
    // Metres.
    subsurface: f32,
    occlusion: f32,
}
