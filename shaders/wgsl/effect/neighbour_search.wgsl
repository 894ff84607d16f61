// What `for q in points.NAME.near(...)` becomes. The generated part defines `neighbour_texel`, `neighbour_sizes`
// and `note_cut_short`. Their grid's number is a constant, so only that grid remains.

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
    room: u32,
    visits: u32,
    found: u32,
    // That one's position, which saves a load from far away.
    position: vec3f,
}

// A newborn is not in the grid until its step is over.
fn own_place_in_grid() -> u32 {
    return select(p.header_.index, NO_POINT, is_mid_step && p.header_.is_newborn);
}

fn start_search(grid: u32, most: u32, owned: vec2u, asker: u32, centre: vec3f, radius: f32) -> Search {
    let per_metre = bitcast<f32>(neighbour_texel(grid, instance_index).x);
    let reach = min(radius, 1e15);
    let low = cell_at((centre - 1.0001 * reach) * per_metre).yz;
    let high = cell_at((centre + 1.0001 * reach) * per_metre).yz;
    let is_sound = owned.y > 0u && radius > 0.0 && is_finite(reach) && all(finite_components(centre));
    let row = select(high, low - vec2i(1, 0), is_sound);
    return Search(centre, reach, per_metre, owned, asker, low, high, row, 0u, 0u, most, VISITS_PER_NEIGHBOUR * (most + 16u), 0u, vec3f());
}

fn first_in_bucket(grid: u32, bucket: u32) -> u32 {
    return neighbour_texel(grid, effect_clock.instance_room + neighbour_sizes(grid).x + bucket / 4u)[bucket % 4u];
}

// Opens only the cells of the next row that the ball reaches.
fn open_row(grid: u32, search: ptr<function, Search>) {
    let row = select(search.row + vec2i(1, 0), vec2i(search.low.x, search.row.y + 1), search.row.x == search.high.x);
    let place = search.centre * search.per_metre;
    let slack = 1e-3 + 1e-6 * largest(abs(place));
    let gap = max(abs(place.yz - vec2f(row) - 0.5) - 0.5 - slack, vec2f());
    let reach = min(search.radius * search.per_metre, 1e10) + slack;
    let half_width = sqrt(max(reach * reach - dot(gap, gap), 0.0));
    let ends = cell_at(place.x + vec3f(-half_width, half_width, 0.0)).xy;

    let points = neighbour_sizes(grid).x;
    let buckets = bucket_count(points, neighbour_sizes(grid).y);
    let first = bucket_of(vec3i(ends.x, row)) % buckets;
    let past = first + min(bitcast<u32>(ends.y - ends.x) + 1u, buckets);
    search.row = row;
    search.next = first_in_bucket(grid, first);
    search.end = select(search.next, first_in_bucket(grid, past % buckets) + points * (past / buckets), half_width > 0.0);
}

// Moves `found` on to the next neighbour, if there is one.
fn advance_search(grid: u32, search: ptr<function, Search>) -> bool {
    let points = neighbour_sizes(grid).x;
    loop {
        var is_found = false;
        while !is_found && search.next < search.end && search.visits > 0u {
            let entry = neighbour_texel(grid, effect_clock.instance_room + search.next - select(0u, points, search.next >= points));
            let position = bitcast<vec3f>(entry.xyz);
            let offset = position - search.centre;
            // Other rows and other instances may share the bucket.
            let is_own = all(cell_at(position * search.per_metre).yz == search.row) & (entry.w - search.owned.x < search.owned.y);
            is_found = is_own & (entry.w != search.asker) & (dot(offset, offset) < search.radius * search.radius);
            search.found = entry.w;
            search.position = position;
            search.next++;
            search.visits--;
        }
        if is_found && search.room > 0u {
            search.room--;
            return true;
        }
        if !is_found && search.next >= search.end && all(search.row == search.high) {
            return false;
        }
        if is_found || search.visits == 0u {
            break;
        }
        search.visits--;
        open_row(grid, search);
    }
    note_cut_short(grid);
    return false;
}
