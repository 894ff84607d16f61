// Directions, and quaternions in Houdini's order: x, y, z, w.

#import core/float

const NO_ROTATION = vec4f(0.0, 0.0, 0.0, 1.0);

// Of unit length, or zero.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn quaternion(angle: f32, axis: vec3f) -> vec4f {
    return vec4f(unit(axis) * sin(0.5 * angle), cos(0.5 * angle));
}

fn qrotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// `first`, and then `second`.
fn qmultiply(second: vec4f, first: vec4f) -> vec4f {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4f(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

fn qinvert(rotation: vec4f) -> vec4f {
    return vec4f(-rotation.xyz, rotation.w);
}

// The shortest turn from one direction to another.
fn dihedral(start: vec3f, end: vec3f) -> vec4f {
    let a = unit(start);
    let b = unit(end);
    let across = cross(a, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(a.x) > 0.7));
    return normalize(select(vec4f(cross(a, b), 1.0 + dot(a, b)), vec4f(across, 0.0), dot(a, b) < -0.999999));
}

// The axis of a rotation, as long as its angle.
fn axis_angle(rotation: vec4f) -> vec3f {
    let shortest = select(rotation, -rotation, rotation.w < 0.0);
    return unit(shortest.xyz) * 2.0 * atan2(length(shortest.xyz), shortest.w);
}

// The rotation of a transform whose axes are at right angles.
fn rotation_of(transform: mat4x3f) -> vec4f {
    let tilt = dihedral(vec3f(0.0, 1.0, 0.0), transform[1]);
    let heading = qrotate(qinvert(tilt), transform[0]);
    return qmultiply(tilt, quaternion(atan2(-heading.z, heading.x), vec3f(0.0, 1.0, 0.0)));
}
