// Carries the velocity along itself into the moved window, and applies every force to it.

#import core/noise
#import fluid/stirrers

// Shares of a stirrer's speed. Air that kept up with it would never be left behind as a trail, and
// the grid is too coarse to shed eddies by itself.
const WAKE = 0.14;
const EDDIES = 0.3;
// Shares of a burst's speed: the gusts that make it ragged, and the jet along a floor.
const GUSTS = 0.2;
const FLOOR_JET = 2.0;

// The velocity through each cell's three lower faces, and the expansion that bursts left in it.
var faces: texture_3d<f32>;
var fluid_velocity: texture_3d<f32>;
var eddy_push: texture_3d<f32>;
var stirred_faces_out: texture_storage_3d<rgba16float, write>;

// Of the result, only the component along `axis` belongs to this face.
fn carried_to_face(cell: vec3i, axis: vec3i, at_centre: vec3f) -> vec4f {
    let velocity = 0.5 * (at_centre + load_or_zero(fluid_velocity, cell - axis).xyz);
    return sample_or_zero(faces, vec3f(cell) + 0.5 - fluid.travel * velocity);
}

fn advected(cell: vec3i) -> vec4f {
    let old = cell + fluid.shift;
    let at_centre = load_or_zero(fluid_velocity, old);
    let carried = vec3f(
        carried_to_face(old, X, at_centre.xyz).x,
        carried_to_face(old, Y, at_centre.xyz).y,
        carried_to_face(old, Z, at_centre.xyz).z,
    );
    let below = vec3f(load_or_zero(eddy_push, old - X).x, load_or_zero(eddy_push, old - Y).y, load_or_zero(eddy_push, old - Z).z);
    let pushed = carried + 0.5 * (below + load_or_zero(eddy_push, old).xyz);
    // Incompressible air stops the moment its source does, so a burst dies away instead.
    return vec4f(finite_or_zero(fluid.velocity_kept * pushed), fluid.expansion_kept * at_centre.w);
}

fn store_faces(cell: vec3i, value: vec4f) {
    let limits = vec4f(MAX_SPEED, select(MAX_SPEED, 0.0, is_on_floor(cell)), MAX_SPEED, fluid.max_expansion);
    if is_in_window(cell) {
        textureStore(stirred_faces_out, cell, unbiased_f16(clamp(value, -limits, limits), cell, 0u));
    }
}

@compute @workgroup_size(8, 4, 4)
fn advect_velocity(@builtin(global_invocation_id) id: vec3u) {
    store_faces(vec3i(id), advected(vec3i(id)));
}

fn flow_inside(capsule: Capsule, place: vec3f) -> vec3f {
    // The eddies stand still in the world, so the stirrer leaves them spinning behind it.
    let curl = curl_field((place + fluid.moved) / max(1.5 * capsule.radius, 3.0), 0u);
    // They turn about its axis, and are lost if it is thinner than a cell.
    let along = capsule.axis / max(length(capsule.axis), 1.0);
    let eddies = capsule.grip * (curl - along * dot(curl, along));
    let gusts = GUSTS * curl_field((place + fluid.moved) / max(0.35 * capsule.radius, 3.0), 1u);
    // Expansion alone has no spin. This jet gives it the vortex ring that rolls fog up at its rim.
    let nearness = f32(fluid.is_grounded) * saturate(1.6 - 3.5 * place.y / capsule.radius);
    // Each face lies half a cell before the centre.
    let outwards = (from_axis(capsule, place) - 0.5) * vec3f(1.0, 0.0, 1.0) / capsule.radius;
    let jet = FLOOR_JET * nearness * (1.0 + 2.0 * gusts.y) * outwards;
    return WAKE * capsule.velocity + EDDIES * length(capsule.velocity) * eddies + capsule.burst * (gusts + jet);
}

@compute @workgroup_size(8, 4, 4)
fn stir_velocity(@builtin(global_invocation_id) id: vec3u) {
    let cell = stirred_cell(id);
    let unstirred = advected(cell);
    var velocity = unstirred.xyz;
    let centre = vec3f(cell) + 0.5;
    var expansion = 0.0;
    var near = capsules_near(id);
    while any(near != vec2u()) {
        let capsule = take_capsule(&near);
        let faces_inside = vec3f(
            share_inside(capsule, centre - 0.5 * vec3f(X)),
            share_inside(capsule, centre - 0.5 * vec3f(Y)),
            share_inside(capsule, centre - 0.5 * vec3f(Z)),
        );
        if any(faces_inside > vec3f()) {
            velocity = mix(velocity, flow_inside(capsule, centre), capsule.grip * faces_inside);
        }
        expansion += share_inside(capsule, centre) * capsule.expansion;
    }
    store_faces(cell, vec4f(velocity, select(unstirred.w, expansion, abs(expansion) > abs(unstirred.w))));
}
