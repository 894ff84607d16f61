// Finds the surface's edges and triangles: classify, count, scan the counts, then connect. A
// workgroup takes a brick, and a lane one of its rows.

#import core/scan
#import mesher/bricks
#import rasterizer/pool

// The triangles for one set of inside corners. Each has three bytes that name an edge: the corner
// at its low end, and from bit 3 its axis. The fourth byte counts the triangles after it.
struct CubeCase {
    count: u32,
    triangles: array<u32, 5>,
}

var<storage> cube_cases: array<CubeCase, 256>;
var<storage> iso_levels: array<f32, MAX_VOLUMES>;
var<storage, read_write> mesh_indices: array<u32>;
var<storage, read_write> vertex_groups: Groups;

var<workgroup> entries_around: array<u32, 27>;

@compute @workgroup_size(LANES)
fn classify_voxels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    let exists = number < counts.bricks;
    let brick = bricks[select(0u, number, exists)];
    let level = iso_levels[brick.volume];
    let has_surface = exists && is_finite(level) && level > 0.0;
    if has_surface && lane < 27u {
        var cursor = new_cursor(brick.volume);
        let entry = find_brick(&cursor, brick.cell + unflatten(lane, vec3u(3u)) - 1u);
        entries_around[lane] = entry;
        mesh_bricks[number].around[lane] = entry;
    }
    workgroupBarrier();
    if exists && lane == 0u {
        describe_brick(number, select(0.0, level, has_surface));
    }
    if has_surface {
        let row = vec2u(lane & 7u, lane >> 3u);
        var inside = 0u;
        for (var x = 0u; x < 8u; x++) {
            inside |= u32(density_at(entries_around[OWN_BRICK], vec3i(vec3u(x, row))) > level) << x;
        }
        // Where the budget dropped a brick that owns one of a voxel's cubes, the voxel counts as
        // outside. That keeps the surface closed.
        let below = min(row, vec2u(1u));
        mesh_bricks[number].inside[lane] = inside & select(0u, 0xfeu | u32(are_kept(0u, below)), are_kept(1u, below));
    }
}

// The bricks of one layer along x, from `low` up to the middle.
fn are_kept(x: u32, low: vec2u) -> bool {
    let at = x + 3u * vec4u(low.x, 1u, low.x, 1u) + 9u * vec4u(low.y, low.y, 1u, 1u);
    return all(vec4u(entries_around[at.x], entries_around[at.y], entries_around[at.z], entries_around[at.w]) != vec4u());
}

fn describe_brick(number: u32, level: f32) {
    let volume = bricks[number].volume;
    let units = vec2f(max_color(volume), bitcast<f32>(atomicLoad(&surveys[volume].max_speed)));
    let channels = volumes[volume].channels;
    let has_channel = (vec2u(channels) & vec2u(HAS_COLOR, HAS_VELOCITY | IS_ORIENTED)) == vec2u(HAS_COLOR, HAS_VELOCITY);
    mesh_bricks[number].is_oriented = u32(level > 0.0 && (channels & IS_ORIENTED) != 0u);
    mesh_bricks[number].cell = bricks[number].cell;
    mesh_bricks[number].volume = volume;
    mesh_bricks[number].level = level;
    mesh_bricks[number].voxel = volumes[volume].voxel;
    mesh_bricks[number].vector_units = select(vec2f(-1.0), units, has_channel);
}

fn nine_voxels(brick: u32, start: vec3i) -> u32 {
    return inside_bits(brick, start) | ((inside_bits(brick, start + vec3i(8, 0, 0)) & (1u | (1u << UNKNOWN_SHIFT))) << 8u);
}

fn row_start(row: u32) -> vec3i {
    return vec3i(vec3u(0u, row & 7u, row >> 3u));
}

// The four lines of voxels at the corners of a row's cubes.
fn corner_lines(brick: u32, row: u32) -> vec4u {
    let start = row_start(row);
    return vec4u(
        nine_voxels(brick, start),
        nine_voxels(brick, start + vec3i(0, 1, 0)),
        nine_voxels(brick, start + vec3i(0, 0, 1)),
        nine_voxels(brick, start + vec3i(0, 1, 1)),
    );
}

// A bit for each cube with corners on both sides, and none unknown.
fn crossed_cubes(lines: vec4u) -> u32 {
    let some = lines.x | lines.y | lines.z | lines.w;
    let every = lines.x & lines.y & lines.z & lines.w;
    let in_cube = some | (some >> 1u);
    return in_cube & ~(every & (every >> 1u)) & ~(in_cube >> UNKNOWN_SHIFT) & 0xffu;
}

fn case_of(lines: vec4u, x: u32) -> u32 {
    return dot((lines >> vec4u(x)) & vec4u(3u), vec4u(1u, 4u, 16u, 64u));
}

fn is_marched(number: u32) -> bool {
    return number < counts.bricks && mesh_bricks[number].level > 0.0;
}

@compute @workgroup_size(LANES)
fn count_crossings(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    var edges = 0u;
    var triangles = 0u;
    if is_marched(number) {
        let lines = corner_lines(number, lane);
        let ends = vec3u(lines.x >> 1u, lines.yz);
        let unknown = (lines.xxx | ends) >> vec3u(UNKNOWN_SHIFT);
        edges = dot((lines.xxx ^ ends) & ~unknown & vec3u(0xffu), vec3u(1u, 0x100u, 0x10000u));
        for (var cubes = crossed_cubes(lines); cubes != 0u; cubes &= cubes - 1u) {
            triangles += cube_cases[case_of(lines, firstTrailingBit(cubes))].count;
        }
    }
    let scan = scan_workgroup(countOneBits(edges) | (triangles << 16u), lane);
    if number < counts.bricks {
        mesh_bricks[number].edges[lane] = edges;
        mesh_bricks[number].before[lane] = scan.before;
        if lane == 0u {
            mesh_bricks[number].vertices = scan.total & 0xffffu;
            mesh_bricks[number].triangles = scan.total >> 16u;
        }
    }
}

