// The corners of sprites, ribbons and lines. Each element is one quad.

#import draw/sprite
#import draw/strand
#import draw/transparent

// From -1 to 1.
fn corner_of(element: DrawnElement) -> vec2f {
    return vec2f(f32(element.vertex & 1u), f32(element.vertex >> 1u)) * 2.0 - 1.0;
}

@vertex
fn place_sprite(drawn: DrawnVertex) -> Sheet {
    let element = element_of(drawn);
    let sprite = sprite_of(point_poses[element.index]);
    let corner = corner_of(element);
    var sheet = new_sheet(element, point_looks[element.index], sprite.centre + sprite.sides * (corner * sprite.widened));
    sheet.place = vec4f(corner, 1.0, 0.5 + 0.5 * corner.x);
    sheet.color.a /= sprite.widened.x * sprite.widened.y;
    let across = mat2x3f(direction_or(sprite.sides[0], vec3f()), direction_or(sprite.sides[1], vec3f()));
    sheet.normal = towards(direction_or(cross(across[0], across[1]), sprite.to_eye), sprite.to_eye);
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
