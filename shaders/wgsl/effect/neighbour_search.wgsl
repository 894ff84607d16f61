// What `for q in points.NAME.near(...)` becomes. The generated part defines `neighbour_texel`, `neighbour_sizes`,
// `neighbour_scale` and `note_cut_short`. Their grid's number is a constant, so only that grid remains.
//
//     while sift_next_run() { while has_candidate() { if take_candidate() { ... } } }
//
// The two loops keep lanes together: all sift their runs, and then all visit what is left.

#import effect/neighbour_grid
#import effect/point

// For each neighbour that a search may find, it may pass this many rows and other points.
const VISITS_PER_NEIGHBOUR = 16u;

struct Search {
    centre: vec3f,
    radius: f32,
    per_metre: f32,
    // The first and the count of the instance's points, and the one of them that is asking.
    owned: vec2u,
    asker: u32,
    // The Y and Z of the first row of cells, of the last, and of the open one.
    low: vec2i,
    high: vec2i,
    row: vec2i,
    // What is left of the open row's sorted points. It may wrap.
    next: u32,
    end: u32,
    // A bit for each point from `sifted` on that is still to be taken.
    candidates: u32,
    sifted: u32,
    room: u32,
    visits: u32,
    // It stays set if the author's loop breaks.
    is_in_loop: bool,
    is_cut_short: bool,
    found: u32,
    // That one's position, which saves a load from far away.
    position: vec3f,
}

// Another order of `count` points. A grid that was built from more or fewer cannot give one.
fn point_by_cell(grid: u32, turn: u32, count: u32) -> u32 {
    return select(turn, neighbour_texel(grid, turn).w, turn < count && count == neighbour_sizes(grid).x);
}

// A newborn is not in the grid until its step is over.
fn own_place_in_grid() -> u32 {
    return select(p.header_.index, NO_POINT, is_mid_step && p.header_.is_newborn);
}

fn start_search(grid: u32, most: u32, owned: vec2u, asker: u32, centre: vec3f, radius: f32) -> Search {
    let per_metre = neighbour_scale(grid);
    let reach = min(radius, 1e15);
    let low = cell_at((centre - 1.0001 * reach) * per_metre).yz;
    let high = cell_at((centre + 1.0001 * reach) * per_metre).yz;
    let is_sound = owned.y > 0u && radius > 0.0 && is_finite(reach) && all(finite_components(centre));
    let row = select(high, low - vec2i(1, 0), is_sound);
    return Search(centre, reach, per_metre, owned, asker, low, high, row, 0u, 0u, 0u, 0u, most, VISITS_PER_NEIGHBOUR * (most + 16u), false, false, 0u, vec3f());
}

fn first_in_bucket(grid: u32, bucket: u32) -> u32 {
    return neighbour_texel(grid, neighbour_sizes(grid).x + bucket / 4u)[bucket % 4u];
}

// In cells. It covers rounding.
fn slack_at(place: vec3f) -> f32 {
    return 1e-3 + 1e-6 * largest(abs(place));
}

// Opens only the cells of the next row that the ball reaches.
fn open_row(grid: u32, search: ptr<function, Search>) {
    let row = select(search.row + vec2i(1, 0), vec2i(search.low.x, search.row.y + 1), search.row.x == search.high.x);
    let place = search.centre * search.per_metre;
    let slack = slack_at(place);
    let gap = max(abs(place.yz - vec2f(row) - 0.5) - 0.5 - slack, vec2f());
    let reach = min(search.radius * search.per_metre, 1e10) + slack;
    let half_width = sqrt(max(reach * reach - dot(gap, gap), 0.0));
    let ends = cell_at(place.x + vec3f(-half_width, half_width, 0.0)).xy;

    let points = neighbour_sizes(grid).x;
    let buckets = bucket_count(points, neighbour_sizes(grid).y);
    let first = bucket_of(vec3i(ends.x, row)) & (buckets - 1u);
    let past = first + min(bitcast<u32>(ends.y - ends.x) + 1u, buckets);
    search.row = row;
    search.next = first_in_bucket(grid, first);
    search.end = select(search.next, first_in_bucket(grid, past & (buckets - 1u)) + select(0u, points, past >= buckets), half_width > 0.0);
}

// A bit for each of the sorted points from `first`, a multiple of four, whose sketch is in reach.
fn sift(grid: u32, search: Search, first: u32, end: u32) -> u32 {
    let sizes = neighbour_sizes(grid);
    let sketches = sizes.x + bucket_count(sizes.x, sizes.y) / 4u + first / 4u;
    let place = search.centre * search.per_metre;
    let own = in_repeat(place);
    // A sketch is off by under one of its 256 steps to a cell, along each axis.
    let reach = min(search.radius * search.per_metre + slack_at(place) + 2.0 / 256.0, SKETCH_CELLS) * (4294967296.0 / SKETCH_CELLS);
    var bits = 0u;
    for (var texel = 0u; first + 4u * texel < end; texel++) {
        let four = neighbour_texel(grid, sketches + texel);
        let x = vec4f(bitcast<vec4i>(four - own.x));
        let y = vec4f(bitcast<vec4i>((four << vec4u(10u)) - own.y));
        let z = vec4f(bitcast<vec4i>((four << vec4u(20u)) - own.z));
        bits |= dot(vec4u(x * x + y * y + z * z <= vec4f(reach * reach)), vec4u(1u, 2u, 4u, 8u)) << (4u * texel);
    }
    return bits;
}

// Finds the candidates among the next 32 points at most. False when the search is over.
fn sift_next_run(grid: u32, search: ptr<function, Search>) -> bool {
    let is_row_done = search.next >= search.end;
    let is_over = search.is_in_loop || (is_row_done && all(search.row == search.high));
    if search.is_cut_short || (!is_over && search.visits == 0u) {
        note_cut_short(grid);
        return false;
    }
    if is_over {
        return false;
    }
    if is_row_done {
        search.visits--;
        open_row(grid, search);
    }
    let points = neighbour_sizes(grid).x;
    let wrapped = select(0u, points, search.next >= points);
    let first = search.next - wrapped;
    search.sifted = first & ~3u;
    let end = min(min(search.end - wrapped, points), min(search.sifted + 32u, first + search.visits));
    let wanted = (0xffffffffu >> (32u - max(end - first, 1u))) << (first & 3u);
    search.candidates = sift(grid, *search, search.sifted, end) & select(0u, wanted, end > first);
    search.next += end - first;
    search.visits -= end - first;
    return true;
}

fn has_candidate(search: ptr<function, Search>) -> bool {
    search.is_in_loop = search.candidates != 0u && !search.is_cut_short;
    return search.is_in_loop;
}

// Whether the next candidate is a neighbour. If so, it is `found`.
fn take_candidate(grid: u32, search: ptr<function, Search>) -> bool {
    let entry = neighbour_texel(grid, search.sifted + firstTrailingBit(search.candidates));
    search.candidates &= search.candidates - 1u;
    search.position = bitcast<vec3f>(entry.xyz);
    search.found = entry.w;
    let offset = search.position - search.centre;
    // Other rows and other instances may share the bucket.
    let is_own = all(cell_at(search.position * search.per_metre).yz == search.row) & (entry.w - search.owned.x < search.owned.y);
    let is_near = is_own & (entry.w != search.asker) & (dot(offset, offset) < search.radius * search.radius);
    search.is_cut_short = is_near && search.room == 0u;
    search.room -= u32(is_near);
    return is_near && !search.is_cut_short;
}
