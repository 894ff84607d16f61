// The fluid's window. Places are in cells from its lowest corner, so a cell's centre ends in .5.

#import core/float
#import core/hash

const MAX_SPEED = 1000.0;
const SMALLEST_NORMAL_F16 = 6.1035156e-5;
const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);

struct FluidStep {
    cells: vec3i,
    cell_size: f32,
    // Added to a cell, this gives the same cell before the window moved.
    shift: vec3i,
    seconds: f32,
    // The lowest cell's number in the world, wrapped.
    corner: vec3u,
    number: u32,
    // The shares that outlast this step.
    velocity_kept: f32,
    expansion_kept: f32,
    history_kept: f32,
    confinement: f32,
    // From m/s to cells a step.
    travel: f32,
    max_expansion: f32,
    stirrer_count: u32,
    // Whether the lowest wall is a solid floor.
    is_grounded: u32,
    // Added to a place, this gives one that stays the same when the window moves.
    moved: vec3f,
    piling: f32,
}

var<uniform> fluid: FluidStep;
var fluid_sampler: sampler;

fn is_in_window(cell: vec3i) -> bool {
    return all(vec3u(cell) < vec3u(fluid.cells));
}

fn load_nearest(field: texture_3d<f32>, cell: vec3i) -> vec4f {
    return textureLoad(field, clamp(cell, vec3i(), fluid.cells - 1), 0);
}

fn is_on_floor(cell: vec3i) -> bool {
    return fluid.is_grounded != 0u && cell.y == 0;
}

// A floor repeats the layer above it, so air slides along it and none comes up through it. On the
// step in which the window lands, what was below it is still open air.
fn repeats_below() -> bool {
    return fluid.is_grounded != 0u && fluid.shift.y == 0;
}

// Beyond the open walls, the air is still and untouched.
fn load_or_zero(field: texture_3d<f32>, cell: vec3i) -> vec4f {
    let lifted = vec3i(cell.x, select(cell.y, max(cell.y, 0), repeats_below()), cell.z);
    return select(vec4f(), load_nearest(field, cell), is_in_window(lifted));
}

fn sample_or_zero(field: texture_3d<f32>, place: vec3f) -> vec4f {
    let size = vec3f(fluid.cells);
    let from_low_walls = vec3f(place.x, select(place.y, 1.0, repeats_below()), place.z);
    let inside = saturate(min(from_low_walls, size - place) + 0.5);
    return textureSampleLevel(field, fluid_sampler, place / size, 0.0) * (inside.x * inside.y * inside.z);
}

// Rounds up or down at random, in proportion, so that changes smaller than an f16's last bit add up
// over many steps. What is not finite, or too small to matter, becomes zero.
fn unbiased_f16(value: vec4f, cell: vec3i, salt: u32) -> vec4f {
    let random = hash3(vec3u(cell) + fluid.corner + (fluid.number * 4u + salt) * vec3u(7919u, 104729u, 1299709u));
    let dither = vec4u(random >> vec3u(19u), random.x & 0x1fffu);
    let bits = bitcast<vec4u>(clamp(value, vec4f(-6e4), vec4f(6e4)));
    let rounded = bitcast<vec4f>((bits + dither) & vec4u(0xffffe000u));
    let finite = (bitcast<vec4u>(value) & vec4u(EXPONENT_BITS)) != vec4u(EXPONENT_BITS);
    return select(vec4f(), select(vec4f(), rounded, abs(rounded) >= vec4f(SMALLEST_NORMAL_F16)), finite);
}
