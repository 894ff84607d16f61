// What `field.NAME` becomes. The generated part defines `sample_field`, which each function here
// calls once, since drivers inline it. Its number is a constant, so only that field remains.

#import effect/distance_parts
#import effect/expressions

const MOST_SNAPS = 12u;
const MOST_TRACE_STEPS = 96u;

struct FieldHit {
    hit: bool,
    distance: f32,
    P: vec3f,
    N: vec3f,
}

fn still_probe(position: vec3f, is_smooth: bool) -> FieldProbe {
    return FieldProbe(position, 0.0, vec3f(), 0.0, is_smooth);
}

// Nearer than this is on the surface.
fn field_tolerance(position: vec3f) -> f32 {
    return 2e-5 + 2e-6 * largest(abs(position));
}

fn field_distance(number: u32, position: vec3f) -> f32 {
    return sample_field(number, still_probe(position, false)).distance;
}

fn field_gradient(number: u32, position: vec3f) -> vec3f {
    return unit(sample_field(number, still_probe(position, true)).normal);
}

fn field_velocity(number: u32, position: vec3f) -> vec3f {
    return sample_field(number, still_probe(position, false)).velocity;
}

fn field_snap(number: u32, position: vec3f) -> vec3f {
    var place = position;
    for (var snap = 0u; snap < MOST_SNAPS; snap++) {
        let here = sample_field(number, still_probe(place, false));
        if abs(here.distance) < field_tolerance(place) || here.distance >= 0.5 * FAR {
            break;
        }
        // In a blend the distance rises more slowly than the way to the surface.
        place -= unit(here.normal) * here.distance / max(length(here.normal), 0.6);
    }
    return place;
}

// A ray leaps to the nearest tangent plane if that is within its stride, so it neither crawls along
// a surface nor creeps up to one.
fn field_trace(number: u32, origin: vec3f, direction: vec3f, most: f32) -> FieldHit {
    let heading = unit(direction);
    let reach = max(most, 0.0);
    var along = 0.0;
    // The furthest that is known to be outside, and the nearest that is known to be inside.
    var bounds = vec2f(0.0, FAR);
    for (var leap = 0u; leap < MOST_TRACE_STEPS; leap++) {
        let place = origin + along * heading;
        let here = sample_field(number, still_probe(place, false));
        let closing = -dot(here.normal, heading);
        let tolerance = field_tolerance(place);
        let is_inside = here.distance < -tolerance;
        let has_arrived = !is_inside && here.distance < tolerance && (closing > 0.0 || leap > 0u);
        if has_arrived || (is_inside && along - bounds.x < tolerance) {
            return FieldHit(true, along, place, unit(here.normal));
        }
        if !is_inside && along >= reach {
            break;
        }
        bounds = select(vec2f(along, bounds.y), vec2f(bounds.x, along), is_inside);
        let to_plane = select(FAR, min(here.distance, 1e20) / max(closing, 1e-6), closing > 0.0);
        let next = min(along + min(here.stride, to_plane), reach);
        along = select(0.5 * (bounds.x + bounds.y), next, bounds.y == FAR || (bounds.x < next && next < bounds.y));
    }
    return FieldHit(false, along, origin + along * heading, vec3f());
}

// From the instance's own space into the simulation, `steps_back` before now.
fn field_frame(steps_back: f32) -> mat4x3f {
    let instance = effect_instances[instance_index].instance;
    return emitter.transform + (pose_of(instance, steps_back) - pose_of(instance, 0.0)) * f32(IN_WORLD_SPACE);
}

// A line's settings, in the instance's own space. `size` is a radius, or else a factor.
struct FieldPlace {
    centre: vec3f,
    size: f32,
    rotation: vec4f,
    velocity: vec3f,
}

// It moves as it did since the step before, unless it is given a velocity.
fn field_ball(now: FieldPlace, earlier: FieldPlace) -> FieldBall {
    let centre = emitter.transform * vec4f(now.centre, 1.0);
    let before = select(now.centre - now.velocity * effect_clock.dt, earlier.centre, all(now.velocity == vec3f()));
    let moved = centre - field_frame(1.0) * vec4f(before, 1.0);
    return FieldBall(centre, now.size * length(emitter.transform[0]), moved / effect_clock.dt);
}

fn field_baked(probe: FieldProbe, samples: texture_3d<f32>, lattice: vec4f, now: FieldPlace, earlier: FieldPlace) -> FieldSample {
    let ball = field_ball(now, earlier);
    var rotation = normalize(now.rotation);
    var before = normalize(earlier.rotation);
    if IN_WORLD_SPACE {
        rotation = qmultiply(rotation_of(emitter.transform), rotation);
        before = qmultiply(rotation_of(field_frame(1.0)), before);
    }
    let spin = axis_angle(qmultiply(rotation, qinvert(before))) / effect_clock.dt;
    let body = Collider(ball.centre, 0.0, vec3f(), BOX, rotation, ball.velocity, 0.0, spin, 0.0);
    return field_sampled(probe, samples, lattice, body, max(ball.radius, 1e-9));
}
