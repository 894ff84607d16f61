// The surface of an oriented volume lies where the mean height above its points' tangent planes is
// zero. It ends where the points lie too far to the side, so it has no second sheet. These passes
// follow `classify_voxels` and `place_vertices`, with the sums of `rasterizer/planes` bound.

#import mesher/vertices
#import rasterizer/pool

// In radii. It does not depend on how close the points lie: amid any even sheet, it is 0.35.
const MOST_ASIDE = 0.7;
// A smaller sum is mostly rounding.
const LEAST_WEIGHT = 32;
// In voxels.
const MOST_BORDER_SHIFT = 1.5;

// Both in radii.
struct Planes {
    has_weight: bool,
    height: f32,
    // The root mean square of the distances along the planes.
    aside: f32,
}

fn planes_at(brick: u32, voxel: vec3i) -> Planes {
    let entry = entry_around(brick, voxel);
    if entry == 0u {
        return Planes();
    }
    let at = voxel_address(entry, voxel);
    let weight = z_sums[at];
    let means = vec2f(vec2i(x_sums[at], y_sums[at])) / f32(max(weight, 1));
    return Planes(weight >= LEAST_WEIGHT, means.x, sqrt(means.y));
}

@compute @workgroup_size(LANES)
fn classify_sides(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= counts.bricks || mesh_bricks[number].is_oriented == 0u {
        return;
    }
    var bits = 0u;
    for (var x = 0u; x < 8u; x++) {
        let planes = planes_at(number, vec3i(vec3u(x, lane & 7u, lane >> 3u)));
        let is_known = planes.has_weight && planes.aside < MOST_ASIDE;
        bits |= select(1u << UNKNOWN_SHIFT, u32(planes.height < 0.0), is_known) << x;
    }
    mesh_bricks[number].inside[lane] = bits;
}

// The rise of height and of aside over one voxel along each axis, from the neighbours with weight.
fn rises_at(brick: u32, voxel: vec3i) -> mat2x3f {
    let own = planes_at(brick, voxel);
    var rises = mat2x3f();
    for (var axis = 0; axis < 3; axis++) {
        let way = vec3i(vec3i(axis) == vec3i(0, 1, 2));
        var sum = vec3f();
        for (var side = -1; side <= 1; side += 2) {
            let next = planes_at(brick, voxel + side * way);
            let rise = f32(side) * vec2f(next.height - own.height, next.aside - own.aside);
            sum += f32(next.has_weight) * vec3f(rise, 1.0);
        }
        let mean = sum.xy / max(sum.z, 1.0);
        rises += mat2x3f(vec3f(way) * mean.x, vec3f(way) * mean.y);
    }
    return rises;
}

// Whether one of the four cubes around the edge has a corner that is unknown.
fn is_on_border(crossing: Crossing) -> bool {
    let way = crossing.high - crossing.low;
    let size = vec3u(3 - way);
    var unknown = 0u;
    for (var corner = 0u; corner < 18u; corner++) {
        let voxel = crossing.low + way - 1 + vec3i(unflatten(corner, size));
        unknown |= inside_bits(crossing.brick, voxel) >> (UNKNOWN_SHIFT + u32(voxel.x & 7));
    }
    return (unknown & 1u) != 0u;
}

@compute @workgroup_size(LANES)
fn place_on_sheets(@builtin(global_invocation_id) id: vec3u) {
    let vertex = invocation_index(id);
    if vertex >= mesh_counts.vertices {
        return;
    }
    let crossing = crossing_of(vertex);
    let brick = crossing.brick;
    if mesh_bricks[brick].is_oriented == 0u {
        return;
    }
    let low = planes_at(brick, crossing.low);
    let high = planes_at(brick, crossing.high);
    let along = clamp(low.height / (low.height - high.height), END_MARGIN, 1.0 - END_MARGIN);
    let rises = rises_at(brick, crossing.low) * (1.0 - along) + rises_at(brick, crossing.high) * along;
    let axis = vec3f(crossing.high - crossing.low);
    let normal = outwards(rises[0], axis, high.height - low.height);

    var place = vec3f(first_voxel(mesh_bricks[brick].cell) + crossing.low) + 0.5 + along * axis;
    // Whole cubes leave steps in the border, so it moves out to where the sheet really ends.
    if is_on_border(crossing) {
        let slope = rises[1] - normal * dot(rises[1], normal);
        let shift = (MOST_ASIDE - mix(low.aside, high.aside, along)) / max(length(slope), 1e-6);
        place += direction_or(slope, vec3f()) * min(shift, MOST_BORDER_SHIFT);
    }
    mesh_vertices[vertex].position = place * mesh_bricks[brick].voxel;
    mesh_vertices[vertex].normal = normal;
}
