// Steps a system whose points are born and die. The generated part defines `choose_row` and `run_spawn`.

#import effect/behaviour
#import effect/emission

struct Birth {
    emitter: u32,
    // Among its emitter's newborn in this instance.
    number: u32,
    // In the store of the emitter's parents.
    parent: u32,
    moment: f32,
}

var<private> newborn: Birth;

// A dead point stays for one step, so that events and drawing see how it ended.
fn store_point(index: u32) {
    p.header_.is_dead = p.dead;
    store_words(index, 0u, header_words(p.header_));
    store_attributes(index);
    effect_work[effect_budget.channels[0].counts + index] = u32(!p.dead && !OWN_IS_EVENT);
}

@compute @workgroup_size(LANES)
fn step_points(@builtin(global_invocation_id) id: vec3u) {
    is_mid_step = true;
    var header = own_header(point_for_update(invocation_index(id), effect_ledger[OWN_SYSTEM].older_count));
    let holding = holding_of(OWN_SYSTEM, header.instance);
    let place = header.index - holding.older_first;
    let is_owned = header.index < effect_ledger[OWN_SYSTEM].older_count && header.instance < effect_clock.instance_count;
    let is_stepped = enter_instance(header.instance, 0.0);
    if !is_owned || place >= holding.older_count || (is_stepped && (header.is_dead || OWN_IS_EVENT)) {
        return;
    }
    let alive = effect_budget.channels[0];
    let survivors_before = sum_before(alive, header.index) - sum_before(alive, holding.older_first);
    header.older_index = header.index;
    header.is_newborn = header.is_newborn && !is_stepped;
    enter_point(header);
    if is_stepped && keep_up_with_file() {
        advance_point();
    }
    store_point(holding.first + select(place, survivors_before, is_stepped));
}

fn instance_of_birth(number: u32) -> u32 {
    var bounds = vec2u(0u, effect_clock.instance_count);
    while bounds.x + 1u < bounds.y {
        let middle = (bounds.x + bounds.y) / 2u;
        bounds = select(vec2u(bounds.x, middle), vec2u(middle, bounds.y), holding_of(OWN_SYSTEM, middle).first_birth <= number);
    }
    return bounds.x;
}

fn find_birth(instance: u32, number: u32) -> Birth {
    var birth = Birth(0u, number, 0u, 0.0);
    var emission = emission_of(instance, 0u);
    while birth.emitter + 1u < effect_budget.emitter_count && birth.number >= effect_work[emission + WANTED] {
        birth.number -= effect_work[emission + WANTED];
        birth.emitter++;
        emission += EMISSION_WORDS;
    }
    var along = f32(birth.number);
    let channel = effect_budget.channels[1u + birth.emitter];
    if channel.length != NO_CHANNEL {
        var bounds = effect_work[emission + FIRST_PARENT] + vec2u(0u, effect_work[emission + PARENTS]);
        let child = sum_before(channel, bounds.x) + birth.number;
        while bounds.x + 1u < bounds.y {
            let middle = (bounds.x + bounds.y) / 2u;
            bounds = select(vec2u(bounds.x, middle), vec2u(middle, bounds.y), sum_before(channel, middle) <= child);
        }
        birth.parent = bounds.x;
        along = (f32(child - sum_before(channel, bounds.x)) + 0.5) / f32(effect_work[channel.counts + bounds.x] & ~IS_ON);
    }
    birth.moment = saturate(bitcast<f32>(effect_work[emission + FIRST_MOMENT]) + along * bitcast<f32>(effect_work[emission + SPACING]));
    return birth;
}

@compute @workgroup_size(LANES)
fn bear_points(@builtin(global_invocation_id) id: vec3u) {
    is_mid_step = true;
    let total = effect_ledger[OWN_SYSTEM];
    if invocation_index(id) >= total.count - total.survivors {
        return;
    }
    let instance = instance_of_birth(invocation_index(id));
    let holding = holding_of(OWN_SYSTEM, instance);
    let number = invocation_index(id) - holding.first_birth;
    newborn = find_birth(instance, number);
    enter_instance(instance, 1.0 - newborn.moment);

    let is_drawn_at_once = instance_step == 0u || OWN_IS_EVENT;
    let index = holding.first + holding.survivors + number;
    var header = Header(index, holding.serial + number, instance, NO_POINT, 0u, false, true, select(newborn.moment, 0.0, is_drawn_at_once));
    random_key = vec2u(header.serial, OWN_SALT);
    header.row = choose_row(header.serial);
    p = own_new_point(header);
    p.ptnum = holding.survivors + number;
    random_key.x = p.id;
    run_spawn(newborn.emitter);

    enter_instance(instance, 0.0);
    p.anchor = select(p.anchor, own_new_point(header).anchor, OWN_HAS_FILE);
    dt = (1.0 - newborn.moment) * emitting_seconds();
    if dt > 1e-4 * effect_clock.dt {
        advance_point();
    }
    store_point(index);
}
