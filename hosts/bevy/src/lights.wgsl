// Bevy's lights and shadow maps, in the place of Usva's own. Everything is in view space.

#import fog/incident
#import fog/view

struct BevyLight {
    // Towards a directional light; the position of any other.
    position: vec3f,
    // Zero for a directional light.
    range: f32,
    // With the camera's exposure.
    color: vec3f,
    // A cone's strength is (cosine * scale + offset)², saturated.
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
    first_map: u32,
    // Cascades, one for a spot, or the six faces of a cube.
    maps: u32,
    first_layer: u32,
}

struct BevyLights {
    ambient: vec3f,
    count: u32,
    all: array<BevyLight, 256>,
    clip_from_view: array<mat4x4f, 256>,
}

const CUBE_FACES = 6u;

var<uniform> bevy_lights: BevyLights;
var bevy_flat_maps: texture_2d_array<f32>;
var bevy_cube_maps: texture_2d_array<f32>;

fn light_count() -> u32 {
    return bevy_lights.count;
}

fn light_bounds(index: u32) -> vec4f {
    let range = bevy_lights.all[index].range;
    return vec4f(bevy_lights.all[index].position, select(range, FAR, range == 0.0));
}

fn light_at(index: u32, position: vec3f) -> Incident {
    let light = bevy_lights.all[index];
    var incident = Incident(light.position, FAR, light.color);
    if light.range > 0.0 {
        incident.distance = max(distance(light.position, position), 1e-6);
        incident.direction = (light.position - position) / incident.distance;
        let cone = saturate(dot(-incident.direction, light.axis) * light.cone_scale + light.cone_offset);
        let spent = min(incident.distance / light.range, 1.0);
        let amplitude = cone * (1.0 - spent * spent * spent * spent) / incident.distance;
        incident.irradiance *= amplitude * amplitude;
    }
    if light.maps > 0u && largest(incident.irradiance) > 0.0 {
        incident.irradiance *= bevy_unshadowed(light, position);
    }
    return incident;
}

// In Bevy's order: +X, -X, +Y, -Y, -Z, +Z.
fn bevy_cube_face(from_light: vec3f) -> u32 {
    let way = from_light * view.view_from_world;
    let size = abs(way);
    let upright = select(4u + u32(way.z > 0.0), 2u + u32(way.y < 0.0), size.y >= size.z);
    return select(upright, u32(way.x < 0.0), size.x >= max(size.y, size.z));
}

// From the first map that holds the position. Outside them all, a light is not shadowed.
fn bevy_unshadowed(light: BevyLight, position: vec3f) -> f32 {
    let is_cube = light.maps == CUBE_FACES;
    var map = select(0u, bevy_cube_face(position - light.position), is_cube);
    var clip = vec4f();
    for (; map < light.maps; map++) {
        clip = bevy_lights.clip_from_view[light.first_map + map] * vec4f(position, 1.0);
        if is_cube || (all(abs(clip.xy) < clip.ww) && clip.z >= 0.0) {
            break;
        }
    }
    if map == light.maps {
        return 1.0;
    }
    let size = vec2f(select(textureDimensions(bevy_flat_maps), textureDimensions(bevy_cube_maps), is_cube));
    let centre = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * size - 0.5;
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let near = floor(centre) + vec2f(vec2u(tap & 1u, tap >> 1u));
        let texel = vec2u(clamp(near, vec2f(), size - 1.0));
        var blocker: f32;
        if is_cube {
            blocker = textureLoad(bevy_cube_maps, texel, light.first_layer + map, 0).r;
        } else {
            blocker = textureLoad(bevy_flat_maps, texel, light.first_layer + map, 0).r;
        }
        let weights = 1.0 - abs(near - centre);
        lit += weights.x * weights.y * step(blocker, clip.z / clip.w);
    }
    return lit;
}

fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f {
    return bevy_lights.ambient;
}
