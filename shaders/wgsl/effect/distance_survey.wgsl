// Measures a field at the host's positions. The generated part defines `surveyed_distance`.

#import effect/expressions

// The instance, the field and the count of places.
var<uniform> survey_request: vec4u;
// Each position gets its distance in `w`.
var<storage, read_write> survey_places: array<vec4f>;

@compute @workgroup_size(LANES)
fn survey_distances(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < survey_request.z {
        enter_instance(survey_request.x, 1.0 - effect_clock.blend);
        survey_places[index].w = surveyed_distance(survey_request.y, survey_places[index].xyz);
    }
}
