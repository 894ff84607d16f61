// One end of a strand's segment, for ribbons and tubes.

#import draw/element
#import draw/joints
#import draw/options

var<storage> joints: array<StrandJoint>;

// In view space.
struct Section {
    position: vec3f,
    radius: f32,
    tangent: vec3f,
    // The texture's coordinate along the strand.
    u: f32,
    // Across the tangent, and free of twist.
    side: vec3f,
    point: u32,
    // The point's own normal, or zero.
    normal: vec3f,
    // Whether the strand stops here.
    is_tip: bool,
}

fn section_of(segment: u32, is_far_end: bool) -> Section {
    let index = select(segment, joints[segment].next, is_far_end);
    let joint = joints[index];
    let whole = joints[index - u32(joint.run.z)].whole;
    let share = joint.run.x / max(whole.x, 1e-30);
    let twist = joint.run.y + share * whole.y;
    let zero = untwisted_side(joint.tangent);
    let pose = point_poses[joint.point];
    let axes = axes_of(pose);

    var section = Section();
    section.position = in_view(pose.position);
    section.radius = axes[0].x;
    section.tangent = eye.turn_to_view * joint.tangent;
    section.u = select(share, 1.0, index < segment) * select(whole.x / max(TILE_LENGTH, 1e-30), 1.0, TILE_LENGTH == 0.0);
    section.side = eye.turn_to_view * (zero * cos(twist) + cross(joint.tangent, zero) * sin(twist));
    section.point = joint.point;
    section.normal = eye.turn_to_view * direction_or(axes[2], vec3f());
    section.is_tip = select(joint.run.z == 0.0, joint.next == NO_JOINT, is_far_end);
    return section;
}
