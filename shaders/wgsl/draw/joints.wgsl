// The points of all strands, strand after strand. A segment runs from a joint to its `next`.

#import draw/plan

const NO_JOINT = 0xffffffffu;

struct StrandJoint {
    tangent: vec3f,
    point: u32,
    // Since the strand's first joint: metres, radians from `untwisted_side`, and segments.
    run: vec3f,
    next: u32,
    // Only in the first joint: the strand's length, and the twist that closes it.
    whole: vec2f,
}

// Any unit vector across a tangent (Duff and others, "Building an Orthonormal Basis, Revisited").
fn untwisted_side(tangent: vec3f) -> vec3f {
    let sign = select(-1.0, 1.0, tangent.z >= 0.0);
    let scale = -tangent.x / (sign + tangent.z);
    return vec3f(1.0 + sign * tangent.x * scale, sign * tangent.y * scale, -sign * tangent.x);
}
