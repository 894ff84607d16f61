// Moves the velocity on by a step, up to the pressure.

#import grids/voxel

const MOST_SPEED = 1e4;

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
    for (var side = 0u; side < 6u; side++) {
        let towards = towards_side(side);
        let beside = old_flow_at(cursor, place + 2.0 * towards);
        carried.velocity -= 0.5 * dot(abs(towards), between * (1.0 - between)) * (beside.xyz - here.xyz);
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
