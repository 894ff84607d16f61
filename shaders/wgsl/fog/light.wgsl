// Fills the light volumes: for each brick, a coarse tile of the light that scatters towards this
// view's eye, with every light shadowed by all fog. The march then needs one texel per sample,
// however many lights there are.

#import fog/light_texel
#import fog/lights
#import fog/probe
#import fog/shadow

var sky_atlas: texture_3d<f32>;

@compute @workgroup_size(LANES)
fn light_from_sky(@builtin(global_invocation_id) id: vec3u) {
    let probe = find_probe(invocation_index(id), SKY_TEXELS);
    if !probe.wanted {
        return;
    }
    let medium = fog_volumes[probe.volume].medium;
    let from_eye = direction_from_eye(probe.position);
    var light = vec3f();
    // Dividing by the phase's own sum keeps a narrow lobe from gaining or losing energy.
    var phase_sum = 1e-20;
    for (var index = 0u; index < view.sky_directions; index++) {
        let direction = view.view_from_world * sphere_direction(index, view.sky_directions);
        let radiance = sky_radiance(direction, vec2f(1.0));
        let cosine = dot(direction, from_eye);
        phase_sum += phase(medium, cosine, 1.0);
        if largest(radiance) > 0.0 {
            let ray = Ray(probe.position, direction);
            let depth = atmosphere_shadow(ray, FAR, 0u) + volume_shadow(ray, FAR, view.sky_step, 0.5 * dark_depth(medium));
            light += radiance * scattered_share(medium, cosine, depth);
        }
    }
    store_probe(probe, SKY_TEXELS, encode_light(light / phase_sum * view.exposure));
}

@compute @workgroup_size(LANES)
fn light_from_lights(@builtin(global_invocation_id) id: vec3u) {
    let probe = find_probe(invocation_index(id), view.light_texels);
    if !probe.wanted {
        return;
    }
    let medium = fog_volumes[probe.volume].medium;
    let from_eye = direction_from_eye(probe.position);
    var light = vec3f();
    let spacing = length(fog_volumes[probe.volume].view_from_grid[0]) * 8.0 / f32(view.light_texels - 1u);
    for (var index = 0u; index < light_count(); index++) {
        let incident = light_at(index, probe.position);
        if largest(incident.irradiance) > 0.0 {
            let ray = Ray(probe.position, incident.direction);
            let depth = atmosphere_shadow(ray, incident.distance, atmosphere.detail_steps)
                + volume_shadow(ray, incident.distance, view.shadow_step, dark_depth(medium));
            light += softened(incident, spacing) * scattered_share(medium, dot(ray.direction, from_eye), depth);
        }
    }
    let from_sky = sample_tile(sky_atlas, find_tile(probe.entry, SKY_TEXELS, textureDimensions(sky_atlas)), probe.place);
    store_probe(probe, view.light_texels, encode_light(light * view.exposure + decode_light(from_sky)));
}
