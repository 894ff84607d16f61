// Fills the light volumes: for each brick, a coarse tile of the light that scatters towards this
// view's eye, with every light shadowed by all fog. The march then needs one texel per sample,
// however many lights there are. What lies close to a local light is left to `fog/glow`.

#import fog/light_texel
#import fog/lights
#import fog/near
#import fog/probe
#import fog/shadow

// In probe spacings.
const EDGE_RADIUS = 1.1;
const EDGE_TAPS = 32u;
// With this radius, it keeps the light of a straight edge to a tenth of a spacing, hard or soft.
const EDGE_REFUND = 0.3;

var sky_atlas: texture_3d<f32>;

@compute @workgroup_size(LANES)
fn light_from_sky(@builtin(global_invocation_id) id: vec3u) {
    let probe = find_probe(invocation_index(id), SKY_TEXELS);
    if !probe.wanted {
        return;
    }
    let medium = fog_volumes[probe.volume].medium;
    let from_eye = seen_along(probe.position);
    var light = vec3f();
    for (var index = 0u; index < view.sky_directions; index++) {
        let direction = phase_direction(medium, from_eye, index, view.sky_directions);
        let radiance = sky_radiance(direction, vec2f(1.0));
        let cosine = dot(direction, from_eye);
        if largest(radiance) > 0.0 {
            let ray = Ray(probe.position, direction);
            let depth = atmosphere_shadow(ray, FAR, 0u) + volume_shadow(ray, FAR, view.sky_step, 0.5 * dark_depth(medium));
            light += radiance * scattered_share(medium, cosine, depth) / phase(medium, cosine, 1.0);
        }
    }
    store_probe(probe, SKY_TEXELS, encode_light(light / f32(view.sky_directions) * view.exposure));
}

@compute @workgroup_size(LANES)
fn light_from_lights(@builtin(global_invocation_id) id: vec3u) {
    let probe = find_probe(invocation_index(id), view.light_texels);
    if !probe.wanted {
        return;
    }
    let medium = fog_volumes[probe.volume].medium;
    let from_eye = seen_along(probe.position);
    var light = vec3f();
    let spacing = voxel_size(fog_volumes[probe.volume].view_from_grid) * 8.0 / f32(view.light_texels - 1u);
    let near_radius = near_radius_in_volume(fog_volumes[probe.volume].view_from_grid);
    for (var index = 0u; index < light_count(); index++) {
        let bounds = light_bounds(index);
        let share = far_share(bounds, near_radius, distance(probe.position, bounds.xyz));
        if share == 0.0 || distance(probe.position, bounds.xyz) > bounds.w {
            continue;
        }
        var incident = light_across_probe(index, probe.position, spacing);
        incident.irradiance *= share;
        if largest(incident.irradiance) > 0.0 {
            let ray = Ray(probe.position, incident.direction);
            let depth = atmosphere_shadow(ray, incident.distance, atmosphere.detail_steps)
                + volume_shadow(ray, incident.distance, view.shadow_step, dark_depth(medium));
            light += softened(incident, spacing) * scattered_share(medium, dot(ray.direction, from_eye), depth);
        }
    }
    let sky_size = textureDimensions(sky_atlas);
    var from_sky = sample_tile(sky_atlas, find_tile(probe.entry, SKY_TEXELS, sky_size), probe.place);
    if probe.entry == 0u {
        from_sky = textureLoad(sky_atlas, eye_grid_corner(fog_volumes[probe.volume].eye_grid, sky_size) + probe.texel, 0);
    }
    store_probe(probe, view.light_texels, encode_light(light * view.exposure + decode_light(from_sky)));
}

// One reading of a shadow map or a cone would snap its edge to the probes, which shows as stripes.
// Such edges run along the light, so a probe near one averages a disc across the light.
fn light_across_probe(index: u32, position: vec3f, spacing: f32) -> Incident {
    var incident = light_at(index, position);
    let side = normalize(cross(incident.direction, select(vec3f(0.6, 0.8, 0.0), vec3f(0.0, 0.0, 1.0), abs(incident.direction.z) < 0.5)));
    let disc = mat2x3f(side, cross(incident.direction, side)) * (EDGE_RADIUS * spacing);
    var least = largest(incident.irradiance);
    var most = incident.irradiance;
    for (var corner = 0u; corner < 4u; corner++) {
        let irradiance = light_at(index, position + disc * (2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0)).irradiance;
        least = min(least, largest(irradiance));
        most = max(most, irradiance);
    }
    if least < 0.75 * largest(most) {
        var mean = vec3f();
        var root = vec3f();
        for (var tap = 0u; tap < EDGE_TAPS; tap++) {
            // Crowded towards the centre, and in opposite pairs so that the edge stays in its place.
            let radius_squared = pow(f32(tap | 1u) / f32(EDGE_TAPS), 1.5);
            let offset = spiral_direction(tap / 2u, sqrt(1.0 - radius_squared)).xy * select(1.0, -1.0, (tap & 1u) != 0u);
            let irradiance = light_at(index, position + disc * offset).irradiance;
            mean += irradiance / f32(EDGE_TAPS);
            root += sqrt(sqrt(irradiance)) / f32(EDGE_TAPS);
        }
        // Blending fourth roots loses light at an edge, between probes as over the disc. Give it back.
        incident.irradiance = min(mean + EDGE_REFUND * (mean - decode_light(vec4f(root, 0.0))), max(most, mean));
    }
    return incident;
}

// The direction of the rays that read a probe. Those around the eye lie far outside the view, or
// behind it, and would lend the nearest fog the phase of rays that are never drawn.
fn seen_along(position: vec3f) -> vec3f {
    let first = camera_ray(vec2f(-0.1)).direction;
    let last = camera_ray(vec2f(1.1)).direction;
    let corners = vec4f(first.xy / abs(first.z), last.xy / abs(last.z));
    let direction = direction_from_eye(position);
    let slope = direction.xy / max(direction.z * sign(first.z), 1e-3);
    return normalize(vec3f(clamp(slope, min(corners.xy, corners.zw), max(corners.xy, corners.zw)), sign(first.z)));
}
