// The box around all solids in the world.

#import core/float

// The sortable bits of the largest x, y and z, and then of the largest negated ones.
var<storage, read_write> solid_bounds: array<atomic<u32>, 6>;

// A negative radius adds nothing.
fn bound_sphere(sphere: vec4f) {
    for (var side = 0u; side < 6u && sphere.w >= 0.0; side++) {
        let bits = sortable_bits(select(1.0, -1.0, side >= 3u) * sphere[side % 3u] + sphere.w);
        // Few get past this, so few contend for the word.
        if bits > atomicLoad(&solid_bounds[side]) {
            atomicMax(&solid_bounds[side], bits);
        }
    }
}
