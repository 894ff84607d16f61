// Writes a system's points as the rasterizer reads them. The generated part defines `run_splat`.

#import effect/boxes
#import effect/point

var<uniform> effect_page: Page;
// Their count, and then columns: position, radius, density and volume, and any colour, velocity, and strand or stretch.
var<storage, read_write> splat_words: array<u32>;

var<private> splat_slot: u32;
var<private> is_splatted: bool;
var<private> is_for_grid: bool;

@compute @workgroup_size(LANES)
fn splat_points(@builtin(global_invocation_id) id: vec3u) {
    splat_point(id);
}

// For a volume that is stepped, which has a copy for each instance. In a step, the drawn moment is its end.
@compute @workgroup_size(LANES)
fn splat_into_grid(@builtin(global_invocation_id) id: vec3u) {
    is_for_grid = true;
    splat_point(id);
}

fn splat_point(id: vec3u) {
    splat_slot = invocation_index(id);
    let count = min(point_count() - min(effect_page.first, point_count()), effect_page.room);
    if splat_slot == 0u {
        splat_words[0] = count;
    }
    if splat_slot < count {
        is_splatted = enter_drawn_point(effect_page.first + splat_slot);
        run_splat();
    }
}

fn splat_word(column: u32, width: u32) -> u32 {
    return 1u + column * effect_page.room + splat_slot * width;
}

fn write_splat(volume: u32, position: vec3f, radius: f32, density: f32) {
    if is_splatted && density > 0.0 && !is_for_grid {
        measure_ball(position, radius);
    }
    write_splat_vector(0u, select(vec3f(), position - volume_origin(volume), is_splatted));
    splat_words[splat_word(3u, 1u)] = bitcast<u32>(select(0.0, radius, is_splatted));
    splat_words[splat_word(4u, 1u)] = bitcast<u32>(select(0.0, density, is_splatted));
    let instance = select(0u, p.instance, is_splatted);
    splat_words[splat_word(5u, 1u)] = select(effect_clock.first_volume + instance * VOLUME_COUNT + volume, instance, is_for_grid);
}

// A strand runs on past a point that has died. The top bit closes it.
fn write_splat_strand(column: u32, strand: u32, closes: bool) {
    let word = (strand & 0x7fffffffu) | (u32(closes) << 31u);
    splat_words[splat_word(column, 1u)] = select(0xffffffffu, word, is_splatted && strand != 0xffffffffu);
}

fn write_splat_scalar(column: u32, value: f32) {
    splat_words[splat_word(column, 1u)] = bitcast<u32>(value);
}

fn write_splat_vector(column: u32, value: vec3f) {
    let at = splat_word(column, 3u);
    splat_words[at] = bitcast<u32>(value.x);
    splat_words[at + 1u] = bitcast<u32>(value.y);
    splat_words[at + 2u] = bitcast<u32>(value.z);
}
