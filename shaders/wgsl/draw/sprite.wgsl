// The shape of a sprite, as one eye sees it.

#import draw/options
#import draw/plan
#import fog/view

// Anything thinner would flicker between pixels, so it is widened and dimmed to match.
const LEAST_PIXELS = 1.25;

// In view space.
struct Sprite {
    centre: vec3f,
    to_eye: vec3f,
    // Half sides, and what they are to be widened by.
    sides: mat2x3f,
    widened: vec2f,
}

fn widening(half_side: f32, position: vec3f) -> f32 {
    return max(1.0, LEAST_PIXELS * pixel_at(position) / max(half_side, 1e-12));
}

fn sprite_of(pose: PointPose) -> Sprite {
    let axes = axes_of(pose);
    var centre = in_view(pose.position);
    let to_eye = -direction_from_eye(centre);
    let third = eye.turn_to_view * axes[2];

    // The plane that the two half sides are given in.
    var plane = mat2x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0));
    var streak = vec3f();
    if FACING == FACE_VELOCITY || FACING == FACE_UPRIGHT {
        let seen = third - to_eye * dot(third, to_eye);
        plane[1] = direction_or(select(third, seen, FACING == FACE_VELOCITY), plane[1]);
        plane[0] = direction_or(cross(plane[1], to_eye), plane[0]);
        streak = select(vec3f(), 0.5 * seen, FACING == FACE_VELOCITY);
    }
    var sides = mat2x3f(plane * axes[0].xy, plane * axes[1].xy + streak);
    if FACING == FACE_ORIENT {
        sides = mat2x3f(eye.turn_to_view * axes[0], eye.turn_to_view * axes[1]);
    }
    // The streak trails behind the point.
    centre -= streak;
    return Sprite(centre, to_eye, sides, vec2f(widening(length(sides[0]), centre), widening(length(sides[1]), centre)));
}
