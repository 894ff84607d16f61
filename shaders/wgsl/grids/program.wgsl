// The passes of a step that run a grid's own code. The importer defines:
//
//   enter_copy(index: u32) -> u32   called first; returns one of the COPY_ constants
//   grid_origin() -> vec3f          where the entered copy's origin lies, in metres
//   grid_region(index: u32) -> GridRegion
//   update_voxel()                  changes `voxel.density` and `voxel.Cd`
//   grid_drift() -> vec3f           the m/s at which density moves at `voxel`, besides a fluid's own
//   update_velocity()               changes `voxel.v`
//   fluid_forces() -> FluidForces

#import grids/state

const COPY_RUNS = 0u;
// It runs, but starts from nothing.
const COPY_STARTS = 1u;
// It stays as it is. No point may be splatted into it.
const COPY_IS_HELD = 2u;
const COPY_IS_FREE = 3u;

const MOST_DENSITY = 1e12;
const MOST_SPEED = 1e4;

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

var<storage, read_write> region_claims: Claims;
var<storage> density_sums: array<u32>;
var<storage> x_sums: array<u32>;
var<storage> y_sums: array<u32>;
var<storage> z_sums: array<u32>;
var new_density_out: texture_storage_3d<r32float, write>;
var new_color_out: texture_storage_3d<rgba16float, write>;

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

// Follows each node through the step, by the midpoint rule.
@compute @workgroup_size(LANES)
fn trace_nodes(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    if address >= old_bricks.count * FLOW_NODES {
        return;
    }
    let brick = old_bricks.list[address / FLOW_NODES];
    let start = vec3f(node_voxel(brick.cell, address));
    var cursor = grid_cursor(brick.copy);
    var travel = vec3f();
    if brick.peak_density > 0.0 && brick.copy < grid_step.copies && enter_copy(brick.copy) == COPY_RUNS {
        for (var stage = 0; stage < 2; stage++) {
            let place = start + 0.5 * travel;
            stand_at(place, grid_fog(old_index, old_density, old_color, brick.copy, place), old_flow_at(&cursor, place).xyz);
            travel = step_travel();
        }
    }
    // Just out of reach is as lost as far out, and is still inside the tree.
    old_nodes[address].vector = clamp(travel, -REACH - 24.0 - start, REACH + 24.0 - start);
}

@compute @workgroup_size(LANES)
fn claim_bricks(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number == 0u {
        old_claims.count = old_bricks.count;
    }
    if number >= old_bricks.count {
        return;
    }
    let brick = old_bricks.list[number];
    var fate = COPY_IS_FREE;
    if brick.copy < grid_step.copies {
        fate = enter_copy(brick.copy);
    }
    var claim = Claim();
    if fate == COPY_IS_HELD {
        let first = first_voxel(brick.cell);
        claim = Claim(first, brick.copy, first, max(brick.peak_density, TOKEN_DENSITY), brick.peak_color, 0u);
    } else if fate != COPY_RUNS {
        old_bricks.list[number].peak_density = 0.0;
        old_bricks.list[number].planes = 0u;
    } else if grid_has(GRID_PERSISTS) && brick.planes != 0u {
        claim = living_box(brick, brick.copy);
        if grid_has(GRID_MOVES) {
            claim = after_travel(claim, number);
        }
    } else if grid_has(GRID_PERSISTS) {
        // What is too faint to claim bricks still lands in others', and its colour must fit their scale.
        claim.color = brick.peak_color;
        claim.volume = brick.copy;
    }
    old_bricks.list[number].is_held = u32(fate == COPY_IS_HELD);
    old_claims.list[number] = claim;
}

