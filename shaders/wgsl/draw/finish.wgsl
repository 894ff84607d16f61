// How one volume's surface looks, and where it lies.

struct SurfaceFinish {
    // From the volume's space.
    to_world: mat4x4f,
    color: vec3f,
    roughness: f32,
    emission: vec3f,
    metallic: f32,
    casts_shadows: u32,
}
