// Draws triangles into the tiles: the distance to them, and for a solid where they cross each column of voxels.

#import voxelizer/shares

var<storage, read_write> mesh_tiles: array<atomic<u32>>;

// The brick that was looked for last.
var<private> cursor: GridCursor;
var<private> last_cell: vec3u;
var<private> last_tile: u32;

// Where a voxel's words lie, or zero.
fn find_voxel(mesh: u32, at: vec3i) -> u32 {
    if any(cell_of_voxel(at) != last_cell) {
        last_cell = cell_of_voxel(at);
        var moved = cursor;
        let found = grid_brick(new_index, &moved, last_cell);
        cursor = moved;
        last_tile = select(0u, atomicLoad(&mesh_tiles[tile_slot(max(found, 1u) - 1u, mesh)]), found != 0u);
    }
    return select(0u, voxel_in_tile(last_tile, at), last_tile != 0u);
}

// Rolls the axes so that z is the given one.
fn seen_along(axis: u32, vector: vec3f) -> vec3f {
    return select(select(vector, vector.zxy, axis == 1u), vector.yzx, axis == 0u);
}

fn unrolled(axis: u32, at: vec3i) -> vec3i {
    return select(select(at, at.yzx, axis == 1u), at.zxy, axis == 0u);
}

// A triangle seen along an axis, in a space where voxels' centres are whole, and the columns around it.
struct Projection {
    corners: mat3x3f,
    first: vec3i,
    last: vec3i,
    columns: vec2u,
}

fn project(placed: PlacedShare, axis: u32, margin: f32) -> Projection {
    let corners = mat3x3f(seen_along(axis, placed.corners[0] - 0.5), seen_along(axis, placed.corners[1] - 0.5), seen_along(axis, placed.corners[2] - 0.5));
    let first = vec3i(ceil(seen_along(axis, placed.low - 0.5) - margin));
    let last = vec3i(floor(seen_along(axis, placed.high - 0.5) + margin));
    return Projection(corners, first, last, vec2u(last.xy - first.xy + 1));
}

fn column_of(seen: Projection, item: u32) -> vec2i {
    return seen.first.xy + vec2i(vec2u(item % seen.columns.x, item / seen.columns.x));
}

// Twice the area between an edge and a column, and which side that is on. Both triangles at an edge
// compute the same bits, and a tie goes to one of them.
fn edge_area(start: vec3f, end: vec3f, column: vec2f) -> vec2f {
    let is_forward = start.x < end.x || (start.x == end.x && start.y < end.y);
    let a = select(end.xy, start.xy, is_forward) - column;
    let b = select(start.xy, end.xy, is_forward) - column;
    return select(-1.0, 1.0, is_forward) * vec2f(a.x * b.y - a.y * b.x, select(-1.0, 1.0, a.x * b.y >= a.y * b.x));
}

// Of the edges opposite each corner: the areas, and the sides.
fn edge_areas(corners: mat3x3f, column: vec2i) -> mat2x3f {
    let at = vec2f(column);
    return transpose(mat3x2f(edge_area(corners[1], corners[2], at), edge_area(corners[2], corners[0], at), edge_area(corners[0], corners[1], at)));
}

@compute @workgroup_size(LANES)
fn draw_triangles(@builtin(global_invocation_id) id: vec3u) {
    let placed = place_share(invocation_index(id));
    if !placed.exists || is_overgrown(placed) {
        return;
    }
    cursor = grid_cursor(placed.copy);
    let shape = mesh_shapes[placed.share.mesh];
    if shape.reach > 0.0 {
        draw_distance(placed, shape.reach);
    }
    for (var axis = 0u; axis < 3u * shape.is_solid; axis++) {
        draw_crossings(placed, axis);
    }
}

fn draw_crossings(placed: PlacedShare, axis: u32) {
    let seen = project(placed, axis, 0.0);
    let depths = transpose(seen.corners)[2];
    for (var item = placed.share.member; item < seen.columns.x * seen.columns.y; item += placed.share.team) {
        let column = column_of(seen, item);
        let edges = edge_areas(seen.corners, column);
        let area = dot(abs(edges[0]), vec3f(1.0));
        if any(edges[1] != edges[1].yzx) || area == 0.0 {
            continue;
        }
        let depth = depths.x + dot(abs(edges[0]), depths - depths.x) / area + 0.5;
        let beyond = i32(round(WHOLE * fract(depth)));
        let at = unrolled(axis, vec3i(column, i32(floor(depth))));
        let unit = i32(edges[1].x) << (10u * axis);
        add_crossing(find_voxel(placed.share.mesh, at), unit * (i32(WHOLE) - beyond));
        add_crossing(find_voxel(placed.share.mesh, at + along_axis(axis)), unit * beyond);
    }
}

fn add_crossing(address: u32, amount: i32) {
    if address != 0u {
        atomicAdd(&mesh_tiles[address + 1u], bitcast<u32>(amount));
    }
}

// Walks the columns that face the triangle most squarely, and in each the voxels near its plane.
fn draw_distance(placed: PlacedShare, reach: f32) {
    let facing = direction_or(cross(placed.corners[1] - placed.corners[0], placed.corners[2] - placed.corners[0]), vec3f());
    let axis = select(select(2u, 1u, abs(facing.y) == largest(abs(facing))), 0u, abs(facing.x) == largest(abs(facing)));
    let normal = seen_along(axis, facing);
    if normal.z == 0.0 {
        return;
    }
    let seen = project(placed, axis, reach);
    let corners = seen.corners;
    let lengths = vec3f(distance(corners[1].xy, corners[2].xy), distance(corners[2].xy, corners[0].xy), distance(corners[0].xy, corners[1].xy));
    for (var item = placed.share.member; item < seen.columns.x * seen.columns.y; item += placed.share.team) {
        let column = column_of(seen, item);
        if any(sign(normal.z) * edge_areas(corners, column)[0] < -reach * lengths - 1e-3) {
            continue;
        }
        let depth = corners[0].z + dot(corners[0].xy - vec2f(column), normal.xy) / normal.z;
        let last = min(i32(floor(depth + reach / abs(normal.z))), seen.last.z);
        for (var z = max(i32(ceil(depth - reach / abs(normal.z))), seen.first.z); z <= last; z++) {
            let away = sqrt(nearest_on_triangle(corners, vec3f(vec3i(column, z))).z);
            let address = find_voxel(placed.share.mesh, unrolled(axis, vec3i(column, z)));
            if away < reach && address != 0u {
                atomicMin(&mesh_tiles[address], (u32(round(WHOLE * away)) << TRIANGLE_BITS) | placed.share.triangle);
            }
        }
    }
}
