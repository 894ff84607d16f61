// One light as it arrives at a point, before fog shadows it.
struct Incident {
    // Towards the light, of unit length.
    direction: vec3f,
    // Metres to the light.
    distance: f32,
    // W/m² on a plane that faces the light.
    irradiance: vec3f,
}
