// A stable radix sort of (key, value) pairs, eight bits a pass. Each workgroup has a tile of the
// pairs. Atomics only count and set bits, so their order never shows.

#import core/dispatch

const DIGITS = 256u;
const ROUNDS = 8u;
const TILE_PAIRS = DIGITS * ROUNDS;
const MASK_WORDS = DIGITS / 32u;

var<storage> sort_count: u32;
var<uniform> sort_shift: u32;
var<storage> sort_from: array<vec2u>;
var<storage, read_write> sort_to: array<vec2u>;
// For each tile and digit: how many pairs have it, and then where the first of them goes.
var<storage, read_write> sort_places: array<u32>;
var<storage, read_write> sort_groups: Groups;

var<workgroup> digit_counts: array<atomic<u32>, DIGITS>;
var<workgroup> digit_places: array<u32, DIGITS>;
// For each digit, a bit for each lane that holds it.
var<workgroup> digit_lanes: array<atomic<u32>, DIGITS * MASK_WORDS>;

fn pair_count() -> u32 {
    return min(sort_count, arrayLength(&sort_from));
}

fn digit_of(pair: vec2u) -> u32 {
    return (pair.x >> sort_shift) % DIGITS;
}

@compute @workgroup_size(1)
fn count_tiles() {
    // Not by `pair_count`: Vulkan's validation takes a buffer that is only measured to be written.
    sort_groups = groups(divide_up(min(sort_count, arrayLength(&sort_places) / DIGITS * TILE_PAIRS), TILE_PAIRS));
}

@compute @workgroup_size(DIGITS)
fn count_digits(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min(pair_count(), (tile.x + 1u) * TILE_PAIRS);
    for (var index = tile.x * TILE_PAIRS + lane; index < end; index += DIGITS) {
        atomicAdd(&digit_counts[digit_of(sort_from[index])], 1u);
    }
    workgroupBarrier();
    sort_places[tile.x * DIGITS + lane] = atomicLoad(&digit_counts[lane]);
}

@compute @workgroup_size(DIGITS)
fn place_digits(@builtin(local_invocation_index) digit: u32) {
    let end = divide_up(pair_count(), TILE_PAIRS) * DIGITS;
    var total = 0u;
    for (var index = digit; index < end; index += DIGITS) {
        total += sort_places[index];
    }
    digit_places[digit] = total;
    workgroupBarrier();
    var place = 0u;
    for (var lower = 0u; lower < digit; lower++) {
        place += digit_places[lower];
    }
    for (var index = digit; index < end; index += DIGITS) {
        let count = sort_places[index];
        sort_places[index] = place;
        place += count;
    }
}

@compute @workgroup_size(DIGITS)
fn move_pairs(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = tile.x * TILE_PAIRS;
    let end = min(pair_count(), first + TILE_PAIRS);
    digit_places[lane] = sort_places[tile.x * DIGITS + lane];
    for (var start = first; start < end; start += DIGITS) {
        let holds_pair = start + lane < end;
        let pair = sort_from[min(start + lane, end - 1u)];
        let digit = digit_of(pair);
        let own_bit = 1u << (lane % 32u);
        atomicOr(&digit_lanes[digit * MASK_WORDS + lane / 32u], select(0u, own_bit, holds_pair));
        workgroupBarrier();

        var before = 0u;
        var holders = 0u;
        for (var word = 0u; word < MASK_WORDS; word++) {
            let lanes = atomicLoad(&digit_lanes[digit * MASK_WORDS + word]);
            before = select(before, holders + countOneBits(lanes & (own_bit - 1u)), word == lane / 32u);
            holders += countOneBits(lanes);
        }
        let place = digit_places[digit] + before;
        if holds_pair {
            sort_to[place] = pair;
        }
        workgroupBarrier();

        atomicStore(&digit_lanes[digit * MASK_WORDS + lane / 32u], 0u);
        if holds_pair && before + 1u == holders {
            digit_places[digit] = place + 1u;
        }
        workgroupBarrier();
    }
}
