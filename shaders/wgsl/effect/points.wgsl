// Runs one system of points. The generated part defines `Point`, its accessors and the stages.
//
// `source_words` has the file's columns, shared by all instances. `state_words` has the columns
// that the effect writes, twice: a step reads one half and writes the other, and drawing blends
// the two.

#import effect/expressions
#import effect/motion

var<uniform> effect_page: Page;
var<storage> source_words: array<u32>;
var<storage, read_write> state_words: array<u32>;
var<storage, read_write> splat_words: array<u32>;

var<private> p: Point;
// Among all instances' points of the page, and among one's.
var<private> point_slot: u32;
var<private> point_index: u32;

fn source_at(column: u32, width: u32) -> u32 {
    return column * effect_page.points + point_index * width;
}

fn slot_at(column: u32, width: u32) -> u32 {
    return column * effect_page.slots + point_slot * width;
}

fn newer_half() -> u32 {
    return effect_clock.step & 1u;
}

fn in_page(id: vec3u) -> bool {
    point_slot = invocation_index(id);
    point_index = point_slot % effect_page.points;
    return point_slot < effect_page.points * effect_clock.instance_count;
}

fn enter_point(steps_back: f32) -> bool {
    p.instance = point_slot / effect_page.points;
    p.id = effect_page.first_point + point_index;
    read_source();
    random_id = p.id;
    return enter_instance(p.instance, steps_back);
}

@compute @workgroup_size(LANES)
fn start_points(@builtin(global_invocation_id) id: vec3u) {
    if in_page(id) && enter_point(0.0) && effect_instances[p.instance].status == STARTING {
        run_spawn();
        write_state(0u);
        write_state(1u);
    }
}

@compute @workgroup_size(LANES)
fn step_points(@builtin(global_invocation_id) id: vec3u) {
    if in_page(id) && enter_point(0.0) {
        read_state(1u - newer_half());
        run_update();
        let motion = solve_motion(p.v, dt);
        p.P += motion.displacement;
        p.v = motion.velocity;
        write_state(newer_half());
    }
}

// Loads the point as it is at the drawn moment.
fn enter_drawn_point() -> bool {
    let alive = enter_point(1.0 - effect_clock.blend);
    read_state(1u - newer_half());
    let older = p;
    read_state(newer_half());
    if effect_clock.blend < 1.0 {
        blend_state(older, effect_clock.blend);
    }
    return alive;
}

// Columns of `splat_words`; colour and velocity follow when the volume has them.
fn write_splat(alive: bool, volume: u32, position: vec3f, radius: f32, density: f32) {
    write_splat_vector(0u, select(vec3f(), position, alive));
    splat_words[slot_at(3u, 1u)] = bitcast<u32>(select(0.0, radius, alive));
    splat_words[slot_at(4u, 1u)] = bitcast<u32>(select(0.0, density, alive));
    splat_words[slot_at(5u, 1u)] = effect_clock.first_volume + volume;
}

fn write_splat_vector(column: u32, value: vec3f) {
    let at = slot_at(column, 3u);
    splat_words[at] = bitcast<u32>(value.x);
    splat_words[at + 1u] = bitcast<u32>(value.y);
    splat_words[at + 2u] = bitcast<u32>(value.z);
}
