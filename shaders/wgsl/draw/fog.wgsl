// The fog's shadow on drawn things.

#import fog/lights
#import fog/shadow

// The share of a light that the fog lets through to a place.
fn let_through(position: vec3f, incident: Incident) -> vec3f {
    let ray = Ray(position, incident.direction);
    return exp(-atmosphere_shadow(ray, incident.distance, atmosphere.detail_steps) - volume_shadow(ray, incident.distance, view.shadow_step, 8.0));
}
