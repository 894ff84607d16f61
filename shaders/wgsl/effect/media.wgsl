// Evaluates each instance's media. The generated part defines `medium_of`.

#import effect/expressions
#import fog/medium

var<storage, read_write> media: array<Medium>;

fn make_medium(
    scattering: vec3f, g1: f32, absorption: vec3f, g2: f32, emission: vec3f, blend: f32,
    multiple_scattering: f32, shadow: f32, albedo: vec3f, density: f32,
) -> Medium {
    let kept = scattering * saturate(albedo);
    return Medium(density * kept, g1, density * (absorption + scattering - kept), g2, density * emission, blend, multiple_scattering, 1.0 - shadow);
}

@compute @workgroup_size(LANES)
fn evaluate_media(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < effect_clock.instance_count * VOLUME_COUNT {
        enter_instance(index / VOLUME_COUNT, 1.0 - effect_clock.blend);
        media[effect_clock.first_volume + index] = medium_of(index % VOLUME_COUNT);
    }
}
