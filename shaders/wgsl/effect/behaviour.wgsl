// What happens to one point in a step. The generated part defines the `run_` functions from the
// author's blocks, `store_attributes` and `keep_up_with_file`.

#import effect/motion
#import effect/point

var points_out: texture_storage_2d_array<rgba32uint, write>;

fn store_words(index: u32, layer: u32, words: vec4u) {
    textureStore(points_out, texel_of(index), layer, words);
}

// Points are made in the emitter's own space.
fn place_at_emitter(inherit: f32) {
    if IN_WORLD_SPACE {
        let turn = rotation_of(emitter.transform);
        p.P = emitter.transform * vec4f(p.P, 1.0);
        p.v = emitter.transform * vec4f(p.v, 0.0) + inherit * emitter.v;
        p.N = qrotate(turn, p.N);
        p.up = qrotate(turn, p.up);
        p.orient = qmultiply(turn, p.orient);
    }
}

fn finish_birth() {
    p.life *= select(1.0, quality.life, OWN_IS_MORTAL && OWN_LIFE_IS_SCALED);
    p.nage = p.age / p.life;
    p.anchor = select(p.P, p.anchor, OWN_HAS_FILE);
}

fn apply_nudges() {
    p.P += nudged;
    nudged = vec3f();
}

// Over `dt`, which for a newborn is what is left of the step.
fn advance_point() {
    p.age += dt;
    p.nage = p.age / p.life;
    run_update();
    apply_nudges();
    p.hitnum = 0;
    if OWN_MOVES {
        run_motion();
    }
    // The margin keeps rounding from adding a step to a life of whole steps.
    p.dead = p.dead || (OWN_IS_MORTAL && p.age >= p.life - 1e-3 * effect_clock.dt);
}

fn coast() {
    let motion = solve_motion(p.v, dt);
    p.P += motion.displacement;
    p.v = motion.velocity;
}

// Returns whether the point takes part in the stage. Each stage draws other random numbers.
fn enter_stage(index: u32, number: u32, steps_back: f32) -> bool {
    let header = own_header(index);
    let takes_part = enter_instance(header.instance, steps_back) && !header.is_dead;
    enter_point(header);
    random_stream = (number + 1u) << 20u;
    return takes_part && !p.is_absent_;
}

// A stage does not move points, but its forces still change their velocity.
fn apply_forces() {
    p.v = solve_motion(p.v, dt).velocity;
}
