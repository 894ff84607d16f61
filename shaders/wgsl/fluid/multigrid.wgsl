// Solves for the pressure whose six neighbours, less six times itself, give `excess`.
// Every level has a border of zeros around its unknowns, so that stencils need no tests.

const OVER_RELAXATION = 1.2;
// Averaging down and interpolating up both blur. Taking this much of the pressure's Laplacian, which
// is the excess, away from it undoes that: one pass then leaves 4% of the excess, not 16%.
const SHARPENING = 0.1;

struct Level {
    size: vec3i,
    // The pressure is zero on the walls, which lie between a coarse level's cells. The value just
    // beyond a wall is this multiple of the one just inside.
    low_mirror: f32,
    high_mirror: vec3f,
}

var<uniform> level: Level;
var<uniform> coarse_level: Level;
var<storage, read_write> pressure: array<f32>;
var<storage, read_write> excess: array<f32>;
var<storage, read_write> coarse_pressure: array<f32>;
var<storage, read_write> coarse_excess: array<f32>;

fn strides(size: vec3i) -> vec3i {
    return vec3i(1, size.x + 2, (size.x + 2) * (size.y + 2));
}

fn slot(cell: vec3i, size: vec3i) -> i32 {
    return dot(cell + 1, strides(size));
}

@compute @workgroup_size(8, 4, 4)
fn coarsen(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3i(id);
    if any(cell >= coarse_level.size) {
        return;
    }
    let first = slot(2 * cell, level.size);
    let stride = strides(level.size);
    let sum = excess_of_four(first, stride.y) + excess_of_four(first + stride.z, stride.y);
    // The mean of eight, times the square of the ratio of cell sizes.
    coarse_excess[slot(cell, coarse_level.size)] = 0.5 * sum;
    coarse_pressure[slot(cell, coarse_level.size)] = 0.0;
}

fn excess_of_four(first: i32, row: i32) -> f32 {
    return excess[first] + excess[first + 1] + excess[first + row] + excess[first + row + 1];
}

// Trilinear. An invocation fills the eight cells that lie between the same eight coarse ones.
@compute @workgroup_size(8, 4, 4)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    let low = vec3i(id) - 1;
    if any(low >= coarse_level.size) {
        return;
    }
    let first = slot(low, coarse_level.size);
    let stride = strides(coarse_level.size);
    let around = mat2x4f(coarse_four(first, stride.y), coarse_four(first + stride.z, stride.y));
    refine_four(low, 0, around);
    refine_four(low, 1, around);
}

fn coarse_four(first: i32, row: i32) -> vec4f {
    return vec4f(sharpened(first), sharpened(first + 1), sharpened(first + row), sharpened(first + row + 1));
}

fn sharpened(coarse_slot: i32) -> f32 {
    return coarse_pressure[coarse_slot] - SHARPENING * coarse_excess[coarse_slot];
}

fn refine_four(low: vec3i, z: i32, around: mat2x4f) {
    refine_one(low, vec3i(0, 0, z), around);
    refine_one(low, vec3i(1, 0, z), around);
    refine_one(low, vec3i(0, 1, z), around);
    refine_one(low, vec3i(1, 1, z), around);
}

fn refine_one(low: vec3i, part: vec3i, around: mat2x4f) {
    let along = 0.25 + 0.5 * vec3f(part);
    let lower = 1.0 - along + select(vec3f(), along * coarse_level.high_mirror, low == coarse_level.size - 1);
    let upper = along + select(vec3f(), (1.0 - along) * coarse_level.low_mirror, low < vec3i());
    let plane = around * vec2f(lower.z, upper.z);
    let row = plane.xy * lower.y + plane.zw * upper.y;
    let cell = 2 * low + 1 + part;
    if all(vec3u(cell) < vec3u(level.size)) {
        pressure[slot(cell, level.size)] = row.x * lower.x + row.y * upper.x;
    }
}

// Cells of one colour of a checkerboard read only the other, so their order does not matter.
fn relax(id: vec3u, colour: u32) {
    let cell = vec3i(vec3u(2u * id.x + ((id.y + id.z + colour) & 1u), id.yz));
    if any(cell >= level.size) {
        return;
    }
    let here = slot(cell, level.size);
    let stride = strides(level.size);
    let neighbours = pressure[here - 1] + pressure[here + 1] + pressure[here - stride.y] + pressure[here + stride.y]
        + pressure[here - stride.z] + pressure[here + stride.z];
    let mirrored = select(vec3f(), vec3f(level.low_mirror), cell == vec3i()) + select(vec3f(), level.high_mirror, cell == level.size - 1);
    let balanced = (neighbours - excess[here]) / (6.0 - mirrored.x - mirrored.y - mirrored.z);
    pressure[here] = mix(pressure[here], balanced, OVER_RELAXATION);
}

@compute @workgroup_size(8, 4, 4)
fn relax_red(@builtin(global_invocation_id) id: vec3u) {
    relax(id, 0u);
}

@compute @workgroup_size(8, 4, 4)
fn relax_black(@builtin(global_invocation_id) id: vec3u) {
    relax(id, 1u);
}
