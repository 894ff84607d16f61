// Reads the entered instance's volumes.

#import effect/expressions
#import grids/sample

// Until a volume has taken an instance's first step, its copy still holds an earlier instance's density.
fn place_in_volume(position: vec3f, number: u32, voxel_width: f32, has_stepped: bool) -> vec3f {
    let is_stale = !has_stepped && effect_clock.starting_step == 0u;
    return select((position - volume_origin(number)) / voxel_width, vec3f(FAR), is_stale);
}

// The density's rise from one voxel to the next.
fn volume_slope(index: texture_2d<f32>, density: texture_3d<f32>, place: vec3f) -> vec3f {
    var slope = vec3f();
    for (var side = 0u; side < 6u; side++) {
        let towards = towards_side(side);
        slope += towards * grid_fog(index, density, density, instance_index, place + 0.5 * towards).a;
    }
    return slope;
}

fn volume_velocity(index: texture_2d<f32>, flow: texture_3d<f32>, place: vec3f) -> vec3f {
    var cursor = grid_cursor(instance_index);
    return grid_flow(index, flow, &cursor, place).xyz;
}
