// The directions in which probes gather the sky: a spiral around the ray from the eye.

#import fog/shadow

// The spiral crowds less than the phase does, since fog that shows is open towards the eye.
const SKY_CROWDING = 0.6;

struct SkyRay {
    direction: vec3f,
    // Each octave's phase, integrated over the band that it stands for. A probe's bands sum to one.
    phases: vec3f,
}

fn sky_ray(medium: Medium, axis: vec3f, index: u32, count: u32) -> SkyRay {
    let shares = (f32(index) + vec3f(0.0, 1.0, 0.5)) / f32(count);
    let cosines = lobe_cosines(SKY_CROWDING * mix(medium.g1, medium.g2, medium.blend), shares);
    let phases = phases_below(medium, cosines.y) - phases_below(medium, cosines.x);
    let around_z = spiral_direction(index, cosines.z);
    // This mirror takes +Z to the axis, smoothly everywhere but straight behind the eye.
    let normal = vec3f(0.0, 0.0, 1.0) - axis;
    return SkyRay(around_z - 2.0 * normal * dot(normal, around_z) / max(dot(normal, normal), 1e-12), phases);
}

fn phases_below(medium: Medium, cosine: f32) -> vec3f {
    let sharpness = vec2f(1.0, SECOND_OCTAVE_SHARPNESS);
    let lobes = mix(lobe_shares(medium.g1 * sharpness, cosine), lobe_shares(medium.g2 * sharpness, cosine), medium.blend);
    return vec3f(lobes, 0.5 + 0.5 * cosine);
}

// The shares of Henyey-Greenstein lobes that have a lower cosine.
fn lobe_shares(g: vec2f, cosine: f32) -> vec2f {
    // Written so that a sharp lobe keeps its precision at the ends.
    let root = sqrt((1.0 - abs(g)) * (1.0 - abs(g)) + 2.0 * (abs(g) - g * cosine));
    return (1.0 - g) * (1.0 + cosine) / (root * (1.0 + g + root));
}

// The inverse. The ends are exact, since a sharp lobe lies within a rounding error of them.
fn lobe_cosines(g: f32, shares: vec3f) -> vec3f {
    let base = 1.0 - g + 2.0 * g * shares;
    let cosines = 2.0 * (1.0 + g) * (1.0 + g) * shares * (1.0 - g + g * shares) / (base * base) - 1.0;
    return select(cosines, vec3f(1.0), shares > vec3f(0.9999));
}
