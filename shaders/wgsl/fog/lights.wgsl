// The lights. A host may replace this module with its own; it must define `light_count`,
// `light_bounds`, `light_at` and `sky_radiance`. Everything is in view space.

#import fog/incident
#import fog/view

const NO_SHADOW = 0xffffffffu;

struct Light {
    // Towards a directional light; the position of any other.
    position: vec3f,
    // Zero for a directional light.
    range: f32,
    // Irradiance of a directional light; intensity of any other.
    color: vec3f,
    inner_angle: f32,
    axis: vec3f,
    outer_angle: f32,
    // Into the shadow map's clip space, with depth that grows away from the light.
    shadow_from_view: mat4x4f,
    shadow_layer: u32,
    shadow_is_reversed: u32,
}

struct Sky {
    // In the world's axes, with Y up.
    harmonics: array<vec4f, 9>,
    light_count: u32,
}

var<uniform> sky: Sky;
var<uniform> lights: array<Light, 64>;
var shadow_maps: texture_2d_array<f32>;

fn light_count() -> u32 {
    return sky.light_count;
}

// The light's position, and the distance beyond which it is dark.
fn light_bounds(index: u32) -> vec4f {
    return vec4f(lights[index].position, select(lights[index].range, FAR, lights[index].range == 0.0));
}

fn light_at(index: u32, position: vec3f) -> Incident {
    let range = lights[index].range;
    var incident = Incident(lights[index].position, FAR, lights[index].color);
    if range > 0.0 {
        let offset = lights[index].position - position;
        incident.distance = max(length(offset), 1e-6);
        incident.direction = offset / incident.distance;
        let angle = acos(clamp(dot(-incident.direction, lights[index].axis), -1.0, 1.0));
        let cone = saturate((lights[index].outer_angle - angle) / max(lights[index].outer_angle - lights[index].inner_angle, 1e-6));
        let spent = min(incident.distance / range, 1.0);
        let window = 1.0 - spent * spent * spent * spent;
        incident.irradiance *= cone * window * window / (incident.distance * incident.distance);
    }
    if lights[index].shadow_layer != NO_SHADOW && largest(incident.irradiance) > 0.0 {
        incident.irradiance *= unshadowed_share(index, position);
    }
    return incident;
}

// Four comparisons, blended. Outside its map a light is not shadowed.
fn unshadowed_share(index: u32, position: vec3f) -> f32 {
    let clip = lights[index].shadow_from_view * vec4f(position, 1.0);
    if any(abs(clip.xy) >= clip.ww) {
        return 1.0;
    }
    let size = vec2f(textureDimensions(shadow_maps));
    let among = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * size - 0.5;
    var share = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = floor(among) + vec2f(f32(corner & 1u), f32(corner >> 1u));
        let stored = textureLoad(shadow_maps, vec2u(clamp(texel, vec2f(), size - 1.0)), lights[index].shadow_layer, 0).r;
        let nearness = 1.0 - abs(texel - among);
        share += nearness.x * nearness.y * step(min(clip.z / clip.w, 1.0), select(stored, 1.0 - stored, lights[index].shadow_is_reversed != 0u));
    }
    return share;
}

// The radiance from around `direction`. `bands` scale the first and second bands of the harmonics:
// ones give the sky itself, and less blurs it.
fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f {
    let d = direction * view.view_from_world;
    let h = sky.harmonics;
    let first = 0.48860251 * (h[1] * d.y + h[2] * d.z + h[3] * d.x);
    let second = 1.09254843 * (h[4] * d.x * d.y + h[5] * d.y * d.z + h[7] * d.x * d.z)
        + 0.31539157 * h[6] * (3.0 * d.z * d.z - 1.0) + 0.54627422 * h[8] * (d.x * d.x - d.y * d.y);
    return max((0.28209479 * h[0] + bands.x * first + bands.y * second).rgb, vec3f());
}
