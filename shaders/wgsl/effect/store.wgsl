// Finds points in their stores. The generated part defines `SYSTEM_COUNT`, and accessors over these.
//
// A store is an array texture with four words a layer, since one holds far more than a buffer binding.
// Where points are born and die, its first layer is their header. A system that only ever has its
// file's points is fixed: it needs no header and no ledger.

#import effect/expressions
#import effect/holding
#import effect/texels

var<storage> effect_ledger: array<Holding>;

// While a system steps, its store is still the older one.
var<private> is_mid_step: bool;

const NO_POINT = 0xffffffffu;

struct Header {
    index: u32,
    // Counts an instance's births.
    serial: u32,
    instance: u32,
    older_index: u32,
    // In its file.
    row: u32,
    is_dead: bool,
    is_newborn: bool,
    // How far into its first step it was born.
    birth: f32,
}

const BIRTH_MOMENTS = 16383.0;

fn read_header(store: texture_2d_array<u32>, index: u32) -> Header {
    let words = load_words(store, index, 0u);
    let birth = f32(words.y >> 18u) / BIRTH_MOMENTS;
    return Header(index, words.x, words.y & 0xffffu, words.z, words.w, (words.y & 0x10000u) != 0u, (words.y & 0x20000u) != 0u, birth);
}

fn header_words(header: Header) -> vec4u {
    let flags = u32(header.is_dead) | (u32(header.is_newborn) << 1u) | (u32(header.birth * BIRTH_MOMENTS) << 2u);
    return vec4u(header.serial, header.instance | (flags << 16u), header.older_index, header.row);
}

fn fixed_header(index: u32, rows: u32) -> Header {
    let row = index % max(rows, 1u);
    return Header(index, row, index / max(rows, 1u), index, row, false, false, 0.0);
}

fn holding_of(system: u32, instance: u32) -> Holding {
    return effect_ledger[SYSTEM_COUNT + system * effect_clock.instance_room + instance];
}

// The first and the count of the entered instance's points.
fn held_range(system: u32, is_older: bool) -> vec2u {
    let holding = holding_of(system, instance_index);
    let range = select(vec2u(holding.first, holding.count), vec2u(holding.older_first, holding.older_count), is_older);
    return select(vec2u(), range, holding.run == effect_instances[instance_index].instance.run);
}

// A place in `range`, or NO_POINT.
fn find_serial(store: texture_2d_array<u32>, range: vec2u, serial: u32) -> u32 {
    // Relative to the oldest, since serials wrap. The first guess is right until a point dies.
    let oldest = load_words(store, range.x, 0u).x;
    let wanted = serial - oldest;
    var bounds = vec2u(0u, min(wanted + 1u, range.y));
    var guess = bounds.y - 1u;
    while bounds.x < bounds.y {
        let found = load_words(store, range.x + guess, 0u).x - oldest;
        if found == wanted {
            return guess;
        }
        bounds = select(vec2u(bounds.x, guess), vec2u(guess + 1u, bounds.y), found < wanted);
        guess = (bounds.x + bounds.y) / 2u;
    }
    return NO_POINT;
}

// `order` has a file's ids from the lowest up, each with its row.
fn find_row(order: texture_2d_array<u32>, rows: u32, id: u32) -> u32 {
    var bounds = vec2u(0u, rows);
    while bounds.x < bounds.y {
        let middle = (bounds.x + bounds.y) / 2u;
        bounds = select(vec2u(bounds.x, middle), vec2u(middle + 1u, bounds.y), load_words(order, middle, 0u).x < id);
    }
    let found = load_words(order, bounds.x, 0u);
    return select(NO_POINT, found.y, bounds.x < rows && found.x == id);
}

// Seconds by which a newborn point goes back to reach `blend`. It has no older state to blend with.
fn rewind_of(header: Header, blend: f32) -> f32 {
    return f32(instance_step > 0u) * (1.0 - max(blend, header.birth)) * effect_clock.dt;
}

// A point is drawn from its birth until the end of its last step.
fn is_shown(header: Header, blend: f32) -> bool {
    return !(header.is_newborn && blend < header.birth) && !(header.is_dead && blend >= 1.0);
}
