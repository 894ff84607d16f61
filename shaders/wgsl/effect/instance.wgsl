// What an effect's kernels know about the clock and about each instance.

const NOT_STARTING = 0xffffffffu;

struct Clock {
    gravity: vec3f,
    dt: f32,
    wind: vec3f,
    // Where the drawn moment lies between the last two steps, from 0 to 1. During a step it is 1.
    blend: f32,
    // How far each instance is along its path at the start and at the end of the step.
    sweep: vec2f,
    // Steps taken, including the one that is running.
    step: u32,
    // In a pass that moves only new instances: the steps that they have taken.
    starting_step: u32,
    // One more than the highest live instance, and the most that there can be.
    instance_count: u32,
    instance_room: u32,
    // The pool's number for the first volume of the first instance.
    first_volume: u32,
    iteration: u32,
    // Seconds from the end of the step to the moment for which the host gave its colliders.
    host_lead: f32,
    quality_tier: u32,
    quality_count: f32,
    quality_life: f32,
    // Since the frame that was drawn before.
    frame_seconds: f32,
    is_z_up: u32,
    measures_boxes: u32,
}

const FREE = 0u;
const STARTING = 1u;
const RUNNING = 2u;
const ASLEEP = 3u;

struct Instance {
    // The rows of its transform before this frame's steps, and now. It leads into the host's world,
    // or into the simulation if that is in world space.
    path_start: mat3x4f,
    path_end: mat3x4f,
    // What its transform has changed by since the frame that was drawn before.
    drift: mat3x4f,
    // Where the origin of a simulation in world space lies in the host's world.
    anchor: vec3f,
    is_hidden: u32,
    velocity: vec3f,
    status: u32,
    seed: u32,
    start_step: u32,
    // Differs for each start, so that points left in the slot are known to be stale.
    run: u32,
    is_emitting: u32,
}

// The run of points that one buffer takes.
struct Page {
    first: u32,
    room: u32,
    // Whose points they are, or EVERY_INSTANCE.
    instance: u32,
}

const EVERY_INSTANCE = 0xffffffffu;

// Where the atmosphere's fluid lies in the world.
struct AirWindow {
    // Onto the window, from 0 to 1. Zero while there is no fluid.
    place_from_world: mat4x4f,
}