fn after_travel(claim: Claim, brick: u32) -> Claim {
    let median = median_travel(brick);
    let first = vec3u(claim.low & vec3i(7)) / 2u;
    let size = vec3u(claim.high & vec3i(7)) / 2u + 2u - first;
    var least = vec3f(FAR);
    var most = vec3f(-FAR);
    for (var item = 0u; item < size.x * size.y * size.z; item++) {
        let travel = node_travel(brick, first + unflatten(item, size), median);
        least = min(least, travel);
        most = max(most, travel);
    }
    var moved = claim;
    moved.low += vec3i(floor(least)) - grid_step.margin;
    moved.high += vec3i(ceil(most)) + grid_step.margin;
    // A flow may gather the whole brick into one voxel.
    moved.density *= f32(BRICK_VOXELS);
    return moved;
}

@compute @workgroup_size(LANES)
fn claim_regions(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    let count = grid_step.copies * grid_step.regions;
    if index == 0u {
        region_claims.count = count;
        region_claims.team = LANES;
    }
    if index >= count {
        return;
    }
    let copy = index / grid_step.regions;
    var claim = Claim();
    if enter_copy(copy) <= COPY_STARTS {
        let region = grid_region(index % grid_step.regions);
        if all(finite_components(region.high - region.low)) && all(region.high > region.low) {
            let low = vec3i(floor(within_grid((region.low - grid_origin()) / grid_step.voxel)));
            let high = vec3i(floor(within_grid((region.high - grid_origin()) / grid_step.voxel)));
            claim = Claim(low - grid_step.margin, copy, high + grid_step.margin, TOKEN_DENSITY, 0.0, 1u);
        }
    }
    region_claims.list[index] = claim;
}

// The bits of the brick's peak density and colour, and its planes.
var<workgroup> brick_summary: array<atomic<u32>, 3>;

@compute @workgroup_size(LANES)
fn update_voxels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number < new_bricks.count {
        update_row(number, lane);
    }
    workgroupBarrier();
    if number < new_bricks.count && lane == 0u {
        new_bricks.list[number].peak_density = bitcast<f32>(atomicLoad(&brick_summary[0]));
        new_bricks.list[number].peak_color = bitcast<f32>(atomicLoad(&brick_summary[1]));
        new_bricks.list[number].planes = atomicLoad(&brick_summary[2]);
    }
}

fn update_row(number: u32, row: u32) {
    let brick = new_bricks.list[number];
    let fate = enter_copy(brick.copy);
    var cursor = grid_cursor(brick.copy);
    var peaks = vec2f();
    var planes = 0u;
    for (var slot = 8u * row; slot < 8u * row + 8u; slot++) {
        let at = number * BRICK_VOXELS + slot;
        let local = unflatten(slot, vec3u(8u));
        let sum = f32(density_sums[at]);
        var fog = vec4f(vec3f(1.0), sum * brick.density_unit);
        if grid_has(GRID_HAS_COLOR) && sum > 0.0 {
            fog = vec4f(vec3f(vec3u(x_sums[at], y_sums[at], z_sums[at])) / sum * brick.color_unit, fog.a);
        }
        fog.a = select(0.0, fog.a, fog.a >= brick.raised_threshold);
        let place = vec3f(first_voxel(brick.cell) + vec3i(local)) + 0.5;
        stand_at(place, fog, select(vec3f(), old_flow_at(&cursor, place).xyz, fate == COPY_RUNS));
        if fate != COPY_IS_HELD {
            update_voxel();
        }

        let density = select(0.0, min(voxel.density, MOST_DENSITY), is_finite(voxel.density) && voxel.density > 0.0);
        let color = nearest_f16(vec4f(max(finite_or_zero(voxel.Cd), vec3f()), 0.0));
        let texel = tile_of(number) * 8u + local;
        textureStore(new_density_out, texel, vec4f(density));
        if grid_has(GRID_HAS_COLOR) {
            textureStore(new_color_out, texel, color);
        }
        peaks = max(peaks, vec2f(density, select(0.0, largest(color.rgb), density > 0.0)));
        planes |= select(0u, (1u << local.x) | (256u << local.y) | (65536u << local.z), density >= grid_step.threshold);
    }
    atomicMax(&brick_summary[0], bitcast<u32>(peaks.x));
    atomicMax(&brick_summary[1], bitcast<u32>(abs(peaks.y)));
    atomicOr(&brick_summary[2], planes);
}

