// Turns each point into the record that is drawn. The generated part defines `describe_point`,
// which fills `drawn`, `pose_point`, which calls one of the poses below, and `POSE_REACH`.

#import draw/records
#import effect/boxes
#import effect/point

// The settings of every kind of drawing. Those that a kind lacks stay zero.
struct Drawn {
    position: vec3f,
    radius: f32,
    size: f32,
    width: f32,
    pixels: f32,
    scale: vec3f,
    spin: f32,
    velocity: vec3f,
    stretch: f32,
    to: vec3f,
    orient: vec4f,
    normal: vec3f,
    up: vec3f,
    rot: vec4f,
    pivot: vec3f,
    trans: vec3f,
    color: vec3f,
    alpha: f32,
    emission: vec3f,
    frame: f32,
    feather: f32,
    softness: f32,
    translucency: f32,
    roughness: f32,
    metallic: f32,
    strand: u32,
    closes: bool,
}

// In the space of the simulation.
struct Placed {
    position: vec3f,
    axes: mat3x3f,
}

var<storage, read_write> point_poses_out: array<PointPose>;
var<storage, read_write> point_looks_out: array<PointLook>;
var<storage, read_write> point_travels_out: array<vec3f>;
var<storage, read_write> record_count_out: RecordCount;

var<private> drawn: Drawn;

@compute @workgroup_size(LANES)
fn record_points(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    let count = min(point_count(), arrayLength(&point_poses_out));
    if index == 0u {
        record_count_out = RecordCount(count, groups_covering(count));
    }
    if index >= count {
        return;
    }
    let is_alive = enter_drawn_point(index);
    describe_point();
    let placed = pose_point();
    let position = (simulation_to_world() * vec4f(placed.position, 1.0)).xyz;
    let axes = placed.axes;
    let is_sound = is_alive && all(finite_components(position + axes[0] + axes[1] + axes[2]));
    // A strand runs on through a point that cannot be seen.
    let shows = HAS_STRANDS || (drawn.alpha > 0.0 && largest(abs(axes[0]) + abs(axes[1]) + abs(axes[2])) > 0.0);

    let finish = select(vec2f(drawn.softness * mean_scale(), saturate(drawn.translucency)), saturate(vec2f(drawn.roughness, drawn.metallic)), IS_SOLID);
    let pose = pack_pose(position, axes);
    point_poses_out[index] = pose;
    if is_sound && shows {
        measure_ball(placed.position, POSE_REACH * extent_of(pose) / smallest(simulation_scale()));
    }
    if IS_SOLID {
        point_travels_out[index] = frame_travel(placed.position, drawn.velocity);
    }
    point_looks_out[index] = PointLook(
        pack_halves(vec4f(drawn.color, min(drawn.alpha, 1.0))),
        pack_halves(vec4f(drawn.emission, drawn.feather)),
        pack_halves(vec4f(finish, 0.0, 0.0)).x,
        finite_or_zero(vec3f(drawn.frame + max(drawn.pixels, 0.0))).x,
        select(NO_STRAND, drawn.strand, is_sound && shows && !is_instance_hidden()),
        p.instance | select(0u, CLOSES_STRAND, drawn.closes),
    );
}

// What the instance's transform makes of a length with no direction.
fn mean_scale() -> f32 {
    return pow(max(abs(determinant(linear_to_world())), 1e-36), 1.0 / 3.0);
}

fn axes_turned_by(rotation: vec4f) -> mat3x3f {
    let turn = select(NO_ROTATION, normalize(rotation), any(rotation != vec4f()));
    return mat3x3f(qrotate(turn, vec3f(1.0, 0.0, 0.0)), qrotate(turn, vec3f(0.0, 1.0, 0.0)), qrotate(turn, vec3f(0.0, 0.0, 1.0)));
}

// As in Houdini: `orient`, or else +Z along the normal and +Y towards `up`; and then `rot`.
fn drawn_turn() -> mat3x3f {
    var turn = axes_turned_by(drawn.orient);
    let z = direction_or(drawn.normal, vec3f());
    if all(drawn.orient == vec4f()) && any(z != vec3f()) {
        let x = direction_or(cross(drawn.up, z), qrotate(dihedral(vec3f(0.0, 0.0, 1.0), z), vec3f(1.0, 0.0, 0.0)));
        turn = mat3x3f(x, cross(z, x), z);
    }
    return axes_turned_by(drawn.rot) * turn;
}

// Scaled, and then spun around Z.
fn spun_axes(scale: vec3f) -> mat3x3f {
    let x = vec2f(cos(radians(drawn.spin)), sin(radians(drawn.spin)));
    return mat3x3f(vec3f(x, 0.0) * scale.x, vec3f(-x.y, x.x, 0.0) * scale.y, vec3f(0.0, 0.0, scale.z));
}

fn pose_copy(size: f32) -> Placed {
    let axes = drawn_turn() * spun_axes(size * drawn.scale);
    return Placed(drawn.position + drawn.trans - axes * drawn.pivot, linear_to_world() * axes);
}

fn pose_sprite(facing: u32) -> Placed {
    let radius = max(drawn.radius, 0.0);
    if facing == FACE_ORIENT {
        return pose_copy(radius);
    }
    let half_side = radius * mean_scale();
    var axes = spun_axes(vec3f(half_side * drawn.scale.xy, 0.0));
    if facing == FACE_VELOCITY {
        // Even with no stretch it must show the way.
        let heading = linear_to_world() * drawn.velocity;
        axes[2] = direction_or(heading, vec3f()) * max(length(heading) * drawn.stretch, 0.01 * half_side) * f32(radius > 0.0);
    } else if facing == FACE_UPRIGHT {
        axes[2] = direction_or(linear_to_world() * drawn.up, host_turn() * up) * half_side;
    }
    return Placed(drawn.position, axes);
}

fn pose_joint() -> Placed {
    let radius = 0.5 * max(drawn.width, 0.0) * mean_scale();
    let is_oriented = any(drawn.orient != vec4f()) || any(drawn.normal != vec3f());
    let across = linear_to_world() * drawn_turn();
    let normal = direction_or(cross(across[0], across[1]), vec3f()) * f32(is_oriented);
    return Placed(drawn.position, mat3x3f(vec3f(radius, 0.0, 0.0), vec3f(), normal * max(0.25 * radius, 1e-9)));
}

fn pose_line() -> Placed {
    return Placed(drawn.position, mat3x3f(vec3f(), vec3f(), linear_to_world() * (drawn.to - drawn.position)));
}
