// One light as it arrives at a point, before fog shadows it.
struct Incident {
    // Towards the light, of unit length.
    direction: vec3f,
    // Metres to the light.
    distance: f32,
    // W/m² on a plane that faces the light.
    irradiance: vec3f,
}

// A sample stands for a cell `width` across, so a light inside the cell must not make it infinite.
fn softened(incident: Incident, width: f32) -> vec3f {
    let nearness = min(0.6 * width / incident.distance, 1e6);
    let share = inverseSqrt(1.0 + nearness * nearness * nearness * nearness);
    // The second factor gives back, a little further out, all the light that the first takes.
    return incident.irradiance * share * (3.0 - 2.0 * share * share);
}