// The old flow at a place, and the push of vorticity confinement there.
struct CarriedFlow {
    velocity: vec3f,
    spin: f32,
    eddy_push: vec3f,
}

// Takes back the smoothing of linear interpolation, which would soon wipe out small eddies.
fn carried_flow(cursor: ptr<function, GridCursor>, place: vec3f) -> CarriedFlow {
    let here = old_flow_at(cursor, place);
    let between = fract(0.5 * place);
    var carried = CarriedFlow(here.xyz, 0.0, vec3f());
    var curl = vec3f();
    var uphill = vec3f();
    for (var index = 0u; index < 6u; index++) {
        let axis = vec3f(vec3u(index / 2u) == vec3u(0u, 1u, 2u));
        let towards = axis * select(-1.0, 1.0, index % 2u == 0u);
        let beside = old_flow_at(cursor, place + 2.0 * towards);
        carried.velocity -= 0.5 * dot(axis, between * (1.0 - between)) * (beside.xyz - here.xyz);
        curl += 0.5 * cross(towards, beside.xyz);
        uphill += 0.5 * towards * beside.w;
    }
    carried.spin = length(curl);
    carried.eddy_push = cross(uphill / (length(uphill) + 0.05 * carried.spin + 1e-6), curl);
    return carried;
}

// Carries the velocity along, mixes the splats' into it, and applies the forces.
@compute @workgroup_size(LANES)
fn push_nodes(@builtin(global_invocation_id) id: vec3u) {
    let address = invocation_index(id);
    if address >= new_bricks.count * FLOW_NODES {
        return;
    }
    let brick = new_bricks.list[address / FLOW_NODES];
    let fate = enter_copy(brick.copy);
    let place = vec3f(node_voxel(brick.cell, address));
    var cursor = grid_cursor(brick.copy);
    let before = old_flow_at(&cursor, place);
    if address % FLOW_NODES == 0u {
        new_bricks.list[address / FLOW_NODES].is_held = u32(fate == COPY_IS_HELD);
    }
    if fate == COPY_IS_HELD {
        new_nodes[address] = FlowNode(before.xyz, pack_rates(vec2f(0.0, before.w)));
        return;
    }

    stand_at(place, grid_fog(new_index, new_density, new_color, brick.copy, place), before.xyz);
    var carried = CarriedFlow();
    if fate == COPY_RUNS && grid_has(GRID_PERSISTS) {
        carried = carried_flow(&cursor, within_grid(place - step_travel()));
    }
    voxel.v = carried.velocity;
    let splatted = bitcast<f32>(new_nodes[address].extra);
    if grid_has(GRID_SPLATS_VELOCITY) && splatted > 0.0 {
        let total = select(splatted, max(splatted, voxel.density), grid_has(GRID_PERSISTS));
        voxel.v += (new_nodes[address].vector - splatted * voxel.v) / total;
    }

    let forces = fluid_forces();
    let rates = finite_or_zero(vec3f(forces.drag, forces.vorticity, forces.expansion));
    let seconds = grid_step.seconds;
    voxel.v += seconds * finite_or_zero(forces.acceleration) + clamp(seconds * rates.y, 0.0, 0.25) * carried.eddy_push;
    voxel.v *= exp(-seconds * max(rates.x, 0.0));
    update_velocity();
    let extra = vec2f(clamp(rates.z, -1e3, 1e3), min(carried.spin, MOST_SPEED));
    new_nodes[address] = FlowNode(clamp(finite_or_zero(voxel.v), vec3f(-MOST_SPEED), vec3f(MOST_SPEED)), pack_rates(extra));
}