// One workgroup turns the bricks' counts into ranges.
@compute @workgroup_size(LANES)
fn reserve_mesh(@builtin(local_invocation_index) lane: u32) {
    let share = divide_up(counts.bricks, LANES);
    let end = min((lane + 1u) * share, counts.bricks);
    var wanted = vec2u();
    for (var number = lane * share; number < end; number++) {
        wanted += vec2u(mesh_bricks[number].vertices, mesh_bricks[number].triangles);
    }
    let vertices = scan_workgroup(wanted.x, lane);
    workgroupBarrier();
    let triangles = scan_workgroup(wanted.y, lane);

    var next = vec2u(vertices.before, triangles.before);
    for (var number = lane * share; number < end; number++) {
        let own = vec2u(mesh_bricks[number].vertices, mesh_bricks[number].triangles);
        mesh_bricks[number].vertices = next.x;
        mesh_bricks[number].triangles = next.y;
        next += own;
    }
    if lane == 0u {
        mesh_counts.index_count = 3u * min(triangles.total, mesh_counts.index_count / 3u);
        mesh_counts.vertices = min(vertices.total, arrayLength(&mesh_vertices));
        mesh_counts.triangles_wanted = triangles.total;
        mesh_counts.vertices_wanted = vertices.total;
        vertex_groups = groups_covering(mesh_counts.vertices);
    }
}

fn first_vertex_of(brick: u32, row: u32) -> u32 {
    return mesh_bricks[brick].vertices + (mesh_bricks[brick].before[row] & 0xffffu);
}

// The vertices of the four rows at the corners of a row's cubes.
struct CornerRows {
    edges: vec4u,
    first: vec4u,
}

fn vertices_of_row(brick: u32, voxel: vec3i, is_wanted: bool) -> vec2u {
    if !is_wanted {
        return vec2u();
    }
    // A row with no brick has no vertices, so whatever is read for it goes unused.
    let owner = entry_brick(max(entry_around(brick, voxel), 1u));
    return vec2u(mesh_bricks[owner].edges[row_of(voxel)], first_vertex_of(owner, row_of(voxel)));
}

fn corner_rows(brick: u32, start: vec3i, wanted: vec4<bool>) -> CornerRows {
    let a = vertices_of_row(brick, start, wanted.x);
    let b = vertices_of_row(brick, start + vec3i(0, 1, 0), wanted.y);
    let c = vertices_of_row(brick, start + vec3i(0, 0, 1), wanted.z);
    let d = vertices_of_row(brick, start + vec3i(0, 1, 1), wanted.w);
    return CornerRows(vec4u(a.x, b.x, c.x, d.x), vec4u(a.y, b.y, c.y, d.y));
}

// The number of the vertex on one edge of cube `x`. The last cube's far edges are in the next bricks.
fn vertex_on(own: CornerRows, next: CornerRows, x: u32, edge: u32) -> u32 {
    let along = x + (edge & 1u);
    let is_row = vec4u(vec4u((edge >> 1u) & 3u) == vec4u(0u, 1u, 2u, 3u));
    let earlier = (1u << ((edge & 24u) | (along & 7u))) - 1u;
    return dot(select(own.first, next.first, along == 8u), is_row) + countOneBits(dot(select(own.edges, next.edges, along == 8u), is_row) & earlier);
}

// Tells each vertex its edge, and writes the triangles.
@compute @workgroup_size(LANES)
fn connect_vertices(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if !is_marched(number) {
        return;
    }
    var vertex = first_vertex_of(number, lane);
    for (var edges = mesh_bricks[number].edges[lane]; edges != 0u && vertex < mesh_counts.vertices; edges &= edges - 1u) {
        mesh_vertices[vertex].edge = edge_address(number, lane, firstTrailingBit(edges));
        vertex++;
    }

    let lines = corner_lines(number, lane);
    var next = mesh_bricks[number].triangles + (mesh_bricks[number].before[lane] >> 16u);
    let budget = mesh_counts.index_count / 3u;
    var cubes = crossed_cubes(lines);
    let own = corner_rows(number, row_start(lane), vec4(cubes != 0u));
    let beyond = corner_rows(number, row_start(lane) + vec3i(8, 0, 0), vec4(vec3(cubes >= 128u), false));
    // One loop over all the row's triangles keeps lanes busier than one for each cube.
    for (var in_cube = 0u; cubes != 0u && next < budget; next++) {
        let x = firstTrailingBit(cubes);
        let edges = cube_cases[case_of(lines, x)].triangles[in_cube];
        write_triangle(next, vec3u(vertex_on(own, beyond, x, edges), vertex_on(own, beyond, x, edges >> 8u), vertex_on(own, beyond, x, edges >> 16u)));
        let is_last = edges >> 24u == 0u;
        in_cube = select(in_cube + 1u, 0u, is_last);
        cubes &= cubes - u32(is_last);
    }
}

fn write_triangle(number: u32, wanted: vec3u) {
    var corners = wanted;
    if any(wanted >= vec3u(mesh_counts.vertices)) {
        corners = vec3u();
        atomicAdd(&mesh_counts.triangles_voided, 1u);
    }
    mesh_indices[3u * number] = corners.x;
    mesh_indices[3u * number + 1u] = corners.y;
    mesh_indices[3u * number + 2u] = corners.z;
}
