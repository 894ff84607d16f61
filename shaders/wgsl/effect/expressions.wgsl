// What every expression in an effect can use. The generated part defines `Params` and `read_params`.

#import core/dispatch
#import core/float
#import core/noise
#import effect/instance

var<uniform> effect_clock: Clock;
var<storage> effect_instances: array<Instance>;
var<storage> effect_params: array<vec4f>;

const up = vec3f(0.0, 1.0, 0.0);

var<private> param: Params;
var<private> time: f32;
var<private> dt: f32;
var<private> seed: u32;
var<private> random_id: u32;

// Sets the values above for a moment `steps_back` before the newest step. False for a free slot.
fn enter_instance(index: u32, steps_back: f32) -> bool {
    let instance = effect_instances[index];
    dt = effect_clock.dt;
    time = max(0.0, f32(effect_clock.step - instance.start_step) - steps_back) * dt;
    seed = instance.seed;
    read_params(index);
    return instance.status != FREE;
}

fn rand3(salt: u32) -> vec3f {
    return random3(vec3u(random_id, salt, seed));
}

fn rand(salt: u32) -> f32 {
    return rand3(salt).x;
}

fn noise3(position: vec3f) -> vec3f {
    return 1.7 * noise_fields(position, seed).value;
}

fn noise(position: vec3f) -> f32 {
    return noise3(position).x;
}

fn curl(position: vec3f) -> vec3f {
    return curl_field(position, seed);
}

fn fit(value: f32, old_min: f32, old_max: f32, new_min: f32, new_max: f32) -> f32 {
    let share = select((value - old_min) / (old_max - old_min), step(old_min, value), old_min == old_max);
    return mix(new_min, new_max, saturate(share));
}
