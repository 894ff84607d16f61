// Fills the light volumes: for each brick, a coarse tile of the light that scatters towards this
// view's eye, with every light shadowed by every volume. The march then needs one texel per sample,
// however many lights there are.

#import fog/light_texel
#import fog/lights
#import fog/probe

var sky_atlas: texture_3d<f32>;

// The optical depth along a ray, or at least `dark` in every channel.
fn optical_depth(ray: Ray, reach: f32, step_voxels: f32, dark: f32) -> vec3f {
    var depth = vec3f();
    let atlas_size = textureDimensions(atlas);
    for (var index = 0u; index < view.volume_count; index++) {
        let inside = min(clip_to_volume(index, ray), vec2f(reach));
        let step = step_length(index, ray, step_voxels);
        let extinction = (fog_volumes[index].medium.scattering + fog_volumes[index].medium.absorption) * step;
        var walk = begin_walk(index, ray, step, 0.5, inside);
        while walk.next < walk.end && smallest(depth) < dark {
            let run = next_run(&walk, view.shortcuts != 0u);
            if run.entry != 0u {
                let tile = find_tile(run.entry, TILE, atlas_size);
                var sum = 0.0;
                for (var sample = run.first; sample < run.end; sample += 1.0) {
                    sum += sample_tile(atlas, tile, place_in_brick(run, walk.stride, sample)).a;
                }
                depth += extinction * (sum * atlas_unit(run.entry));
            }
        }
    }
    return depth;
}

// Direction `index` of `count` on a Fibonacci spiral, which covers the sphere evenly.
fn sphere_direction(index: u32, count: u32) -> vec3f {
    let height = 1.0 - (2.0 * f32(index) + 1.0) / f32(count);
    let angle = f32(index) * 2.39996323;
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - height * height) + vec3f(0.0, height, 0.0);
}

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
        let radiance = sky_radiance(direction);
        let cosine = dot(direction, from_eye);
        phase_sum += phase(medium, cosine, 1.0);
        if largest(radiance) > 0.0 {
            let depth = optical_depth(Ray(probe.position, direction), FAR, view.sky_step, 0.5 * dark_depth(medium));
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
    for (var index = 0u; index < light_count(); index++) {
        let incident = light_at(index, probe.position);
        if largest(incident.irradiance) > 0.0 {
            let ray = Ray(probe.position, incident.direction);
            let depth = optical_depth(ray, incident.distance, view.shadow_step, dark_depth(medium));
            light += incident.irradiance * scattered_share(medium, dot(ray.direction, from_eye), depth);
        }
    }
    let from_sky = sample_tile(sky_atlas, find_tile(probe.entry, SKY_TEXELS, textureDimensions(sky_atlas)), probe.place);
    store_probe(probe, view.light_texels, encode_light(light * view.exposure + decode_light(from_sky)));
}
