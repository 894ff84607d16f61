// An unbounded grid of one system's points, sorted by the hash of their cells.
//
// Cells along X take consecutive buckets, so a search reads one run of points for each row of cells.

#import effect/expressions

struct NeighbourGrid {
    point_count: u32,
    // A power of two.
    most_buckets: u32,
    // Searches that met their cap, since the effect was loaded.
    cut_short: atomic<u32>,
    // For each instance, its cells to a metre.
    per_metre: array<f32>,
}

// The rest is in a texture: each point's position and index, by bucket and then by index. Then,
// four to a texel, the first point of each bucket and each point's sketch.
fn neighbour_texel_of(index: u32) -> vec2u {
    return vec2u(index & 2047u, index >> 11u);
}

const FEWEST_BUCKETS = 32u;

// A power of two, and under twice the points. So time follows the live ones.
fn bucket_count(points: u32, most: u32) -> u32 {
    return clamp(2u << firstLeadingBit(max(points, 2u) - 1u), FEWEST_BUCKETS, most);
}

// Further cells count as the outermost, which costs time but loses no point.
fn cell_at(place: vec3f) -> vec3i {
    return vec3i(clamp(floor(place), vec3f(-1e9), vec3f(1e9)));
}

// Before it wraps.
fn bucket_of(cell: vec3i) -> u32 {
    return hash3(vec3u(bitcast<vec2u>(cell.yz), instance_index)).x + bitcast<u32>(cell.x);
}

// A sketch is a place in ten bits an axis, and repeats after this many cells. It rules out most of
// the points that a search passes, for a quarter of the reading.
const SKETCH_CELLS = 4.0;

// A place in cells, as a share of a repeat that fills the word.
fn in_repeat(place: vec3f) -> vec3u {
    return vec3u(fract(place / SKETCH_CELLS) * 65536.0) << vec3u(16u);
}

fn sketch_of(place: vec3f) -> u32 {
    return dot(in_repeat(place) >> vec3u(22u), vec3u(1u << 22u, 1u << 12u, 1u << 2u));
}
