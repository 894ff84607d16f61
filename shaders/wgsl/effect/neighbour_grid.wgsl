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
    // For each instance, its cells to a metre. Then each point's position and index, by bucket and
    // then by index. Then the first point of each bucket, four to a texel.
    texels: array<vec4u>,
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
