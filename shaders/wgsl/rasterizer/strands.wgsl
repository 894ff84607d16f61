// Rasterizes the segments between points instead of the points.
//
// A segment adds the kernel's integral along itself. So the sum over a strand does not depend on
// how it is cut up, and its joints do not bulge as those of summed capsules would.

#import rasterizer/segments

const NO_STRAND = 0xffffffffu;
// Set in the strand column at both ends of a strand that is a loop.
const CLOSED = 0x80000000u;
// The next point of a strand lies at most this many places on.
const MOST_BETWEEN = 256u;
// A link is the index of the next point, or the point's own, and this bit if none comes before.
const STARTS_STRAND = 0x80000000u;
// A strand runs on past its tips by this many radii, where a cross-section has half its density.
const TIP = 0.424;

// The strand's number, with CLOSED set whether it is or not, and its volume.
fn strand_of(index: u32) -> vec2u {
    return vec2u(read_word(columns.strand, index, 0u) | CLOSED, read_volume(index));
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

// Leaps back, twice as far after each hit, so that a long strand takes few tries.
fn first_of_strand(index: u32) -> u32 {
    let strand = strand_of(index);
    var first = index;
    var leap = 0u;
    for (var tries = 0u; tries < 200u; tries++) {
        if leap == 0u {
            leap = steps_to_neighbour(first, -1, first);
        }
        if leap == 0u {
            break;
        }
        let is_hit = leap <= first && all(strand_of(first - min(leap, first)) == strand);
        first -= select(0u, leap, is_hit);
        leap = select(leap / 2u, 2u * leap, is_hit);
    }
    return first;
}

// The links lie behind the list of wide points.
fn link_address(index: u32) -> u32 {
    return columns.capacity + index;
}

@compute @workgroup_size(LANES)
fn link_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= point_count() {
        return;
    }
    let word = read_word(columns.strand, index, 0u);
    let room = point_count() - 1u - index;
    let back = steps_to_neighbour(index, -1, index);
    let on = steps_to_neighbour(index, 1, room);
    let is_closed = word >= CLOSED && back + on > 0u;
    var next = index + on;
    if is_closed && on == 0u {
        next = first_of_strand(index);
    }
    wide_points.indices[link_address(index)] = next | select(0u, STARTS_STRAND, back == 0u && !is_closed);

    let ran_out = room > MOST_BETWEEN && strand_of(index + min(room, MOST_BETWEEN + 1u)).y == strand_of(index).y;
    if ran_out && back + on == 0u && strand_of(index).x != NO_STRAND {
        atomicAdd(&counts.lone_points, 1u);
    }
}

// A widened strand keeps its mass for each metre, so it thins with its area.
fn line_density(splat: Splat, index: u32) -> f32 {
    let shrink = read_radius(index) / volumes[splat.volume].voxel / splat.radius;
    return read_density(index) * shrink * shrink * f32((volumes[splat.volume].channels & IS_HIDDEN) == 0u);
}

// From a point to the next of its strand.
fn read_segment(index: u32) -> Segment {
    let link = wide_points.indices[link_address(index)];
    let next = link & ~STARTS_STRAND;
    let is_tip = vec2<bool>(link >= STARTS_STRAND, (wide_points.indices[link_address(next)] & ~STARTS_STRAND) == next);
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

    var bounds = segment_bounds(segment, first.volume);
    let is_empty = segment.span.x == segment.span.y || (next == index && !is_tip.x) || bounds.density < MIN_DENSITY;
    // An unusable point is counted once, by its own segment.
    if first.kind > NOTHING {
        bounds.kind = first.kind;
    } else if last.kind > NOTHING || is_empty || strand_of(index).x == NO_STRAND {
        bounds.kind = NOTHING;
    }
    segment.bounds = bounds;
    return segment;
}

@compute @workgroup_size(LANES)
fn scatter_segments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if share.exists {
        scatter_segment(read_segment(share.index), share);
    }
}
