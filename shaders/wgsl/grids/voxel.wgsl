// What a grid's own code sees.

#import grids/state

const COPY_RUNS = 0u;
// It runs, but starts from nothing.
const COPY_STARTS = 1u;
// It stays as it is. No point may be splatted into it.
const COPY_IS_HELD = 2u;
const COPY_IS_FREE = 3u;

struct GridVoxel {
    P: vec3f,
    density: f32,
    Cd: vec3f,
    v: vec3f,
}

// A box, in metres, that has bricks whatever it holds. It is empty unless `high` is above `low`.
struct GridRegion {
    low: vec3f,
    high: vec3f,
}

struct FluidForces {
    acceleration: vec3f,
    // All per second.
    drag: f32,
    vorticity: f32,
    expansion: f32,
}

var<private> voxel: GridVoxel;

fn old_flow_at(cursor: ptr<function, GridCursor>, place: vec3f) -> vec4f {
    if !grid_has(GRID_HAS_FLOW) {
        return vec4f();
    }
    return grid_flow(old_index, old_flow, cursor, place);
}

fn stand_at(place: vec3f, fog: vec4f, velocity: vec3f) {
    let color = select(vec3f(1.0), fog.rgb, grid_has(GRID_HAS_COLOR));
    voxel = GridVoxel(grid_origin() + place * grid_step.voxel, fog.a, color, velocity);
}

// The voxels that density at `voxel` moves in a step.
fn step_travel() -> vec3f {
    let velocity = finite_or_zero(grid_drift()) + select(vec3f(), voxel.v, grid_has(GRID_IS_FLUID));
    return clamp(velocity, vec3f(-1e9), vec3f(1e9)) * (grid_step.seconds / grid_step.voxel);
}
