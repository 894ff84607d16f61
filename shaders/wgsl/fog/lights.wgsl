// The lights. A host replaces this module to light fog with its own lights and shadow maps; it
// must define `light_count`, `light_at` and `sky_radiance`. Everything is in view space.

#import fog/incident

struct Light {
    // Towards a directional light; the position of any other.
    position: vec3f,
    is_local: u32,
    // Irradiance of a directional light; intensity of any other.
    color: vec3f,
    inner_angle: f32,
    axis: vec3f,
    outer_angle: f32,
}

struct Sky {
    zenith: vec3f,
    light_count: u32,
    nadir: vec3f,
    up: vec3f,
}

var<uniform> sky: Sky;
var<uniform> lights: array<Light, 64>;

fn light_count() -> u32 {
    return sky.light_count;
}

fn light_at(index: u32, position: vec3f) -> Incident {
    let light = lights[index];
    if light.is_local == 0u {
        return Incident(light.position, 1e30, light.color);
    }
    let offset = light.position - position;
    let distance = max(length(offset), 1e-6);
    let angle = acos(clamp(dot(-offset / distance, light.axis), -1.0, 1.0));
    let cone = saturate((light.outer_angle - angle) / max(light.outer_angle - light.inner_angle, 1e-6));
    return Incident(offset / distance, distance, light.color * cone / (distance * distance));
}

// The radiance that arrives from `direction`.
fn sky_radiance(direction: vec3f) -> vec3f {
    return mix(sky.nadir, sky.zenith, 0.5 + 0.5 * dot(direction, sky.up));
}
