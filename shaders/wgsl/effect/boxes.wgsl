// The box around what each instance draws, in the space of its simulation.

#import effect/expressions

// The sortable bits of the largest x, y and z, and then of the largest negated ones.
var<storage, read_write> instance_boxes: array<array<atomic<u32>, 6>>;

fn measure_box(low: vec3f, high: vec3f) {
    if effect_clock.measures_boxes == 0u || !all(finite_components(high - low)) {
        return;
    }
    for (var side = 0u; side < 6u; side++) {
        let bits = sortable_bits(select(high, -low, side >= 3u)[side % 3u]);
        // Few get past this, so few contend for the word.
        if bits > atomicLoad(&instance_boxes[instance_index][side]) {
            atomicMax(&instance_boxes[instance_index][side], bits);
        }
    }
}

fn measure_ball(centre: vec3f, radius: f32) {
    measure_box(centre - radius, centre + radius);
}
