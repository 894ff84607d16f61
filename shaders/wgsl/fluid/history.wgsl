// Carries the density history along the flow, by MacCormack's scheme: a step there and back again
// shows what interpolation blurs, and half of that is put back.

#import fluid/stirrers

// Fog piles up to at most this many times its density.
const DENSEST = 4.0;
// The share of the air's slowing that squeezes its fog, at a piling of 1.
const SQUEEZE = 0.7;
// Per second, the slowing that fog bears unchanged, so that gentle currents let traces fill in.
const SLACK = 1.0;

var fluid_velocity: texture_3d<f32>;
var fluid_history: texture_3d<f32>;
var fluid_history_out: texture_storage_3d<rgba16float, write>;
// The last step's history in the moved window.
var earlier: texture_3d<f32>;
var earlier_out: texture_storage_3d<rgba16float, write>;
var predicted: texture_3d<f32>;
var predicted_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(8, 4, 4)
fn predict_history(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if !is_in_window(cell) {
        return;
    }
    let old = cell + fluid.shift;
    let source = vec3f(old) + 0.5 - fluid.travel * textureLoad(fluid_velocity, cell, 0).xyz;
    textureStore(earlier_out, cell, load_or_zero(fluid_history, old));
    textureStore(predicted_out, cell, unbiased_f16(sample_or_zero(fluid_history, source), cell, 2u));
}

// The least and the greatest of four cells in one layer.
fn range_of_four(first: vec3i) -> mat2x4f {
    let a = load_or_zero(earlier, first);
    let b = load_or_zero(earlier, first + X);
    let c = load_or_zero(earlier, first + Y);
    let d = load_or_zero(earlier, first + X + Y);
    return mat2x4f(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

// Droplets bunch up where the air ahead of them is slower, as traffic does, and spread where it is faster.
fn piled(cleared: f32, centre: vec3f, velocity: vec3f) -> f32 {
    let size = vec3f(fluid.cells);
    let ahead = velocity / max(length(velocity), 1e-3);
    let slowing = textureSampleLevel(fluid_velocity, fluid_sampler, (centre - ahead) / size, 0.0).xyz
        - textureSampleLevel(fluid_velocity, fluid_sampler, (centre + ahead) / size, 0.0).xyz;
    let rate = 0.5 * dot(slowing, ahead) / fluid.cell_size;
    let growth = clamp(SQUEEZE * fluid.piling * fluid.seconds * (rate - clamp(rate, -SLACK, SLACK)), -1.0, 1.0);
    return max(cleared - (1.0 - cleared) * (exp(growth) - 1.0), 1.0 - DENSEST);
}

fn advected(cell: vec3i) -> vec4f {
    let centre = vec3f(cell) + 0.5;
    let velocity = load_nearest(fluid_velocity, cell).xyz;
    let travel = fluid.travel * velocity;
    let blurred_away = load_nearest(earlier, cell) - sample_or_zero(predicted, centre + travel);
    // Over several cells the way back ends somewhere else, and says nothing about the blur.
    let trust = saturate(3.0 - length(travel));
    let corrected = load_nearest(predicted, cell) + 0.5 * trust * blurred_away;

    // The correction must not go beyond the values that it came from, or edges would ring.
    let first = vec3i(floor(vec3f(cell) - travel));
    let lower = range_of_four(first);
    let upper = range_of_four(first + Z);
    let carried = clamp(corrected, min(lower[0], upper[0]), max(lower[1], upper[1]));
    return fluid.history_kept * vec4f(carried.xyz - fluid.seconds * velocity, piled(carried.w, centre, velocity));
}

fn store_history(cell: vec3i, history: vec4f) {
    if is_in_window(cell) {
        textureStore(fluid_history_out, cell, unbiased_f16(history, cell, 3u));
    }
}

@compute @workgroup_size(8, 4, 4)
fn correct_history(@builtin(global_invocation_id) id: vec3u) {
    store_history(vec3i(id), advected(vec3i(id)));
}

@compute @workgroup_size(8, 4, 4)
fn clear_fog(@builtin(global_invocation_id) id: vec3u) {
    let cell = stirred_cell(id);
    var history = advected(cell);
    var near = capsules_near(id);
    while any(near != vec2u()) {
        let capsule = take_capsule(&near);
        let clearing = capsule.clearing * share_inside(capsule, vec3f(cell) + 0.5);
        // A pile loses only the share that is cleared, so outside the capsule it stays.
        history.w = max(history.w, mix(min(history.w, 0.0), 1.0, clearing));
    }
    store_history(cell, history);
}
