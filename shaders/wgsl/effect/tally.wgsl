// A system's working memory: who lives on, and how many points each emitter wants.

const NO_CHANNEL = 0u;

// A number for each point of a system, and their prefix sums. All are offsets in `effect_work`.
struct Channel {
    length: u32,
    counts: u32,
    // Within a block, and of the blocks.
    sums: u32,
    blocks: u32,
}

// In a count: the emitter's condition holds for this parent. Its sum keeps the bit for the next pass.
const IS_ON = 0x80000000u;

const RUN_LENGTH = 32u;
const BLOCK_LENGTH = 2048u;

struct Budget {
    // Entries of the ledger.
    total: u32,
    first_holding: u32,
    // Points in one instance, and in all.
    capacity: u32,
    pool: u32,
    emitter_count: u32,
    instance_count: u32,
    // Where the host's events lie in `effect_work`.
    inbox: u32,
    summed_channel: u32,
    // Whether each point lives on, and then each emitter's children for each parent.
    channels: array<Channel, 17>,
}

var<uniform> effect_budget: Budget;
// For each instance a part and a run, and for each of its emitters these words. Then the channels.
var<storage, read_write> effect_work: array<u32>;

const WANTED = 0u;
const CARRIED = 1u;
// In steps: when the first is born, and the time to the next, or that each parent's are spread over.
const FIRST_MOMENT = 2u;
const SPACING = 3u;
const FIRST_PARENT = 4u;
const PARENTS = 5u;
const EMISSION_WORDS = 6u;

// An instance's part in a pass.
const ABSENT = 0u;
const HELD = 1u;
const STEPPED = 2u;

fn work_of(instance: u32) -> u32 {
    return instance * (2u + EMISSION_WORDS * effect_budget.emitter_count);
}

fn emission_of(instance: u32, emitter_index: u32) -> u32 {
    return work_of(instance) + 2u + EMISSION_WORDS * emitter_index;
}

// `index` may be the channel's length.
fn sum_before(channel: Channel, index: u32) -> u32 {
    return (effect_work[channel.sums + index] & ~IS_ON) + effect_work[channel.blocks + index / BLOCK_LENGTH];
}
