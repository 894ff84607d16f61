// Culls a drawing's elements for one eye, and keys the rest by depth or by level of detail. After
// the sort, each level's elements lie together and become one draw.

#import draw/bounds
#import draw/joints

const CULLED = 0xffffffffu;

var<storage> joints: array<StrandJoint>;
var<storage, read_write> draw_keys: array<vec2u>;
var<storage, read_write> level_draws_out: array<LevelDraw, MAX_LEVELS>;

fn point_sphere(point: u32) -> vec4f {
    let pose = point_poses[point];
    return vec4f(pose.position, draw_plan.reach * extent_of(pose));
}

// In the world. The radius is negative if there is nothing to draw.
fn element_sphere(index: u32) -> vec4f {
    if draw_plan.has_strands == 0u {
        return select(point_sphere(index), vec4f(-1.0), point_looks[index].strand == NO_STRAND);
    }
    if joints[index].next == NO_JOINT {
        return vec4f(-1.0);
    }
    let start = point_sphere(joints[index].point);
    let end = point_sphere(joints[joints[index].next].point);
    return vec4f(0.5 * (start.xyz + end.xyz), 0.5 * distance(start.xyz, end.xyz) + max(start.w, end.w));
}

@compute @workgroup_size(LANES)
fn key_elements(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= record_count.count {
        return;
    }
    let sphere = element_sphere(index);
    let centre = in_view(sphere.xyz);
    var key = 0u;
    for (var level = 1u; level < draw_plan.level_count; level++) {
        key += u32(length(centre) >= draw_plan.levels[level].distance);
    }
    if draw_plan.sorts_by_depth != 0u {
        key = ~sortable_bits(dot(eye.depth_plane, vec4f(centre, 1.0))) >> 8u;
    }
    draw_keys[index] = vec2u(select(CULLED, key, sphere.w >= 0.0 && is_in_sight(centre, sphere.w)), index);
}

fn keys_below(key: u32) -> u32 {
    var range = vec2u(0u, record_count.count);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), draw_order[middle].x < key);
    }
    return range.x;
}

@compute @workgroup_size(MAX_LEVELS)
fn plan_draws(@builtin(local_invocation_index) number: u32) {
    if number < draw_plan.level_count {
        let first = keys_below(number);
        let count = keys_below(select(number + 1u, CULLED, number + 1u == draw_plan.level_count)) - first;
        level_draws_out[number] = level_draw(number, first, count);
    }
}

@compute @workgroup_size(LANES)
fn bound_elements(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < record_count.count {
        bound_sphere(element_sphere(index));
    }
}
