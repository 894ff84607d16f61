// What every expression in an effect can use. The generated part defines `Params`, `read_params`,
// `PARAM_COUNT`, `VOLUME_COUNT`, `POSE_COUNT` and `IN_WORLD_SPACE`.

#import core/dispatch
#import core/noise
#import core/rotation
#import effect/instance

struct InstanceRecord {
    instance: Instance,
    // Its parameters, the origin of each of its volumes, and its characters' bones.
    values: array<vec4f, max(PARAM_COUNT + VOLUME_COUNT + POSE_COUNT, 1u)>,
}

var<uniform> effect_clock: Clock;
var<storage> effect_instances: array<InstanceRecord>;

// Both are in the space of the simulation.
struct Emitter {
    P: vec3f,
    v: vec3f,
    transform: mat4x3f,
}

struct Weather {
    gravity: vec3f,
    wind: vec3f,
}

struct QualityTier {
    tier: u32,
    count: f32,
    life: f32,
}

const up = vec3f(0.0, 1.0, 0.0);

var<private> param: Params;
var<private> emitter: Emitter;
var<private> world: Weather;
var<private> quality: QualityTier;
var<private> time: f32;
var<private> dt: f32;
var<private> seed: u32;
var<private> iteration: u32;

var<private> instance_index: u32;
var<private> instance_step: u32;
var<private> instance_steps_back: f32;
var<private> instance_pose: mat4x3f;
// What is being computed: an id, and a number for its system.
var<private> random_key: vec2u;
var<private> random_stream: u32;

// Sets the values above for a moment `steps_back` before the newest step. False if the instance has
// no part in this pass.
fn enter_instance(index: u32, steps_back: f32) -> bool {
    let instance = effect_instances[index].instance;
    let is_start = effect_clock.starting_step != NOT_STARTING;
    instance_index = index;
    instance_step = select(effect_clock.step - instance.start_step, effect_clock.starting_step, is_start);
    instance_steps_back = steps_back;
    dt = effect_clock.dt;
    time = max(0.0, f32(instance_step) - steps_back) * dt;
    seed = instance.seed;
    iteration = effect_clock.iteration;
    quality = QualityTier(effect_clock.quality_tier, effect_clock.quality_count, effect_clock.quality_life);
    read_params(index);

    instance_pose = pose_of(instance, steps_back);
    emitter = Emitter(vec3f(), turn_into_simulation(instance.velocity), mat4x3f(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0));
    if IN_WORLD_SPACE {
        emitter = Emitter(instance_pose[3], instance.velocity, instance_pose);
    }
    world = Weather(turn_into_simulation(effect_clock.gravity), turn_into_simulation(effect_clock.wind));
    return index < effect_clock.instance_count && instance.status == select(RUNNING, STARTING, is_start);
}

fn pose_of(instance: Instance, steps_back: f32) -> mat4x3f {
    let left = 1.0 - mix(effect_clock.sweep.y, effect_clock.sweep.x, steps_back);
    return transpose(instance.path_end + (instance.path_start - instance.path_end) * left);
}

fn is_instance_hidden() -> bool {
    return effect_instances[instance_index].instance.is_hidden != 0u;
}

// From axes with Y up to the host's.
fn host_turn() -> mat3x3f {
    let z = f32(effect_clock.is_z_up);
    return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0 - z, z, 0.0, -z, 1.0 - z);
}

fn simulation_to_world() -> mat4x4f {
    var pose = instance_pose;
    if IN_WORLD_SPACE {
        let turn = host_turn();
        pose = mat4x3f(turn[0], turn[1], turn[2], effect_instances[instance_index].instance.anchor);
    }
    return mat4x4f(vec4f(pose[0], 0.0), vec4f(pose[1], 0.0), vec4f(pose[2], 0.0), vec4f(pose[3], 1.0));
}

fn linear_to_world() -> mat3x3f {
    let to_world = simulation_to_world();
    return mat3x3f(to_world[0].xyz, to_world[1].xyz, to_world[2].xyz);
}

// Gives the way in the world that the instance has carried a place since the frame that was drawn before.
fn instance_drift() -> mat4x3f {
    return transpose(effect_instances[instance_index].instance.drift) * f32(!IN_WORLD_SPACE);
}

// With the place's own way.
fn frame_travel(position: vec3f, velocity: vec3f) -> vec3f {
    return instance_drift() * vec4f(position, 1.0) + linear_to_world() * velocity * effect_clock.frame_seconds;
}

// The length in the world of a unit along each axis of the simulation.
fn simulation_scale() -> vec3f {
    let to_world = simulation_to_world();
    return max(vec3f(length(to_world[0]), length(to_world[1]), length(to_world[2])), vec3f(1e-15));
}

// Only turns, so that a scaled effect keeps its shape.
fn turn_into_simulation(direction: vec3f) -> vec3f {
    return finite_or_zero((vec4f(direction, 0.0) * simulation_to_world()).xyz / simulation_scale());
}

fn world_to_simulation(position: vec3f) -> vec3f {
    return turn_into_simulation(position - simulation_to_world()[3].xyz) / simulation_scale();
}

// Where the grid of one of the instance's volumes lies in the simulation.
fn volume_origin(number: u32) -> vec3f {
    return effect_instances[instance_index].values[PARAM_COUNT + number].xyz;
}

fn rand3(salt: u32) -> vec3f {
    return random3(vec3u(random_key.x, salt + random_key.y, seed));
}

fn rand3_of(key: u32) -> vec3f {
    return random3(vec3u(key, 0x5bd1e995u, seed));
}

fn rand(salt: u32) -> f32 {
    return rand3(salt).x;
}

fn next_rand3() -> vec3f {
    random_stream++;
    return random3(hash3(vec3u(random_key, seed)) + vec3u(random_stream, instance_step, iteration));
}

fn next_rand() -> f32 {
    return next_rand3().x;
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

fn fit01(value: f32, new_min: f32, new_max: f32) -> f32 {
    return mix(new_min, new_max, saturate(value));
}
