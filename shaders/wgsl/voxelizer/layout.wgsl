// What the passes that turn a grid's meshes into voxels share. All lengths are in voxels.
//
// A mesh has a tile for each brick that it may cover, with two words for each voxel:
//
//   nearest    | distance in 32nds (12 bits) | triangle (20) |, or NOTHING_NEAR
//   crossings  ten bits an axis: first the signed crossings in 32nds, and after that axis' scan its vote

#import grids/state

const MOST_MESHES = 16u;
const TILE_WORDS = 1024u;
const TRIANGLE_BITS = 20u;
const NOTHING_NEAR = 0xffffffffu;
const WHOLE = 32.0;
// A vote is the cover seen from both ends of a column, up to 64. This marks one whose ends agree.
const SOUND_VOTE = 128u;

struct MeshList {
    count: u32,
    // Of all meshes, for one copy.
    vertices: u32,
    shares: u32,
    // The room for tiles, and the grid's for bricks.
    tiles: u32,
    bricks: u32,
}

struct MeshShape {
    first_vertex: u32,
    is_solid: u32,
    thickness: f32,
    // How far from the surface the nearest triangle is looked for.
    reach: f32,
}

var<uniform> mesh_list: MeshList;
var<uniform> mesh_shapes: array<MeshShape, MOST_MESHES>;

// The tiles' buffer starts with slots. Each brick has one with a bit for each mesh that has a tile there,
fn meshes_slot(brick: u32) -> u32 {
    return brick * (mesh_list.count + 1u);
}

// and then one for each mesh, with where that tile lies, or zero.
fn tile_slot(brick: u32, mesh: u32) -> u32 {
    return meshes_slot(brick) + 1u + mesh;
}

fn voxel_in_tile(tile: u32, at: vec3i) -> u32 {
    return tile + 2u * slot_of(bitcast<vec3u>(at));
}

fn along_axis(axis: u32) -> vec3i {
    return vec3i(vec3u(axis) == vec3u(0u, 1u, 2u));
}

// The barycentric coordinates of corners 1 and 2 at the point that is nearest to `place`, and the squared distance.
fn nearest_on_triangle(corners: mat3x3f, place: vec3f) -> vec3f {
    let first = corners[1] - corners[0];
    let second = corners[2] - corners[0];
    let offset = place - corners[0];
    let normal = cross(first, second);
    let area = max(dot(normal, normal), 1e-30);
    let inner = vec2f(dot(cross(offset, second), normal), dot(cross(first, offset), normal)) / area;
    let to_first = nearest_on_edge(first, offset);
    let to_second = nearest_on_edge(second, offset);
    let to_third = nearest_on_edge(second - first, offset - first);
    var best = select(vec3f(0.0, to_second), vec3f(to_first.x, 0.0, to_first.y), to_first.y < to_second.y);
    best = select(best, vec3f(1.0 - to_third.x, to_third), to_third.y < best.z);
    let left = offset - inner.x * first - inner.y * second;
    let is_within = min(inner.x, inner.y) >= 0.0 && inner.x + inner.y <= 1.0 && dot(left, left) < best.z;
    return select(best, vec3f(inner, dot(left, left)), is_within);
}

fn nearest_on_edge(edge: vec3f, offset: vec3f) -> vec2f {
    let share = saturate(dot(offset, edge) / max(dot(edge, edge), 1e-30));
    let left = offset - share * edge;
    return vec2f(share, dot(left, left));
}
