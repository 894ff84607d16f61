// Modules add up what acts on a point; one step then solves  x'' = a - drag x' - stiffness x.
// It is exact for constant acceleration and drag, and stable for any spring.

struct Forces {
    acceleration: vec3f,
    drag: f32,
    stiffness: f32,
    // One over the highest speed.
    slowness: f32,
}

var<private> forces: Forces;
var<private> nudged: vec3f;

// It waits for the end of the block, so that two points correct the same gap between them.
fn nudge(offset: vec3f) {
    nudged += offset;
}

fn accelerate(acceleration: vec3f) {
    forces.acceleration += acceleration;
}

fn drag_towards(velocity: vec3f, rate: f32) {
    forces.acceleration += max(rate, 0.0) * velocity;
    forces.drag += max(rate, 0.0);
}

fn spring(offset: vec3f, stiffness: f32) {
    forces.acceleration += max(stiffness, 0.0) * offset;
    forces.stiffness += max(stiffness, 0.0);
}

fn limit_speed(speed: f32) {
    forces.slowness = max(forces.slowness, 1.0 / max(speed, 1e-12));
}

struct Motion {
    displacement: vec3f,
    velocity: vec3f,
}

fn solve_motion(velocity: vec3f, duration: f32) -> Motion {
    // How far a unit velocity, and a unit acceleration, carry a point against the drag.
    let x = forces.drag * duration;
    let gentle = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x * (1.0 / 120.0 - x / 720.0)));
    let second_order = select((x - 1.0 + exp(-x)) / (x * x), gentle, x < 0.3);
    let coast = duration * select((1.0 - exp(-x)) / x, 1.0 - x * gentle, x < 0.3);
    let push = duration * duration * second_order;

    // Springs act from the middle of the step, which keeps energy, or from its end when they are
    // too stiff for the step, which stops them ringing.
    let strain = forces.stiffness * push;
    let pull = forces.stiffness * (1.0 - 0.5 / (1.0 + strain * strain));
    let acceleration = (forces.acceleration - pull * coast * velocity) / (1.0 + pull * push);
    var motion = Motion(velocity * coast + acceleration * push, velocity * exp(-x) + acceleration * coast);
    if forces.slowness > 0.0 {
        motion.displacement /= max(1.0, length(motion.displacement) * forces.slowness / max(duration, 1e-12));
        motion.velocity /= max(1.0, length(motion.velocity) * forces.slowness);
    }
    return motion;
}
