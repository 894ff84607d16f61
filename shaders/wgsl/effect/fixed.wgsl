// Steps a system that has the points of its file, once for each instance, and no others.

#import effect/behaviour

fn store_point(index: u32) {
    store_attributes(index);
}

@compute @workgroup_size(LANES)
fn step_points(@builtin(global_invocation_id) id: vec3u) {
    is_mid_step = true;
    let header = own_header(point_for_update(invocation_index(id), point_count()));
    if header.index < point_count() {
        let is_stepped = enter_instance(header.instance, 0.0) && instance_step > 0u;
        enter_point(header);
        if is_stepped && keep_up_with_file() {
            advance_point();
        }
        store_point(header.index);
    }
}

@compute @workgroup_size(LANES)
fn bear_points(@builtin(global_invocation_id) id: vec3u) {
    is_mid_step = true;
    var header = own_header(invocation_index(id));
    header.is_newborn = true;
    if header.index < point_count() && enter_instance(header.instance, 0.0) {
        p = own_new_point(header);
        p.ptnum = header.row;
        random_key = vec2u(p.id, OWN_SALT);
        run_spawn(0u);
        store_point(header.index);
    }
}
