// Solves for the pressure whose six neighbours, less six times itself, give `excess`.
// A texel holds four cells along x, which quarters the loads.

#import fluid/window

const FOUR = vec4i(0, 1, 2, 3);

struct Level {
    // In cells.
    size: vec3i,
    // The pressure is zero on the walls, which lie between a coarse level's cells. The value just
    // beyond a wall is this multiple of the one just inside.
    low_mirror: f32,
    high_mirror: vec3f,
}

struct Sweep {
    weight: f32,
    // How much of the excess to take away from the result.
    sharpening: f32,
}

var<uniform> level: Level;
var<uniform> coarse_level: Level;
var<uniform> sweep: Sweep;
var pressure: texture_3d<f32>;
var pressure_out: texture_storage_3d<rgba32float, write>;
var coarse_pressure: texture_3d<f32>;
var excess: texture_3d<f32>;
var excess_out: texture_storage_3d<rgba32float, write>;
var fine_excess: texture_3d<f32>;

fn texels(size: vec3i) -> vec3i {
    return vec3i((size.x + 3) >> 2u, size.yz);
}

// Along y and z. The pressure has no slope through a floor.
fn low_mirrors(open: f32) -> vec2f {
    return vec2f(select(open, 1.0, fluid.is_grounded != 0u), open);
}

// Zero beyond a level of this size.
fn load_four(field: texture_3d<f32>, texel: vec3i, size: vec3i) -> vec4f {
    let nearest = clamp(texel, vec3i(), texels(size) - 1);
    return select(vec4f(), textureLoad(field, nearest, 0), all(texel == nearest));
}

// Keeps zeros in the spare cells of a row's last texel.
fn within_row(values: vec4f, texel: vec3i) -> vec4f {
    return select(vec4f(), values, 4 * texel.x + FOUR < vec4i(level.size.x));
}

@compute @workgroup_size(8, 4, 4)
fn coarsen(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3i(id);
    if any(texel >= texels(level.size)) {
        return;
    }
    let left = sum_of_rows(2 * texel);
    let right = sum_of_rows(2 * texel + vec3i(1, 0, 0));
    // The mean of eight, times the square of the ratio of cell sizes.
    textureStore(excess_out, texel, within_row(0.5 * vec4f(left.xz + left.yw, right.xz + right.yw), texel));
}

fn sum_of_rows(first: vec3i) -> vec4f {
    let size = vec3i(textureDimensions(fine_excess)) * vec3i(4, 1, 1);
    return load_four(fine_excess, first, size) + load_four(fine_excess, first + vec3i(0, 1, 0), size)
        + load_four(fine_excess, first + vec3i(0, 0, 1), size) + load_four(fine_excess, first + vec3i(0, 1, 1), size);
}

// Trilinear.
@compute @workgroup_size(8, 4, 4)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3i(id);
    if any(texel >= texels(level.size)) {
        return;
    }
    // Four cells lie among the four coarse ones that start here.
    let low = vec3i(2 * texel.x - 1, (texel.yz - 1) >> vec2u(1u));
    let along = 0.75 - 0.5 * vec2f(texel.yz & vec2i(1));
    let lower = 1.0 - along + select(vec2f(), along * coarse_level.high_mirror.yz, low.yz == coarse_level.size.yz - 1);
    let upper = along + select(vec2f(), (1.0 - along) * low_mirrors(coarse_level.low_mirror), low.yz < vec2i());
    let inside = lower.y * (lower.x * coarse_row(low) + upper.x * coarse_row(low + vec3i(0, 1, 0)))
        + upper.y * (lower.x * coarse_row(low + vec3i(0, 0, 1)) + upper.x * coarse_row(low + vec3i(0, 1, 1)));
    let x = low.x + FOUR;
    let row = inside + select(vec4f(), coarse_level.low_mirror * inside.yyyy, x < vec4i())
        + select(vec4f(), coarse_level.high_mirror.x * inside.xxyz, x == vec4i(coarse_level.size.x));
    textureStore(pressure_out, texel, within_row(0.75 * row.yyzz + 0.25 * row.xzyw, texel));
}

// `first.x` is an odd cell, so the four straddle two texels.
fn coarse_row(first: vec3i) -> vec4f {
    let texel = vec3i(first.x >> 2u, first.yz);
    let left = load_four(coarse_pressure, texel, coarse_level.size);
    let right = load_four(coarse_pressure, texel + vec3i(1, 0, 0), coarse_level.size);
    return select(vec4f(left.w, right.xyz), vec4f(left.yzw, right.x), (first.x & 3) == 1);
}

// One weighted Jacobi sweep.
@compute @workgroup_size(8, 4, 4)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3i(id);
    if any(texel >= texels(level.size)) {
        return;
    }
    let here = textureLoad(pressure, texel, 0);
    let neighbours = vec4f(pressure_at(texel - vec3i(1, 0, 0)).w, here.xyz) + vec4f(here.yzw, pressure_at(texel + vec3i(1, 0, 0)).x)
        + pressure_at(texel - vec3i(0, 1, 0)) + pressure_at(texel + vec3i(0, 1, 0))
        + pressure_at(texel - vec3i(0, 0, 1)) + pressure_at(texel + vec3i(0, 0, 1));
    let x = 4 * texel.x + FOUR;
    let mirrored_x = select(vec4f(), vec4f(level.low_mirror), x == vec4i()) + select(vec4f(), level.high_mirror.xxxx, x == level.size.xxxx - 1);
    let mirrored = select(vec2f(), low_mirrors(level.low_mirror), texel.yz == vec2i()) + select(vec2f(), level.high_mirror.yz, texel.yz == level.size.yz - 1);
    let wanted = textureLoad(excess, texel, 0);
    let balanced = (neighbours - wanted) / (6.0 - mirrored.x - mirrored.y - mirrored_x);
    textureStore(pressure_out, texel, within_row(here + sweep.weight * (balanced - here) - sweep.sharpening * wanted, texel));
}

fn pressure_at(texel: vec3i) -> vec4f {
    return load_four(pressure, texel, level.size);
}
