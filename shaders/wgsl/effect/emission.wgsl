// How many points an emitter wants in this step, and when. The generated part defines `run_emitters`.

#import effect/store
#import effect/tally

fn sane_count(count: f32) -> f32 {
    return select(0.0, clamp(count, 0.0, 16777216.0), is_finite(count));
}

fn is_emitting() -> bool {
    return effect_instances[instance_index].instance.is_emitting != 0u;
}

// Nothing is carried into an instance's first pass.
fn carried_by(emitter_index: u32) -> f32 {
    return select(0.0, bitcast<f32>(effect_work[emission_of(instance_index, emitter_index) + CARRIED]), instance_step > 0u);
}

fn want(emitter_index: u32, count: u32, carried: f32, first_moment: f32, spacing: f32) {
    let emission = emission_of(instance_index, emitter_index);
    effect_work[emission + WANTED] = count;
    effect_work[emission + CARRIED] = bitcast<u32>(carried);
    effect_work[emission + FIRST_MOMENT] = bitcast<u32>(first_moment);
    effect_work[emission + SPACING] = bitcast<u32>(spacing);
}

// Zero in an instance's first pass, which takes no time.
fn emitting_seconds() -> f32 {
    return f32(instance_step > 0u) * dt;
}

fn emitter_travel() -> f32 {
    return distance(instance_pose[3], pose_of(effect_instances[instance_index].instance, 1.0)[3]);
}

// A point is born each time the running total passes a whole number.
fn want_stream(emitter_index: u32, is_on: bool, amount: f32) {
    let added = select(0.0, sane_count(amount * quality.count), is_on && is_emitting());
    let carried = carried_by(emitter_index);
    // The margin keeps rounding from putting off a point that is due on the step.
    let count = select(0.0, floor(carried + added + 1e-4), added > 0.0);
    let spacing = 1.0 / max(added, 1e-20);
    want(emitter_index, u32(count), carried + added - count, (1.0 - carried) * spacing, spacing);
}

// A lower tier thins a burst, but never takes its last point.
fn burst_size(count: f32) -> f32 {
    return f32(is_emitting()) * ceil(round(sane_count(count)) * quality.count - 1e-3);
}

fn want_burst(emitter_index: u32, is_on: bool, count: f32, at: f32, every: f32) {
    let since = time - at + 1e-3 * dt;
    let repeats = select(0.0, floor(since / every), every > 0.0);
    let due = select(0.0, sane_count(repeats) + 1.0, since >= 0.0);
    let fresh = f32(is_on) * max(due - carried_by(emitter_index), 0.0);
    let points = sane_count(fresh * burst_size(count));
    // Several bursts in one step are spread over their span.
    let span = max(fresh - 1.0, 0.0) * every / dt;
    want(emitter_index, u32(points), due, 1.0 - (time - at - repeats * every) / dt - span, span / max(points - 1.0, 1.0));
}

fn want_burst_on_rise(emitter_index: u32, is_on: bool, count: f32) {
    let rises = is_on && carried_by(emitter_index) == 0.0;
    want(emitter_index, u32(f32(rises) * burst_size(count)), f32(is_on), 1.0, 0.0);
}

fn want_file(emitter_index: u32, rows: u32) {
    want(emitter_index, select(0u, rows, instance_step == 0u), 0.0, 1.0, 0.0);
}

// `plan_points` sums their children.
fn want_children(emitter_index: u32, parents: vec2u, is_spread: bool) {
    let emission = emission_of(instance_index, emitter_index);
    want(emitter_index, 0u, 0.0, f32(!is_spread), f32(is_spread));
    effect_work[emission + FIRST_PARENT] = parents.x;
    effect_work[emission + PARENTS] = parents.y;
}

// The inbox is a count, and then records in the order of their instances: the instance, a bit for each
// field that the host gave, and the fields.
fn inbox_record(number: u32, words: u32) -> u32 {
    return effect_budget.inbox + 1u + number * words;
}

fn sent_before(instance: u32, words: u32) -> u32 {
    var bounds = vec2u(0u, effect_work[effect_budget.inbox]);
    while bounds.x < bounds.y {
        let middle = (bounds.x + bounds.y) / 2u;
        bounds = select(vec2u(bounds.x, middle), vec2u(middle + 1u, bounds.y), effect_work[inbox_record(middle, words)] < instance);
    }
    return bounds.x;
}

fn want_sent(emitter_index: u32, words: u32) {
    want(emitter_index, sent_before(instance_index + 1u, words) - sent_before(instance_index, words), 0.0, 1.0, 0.0);
}

// Rounds without memory: each parent's phase moves on by the fraction, and a wrap adds a child.
fn whole_children(amount: f32) -> u32 {
    let count = min(sane_count(amount * quality.count), 1048576.0);
    let fraction = u32(fract(count) * 16777216.0) << 8u;
    let phase = hash3(vec3u(random_key, seed)).x + instance_step * fraction;
    return u32(count) + u32(phase + fraction < phase);
}

// Whether the emitter's condition held in the last pass, for the parent that then lay at `older_index`.
fn was_on(emitter_index: u32, older_index: u32, is_stepped: bool) -> bool {
    let is_new = older_index == NO_POINT || (is_stepped && instance_step == 0u);
    return !is_new && (effect_work[effect_budget.channels[1u + emitter_index].sums + older_index] & IS_ON) != 0u;
}

fn tally_children(emitter_index: u32, index: u32, parents: u32, children: u32, is_on: bool) {
    let channel = effect_budget.channels[1u + emitter_index];
    if index == 0u {
        effect_work[channel.length] = parents;
    }
    if index < parents {
        effect_work[channel.counts + index] = children | select(0u, IS_ON, is_on);
    }
}

@compute @workgroup_size(LANES)
fn want_points(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < effect_clock.instance_count {
        let instance = effect_instances[index].instance;
        let is_stepped = enter_instance(index, 0.0);
        effect_work[work_of(index)] = select(select(HELD, ABSENT, instance.status == FREE), STEPPED, is_stepped);
        effect_work[work_of(index) + 1u] = instance.run;
        random_key = vec2u(0xffffffffu, OWN_SALT);
        if is_stepped {
            run_emitters();
        }
    }
}
