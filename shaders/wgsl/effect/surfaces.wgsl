// Evaluates each instance's surfaces. The generated part defines `describe_surfaces`.

#import draw/finish
#import effect/expressions

var<storage, read_write> iso_levels: array<f32>;
var<storage, read_write> finishes_out: array<SurfaceFinish>;

fn write_surface(
    volume: u32, casts_shadows: bool, iso: f32, color: vec3f, emission: vec3f, roughness: f32, metallic: f32,
    tint: f32, glow: vec2f, coat: f32, subsurface: f32, occlusion: f32,
) {
    let number = effect_clock.first_volume + instance_index * VOLUME_COUNT + volume;
    var to_world = simulation_to_world();
    to_world[3] = to_world * vec4f(volume_origin(volume), 1.0);
    var drift = instance_drift();
    drift[3] = drift * vec4f(volume_origin(volume), 1.0);
    let gloss = saturate(finite_or_zero(vec3f(roughness, metallic, coat)));
    let shares = saturate(finite_or_zero(vec3f(tint, occlusion, 0.0)));
    let sizes = max(finite_or_zero(vec3f(glow, subsurface)), vec3f());
    let paint = max(finite_or_zero(color), vec3f());
    iso_levels[number] = iso;
    finishes_out[number] = SurfaceFinish(
        to_world, drift, linear_to_world() * effect_clock.frame_seconds, paint, gloss.x, max(finite_or_zero(emission), vec3f()), gloss.y, u32(casts_shadows),
        shares.x, sizes.xy, gloss.z, sizes.z, shares.y,
    );
}

@compute @workgroup_size(LANES)
fn evaluate_surfaces(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < effect_clock.instance_count && enter_instance(index, 1.0 - effect_clock.blend) {
        describe_surfaces();
    }
}
