// Convex shapes that points collide with.

#import core/rotation

const BOX = 0u;
// Round about its Y axis.
const CYLINDER = 1u;
// Everything below its XZ plane.
const HALF_SPACE = 2u;

const MAX_COLLIDERS = 256u;

// As it lies at the end of the step. A rounded box of no size is a sphere, and one of no width a capsule.
struct Collider {
    centre: vec3f,
    rounding: f32,
    half_size: vec3f,
    form: u32,
    rotation: vec4f,
    velocity: vec3f,
    bounce: f32,
    // Radians a second about its centre.
    spin: vec3f,
    friction: f32,
}

// Where the host's distance field lies, and its first sample within that.
struct HostField {
    position: vec3f,
    is_set: u32,
    rotation: vec4f,
    velocity: vec3f,
    bounce: f32,
    spin: vec3f,
    friction: f32,
    origin: vec3f,
    voxel: f32,
}

// What the host drew its depth buffer with.
struct DepthCamera {
    view_from_world: mat4x4f,
    clip_from_view: mat4x4f,
}

// The collider as it lay `seconds` before.
fn collider_before(collider: Collider, seconds: f32) -> Collider {
    var earlier = collider;
    earlier.centre -= collider.velocity * seconds;
    earlier.rotation = qmultiply(quaternion(-length(collider.spin) * seconds, collider.spin), collider.rotation);
    return earlier;
}

fn into_collider(collider: Collider, position: vec3f) -> vec3f {
    return qrotate(qinvert(collider.rotation), position - collider.centre);
}

fn out_of_collider(collider: Collider, place: vec3f) -> vec3f {
    return qrotate(collider.rotation, place) + collider.centre;
}

fn surface_velocity(collider: Collider, position: vec3f) -> vec3f {
    return collider.velocity + cross(collider.spin, position - collider.centre);
}

// The outward normal of the nearest surface, and the signed distance to it, in the collider's own space.
fn nearest_surface(collider: Collider, place: vec3f) -> vec4f {
    if collider.form == HALF_SPACE {
        return vec4f(0.0, 1.0, 0.0, place.y - collider.rounding);
    }
    let is_round = collider.form == CYLINDER;
    let folded = select(place, vec3f(length(place.xz), place.y, 0.0), is_round);
    let beyond = abs(folded) - select(collider.half_size, vec3f(collider.half_size.xy, FAR), is_round);
    let outside = max(beyond, vec3f());
    let depth = min(largest(beyond), 0.0);
    let nearest_face = select(select(vec3f(0, 0, 1), vec3f(1, 0, 0), beyond.x >= beyond.z), vec3f(0, 1, 0), beyond.y >= max(beyond.x, beyond.z));
    var normal = select(nearest_face, unit(outside), largest(beyond) > 1e-12) * select(vec3f(1.0), vec3f(-1.0), folded < vec3f());
    if is_round {
        let outwards = unit(vec3f(place.x + 1e-12, 0.0, place.z));
        normal = outwards * normal.x + vec3f(0.0, normal.y, 0.0);
    }
    return vec4f(normal, length(outside) + depth - collider.rounding);
}
