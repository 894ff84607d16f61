// Draws each ball out along its velocity. A streak is the mean of the ball over its way, so it has
// the ball's mass, and at rest it is the ball.

#import rasterizer/segments

// In radii. Any shorter, the difference of two integrals would lose its digits.
const SHORTEST_STREAK = 0.01;
// The kernel's integral along a line through its centre, in radii.
const CHORD_MASS = 32.0 / 35.0;
const BALLS_PER_VOXEL = 4.0;

fn read_segment(index: u32) -> Segment {
    let ball = read_splat(index);
    let seconds = read_scalar(columns.stretch, index, columns.constant_stretch);
    let voxel = volumes[min(ball.volume, MAX_VOLUMES - 1u)].voxel;
    let way = clamp(finite_or_zero(read_velocity(index) * (seconds / voxel)), vec3f(-1e9), vec3f(1e9));

    var segment: Segment;
    segment.points = vec2u(index);
    segment.direction = direction_or(way, vec3f(0.0, 1.0, 0.0));
    // One that would be too long is shortened, so that its mass is not lost.
    segment.length = max(min(length(way), 1.99 * (MAX_RADIUS - ball.radius)), SHORTEST_STREAK * ball.radius);
    segment.start = ball.centre - 0.5 * segment.length * segment.direction;
    segment.span = vec2f(0.0, segment.length);
    segment.radii = vec2f(ball.radius);
    segment.densities = vec2f(ball.density * CHORD_MASS * ball.radius / segment.length);
    segment.bounds = segment_bounds(segment, ball.volume);
    segment.bounds.density = min(segment.bounds.density, ball.density);
    if ball.kind > WIDE {
        segment.bounds.kind = ball.kind;
    }
    return segment;
}

// The grid is too coarse for the integral of a small ball, so lanes add balls that each keep their mass.
fn scatter_row_of_balls(segment: Segment, share: WideShare) {
    let count = ceil(BALLS_PER_VOXEL * segment.length);
    var ball = read_splat(share.index);
    ball.density /= count;
    for (var item = share.first; item < u32(count); item += share.stride) {
        ball.centre = place_on(segment, segment.length * (f32(item) + 0.5) / count);
        ball.low = vec3i(floor(ball.centre - ball.radius)) + 1;
        ball.high = vec3i(ceil(ball.centre + ball.radius)) - 1;
        scatter_ball(ball, share.index);
    }
}

@compute @workgroup_size(LANES)
fn scatter_segments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if !share.exists {
        return;
    }
    let segment = read_segment(share.index);
    if segment.radii.x < NORMALISE_BELOW {
        scatter_row_of_balls(segment, share);
    } else {
        scatter_segment(segment, share);
    }
}
