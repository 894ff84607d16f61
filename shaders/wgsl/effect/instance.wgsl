// What an effect's kernels know about the clock and about each instance.

struct Clock {
    dt: f32,
    // Where the drawn moment lies between the last two steps, from 0 to 1.
    blend: f32,
    // Steps taken, including the one that is running.
    step: u32,
    // One more than the highest live instance.
    instance_count: u32,
    // The pool's number for the first volume of the first instance.
    first_volume: u32,
}

const FREE = 0u;
const STARTING = 1u;

struct Instance {
    status: u32,
    seed: u32,
    start_step: u32,
}

// The run of a file's points that one set of bindings holds, for every instance.
struct Page {
    first_point: u32,
    points: u32,
    slots: u32,
}
