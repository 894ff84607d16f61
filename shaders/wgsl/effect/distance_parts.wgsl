// The parts that distance fields are made of. Each answers a probe with a sample, and samples join.

#import effect/collider

struct FieldProbe {
    P: vec3f,
    // Seconds before the end of the step.
    back: f32,
    // Of what is asking.
    v: vec3f,
    margin: f32,
    // Whether the normal of sampled distances is to be continuous, which takes seven times the reads.
    is_smooth: bool,
}

struct FieldSample {
    normal: vec3f,
    distance: f32,
    velocity: vec3f,
    // The fastest that any part moves past the probe.
    speed: f32,
    // How far the probe can go without passing the middle of any part. It is never zero.
    stride: f32,
}

// Half of the thinnest part that nothing passes through.
const LEAST_STRIDE = 5e-4;

fn no_field() -> FieldSample {
    return FieldSample(vec3f(), FAR, vec3f(), 0.0, FAR);
}

// `surface` is a normal and a distance. Nothing is nearer than `clear`, or thinner than twice `detail`.
fn field_part(probe: FieldProbe, surface: vec4f, velocity: vec3f, clear: f32, detail: f32) -> FieldSample {
    let stride = max(clear - probe.margin, max(detail + 0.5 * probe.margin, LEAST_STRIDE));
    return FieldSample(surface.xyz, surface.w, velocity, distance(probe.v, velocity), stride);
}

fn field_union(a: FieldSample, b: FieldSample) -> FieldSample {
    let takes_b = b.distance < a.distance;
    return FieldSample(
        select(a.normal, b.normal, takes_b),
        select(a.distance, b.distance, takes_b),
        select(a.velocity, b.velocity, takes_b),
        max(a.speed, b.speed),
        min(a.stride, b.stride),
    );
}

// Fills the crease where the two distances are within `width` of each other.
fn field_blend(a: FieldSample, b: FieldSample, width: f32) -> FieldSample {
    var joined = field_union(a, b);
    let closeness = max(width - abs(a.distance - b.distance), 0.0) / max(width, 1e-20);
    let share = select(0.5 * closeness, 1.0 - 0.5 * closeness, b.distance < a.distance);
    let swelling = 0.25 * width * closeness * closeness;
    joined.distance -= swelling;
    joined.stride = max(joined.stride - swelling, 0.5 * joined.stride);
    joined.normal = mix(a.normal, b.normal, share);
    joined.velocity = mix(a.velocity, b.velocity, share);
    return joined;
}

// As it lies at the end of the step.
struct FieldBall {
    centre: vec3f,
    radius: f32,
    velocity: vec3f,
}

// All the balls between two, which may differ in radius.
fn field_capsule(probe: FieldProbe, start: FieldBall, end: FieldBall) -> FieldSample {
    let offset = probe.P - start.centre + start.velocity * probe.back;
    let axis = end.centre - start.centre - (end.velocity - start.velocity) * probe.back;
    let span = max(length(axis), 1e-12);
    let radii = max(vec2f(start.radius, end.radius), vec2f());
    let taper = clamp((radii.y - radii.x) / span, -0.999999, 0.999999);
    let along = dot(offset, axis) / span;
    let aside = length(offset - axis * (along / span));
    let share = saturate((along + aside * taper * inverseSqrt(1.0 - taper * taper)) / span);
    let outwards = offset - axis * share;
    let radius = mix(radii.x, radii.y, share);
    let surface = vec4f(direction_or(outwards, vec3f(0.0, 1.0, 0.0)), length(outwards) - radius);
    return field_part(probe, surface, mix(start.velocity, end.velocity, share), surface.w, 0.5 * radius);
}

fn field_collider(probe: FieldProbe, collider: Collider) -> FieldSample {
    let then = collider_before(collider, probe.back);
    let surface = nearest_surface(then, into_collider(then, probe.P));
    let detail = select(0.5 * (smallest(then.half_size) + then.rounding), 1.0, then.form == HALF_SPACE);
    return field_part(probe, vec4f(qrotate(then.rotation, surface.xyz), surface.w), surface_velocity(then, probe.P), surface.w, detail);
}

// The rise across a cell and the distance, by hand since 32-bit floats cannot be filtered everywhere.
fn interpolate_distances(samples: texture_3d<f32>, place: vec3f) -> vec4f {
    let first = min(vec3u(place), textureDimensions(samples) - 2u);
    let share = place - vec3f(first);
    let low = distances_across(samples, first);
    let high = distances_across(samples, first + vec3u(0, 0, 1));
    let square = mix(low, high, share.z);
    let rise = high - low;
    let row = mix(square.xy, square.zw, share.y);
    let row_rise = mix(rise.xy, rise.zw, share.y);
    return vec4f(row.y - row.x, mix(square.z - square.x, square.w - square.y, share.x), mix(row_rise.x, row_rise.y, share.x), mix(row.x, row.y, share.x));
}

fn distances_across(samples: texture_3d<f32>, first: vec3u) -> vec4f {
    return vec4f(
        textureLoad(samples, first, 0).r,
        textureLoad(samples, first + vec3u(1, 0, 0), 0).r,
        textureLoad(samples, first + vec3u(0, 1, 0), 0).r,
        textureLoad(samples, first + vec3u(1, 1, 0), 0).r,
    );
}

// `lattice` is the first sample's place in `body`, and the voxel. Both are `size` times as large.
fn field_sampled(probe: FieldProbe, samples: texture_3d<f32>, lattice: vec4f, body: Collider, size: f32) -> FieldSample {
    let then = collider_before(body, probe.back);
    let last = vec3f(textureDimensions(samples) - 1u);
    let place = (finite_or_zero(into_collider(then, probe.P) / size) - lattice.xyz) / lattice.w;
    let within = clamp(place, vec3f(), last);
    let cell = interpolate_distances(samples, within);
    var normal = direction_or(cell.xyz, vec3f(0.0, 1.0, 0.0));
    var distances = vec2f(cell.w);
    if any(within != place) {
        // To the surface that the box's nearest place snaps to, though another may be nearer.
        let outside = (place - within) * lattice.w;
        let offset = outside + normal * cell.w;
        distances = vec2f(length(offset), length(vec4f(outside, max(cell.w, 0.0))));
        normal = direction_or(offset, normal);
    } else if probe.is_smooth {
        var slope = vec3f();
        for (var side = 0u; side < 6u; side++) {
            let towards = select(vec3f(), vec3f(f32(side & 1u) - 0.5), vec3u(0, 1, 2) == vec3u(side / 2u));
            slope += towards * interpolate_distances(samples, clamp(place + towards, vec3f(), last)).w;
        }
        let spans = min(place + 0.5, last) - max(place - 0.5, vec3f());
        normal = direction_or(slope / spans, normal);
    }
    let surface = vec4f(qrotate(then.rotation, normal), distances.x * size);
    return field_part(probe, surface, surface_velocity(then, probe.P), distances.y * size, 0.5 * lattice.w * size);
}
