// The system that `p` belongs to. The generated part defines `Point` and the `own_` functions.

#import effect/store

var<private> p: Point;

fn enter_point(header: Header) {
    p = own_point(header);
    random_key = vec2u(p.id, OWN_SALT);
}

// False for a point whose instance has ended, or has no part in this pass.
fn enter_owner(header: Header, steps_back: f32) -> bool {
    return enter_instance(header.instance, steps_back) && header.index < point_count() && own_range().y > 0u;
}

// Loads the point as the newest step left it.
fn enter_stepped_point(index: u32) -> bool {
    let header = own_header(index);
    let is_owned = enter_owner(header, 0.0);
    enter_point(header);
    return is_owned && !header.is_dead && !p.is_absent_;
}

// Loads the point as it is at the drawn moment.
fn enter_drawn_point(index: u32) -> bool {
    let header = own_header(index);
    let is_owned = enter_owner(header, 1.0 - effect_clock.blend);
    p = own_blended_point(header, effect_clock.blend);
    random_key = vec2u(p.id, OWN_SALT);
    return is_owned && !p.is_absent_ && is_shown(header, effect_clock.blend) && !(header.is_dead && OWN_IS_MORTAL && p.age >= p.life);
}
