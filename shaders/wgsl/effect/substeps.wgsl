// Position-based dynamics: the step's move is divided among the passes of one stage. Each pass corrects
// the positions that the one before has predicted, and takes the velocity from that. Short steps make
// constraints far stiffer than as many iterations of one long step (Macklin et al., "Small Steps in
// Physics Simulation", 2019). The generated part defines `SUBSTEPS`.

#import effect/behaviour

fn predict() {
    let seconds = effect_clock.dt / f32(SUBSTEPS);
    p.v += p.push_ * seconds;
    p.P += p.v * seconds;
}

// What the forces would do in the step is done evenly.
fn begin_substeps() {
    p.push_ = (solve_motion(p.v, dt).velocity - p.v) / effect_clock.dt;
    predict();
}

fn enter_substep(index: u32, number: u32) -> bool {
    let takes_part = enter_stage(index, number, 1.0 - f32(effect_clock.iteration + 1u) / f32(SUBSTEPS));
    dt /= f32(SUBSTEPS);
    return takes_part;
}

// Far from the origin a small nudge is lost in the position, but not in the velocity.
fn follow_correction(predicted: vec3f) {
    p.v += (p.P - predicted + nudged) / dt;
    apply_nudges();
}

fn end_substep() {
    if iteration + 1u < SUBSTEPS {
        predict();
    }
}
