// Rasterizes the segments between points instead of the points.
//
// A segment adds the kernel's integral along itself. So the sum over a strand does not depend on
// how it is cut up, and its joints do not bulge as those of summed capsules would.

#import rasterizer/mark
#import rasterizer/scatter

const NO_STRAND = 0xffffffffu;
// The next point of a strand lies at most this many places on.
const MOST_BETWEEN = 256u;
// A link is the distance to the next point, or zero, and this bit if none comes before.
const STARTS_STRAND = 0x80000000u;
// A strand runs on past its tips by this many radii, where a cross-section has half its density.
const TIP = 0.424;
const BRICK_HALF_DIAGONAL = 6.93;

struct Segment {
    // The ball and the box around it, and its highest density.
    bounds: Splat,
    points: vec2u,
    // In grid space.
    start: vec3f,
    direction: vec3f,
    length: f32,
    // The stretch of its line that is drawn, from `start`.
    span: vec2f,
    radii: vec2f,
    densities: vec2f,
}

fn strand_of(index: u32) -> vec2u {
    return vec2u(read_word(columns.strand, index, 0u), read_word(columns.volume, index, columns.constant_volume));
}

// How far off, going one way, the nearest point of the same strand is. Zero if there is none.
fn steps_to_neighbour(index: u32, way: i32, room: u32) -> u32 {
    let strand = strand_of(index);
    for (var steps = 1u; steps <= min(room, MOST_BETWEEN) && strand.x != NO_STRAND; steps++) {
        if all(strand_of(u32(i32(index) + way * i32(steps))) == strand) {
            return steps;
        }
    }
    return 0u;
}

// The links lie behind the list of wide points.
fn link_address(index: u32) -> u32 {
    return columns.capacity + index;
}

@compute @workgroup_size(LANES)
fn link_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < point_count() {
        let is_first = steps_to_neighbour(index, -1, index) == 0u;
        wide_points.indices[link_address(index)] = steps_to_neighbour(index, 1, point_count() - 1u - index) | select(0u, STARTS_STRAND, is_first);
    }
}

// A widened strand keeps its mass for each metre, so it thins with its area.
fn line_density(splat: Splat, index: u32) -> f32 {
    let shrink = read_scalar(columns.radius, index, columns.constant_radius) / volumes[splat.volume].voxel / splat.radius;
    return read_scalar(columns.density, index, columns.constant_density) * shrink * shrink;
}

// From a point to the next of its strand.
fn read_segment(index: u32) -> Segment {
    let link = wide_points.indices[link_address(index)];
    let next = index + (link & ~STARTS_STRAND);
    let is_tip = vec2<bool>(link >= STARTS_STRAND, (wide_points.indices[link_address(next)] & ~STARTS_STRAND) == 0u);
    let first = read_splat(index);
    let last = read_splat(next);

    var segment: Segment;
    segment.points = vec2u(index, next);
    segment.start = first.centre;
    segment.direction = direction_or(last.centre - first.centre, vec3f(0.0, 1.0, 0.0));
    segment.length = distance(first.centre, last.centre);
    segment.radii = vec2f(first.radius, last.radius);
    segment.span = vec2f(0.0, segment.length) + select(vec2f(), vec2f(-TIP, TIP) * segment.radii, is_tip);
    segment.densities = vec2f(line_density(first, index), line_density(last, next));

    let ends = mat2x3f(place_on(segment, segment.span.x), place_on(segment, segment.span.y));
    let widest = max(first.radius, last.radius);
    var bounds = first;
    bounds.centre = 0.5 * (ends[0] + ends[1]);
    bounds.radius = 0.5 * (segment.span.y - segment.span.x) + widest;
    bounds.density = max(segment.densities.x, segment.densities.y);
    bounds.low = vec3i(floor(min(ends[0], ends[1]) - widest)) + 1;
    bounds.high = vec3i(ceil(max(ends[0], ends[1]) + widest)) - 1;
    // An unusable point is counted once, by its own segment.
    if first.kind <= NOTHING {
        let is_empty = segment.span.x == segment.span.y || (next == index && !is_tip.x) || bounds.density < MIN_DENSITY;
        if last.kind > NOTHING || is_empty || strand_of(index).x == NO_STRAND {
            bounds.kind = NOTHING;
        } else if largest(abs(bounds.centre)) + bounds.radius > REACH {
            bounds.kind = DISTANT;
        } else {
            bounds.kind = select(WIDE, OVERSIZED, bounds.radius > MAX_RADIUS);
        }
    }
    segment.bounds = bounds;
    return segment;
}

