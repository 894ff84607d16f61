// Rasterizes the kernel's integral along segments. The importer defines `read_segment(index)`, and
// the entry point `scatter_segments`.

#import rasterizer/mark
#import rasterizer/scatter

struct Segment {
    // As `segment_bounds` gives them.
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

fn place_on(segment: Segment, along: f32) -> vec3f {
    return segment.start + along * segment.direction;
}

// Its box, and its highest density. Its kind says whether it fits the volume's limits.
fn segment_bounds(segment: Segment, volume: u32) -> Splat {
    let ends = mat2x3f(place_on(segment, segment.span.x), place_on(segment, segment.span.y));
    let centre = 0.5 * (ends[0] + ends[1]);
    let widest = max(segment.radii.x, segment.radii.y);
    let reach = 0.5 * (segment.span.y - segment.span.x) + widest;
    var bounds: Splat;
    bounds.kind = select(select(WIDE, OVERSIZED, reach > MAX_RADIUS), DISTANT, largest(abs(centre)) + reach > REACH);
    bounds.volume = volume;
    bounds.centre = centre;
    bounds.radius = widest;
    bounds.density = max(segment.densities.x, segment.densities.y);
    bounds.low = vec3i(floor(min(ends[0], ends[1]) - widest)) + 1;
    bounds.high = vec3i(ceil(max(ends[0], ends[1]) + widest)) - 1;
    return bounds;
}

@compute @workgroup_size(LANES)
fn survey_segments(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < point_count() {
        let segment = read_segment(index);
        survey_splat(segment.bounds, index);
        if segment.bounds.kind == WIDE {
            mark_nodes(segment.bounds, 0u);
            raise_maxima(segment.bounds, segment.points.y);
        }
    }
}

@compute @workgroup_size(LANES)
fn mark_segments(@builtin(global_invocation_id) id: vec3u) {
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
fn weigh_segments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if !share.exists {
        return;
    }
    let segment = read_segment(share.index);
    var cursor = new_cursor(segment.bounds.volume);
    let weight = full_weight(segment.bounds);
    let low = lowest_cell(segment.bounds);
    let size = highest_cell(segment.bounds) - low + 1u;
    let half_diagonal = sqrt(3.0) * f32(4 + smoothing_margin(segment.bounds.volume));
    for (var item = share.first; item < size.x * size.y * size.z; item += share.stride) {
        let cell = low + unflatten(item, size);
        let middle = vec3f(first_voxel(cell)) + 4.0;
        let along = clamp(dot(middle - segment.start, segment.direction), segment.span.x, segment.span.y);
        let gap = max(distance(middle, place_on(segment, along)) - half_diagonal, 0.0) / max(segment.radii.x, segment.radii.y);
        add_weight(&cursor, cell, weight, gap * gap, 1u);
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

fn scatter_segment(segment: Segment, share: WideShare) {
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
