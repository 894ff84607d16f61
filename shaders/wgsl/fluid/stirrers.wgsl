// The capsules that stir the fluid, and the tiles of cells that they reach. A pass runs on every
// cell without them, and again on those tiles with them, so that few cells pay for the loop.

#import fluid/window

const MAX_STIRRERS = 64u;
const TILE = 8u;

// Lengths are in cells.
struct Capsule {
    start: vec3f,
    radius: f32,
    axis: vec3f,
    clearing: f32,
    velocity: vec3f,
    // How much of the difference from `velocity` the air inside loses.
    grip: f32,
    // Per second, by how much of its volume the air inside grows.
    expansion: f32,
    // The speed at which it leaves the surface.
    burst: f32,
}

struct StirredTile {
    first_cell: vec3i,
    // A bit for each.
    capsules: vec2u,
}

// The arguments of an indirect dispatch.
struct StirredGroups {
    tiles: atomic<u32>,
    y: u32,
    z: u32,
}

var<uniform> capsules: array<Capsule, MAX_STIRRERS>;
// In no particular order, on which no result depends.
var<storage, read_write> stirred_tiles: array<StirredTile>;
var<storage, read_write> stirred_groups: StirredGroups;

// A tile takes one workgroup along x, and two along y and z.
fn stirred_cell(id: vec3u) -> vec3i {
    return stirred_tiles[id.x / TILE].first_cell + vec3i(id % TILE);
}

fn capsules_near(id: vec3u) -> vec2u {
    return stirred_tiles[id.x / TILE].capsules;
}

// Removes the lowest bit from a set that has one, and returns its capsule.
fn take_capsule(remaining: ptr<function, vec2u>) -> Capsule {
    let bits = *remaining;
    let is_low = bits.x != 0u;
    *remaining = bits & (bits - select(vec2u(0u, 1u), vec2u(1u, 0u), is_low));
    return capsules[firstTrailingBit(select(bits.y, bits.x, is_low)) % 32u + select(32u, 0u, is_low)];
}

fn from_axis(capsule: Capsule, place: vec3f) -> vec3f {
    let offset = place - capsule.start;
    let along = saturate(dot(offset, capsule.axis) / max(dot(capsule.axis, capsule.axis), 1e-12));
    return offset - along * capsule.axis;
}

fn distance_outside(capsule: Capsule, place: vec3f) -> f32 {
    return length(from_axis(capsule, place)) - capsule.radius;
}

// The edge is one cell wide.
fn share_inside(capsule: Capsule, place: vec3f) -> f32 {
    return saturate(0.5 - distance_outside(capsule, place));
}

@compute @workgroup_size(4, 4, 4)
fn cull_stirrers(@builtin(global_invocation_id) id: vec3u) {
    let first_cell = vec3i(id * TILE);
    if !is_in_window(first_cell) {
        return;
    }
    let centre = (vec3f(id) + 0.5) * f32(TILE);
    let reach = 0.867 * f32(TILE) + 0.5;
    var near = vec2u();
    for (var index = 0u; index < fluid.stirrer_count; index++) {
        if distance_outside(capsules[index], centre) < reach {
            let bit = 1u << (index % 32u);
            near |= select(vec2u(0u, bit), vec2u(bit, 0u), index < 32u);
        }
    }
    if any(near != vec2u()) {
        stirred_tiles[atomicAdd(&stirred_groups.tiles, 1u)] = StirredTile(first_cell, near);
    }
}
