// The corners of sprites, ribbons and lines. Each element is one quad.

#import draw/strand
#import draw/transparent

// Anything thinner would flicker between pixels, so it is widened and dimmed to match.
const LEAST_PIXELS = 1.25;

// From -1 to 1.
fn corner_of(element: DrawnElement) -> vec2f {
    return vec2f(f32(element.vertex & 1u), f32(element.vertex >> 1u)) * 2.0 - 1.0;
}

fn widening(half_side: f32, position: vec3f) -> f32 {
    return max(1.0, LEAST_PIXELS * pixel_at(position) / max(half_side, 1e-12));
}

@vertex
fn place_sprite(drawn: DrawnVertex) -> Sheet {
    let element = element_of(drawn);
    let pose = point_poses[element.index];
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

    let corner = corner_of(element);
    let widened = vec2f(widening(length(sides[0]), centre), widening(length(sides[1]), centre));
    var sheet = new_sheet(element, point_looks[element.index], centre + sides * (corner * widened));
    sheet.place = vec4f(corner, 1.0, 0.5 + 0.5 * corner.x);
    sheet.color.a /= widened.x * widened.y;
    let across = mat2x3f(direction_or(sides[0], vec3f()), direction_or(sides[1], vec3f()));
    sheet.normal = towards(direction_or(cross(across[0], across[1]), to_eye), to_eye);
    sheet.right = across[0];
    sheet.top = across[1];
    sheet.bulge = select(across * corner, vec3f(), FACING == FACE_ORIENT);
    return sheet;
}

fn towards(normal: vec3f, to_eye: vec3f) -> vec3f {
    return select(normal, -normal, dot(normal, to_eye) < 0.0);
}

@vertex
fn place_ribbon(drawn: DrawnVertex) -> Sheet {
    let element = element_of(drawn);
    let corner = corner_of(element);
    let section = section_of(element.index, corner.x > 0.0);
    let to_eye = -direction_from_eye(section.position);
    let is_oriented = any(section.normal != vec3f());
    let side = direction_or(cross(select(to_eye, section.normal, is_oriented), section.tangent), section.side);
    let widened = widening(section.radius, section.position);
    let radius = max(section.radius, 1e-12) * widened;
    var sheet = new_sheet(element, point_looks[section.point], section.position + side * corner.y * radius);
    sheet.place = vec4f(0.0, corner.y * radius, radius, section.u);
    sheet.color.a /= widened;
    sheet.normal = towards(cross(section.tangent, side), to_eye);
    sheet.bulge = select(side * corner.y * radius, vec3f(), is_oriented);
    return sheet;
}

// The offset is linear in clip space, so a line may cross the near plane.
@vertex
fn place_line(drawn: DrawnVertex) -> Sheet {
    let element = element_of(drawn);
    let corner = corner_of(element);
    let pose = point_poses[element.index];
    let look = point_looks[element.index];
    let start = in_view(pose.position);
    let way = eye.turn_to_view * axes_of(pose)[2];
    let side = direction_or(vec3f(cross(way, direction_from_eye(start)).xy, 0.0), vec3f());
    let end = start + way * f32(corner.x > 0.0);
    // The rim fades over one pixel, half of it outside.
    let pixels = max(look.frame, 1.0);
    let radius = 0.5 * (pixels + 1.0) * pixel_at(end);
    var sheet = new_sheet(element, look, end + side * corner.y * radius);
    sheet.place = vec4f(0.0, corner.y * radius, radius, 0.0);
    sheet.color.a *= look.frame / pixels;
    return sheet;
}
