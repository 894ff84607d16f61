// What fog is made of. Coefficients are per metre, at a density of one.

#import core/float

struct Medium {
    scattering: vec3f,
    g1: f32,
    absorption: vec3f,
    g2: f32,
    emission: vec3f,
    blend: f32,
    multiple_scattering: f32,
    translucency: f32,
}

// `cosine` is between the light's directions of travel before and after scattering.
fn henyey_greenstein(g: f32, cosine: f32) -> f32 {
    let base = 1.0 + g * g - 2.0 * g * cosine;
    return (1.0 - g * g) / (4.0 * PI * base * sqrt(base));
}

// `sharpness` scales both lobes; at zero the phase is even.
fn phase(medium: Medium, cosine: f32, sharpness: f32) -> f32 {
    let first = henyey_greenstein(medium.g1 * sharpness, cosine);
    return mix(first, henyey_greenstein(medium.g2 * sharpness, cosine), medium.blend);
}

// The mean transmittance across an even slab: (1 - e^-depth) / depth.
fn mean_transmittance(depth: vec3f) -> vec3f {
    let thin = 1.0 - depth * (0.5 - depth / 6.0);
    return select((1.0 - exp(-depth)) / max(depth, vec3f(0.03)), thin, depth < vec3f(0.03));
}

// Light that has scattered before reaches deeper and has forgotten more of its direction. Two
// more octaves of the direct light stand in for it, as Wrenninge and others proposed.
const SECOND_OCTAVE_DEPTH = 0.35;
const THIRD_OCTAVE_DEPTH = 0.12;
const SECOND_OCTAVE_SHARPNESS = 0.5;

// The share of a light that scatters towards the eye, after crossing an optical `depth`.
fn scattered_share(medium: Medium, cosine: f32, depth: vec3f) -> vec3f {
    let phases = vec3f(phase(medium, cosine, 1.0), phase(medium, cosine, SECOND_OCTAVE_SHARPNESS), 1.0 / (4.0 * PI));
    return sum_octaves(medium, phases, depth);
}

// The same, given the phase of each octave.
fn sum_octaves(medium: Medium, phases: vec3f, depth: vec3f) -> vec3f {
    let albedo = medium.scattering / max(medium.scattering + medium.absorption, vec3f(1e-30));
    let carried = medium.multiple_scattering * albedo;
    let third = exp(-depth * THIRD_OCTAVE_DEPTH) * phases.z;
    let second = exp(-depth * SECOND_OCTAVE_DEPTH) * phases.y;
    return exp(-depth) * phases.x + carried * (second + carried * third);
}

// Beyond this optical depth a light adds nothing that shows.
fn dark_depth(medium: Medium) -> f32 {
    return select(12.0, 6.0 / THIRD_OCTAVE_DEPTH, medium.multiple_scattering > 0.0);
}

// What the medium takes from light on its way to other fog, per metre.
fn shadow_extinction(medium: Medium) -> vec3f {
    return (medium.scattering + medium.absorption) * (1.0 - medium.translucency);
}
