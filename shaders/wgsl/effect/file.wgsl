// What a system's file has beyond one value for each point: frames and arrays.
//
// The index of a sequence has a texel for each track (its first sample, its first frame and its count
// of frames), and then one for each frame (its time, its first point and its count of points). Lists
// of single words follow.

#import core/float
#import effect/store

struct FileArray {
    first: u32,
    count: u32,
}

// Two of a point's samples, and a moment between them.
struct FileMoment {
    before: u32,
    after: u32,
    fraction: f32,
    is_absent: bool,
}

// Zero past either end.
fn array_word(index: texture_2d_array<u32>, list: FileArray, item: i32, width: u32, word: u32) -> u32 {
    let is_inside = u32(item) < list.count;
    return select(0u, file_word(index, list.first + select(0u, u32(item), is_inside) * width + word), is_inside);
}

// `frames` is the first frame's texel and their count.
fn time_of_frame(index: texture_2d_array<u32>, frames: vec2u, frame: u32) -> f32 {
    return bitcast<f32>(load_words(index, frames.x + min(frame, frames.y - 1u), 0u).x);
}

// With a fraction.
fn frame_at_time(index: texture_2d_array<u32>, frames: vec2u, seconds: f32, is_looping: bool) -> f32 {
    let duration = max(time_of_frame(index, frames, frames.y), 1e-20);
    // Keeps rounding from putting off a frame that is due on the step.
    let slack = 4e-7 * abs(seconds) + 1e-7;
    let laps = f32(is_looping) * floor((seconds + slack) / duration);
    let moment = clamp(select(0.0, seconds - laps * duration, is_finite(seconds)), 0.0, duration);
    // The first two guesses settle it where frames are evenly spaced.
    var bounds = vec2u(0u, frames.y);
    var guess = u32((moment + slack) / duration * f32(frames.y - 1u));
    for (var tries = 0u; bounds.x + 1u < bounds.y; tries++) {
        guess = clamp(guess, bounds.x + 1u, bounds.y - 1u);
        bounds = select(vec2u(bounds.x, guess), vec2u(guess, bounds.y), time_of_frame(index, frames, guess) <= moment + slack);
        guess = select((bounds.x + bounds.y) / 2u, guess + 1u, tries == 0u);
    }
    let start = time_of_frame(index, frames, bounds.x);
    let fraction = (moment - start) / max(time_of_frame(index, frames, bounds.y) - start, 1e-20);
    let last_before_next = bitcast<f32>(bitcast<u32>(f32(bounds.y)) - 1u);
    return min(f32(bounds.x) + max(fraction, 0.0), last_before_next);
}

// Outside its life a point is held still.
fn moment_of_track(index: texture_2d_array<u32>, frames: vec2u, row: u32, frame: f32) -> FileMoment {
    let track = load_words(index, min(row, frames.x - 1u), 0u);
    let since = clamp(frame, 0.0, f32(frames.y - 1u)) - f32(track.y);
    let along = clamp(since, 0.0, f32(track.z - 1u));
    let is_absent = since < 0.0 || since >= f32(track.z) || row >= frames.x;
    return FileMoment(track.x + u32(along), track.x + min(u32(along) + 1u, track.z - 1u), fract(along), is_absent);
}

fn frames_per_second(index: texture_2d_array<u32>, frames: vec2u, frame: f32) -> f32 {
    let seconds = time_of_frame(index, frames, u32(frame) + 1u) - time_of_frame(index, frames, u32(frame));
    return select(0.0, 1.0 / seconds, seconds > 0.0);
}

// The track of one of a frame's points, or NO_POINT if it has none.
fn track_in_frame(index: texture_2d_array<u32>, frames: vec2u, frame: f32, pick: u32) -> u32 {
    let points = load_words(index, frames.x + u32(frame), 0u).yz;
    let track = file_word(index, 4u * (frames.x + frames.y) + points.x + pick % max(points.y, 1u));
    return select(NO_POINT, track, points.y > 0u);
}

fn blend_words(before: vec4u, after: vec4u, fraction: f32, is_blended: vec4<bool>) -> vec4u {
    let exponent = vec4u(EXPONENT_BITS);
    let are_finite = ((before & exponent) != exponent) & ((after & exponent) != exponent);
    let start = bitcast<vec4f>(before);
    return select(before, bitcast<vec4u>(start + (bitcast<vec4f>(after) - start) * fraction), is_blended & are_finite);
}

// Blends without shrinking.
fn blend_directions(before: vec4f, after: vec4f, fraction: f32) -> vec4f {
    let between = mix(before, after, fraction);
    let turned = between * (mix(length(before), length(after), fraction) / length(between));
    return select(select(before, after, length(between) == 0.0 && fraction > 0.0), turned, length(between) > 0.0 && is_finite(length(between)));
}

fn blend_rotations(before: vec4f, after: vec4f, fraction: f32) -> vec4f {
    return blend_directions(before, select(after, -after, dot(before, after) < 0.0), fraction);
}
