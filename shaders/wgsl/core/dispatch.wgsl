// One-dimensional work of any size. A dispatch may have only 65,535 groups along an axis, so
// counts are folded into rows, and a kernel must ignore the surplus in the last row.

const LANES = 64u;
const GROUPS_PER_ROW = 32768u;

// The arguments of an indirect dispatch.
struct Groups {
    x: u32,
    y: u32,
    @size(8) z: u32,
}

fn groups(count: u32) -> Groups {
    return Groups(min(count, GROUPS_PER_ROW), divide_up(count, GROUPS_PER_ROW), 1u);
}

fn groups_covering(invocations: u32) -> Groups {
    return groups(divide_up(invocations, LANES));
}

fn group_index(workgroup_id: vec3u) -> u32 {
    return workgroup_id.y * GROUPS_PER_ROW + workgroup_id.x;
}

fn invocation_index(global_id: vec3u) -> u32 {
    return global_id.y * GROUPS_PER_ROW * LANES + global_id.x;
}

fn divide_up(count: u32, by: u32) -> u32 {
    return (count + by - 1u) / by;
}

// The coordinates of element `index` in a box of `size`, with x running fastest.
fn unflatten(index: u32, size: vec3u) -> vec3u {
    return vec3u(index % size.x, index / size.x % size.y, index / (size.x * size.y));
}
