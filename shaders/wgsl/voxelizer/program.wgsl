// What a grid's program imports to have meshes. The importer defines:
//
//   enter_mesh(mesh: u32) -> bool        called after `enter_copy`; whether the mesh is there in this step
//   mesh_position(vertex: u32) -> vec3f  where a vertex of the entered mesh lies, in metres

#import grids/voxel
#import voxelizer/window

// A thinner shell is widened to this and thinned, so that its mass does not depend on where it lies.
const LEAST_SHELL = 1.5;

var<storage> mesh_tiles: array<u32>;

@compute @workgroup_size(LANES)
fn place_vertices(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    let copy = index / mesh_list.vertices;
    let vertex = index % mesh_list.vertices;
    var mesh = 0u;
    while mesh + 1u < mesh_list.count && mesh_shapes[mesh + 1u].first_vertex <= vertex {
        mesh++;
    }
    if copy >= grid_step.copies || enter_copy(copy) > COPY_STARTS || !enter_mesh(mesh) {
        return;
    }
    let place = (mesh_position(vertex - mesh_shapes[mesh].first_vertex) - grid_origin()) / grid_step.voxel;
    let is_sound = all(finite_components(place));
    mesh_vertices[index] = vec4f(within_grid(place), f32(is_sound));
    let low = vec3i(floor(within_grid(place) - mesh_margin(mesh))) >> vec3u(3u);
    let high = vec3i(floor(within_grid(place) + mesh_margin(mesh))) >> vec3u(3u);
    for (var axis = 0u; axis < 3u && is_sound; axis++) {
        widen_bound(copy * mesh_list.count + mesh, axis, -low[axis]);
        widen_bound(copy * mesh_list.count + mesh, axis + 3u, high[axis]);
    }
}

struct MeshCover {
    // The share of the voxel that the mesh fills.
    share: f32,
    // Whether the voxel is covered, or within the mesh's reach.
    is_near: bool,
    // The nearest one. Beyond the reach, inside a solid, it is the nearest by steps along the axes.
    triangle: u32,
}

struct MeshVoxel {
    at: vec3i,
    brick: u32,
    // A bit for each mesh that may cover it.
    meshes: u32,
}

// Finds `voxel`. A node of the flow gets the voxel whose lowest corner it is.
fn mesh_voxel(copy: u32) -> MeshVoxel {
    let at = vec3i(floor((voxel.P - grid_origin()) / grid_step.voxel + 0.25));
    var cursor = grid_cursor(copy);
    let found = grid_brick(new_index, &cursor, cell_of_voxel(at));
    let brick = max(found, 1u) - 1u;
    return MeshVoxel(at, brick, select(0u, mesh_tiles[meshes_slot(brick)], found != 0u));
}

// What one of its meshes makes of it.
fn mesh_cover(found: MeshVoxel, mesh: u32) -> MeshCover {
    let address = voxel_in_tile(mesh_tiles[tile_slot(found.brick, mesh)], found.at);
    let shape = mesh_shapes[mesh];
    let nearest = mesh_tiles[address];
    let distance = f32(nearest >> TRIANGLE_BITS) / WHOLE;
    let width = max(shape.thickness, LEAST_SHELL);
    let shell = saturate(0.5 * width + 0.5 - distance) * shape.thickness / width;
    let share = max(shell, count_votes(mesh_tiles[address + 1u]));
    let triangle = select(nearest & ((1u << TRIANGLE_BITS) - 1u), 0u, nearest == NOTHING_NEAR);
    return MeshCover(share, share > 0.0 || distance < shape.reach, triangle);
}

// A column through a hole is wrong, and the other two outvote it. At the surface, the column that
// meets it most squarely has the softest edge.
fn count_votes(word: u32) -> f32 {
    let votes = (vec3u(word) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
    let covers = vec3f(votes % SOUND_VOTE) / (2.0 * WHOLE);
    let from_half = select(vec3f(0.5), abs(covers - 0.5), votes >= vec3u(SOUND_VOTE));
    let least = smallest(from_half);
    let softest = select(select(covers.z, covers.y, from_half.y == least), covers.x, from_half.x == least);
    return select(f32(dot(covers, vec3f(1.0)) > 1.5), softest, least < 0.5);
}
