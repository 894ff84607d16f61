// Fills the light volumes: for each brick, a coarse tile of the light that scatters towards this
// view's eye, with every light shadowed by all fog. The march then needs one texel per sample,
// however many lights there are. What lies close to a local light is left to `fog/glow`.

#import fog/light_texel
#import fog/lights
#import fog/near
#import fog/probe
#import fog/shadow
#import fog/sky_blend
#import fog/sky_rays

// In probe spacings.
const EDGE_RADIUS = 1.1;
const EDGE_TAPS = 32u;
// With this radius, it keeps the light of a straight edge to a tenth of a spacing, hard or soft.
const EDGE_REFUND = 0.3;
// Behind this optical depth from the eye, a rough sky will do.
const FAINT_DEPTH = 2.0;

@compute @workgroup_size(LANES)
fn light_from_sky(@builtin(global_invocation_id) id: vec3u) {
    let probe = find_probe(invocation_index(id), SKY_TEXELS);
    if !probe.wanted {
        return;
    }
    let medium = fog_volumes[probe.volume].medium;
    let from_eye = seen_along(probe.position);
    let shows = may_show(probe);
    let count = select(view.sky_directions / 4u + 1u, view.sky_directions, shows);
    var origin = probe.position;
    if shows && probe.entry != 0u {
        origin = sky_origin(probe);
    }
    let dark = 0.5 * dark_depth(medium);
    var light = vec3f();
    for (var index = 0u; index < count; index++) {
        let towards = sky_ray(medium, from_eye, index, count);
        let radiance = sky_radiance(towards.direction, vec2f(1.0));
        if largest(radiance) > 0.0 {
            let ray = Ray(origin, towards.direction);
            // Each ray's samples lie differently, or all would round the way to a near face alike.
            let lead = (fract(0.5 + 0.7548777 * f32(index)) - 0.5) * step_length(probe.volume, ray, view.sky_step);
            let depth = atmosphere_shadow(ray, FAR, 0u) + volume_shadow(Ray(origin + lead * ray.direction, ray.direction), FAR, view.sky_step, dark);
            // Most rays in dense fog are cut short, and what each would still let through adds up.
            light += radiance * sum_octaves(medium, towards.phases * vec3f(f32(smallest(depth) < dark), 1.0, 1.0), depth);
        }
    }
    store_probe(probe, SKY_TEXELS, vec4f(encode_light(light * view.exposure).rgb, f32(shows)));
}

// Whether the eye sees much of the fog that a probe of the sky lights, which reaches a spacing nearer.
fn may_show(probe: Probe) -> bool {
    let to_eye = Ray(probe.position, -direction_from_eye(probe.position));
    let spacing = step_length(probe.volume, to_eye, 4.0);
    let ahead = camera_ray(vec2f(0.5));
    let reach = (probe.position.z - ahead.origin.z) * sign(ahead.direction.z) - spacing;
    let depth = volume_shadow(Ray(to_eye.origin + spacing * to_eye.direction, to_eye.direction), reach, view.sky_step, FAINT_DEPTH);
    return smallest(depth) < FAINT_DEPTH;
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
    light *= view.exposure;
    if view.has_sky != 0u {
        light += sky_at(probe);
    }
    store_probe(probe, view.light_texels, encode_light(light));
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
