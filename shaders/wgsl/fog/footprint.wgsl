// A pixel's rays as a light sees them: a rectangle in the plane through the light, across the rays.
//
// Close to a light, a ray gathers f(azimuth) / miss, where it misses the light by that distance in
// that direction. So the pixel's mean is that of a ring of rays at the harmonic mean of the miss,
// each weighted by the rectangle's chord at its azimuth. That is finite even on the light itself.

#import bricks/walk
#import fog/view

// Beyond this many pixels from the light, the central ray stands for all.
const WIDE_PIXELS = 12.0;

// The ray through a pixel's centre, and those through the next pixels across and down.
struct Beam {
    screen: vec2f,
    ray: Ray,
    across: Ray,
    down: Ray,
}

struct Footprint {
    axes: mat2x3f,
    // From the light, in units of the pixel's width.
    centre: vec2f,
    half_size: vec2f,
    // The rectangle lies within `spread` radians of `azimuth`.
    azimuth: f32,
    spread: f32,
    // Metres.
    miss: f32,
    // Through the centre of the light that the pixel gathers.
    ray: Ray,
}

fn pixel_beam(pixel: vec2u, size: vec2u) -> Beam {
    let step = 1.0 / vec2f(size);
    let screen = (vec2f(pixel) + 0.5) * step;
    return Beam(screen, camera_ray(screen), camera_ray(screen + vec2f(step.x, 0.0)), camera_ray(screen + vec2f(0.0, step.y)));
}

// The edges of the pixel's square at a distance along its ray.
fn beam_sides(beam: Beam, distance: f32) -> mat2x3f {
    let ray = beam.ray;
    return mat2x3f(
        beam.across.origin - ray.origin + distance * (beam.across.direction - ray.direction),
        beam.down.origin - ray.origin + distance * (beam.down.direction - ray.direction),
    );
}

fn find_footprint(beam: Beam, light: vec3f) -> Footprint {
    let ray = beam.ray;
    let sides = beam_sides(beam, max(dot(light - ray.origin, ray.direction), 0.0));
    let second = normalize(cross(ray.direction, sides[0]));
    let axes = mat2x3f(cross(second, ray.direction), second);
    let width = dot(sides[0], axes[0]);
    // The nudge gives a ray through the light an azimuth.
    let centre = (ray.origin - light) * axes / width + 1e-5;
    let half_size = 0.5 * vec2f(1.0, abs(dot(sides[1], second)) / width);
    var footprint = Footprint(axes, centre, half_size, atan2(centre.y, centre.x), 0.0, length(centre) * width, ray);
    if length(centre) < WIDE_PIXELS {
        var integrals = vec3f();
        for (var index = 0u; index < 4u; index++) {
            let side = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u)) - 1.0;
            let corner = centre + side * half_size;
            integrals += side.x * side.y * inverse_distance_integrals(corner);
            footprint.spread = max(footprint.spread, atan2(abs(centre.x * corner.y - centre.y * corner.x), dot(centre, corner)));
        }
        footprint.spread = select(footprint.spread, PI, all(abs(centre) < 1.01 * half_size));
        footprint.miss = width * 4.0 * half_size.x * half_size.y / integrals.z;
        footprint.ray.origin += axes * (integrals.xy / integrals.z - centre) * width;
    }
    return footprint;
}

// Of x, y and 1, each divided by the distance from the origin, over a rectangle up to `corner`.
fn inverse_distance_integrals(corner: vec2f) -> vec3f {
    let size = max(abs(corner), vec2f(1e-6));
    let logs = size * asinh(size.yx / size);
    return vec3f(0.5 * sign(corner.yx) * (size.yx * length(size) + size * logs), sign(corner.x * corner.y) * (logs.x + logs.y));
}

// The direction from the light at `turn`, from -1 to 1 across the footprint, and its weight.
fn footprint_spoke(footprint: Footprint, turn: f32) -> vec4f {
    let angle = footprint.azimuth + turn * footprint.spread;
    let spoke = vec2f(cos(angle), sin(angle));
    let half_size = vec3f(footprint.half_size, 1.0);
    let inside = clip_to_box(vec3f(-footprint.centre, 0.0), vec3f(spoke, 0.0), -half_size, half_size);
    return vec4f(footprint.axes * spoke, max(inside.y - max(inside.x, 0.0), 1e-6));
}