fn place_on(segment: Segment, along: f32) -> vec3f {
    return segment.start + along * segment.direction;
}

@compute @workgroup_size(LANES)
fn survey_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < point_count() {
        let segment = read_segment(index);
        survey_splat(segment.bounds, index);
        if segment.bounds.kind == WIDE {
            raise_maxima(segment.bounds, segment.points.y);
        }
    }
}

@compute @workgroup_size(LANES)
fn mark_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < point_count() {
        let bounds = read_segment(index).bounds;
        if bounds.kind == WIDE {
            mark_nodes(bounds, counts.level);
        }
    }
}

// Weighs each brick as if a ball lay where the segment comes nearest to it.
@compute @workgroup_size(LANES)
fn weigh_strands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if !share.exists {
        return;
    }
    let segment = read_segment(share.index);
    var cursor = new_cursor(segment.bounds.volume);
    let weight = full_weight(segment.bounds);
    let low = lowest_cell(segment.bounds);
    let size = cell_of_voxel(segment.bounds.high) - low + 1u;
    for (var item = share.first; item < size.x * size.y * size.z; item += share.stride) {
        let cell = low + unflatten(item, size);
        let middle = vec3f(first_voxel(cell)) + 4.0;
        let along = clamp(dot(middle - segment.start, segment.direction), segment.span.x, segment.span.y);
        let gap = max(distance(middle, place_on(segment, along)) - BRICK_HALF_DIAGONAL, 0.0) / max(segment.radii.x, segment.radii.y);
        add_weight(&cursor, cell, weight, gap * gap);
    }
}

// The heights that a column of voxels can have within reach of the segment.
fn heights_at(segment: Segment, xy: vec2f) -> vec2f {
    let reach = max(segment.radii.x, segment.radii.y);
    let flat = segment.direction.xy;
    let square = dot(flat, flat);
    var span = segment.span;
    let nearest = dot(xy - segment.start.xy, flat) / max(square, 1e-12);
    if square > 1e-6 {
        span = clamp(nearest + vec2f(-reach, reach) * inverseSqrt(square), span.xx, span.yy);
    }
    let gap = distance(xy, place_on(segment, clamp(nearest, span.x, span.y)).xy);
    let heights = segment.start.z + span * segment.direction.z;
    let half = sqrt(max(reach * reach - gap * gap, 0.0));
    return select(vec2f(), vec2f(min(heights.x, heights.y) - half, max(heights.x, heights.y) + half), half > 0.0);
}

// The kernel's integral along a line, between two places that are given in radii from the nearest.
// `falloff` is 1 - d²/r² there. A whole line through the centre gives 1.
fn line_weight(falloff: f32, span: vec2f) -> f32 {
    let half_chord = sqrt(falloff);
    let u = clamp(span / max(half_chord, 1e-6), vec2f(-1.0), vec2f(1.0));
    let squares = u * u;
    let integrals = u * (1.0 + squares * (squares * (0.6 - squares / 7.0) - 1.0));
    return 35.0 / 32.0 * falloff * falloff * falloff * half_chord * (integrals.y - integrals.x);
}

@compute @workgroup_size(LANES)
fn scatter_strands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if !share.exists {
        return;
    }
    let segment = read_segment(share.index);
    let bounds = segment.bounds;
    var load = read_load(bounds, segment.points.x);
    let vectors = mat2x3f(load.vector, read_load(bounds, segment.points.y).vector);
    var cursor = new_cursor(bounds.volume);
    let size = vec3u(bounds.high - bounds.low + 1);
    for (var column = share.first; column < size.x * size.y; column += share.stride) {
        let xy = bounds.low.xy + vec2i(unflatten(column, size).xy);
        let heights = heights_at(segment, vec2f(xy));
        for (var z = i32(floor(heights.x)) + 1; f32(z) < heights.y; z++) {
            let voxel = vec3i(xy, z);
            let along = dot(vec3f(voxel) - segment.start, segment.direction);
            let blend = saturate(along / max(segment.length, 1e-6));
            let radius = mix(segment.radii.x, segment.radii.y, blend);
            let across = (vec3f(voxel) - place_on(segment, along)) / radius;
            let weight = line_weight(max(1.0 - dot(across, across), 0.0), (segment.span - along) / radius);
            load.density = mix(segment.densities.x, segment.densities.y, blend);
            load.vector = mix(vectors[0], vectors[1], blend);
            deposit(load, find_brick(&cursor, cell_of_voxel(voxel)), voxel, weight);
        }
    }
}
