// Steps one of an effect's volumes. The generated part defines the `OWN_` constants, and the
// functions that `grids/program` needs and that are not here.

#import effect/boxes
#import grids/program

// A box with rounded edges, which is a ball if its size is zero.
struct Source {
    centre: vec3f,
    size: vec3f,
    radius: f32,
    fade: f32,
}

fn enter_copy(index: u32) -> u32 {
    if enter_instance(index, 0.0) {
        return select(COPY_RUNS, COPY_STARTS, effect_clock.starting_step == 0u);
    }
    return select(COPY_IS_HELD, COPY_IS_FREE, effect_instances[index].instance.status == FREE);
}

fn grid_origin() -> vec3f {
    return volume_origin(OWN_VOLUME);
}

// Makes `rand` differ between voxels.
fn key_voxel() {
    random_key = vec2u(hash3(bitcast<vec3u>(voxel.P)).x, OWN_SALT);
    random_stream = 0u;
}

// No time has passed when an instance starts, so a volume that persists runs only its `spawn` then.
fn is_due(is_spawn: bool) -> bool {
    return is_spawn == (OWN_PERSISTS && effect_clock.starting_step == 0u);
}

fn is_emitting_voxels() -> bool {
    return effect_instances[instance_index].instance.is_emitting != 0u;
}

fn region_of(source: Source) -> GridRegion {
    if !is_emitting_voxels() {
        return GridRegion();
    }
    let reach = max(0.5 * source.size, vec3f()) + max(source.radius, 0.0) + grid_step.voxel;
    return GridRegion(source.centre - reach, source.centre + reach);
}

// How much of the voxel the source covers.
fn cover_of(source: Source) -> f32 {
    let outside = abs(voxel.P - source.centre) - max(0.5 * source.size, vec3f());
    let depth = max(source.radius, 0.0) - length(max(outside, vec3f())) - min(largest(outside), 0.0);
    return f32(is_emitting_voxels()) * saturate((depth + 0.5 * grid_step.voxel) / max(source.fade, grid_step.voxel));
}

fn emit_density(cover: f32, density: f32, color: vec3f) {
    let added = select(0.0, cover * density, is_finite(density));
    voxel.density = max(voxel.density + added, 0.0);
    if added > 0.0 {
        voxel.Cd = mix(voxel.Cd, color, saturate(added / voxel.density));
    }
}

fn emit_velocity(cover: f32, velocity: vec3f) {
    voxel.v = mix(voxel.v, velocity, cover);
}

fn dissipate(rate: f32) {
    voxel.density *= exp(-max(rate, 0.0) * dt);
}

fn make_forces(buoyancy: f32, force: vec3f, drag: f32, vorticity: f32, expansion: f32) -> FluidForces {
    return FluidForces(force - buoyancy * voxel.density * unit(world.gravity), drag, vorticity, expansion);
}

@compute @workgroup_size(LANES)
fn measure_bricks(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number < old_bricks.count && old_bricks.list[number].planes != 0u && enter_instance(old_bricks.list[number].copy, 0.0) {
        let box = living_box(old_bricks.list[number], 0u);
        measure_box(grid_origin() + vec3f(box.low - 1) * grid_step.voxel, grid_origin() + vec3f(box.high + 2) * grid_step.voxel);
    }
}
