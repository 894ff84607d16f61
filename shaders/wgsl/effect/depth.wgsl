// Finds where a point's path meets the host's depth buffer, and hands `collide` the plane there.
// Planes are linear in clip space, so no depth convention needs a case of its own.

#import effect/collider

var<uniform> host_depth_camera: DepthCamera;
var host_depth: texture_2d<f32>;

// A path that crosses more pixels is tested in stretches of several.
const MOST_DEPTH_STRETCHES = 1024.0;
// Of the distance to the camera: a path that dips less is on the surface, which is only so exact.
const DEPTH_TOLERANCE = 1e-5;

fn host_depth_at(pixel: vec2i) -> f32 {
    let is_inside = all(vec2u(pixel) < textureDimensions(host_depth));
    return select(-1e3, textureLoad(host_depth, select(vec2i(), pixel, is_inside), 0).r, is_inside);
}

// From the side that continues the surface. A sliver has no such side, and faces the camera.
fn host_depth_slope(pixel: vec2i, depth: f32, axis: vec2i) -> f32 {
    let near = vec2f(host_depth_at(pixel - axis), host_depth_at(pixel + axis));
    let far = vec2f(host_depth_at(pixel - 2 * axis), host_depth_at(pixel + 2 * axis));
    let bend = abs((depth - near) - (near - far));
    let side = select(vec2f(near.y - depth, bend.y), vec2f(depth - near.x, bend.x), bend.x < bend.y);
    return select(0.0, side.x, side.y < 0.75 * abs(side.x));
}

// The way from the camera through a place in view space.
fn host_depth_ray(place: vec3f) -> vec3f {
    return select(unit(place), vec3f(0.0, 0.0, -1.0), host_depth_camera.clip_from_view[2].w == 0.0);
}

// In view space, facing the camera. Zero where the host drew nothing.
fn host_depth_plane(place: vec3f) -> vec4f {
    let pixels_per_unit = vec2f(0.5, -0.5) * vec2f(textureDimensions(host_depth));
    let clip = host_depth_camera.clip_from_view * vec4f(place, 1.0);
    let pixel = vec2i(floor(clip.xy / clip.w * pixels_per_unit + abs(pixels_per_unit)));
    let depth = host_depth_at(pixel);
    if !(depth > 0.0 && depth < 1.0) {
        return vec4f();
    }
    let centre = (vec2f(pixel) + 0.5 - abs(pixels_per_unit)) / pixels_per_unit;
    let slope = pixels_per_unit * vec2f(host_depth_slope(pixel, depth, vec2i(1, 0)), host_depth_slope(pixel, depth, vec2i(0, 1)));
    let plane = vec4f(slope, -1.0, depth - dot(slope, centre)) * host_depth_camera.clip_from_view;
    return plane / length(plane.xyz) * -sign(dot(plane.xyz, host_depth_ray(place)));
}

// The shares of the way between two places in clip space at which it enters and leaves the frustum.
fn shares_in_view(start: vec4f, end: vec4f) -> vec2f {
    var shares = vec2f(0.0, 1.0);
    for (var side = 0u; side < 6u; side++) {
        let along = vec2f(start[side / 2u], end[side / 2u]);
        let reach = vec2f(start.w, end.w);
        let inside = select(reach - along, select(reach + along, along, side == 5u), side % 2u == 1u);
        if all(inside < vec2f()) {
            return vec2f(1.0, 0.0);
        }
        let crossing = inside.x / (inside.x - inside.y);
        shares = select(shares, vec2f(max(shares.x, crossing), min(shares.y, crossing)), inside < vec2f());
    }
    return shares;
}

// Each surface counts as solid for `thickness` behind it, along the camera's ray.
fn collide_with_depth(thickness: f32, margin: f32, bounce: f32, friction: f32) {
    let view_from_simulation = host_depth_camera.view_from_world * simulation_to_world();
    let scale = simulation_scale();
    let velocity = -select(emitter.v, vec3f(), IN_WORLD_SPACE) / scale;
    let start = view_from_simulation * vec4f(p.P + velocity * leg_seconds, 1.0);
    let end = view_from_simulation * vec4f(p.P + leg_displacement, 1.0);
    let shares = shares_in_view(host_depth_camera.clip_from_view * start, host_depth_camera.clip_from_view * end);
    let first = mix(start, end, shares.x);
    let last = mix(start, end, shares.y);
    let first_clip = host_depth_camera.clip_from_view * first;
    let last_clip = host_depth_camera.clip_from_view * last;
    if !(shares.x <= shares.y && min(first_clip.w, last_clip.w) > 0.0) {
        return;
    }
    let pixels = 0.5 * abs(last_clip.xy / last_clip.w - first_clip.xy / first_clip.w) * vec2f(textureDimensions(host_depth));
    let stretches = clamp(ceil(max(pixels.x, pixels.y)), 1.0, MOST_DEPTH_STRETCHES);
    let earliest = first_contact.time;
    let clearance = margin * scale.x;
    var near_end = first;
    for (var stretch = 1.0; stretch <= stretches && first_contact.time == earliest; stretch += 1.0) {
        // Even on the screen.
        let weights = vec2f(stretches - stretch, stretch) * vec2f(last_clip.w, first_clip.w);
        let far_end = mix(first, last, weights.y / (weights.x + weights.y));
        let middle = mix(near_end, far_end, 0.5).xyz;
        let plane = host_depth_plane(middle);
        let heights = vec2f(dot(plane, near_end), dot(plane, far_end));
        let reach = thickness * -dot(plane.xyz, host_depth_ray(middle));
        let dips = heights.y < clearance - DEPTH_TOLERANCE * length(middle);
        if dips && min(heights.x, dot(plane, start)) > -reach && any(plane != vec4f()) {
            let own = plane * view_from_simulation;
            let normal = unit(own.xyz);
            let foot = p.P - normal * dot(own, vec4f(p.P, 1.0)) / length(own.xyz);
            collide(Collider(foot, margin, vec3f(), HALF_SPACE, dihedral(up, normal), velocity, bounce, vec3f(), friction));
        }
        near_end = far_end;
    }
}
