// Copies points out for the host: their count, and for each its instance, its row and its attributes.
// The generated part defines `COPIED_WORDS` and `copy_attributes`.

#import effect/point

var<uniform> effect_page: Page;
var<storage, read_write> copied_words: array<u32>;

// The host hears of events in its own world.
fn leave_simulation() {
    let to_world = simulation_to_world();
    let scale = simulation_scale();
    p.P = (to_world * vec4f(p.P, 1.0)).xyz;
    p.v = (to_world * vec4f(p.v, 0.0)).xyz;
    p.N = (to_world * vec4f(p.N / scale, 0.0)).xyz;
    p.up = (to_world * vec4f(p.up / scale, 0.0)).xyz;
}

@compute @workgroup_size(LANES)
fn copy_points(@builtin(global_invocation_id) id: vec3u) {
    var range = vec2u(0u, point_count());
    if effect_page.instance != EVERY_INSTANCE {
        enter_instance(effect_page.instance, 0.0);
        range = own_range();
    }
    let slot = invocation_index(id);
    if slot == 0u {
        copied_words[0] = range.y;
    }
    if slot < effect_page.room && effect_page.first + slot < range.y {
        let is_alive = enter_drawn_point(range.x + effect_page.first + slot);
        if effect_page.instance == EVERY_INSTANCE {
            leave_simulation();
        }
        let at = 1u + slot * COPIED_WORDS;
        copied_words[at] = select(NO_POINT, p.instance, is_alive);
        copied_words[at + 1u] = p.header_.row;
        copy_attributes(at + 2u);
    }
}
