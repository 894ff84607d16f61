// Puts each vertex where the density along its edge meets the level, and gives it its values.

#import mesher/bricks

// Of an edge. It keeps the vertices around one voxel apart, so that no triangle loses its area.
const END_MARGIN = 0.002;
const OCCLUSION_TAPS = 18u;
// A place is covered less often than the way through it is.
const OCCLUSION_GAIN = 1.5;

// HAS_COLOR or HAS_VELOCITY: which of the two the planes hold.
var<uniform> vector_channel: u32;
var<storage> x_sums: array<i32>;
var<storage> y_sums: array<i32>;
var<storage> z_sums: array<i32>;
var<storage, read_write> mesh_vectors: array<vec4f>;

struct Crossing {
    brick: u32,
    // The voxels at its ends, counted from the brick's first.
    low: vec3i,
    high: vec3i,
    densities: vec2f,
    // From 0 at the low end to 1 at the high end.
    along: f32,
}

fn density_around(brick: u32, voxel: vec3i) -> f32 {
    return density_at(entry_around(brick, voxel), voxel);
}

fn crossing_of(vertex: u32) -> Crossing {
    let edge = mesh_vertices[vertex].edge;
    let brick = edge >> 11u;
    let low = vec3i((vec3u(edge) >> vec3u(0u, 5u, 8u)) & vec3u(7u));
    let high = low + vec3i(vec3u((edge >> 3u) & 3u) == vec3u(0u, 1u, 2u));
    let ends = vec2f(density_around(brick, low), density_around(brick, high));
    let along = select((mesh_bricks[brick].level - ends.x) / (ends.y - ends.x), 0.5, ends.x == ends.y);
    return Crossing(brick, low, high, ends, clamp(along, END_MARGIN, 1.0 - END_MARGIN));
}

// The fall in density over one voxel along each axis.
fn fall_at(brick: u32, voxel: vec3i) -> vec3f {
    var fall = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        let way = vec3i(vec3i(axis) == vec3i(0, 1, 2));
        fall += vec3f(way) * 0.5 * (density_around(brick, voxel - way) - density_around(brick, voxel + way));
    }
    return fall;
}

// Across a sheet one voxel thin, differences over two voxels can point inwards. The edge's own cannot.
fn outwards(slope: vec3f, axis: vec3f, own_slope: f32) -> vec3f {
    var way = slope;
    if dot(way, axis) * sign(own_slope) <= 0.0 {
        way += axis * (own_slope - dot(way, axis));
    }
    return direction_or(way / max(largest(abs(way)), 1e-37), axis);
}

@compute @workgroup_size(LANES)
fn place_vertices(@builtin(global_invocation_id) id: vec3u) {
    let vertex = invocation_index(id);
    if vertex >= mesh_counts.vertices {
        return;
    }
    let crossing = crossing_of(vertex);
    let brick = crossing.brick;
    let axis = vec3f(crossing.high - crossing.low);
    let fall = mix(fall_at(brick, crossing.low), fall_at(brick, crossing.high), crossing.along);
    let voxel = vec3f(first_voxel(mesh_bricks[brick].cell) + crossing.low);
    mesh_vertices[vertex].position = (voxel + 0.5 + crossing.along * axis) * mesh_bricks[brick].voxel;
    mesh_vertices[vertex].volume = mesh_bricks[brick].volume;
    mesh_vertices[vertex].normal = outwards(fall, axis, crossing.densities.x - crossing.densities.y);
}

// The vector times the density.
fn weighted_vector(brick: u32, voxel: vec3i) -> vec3f {
    let entry = entry_around(brick, voxel);
    if entry == 0u {
        return vec3f();
    }
    let at = voxel_address(entry, voxel);
    return vec3f(vec3i(x_sums[at], y_sums[at], z_sums[at])) * sum_unit(entry);
}

// The share of places above a vertex that lie outside the surface. They spiral through a cosine
// lobe, from 3 to 7 voxels out, which is as far as the brick's neighbours reach.
fn openness(crossing: Crossing, normal: vec3f) -> f32 {
    let level = mesh_bricks[crossing.brick].level;
    let axis = vec3f(crossing.high - crossing.low);
    let start = vec3f(crossing.low) + crossing.along * axis;
    // About the density's fall over a voxel. Fading over it hides the grid.
    let width = min(abs(crossing.densities.x - crossing.densities.y) / max(abs(dot(normal, axis)), 0.3), level);
    var covered = 0.0;
    for (var tap = 0u; tap < OCCLUSION_TAPS; tap++) {
        let height = (2.0 * f32(tap) + 1.0) / f32(OCCLUSION_TAPS) - 1.0;
        let turn = 2.0 * PI * golden_fraction(tap);
        let on_sphere = vec3f(sqrt(1.0 - height * height) * vec2f(cos(turn), sin(turn)), height);
        let place = start + (3.0 + 2.0 * f32(tap % 3u)) * normalize(1.05 * normal + on_sphere);
        let density = density_around(crossing.brick, vec3i(round(place)));
        covered += saturate((density - level) / max(width, 1e-37) + 0.5);
    }
    return saturate(1.0 - OCCLUSION_GAIN * covered / f32(OCCLUSION_TAPS));
}

// The ends count by their density, so that an empty one adds nothing.
@compute @workgroup_size(LANES)
fn blend_vectors(@builtin(global_invocation_id) id: vec3u) {
    let vertex = invocation_index(id);
    if vertex >= mesh_counts.vertices {
        return;
    }
    let units = mesh_bricks[mesh_vertices[vertex].edge >> 11u].vector_units;
    let unit = select(units.y, units.x, vector_channel == HAS_COLOR);
    var vector = vec3f(f32(vector_channel == HAS_COLOR));
    var crossing = crossing_of(vertex);
    let is_oriented = mesh_bricks[crossing.brick].is_oriented != 0u;
    if is_oriented {
        let start = vec3f(first_voxel(mesh_bricks[crossing.brick].cell) + crossing.low) + 0.5;
        let offset = mesh_vertices[vertex].position / mesh_bricks[crossing.brick].voxel - start;
        crossing.along = saturate(dot(offset, vec3f(crossing.high - crossing.low)));
    }
    if unit >= 0.0 {
        let sum = mix(weighted_vector(crossing.brick, crossing.low), weighted_vector(crossing.brick, crossing.high), crossing.along);
        vector = unit * (sum / max(mix(crossing.densities.x, crossing.densities.y, crossing.along), 1e-37));
    }
    var open = 1.0;
    // Density lies on both sides of a sheet, so it cannot tell what covers one.
    if vector_channel == HAS_COLOR && !is_oriented {
        open = openness(crossing, mesh_vertices[vertex].normal);
    }
    mesh_vectors[vertex] = vec4f(vector, open);
}
