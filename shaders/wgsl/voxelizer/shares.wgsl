// The work on a triangle is split among a team, whose size follows the triangle's at rest.

#import voxelizer/window

// One invocation's part of a triangle: every `team`-th item of a box, from `member` on.
struct TriangleShare {
    // Among the vertices of all meshes.
    corners: vec3u,
    triangle: u32,
    mesh: u32,
    member: u32,
    team: u32,
}

var<storage> mesh_shares: array<TriangleShare>;

struct PlacedShare {
    share: TriangleShare,
    copy: u32,
    window: MeshWindow,
    corners: mat3x3f,
    low: vec3f,
    high: vec3f,
    exists: bool,
}

fn place_share(index: u32) -> PlacedShare {
    let copy = index / mesh_list.shares;
    let share = mesh_shares[index % mesh_list.shares];
    if copy >= grid_step.copies {
        return PlacedShare();
    }
    let window = mesh_window(copy, share.mesh);
    let vertices = copy * mesh_list.vertices + share.corners;
    let a = mesh_vertices[vertices.x];
    let b = mesh_vertices[vertices.y];
    let c = mesh_vertices[vertices.z];
    let low = min(a, min(b, c));
    return PlacedShare(share, copy, window, mat3x3f(a.xyz, b.xyz, c.xyz), low.xyz, max(a, max(b, c)).xyz, is_open(window) && low.w > 0.0);
}

// Whether it has grown so much from its size at rest that its team could not finish it.
fn is_overgrown(placed: PlacedShare) -> bool {
    let reach = mesh_shapes[placed.share.mesh].reach;
    let side = largest(placed.high - placed.low) + 2.0 * reach + 1.0;
    return side * side / f32(placed.share.team) * (3.5 * reach + 6.0) > 60000.0;
}
