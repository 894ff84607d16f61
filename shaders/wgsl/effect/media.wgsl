// Evaluates each instance's media. The generated part defines `VOLUMES` and `medium_of`.

#import effect/expressions
#import fog/medium

var<storage, read_write> media: array<Medium>;

@compute @workgroup_size(LANES)
fn evaluate_media(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < effect_clock.instance_count * VOLUMES {
        enter_instance(index / VOLUMES, 1.0 - effect_clock.blend);
        media[effect_clock.first_volume + index] = medium_of(index % VOLUMES);
    }
}
