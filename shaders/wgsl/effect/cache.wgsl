// Fills a volume from a file's grids. They lie in one list of texels:
//
//   first    where the frames are, their count, and the seconds that all last
//   frame    the time at which it takes over, its first region and their count; then three grids
//   grid     its table, the table's size - 1, how many sizes of block it has, and whether it is
//            staggered; then three rows that take a position to an index
//   table    open-addressed: a block's first voxel, and | its kind (2 bits) | its first word (30) |
//   region   the centres of its first and its last voxel

#import effect/texels
#import effect/voxel

const CACHE_FRAME_TEXELS = 13u;
const CACHE_DENSITY = 1u;
const CACHE_COLOR = 5u;
const CACHE_VELOCITY = 9u;
// The other kinds are tiles of 8, 128 and 4,096 voxels across.
const CACHE_LEAF = 0u;

fn cache_floats(cache: texture_2d_array<u32>, texel: u32) -> vec4f {
    return bitcast<vec4f>(load_words(cache, texel, 0u));
}

// The first texel of the frame that is nearest to a moment.
fn cache_frame(cache: texture_2d_array<u32>, seconds: f32, is_looping: bool) -> u32 {
    let head = load_words(cache, 0u, 0u);
    let start = cache_floats(cache, head.x).x;
    let period = bitcast<f32>(head.z);
    let moment = select(seconds, seconds - period * floor((seconds - start) / period), is_looping);
    var frame = 0u;
    for (var leap = 1u << firstLeadingBit(head.y); leap > 0u; leap /= 2u) {
        let later = min(frame + leap, head.y - 1u);
        frame = select(frame, later, cache_floats(cache, head.x + later * CACHE_FRAME_TEXELS).x <= moment);
    }
    return head.x + frame * CACHE_FRAME_TEXELS;
}

fn cache_region(cache: texture_2d_array<u32>, frame: u32, number: u32) -> GridRegion {
    let regions = load_words(cache, frame, 0u).yz;
    if number >= regions.y {
        return GridRegion();
    }
    let low = cache_floats(cache, regions.x + 2u * number).xyz;
    let high = cache_floats(cache, regions.x + 2u * number + 1u).xyz;
    let pose = emitter.transform;
    let middle = pose * vec4f(0.5 * (low + high), 1.0);
    let reach = mat3x3f(abs(pose[0]), abs(pose[1]), abs(pose[2])) * (0.5 * (high - low) + f32(IN_WORLD_SPACE) * grid_step.voxel);
    return GridRegion(middle - reach, middle + reach);
}

// In world space the file goes where its instance goes.
fn cache_position() -> vec4f {
    let pose = emitter.transform;
    let undo = mat3x3f(cross(pose[1], pose[2]), cross(pose[2], pose[0]), cross(pose[0], pose[1]));
    return vec4f((voxel.P - pose[3]) * undo / dot(pose[0], undo[0]), 1.0);
}

// The first word of a voxel's value, or zero.
fn cache_find(cache: texture_2d_array<u32>, grid: vec4u, index: vec3i, width: u32) -> u32 {
    for (var level = 0u; level < grid.z; level++) {
        let corner = bitcast<vec3u>(index) & vec3u(0xffffffffu << (3u + 4u * level + level / 2u));
        var slot = (corner.x * 0x9e3779b1u + corner.y * 0x85ebca77u + corner.z * 0xc2b2ae3du) >> 9u;
        loop {
            let entry = load_words(cache, grid.x + (slot & grid.y), 0u);
            let kind = entry.w >> 30u;
            if entry.w == 0u {
                break;
            }
            if all(entry.xyz == corner) && max(kind, 1u) > level {
                let within = vec3u(index & vec3i(7));
                return (entry.w & 0x3fffffffu) + select(0u, width * dot(within, vec3u(64u, 8u, 1u)), kind == CACHE_LEAF);
            }
            slot++;
        }
    }
    return 0u;
}

// A grid's value at `voxel`, interpolated, and the weight of the voxels around that are not zero.
fn cache_sample(cache: texture_2d_array<u32>, texel: u32, width: u32) -> vec4f {
    let grid = load_words(cache, texel, 0u);
    let rows = mat3x4f(cache_floats(cache, texel + 1u), cache_floats(cache, texel + 2u), cache_floats(cache, texel + 3u));
    let centred = cache_position() * rows;
    let parts = select(1u, 3u, grid.w != 0u);
    var sum = vec4f();
    for (var part = 0u; part < parts; part++) {
        // Each component of a staggered grid lies half a voxel down its own axis.
        let own = vec3f(vec3u(part) == vec3u(0u, 1u, 2u)) * f32(grid.w);
        var place = clamp(finite_or_zero(centred) + 0.5 * own, vec3f(-2e9), vec3f(2e9));
        // Where the two grids coincide, values arrive unchanged.
        place = select(place, round(place), abs(place - round(place)) < vec3f(0.01));
        let low = floor(place);
        let span = select(vec3u(2u), vec3u(1u), low == place);
        for (var corner = 0u; corner < span.x * span.y * span.z; corner++) {
            let offset = unflatten(corner, span);
            let word = cache_find(cache, grid, vec3i(low) + vec3i(offset), width);
            var value = vec3f();
            for (var axis = 0u; axis < width && word != 0u; axis++) {
                value = select(value, vec3f(bitcast<f32>(file_word(cache, word + axis))), vec3u(axis) == vec3u(0, 1, 2));
            }
            let weights = 1.0 - abs(place - low - vec3f(offset));
            let share = f32(any(value != vec3f())) / f32(parts);
            sum += weights.x * weights.y * weights.z * vec4f(select(value, value * own, parts > 1u), share);
        }
    }
    return sum;
}

fn cache_density(cache: texture_2d_array<u32>, frame: u32, amount: f32, has_color: bool) {
    let density = cache_sample(cache, frame + CACHE_DENSITY, 1u).x;
    var color = vec4f(1.0);
    if has_color && density > 0.0 {
        color = cache_sample(cache, frame + CACHE_COLOR, 3u);
    }
    emit_density(1.0, amount * density, color.rgb / max(color.a, 1e-12));
}

// `turn` takes the file's axes and units to the effect's.
fn cache_velocity(cache: texture_2d_array<u32>, frame: u32, turn: mat3x3f) {
    let velocity = cache_sample(cache, frame + CACHE_VELOCITY, 3u);
    voxel.v = (1.0 - velocity.a) * voxel.v + emitter.transform * vec4f(turn * velocity.xyz, 0.0);
}
