// Decides where each point of a system goes in the coming step, and who finds no room.

#import core/scan
#import effect/holding
#import effect/tally

var<storage, read_write> effect_ledger: array<Holding>;
var<storage, read_write> system_groups: array<Groups, 4>;

// Above any pool, and low enough for every lane's share to be summed.
const PLENTY = 0x2000000u;

fn count_at(channel: Channel, index: u32) -> u32 {
    return select(0u, effect_work[channel.counts + index], index < effect_work[channel.length]);
}

@compute @workgroup_size(LANES)
fn sum_blocks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let channel = effect_budget.channels[effect_budget.summed_channel];
    let first = group.x * BLOCK_LENGTH + lane * RUN_LENGTH;
    let end = min(first + RUN_LENGTH, effect_work[channel.length] + 1u);
    var sum = 0u;
    for (var index = first; index < end; index++) {
        sum += count_at(channel, index) & ~IS_ON;
    }
    let scan = scan_workgroup(sum, lane);
    sum = scan.before;
    for (var index = first; index < end; index++) {
        let count = count_at(channel, index);
        effect_work[channel.sums + index] = sum | (count & IS_ON);
        sum += count & ~IS_ON;
    }
    if lane == 0u {
        effect_work[channel.blocks + group.x] = scan.total;
    }
}

// The first and the end of one lane's part of `count` items.
fn share_of(count: u32, lane: u32) -> vec2u {
    return min(divide_up(count, LANES) * vec2u(lane, lane + 1u), vec2u(count));
}

fn scan_again(value: u32, lane: u32) -> Scan {
    workgroupBarrier();
    return scan_workgroup(value, lane);
}

fn sum_totals(channel: Channel, lane: u32) {
    let blocks = select(effect_work[channel.length] / BLOCK_LENGTH + 1u, 0u, channel.length == NO_CHANNEL);
    let share = channel.blocks + share_of(blocks, lane);
    var sum = 0u;
    for (var at = share.x; at < share.y; at++) {
        sum += effect_work[at];
    }
    sum = scan_again(sum, lane).before;
    for (var at = share.x; at < share.y; at++) {
        let total = effect_work[at];
        effect_work[at] = sum;
        sum += total;
    }
}

fn sum_over(channel: Channel, first: u32, count: u32) -> u32 {
    return sum_before(channel, first + count) - sum_before(channel, first);
}

fn wanted_by(instance: u32) -> u32 {
    var wanted = 0u;
    for (var index = 0u; index < effect_budget.emitter_count; index++) {
        let emission = emission_of(instance, index);
        let channel = effect_budget.channels[1u + index];
        if channel.length != NO_CHANNEL {
            let children = sum_over(channel, effect_work[emission + FIRST_PARENT], effect_work[emission + PARENTS]);
            effect_work[emission + WANTED] = min(children, PLENTY);
        }
        wanted += effect_work[emission + WANTED];
    }
    return wanted;
}

// Turns the page: `count` is left as the instance's wish, and `dropped` as what exceeds its capacity.
fn next_holding(instance: u32) -> Holding {
    let last = effect_ledger[effect_budget.first_holding + instance];
    let part = effect_work[work_of(instance)];
    var next = Holding();
    next.run = effect_work[work_of(instance) + 1u];
    if part != ABSENT && next.run == last.run {
        next.older_first = last.first;
        next.older_count = last.count;
        next.survivors = select(sum_over(effect_budget.channels[0], last.first, last.count), last.count, part == HELD);
        next.serial = last.serial + last.count - last.survivors;
    }
    next.count = next.survivors;
    if part == STEPPED {
        let wanted = next.survivors + wanted_by(instance);
        next.count = min(wanted, effect_budget.capacity);
        next.dropped = wanted - next.count;
    }
    return next;
}

@compute @workgroup_size(LANES)
fn plan_points(@builtin(local_invocation_index) lane: u32) {
    for (var index = 0u; index <= effect_budget.emitter_count; index++) {
        sum_totals(effect_budget.channels[index], lane);
    }
    storageBarrier();

    let share = share_of(effect_budget.instance_count, lane);
    // Survivors, births and losses.
    var own = vec3u();
    for (var instance = share.x; instance < share.y; instance++) {
        let next = next_holding(instance);
        effect_ledger[effect_budget.first_holding + instance] = next;
        own = min(own + vec3u(next.survivors, next.count - next.survivors, next.dropped), vec3u(PLENTY));
    }
    let survivors = scan_again(own.x, lane);
    let births = scan_again(own.y, lane);
    let losses = scan_again(own.z, lane);

    let room = effect_budget.pool - survivors.total;
    var first_birth = min(births.before, room);
    var first = survivors.before + first_birth;
    for (var instance = share.x; instance < share.y; instance++) {
        let holding = &effect_ledger[effect_budget.first_holding + instance];
        let born = min(holding.count - holding.survivors, room - first_birth);
        holding.first = first;
        holding.first_birth = first_birth;
        holding.count = holding.survivors + born;
        first += holding.count;
        first_birth += born;
    }
    if lane == 0u {
        let born = min(births.total, room);
        publish_totals(survivors.total, born, min(losses.total, PLENTY) + births.total - born);
    }
}

fn publish_totals(survivors: u32, born: u32, lost: u32) {
    let total = &effect_ledger[effect_budget.total];
    total.older_count = total.count;
    total.count = survivors + born;
    total.survivors = survivors;
    total.dropped += min(lost, ~total.dropped);
    effect_work[effect_budget.channels[0].length] = total.count;
    system_groups = array(
        groups_covering(max(total.count, 1u)),
        groups(total.count / BLOCK_LENGTH + 1u),
        groups_covering(total.older_count),
        groups_covering(born),
    );
}
