// What marching cubes keeps for each brick of the pool.
//
// A voxel owns the cube from its centre to the next centres up each axis, and the three edges that
// start there. The pool has a brick for the voxels just below any density, so all cubes have owners.

#import bricks/layout
#import core/dispatch
#import mesher/mesh

// The middle of the 3x3x3 bricks in `around`.
const OWN_BRICK = 13u;
// Where a row of `inside` has a bit for each voxel that is on neither side. No cube with one is meshed.
const UNKNOWN_SHIFT = 16u;

// A row is eight voxels along x, and has the number y + 8 z.
struct MeshBrick {
    cell: vec3u,
    volume: u32,
    // Zero if its volume has no surface. Only the two counts are then valid.
    level: f32,
    // How many it has, and after `reserve_mesh` the number of the first.
    vertices: u32,
    triangles: u32,
    voxel: f32,
    // What the sums of colour and of velocity are fractions of. Negative if the volume has none.
    vector_units: vec2f,
    // The leaf entries of its neighbours, x first.
    around: array<u32, 27>,
    // For each row: a bit for each voxel inside the surface,
    inside: array<u32, LANES>,
    // a byte for each axis, with a bit for each edge that has a vertex,
    edges: array<u32, LANES>,
    // and the vertices, and from bit 16 the triangles, of the rows before it.
    before: array<u32, LANES>,
    // One if `mesher/sheets` finds its surface.
    is_oriented: u32,
}

var<storage> density_sums: array<u32>;
var<storage, read_write> mesh_bricks: array<MeshBrick>;
var<storage, read_write> mesh_counts: MeshCounts;
var<storage, read_write> mesh_vertices: array<MeshVertex>;

fn edge_address(brick: u32, row: u32, bit: u32) -> u32 {
    return (brick << 11u) | (row << 5u) | bit;
}

// The leaf entry over a voxel, which is counted from the brick's first and is from -8 to 15.
fn entry_around(brick: u32, voxel: vec3i) -> u32 {
    return mesh_bricks[brick].around[dot((voxel >> vec3u(3u)) + 1, vec3i(1, 3, 9))];
}

// What one step of a brick's sums is worth.
fn sum_unit(entry: u32) -> f32 {
    return power_of_two(entry_exponent(entry)) / FIXED_ONE;
}

fn density_at(entry: u32, voxel: vec3i) -> f32 {
    if entry == 0u {
        return 0.0;
    }
    return f32(density_sums[voxel_address(entry, voxel)]) * sum_unit(entry);
}

fn row_of(voxel: vec3i) -> u32 {
    return slot_of(bitcast<vec3u>(voxel)) >> 3u;
}

fn inside_bits(brick: u32, voxel: vec3i) -> u32 {
    let entry = entry_around(brick, voxel);
    if entry == 0u {
        return mesh_bricks[brick].is_oriented * (0xffu << UNKNOWN_SHIFT);
    }
    return mesh_bricks[entry_brick(entry)].inside[row_of(voxel)];
}
