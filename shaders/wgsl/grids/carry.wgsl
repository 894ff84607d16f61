// Moves the old density into the pool. Each voxel is a box whose faces travel with the flow, and it
// shares its mass among the voxels that it then overlaps, so no speed can make or lose any. Within the
// box, density follows a parabola along each axis, which keeps edges and thin sheets sharp.

#import grids/state
#import rasterizer/sums

// Fainter voxels than this share of the threshold are not worth moving.
const NEGLIGIBLE = 1.0 / 256.0;
// How far a block's corners may travel from their mean, so that it lands within nine voxels.
const MOST_STRAIN = 2.9;

// The travel of the corners of 2x2x2 voxels, at their low and their high z.
struct Block {
    near: mat4x3f,
    far: mat4x3f,
}

fn read_face(brick: u32, node: vec3u, median: vec3f) -> mat4x3f {
    return mat4x3f(
        node_travel(brick, node, median),
        node_travel(brick, node + vec3u(1u, 0u, 0u), median),
        node_travel(brick, node + vec3u(0u, 1u, 0u), median),
        node_travel(brick, node + vec3u(1u, 1u, 0u), median),
    );
}

fn held_together(face: mat4x3f, mean: vec3f) -> mat4x3f {
    let low = mean - MOST_STRAIN;
    let high = mean + MOST_STRAIN;
    return mat4x3f(clamp(face[0], low, high), clamp(face[1], low, high), clamp(face[2], low, high), clamp(face[3], low, high));
}

fn travel_at(block: Block, at: vec3f) -> vec3f {
    let weights = vec4f(1.0 - at.x, at.x, 1.0 - at.x, at.x) * vec4f(1.0 - at.yy, at.yy);
    return mix(block.near * weights, block.far * weights, at.z);
}

// The travel of a voxel's three lower (side -1) or upper (side 1) faces, each along its own axis.
fn face_travel(block: Block, centre: vec3f, side: f32) -> vec3f {
    let offset = vec2f(0.25 * side, 0.0);
    return vec3f(travel_at(block, centre + offset.xyy).x, travel_at(block, centre + offset.yxy).y, travel_at(block, centre + offset.yyx).z);
}

// The density beside a voxel, along each axis. `beside` has the bricks that its block is nearest to.
fn neighbours(own: u32, beside: vec3u, at: vec3i, side: i32) -> vec3f {
    let found = select(vec3u(own), beside, vec3u(at + side) > vec3u(7u));
    let offset = vec2i(side, 0);
    return vec3f(
        grid_texel(old_density, found.x, at + offset.xyy).x,
        grid_texel(old_density, found.y, at + offset.yxy).x,
        grid_texel(old_density, found.z, at + offset.yyx).x,
    );
}

// The density at a voxel's lower and upper faces, over its mean.
struct Profile {
    lower: vec3f,
    upper: vec3f,
}

// `below` and `above` are the neighbours' excess over the voxel, in its own density.
fn fit_profile(below: vec3f, above: vec3f) -> Profile {
    let lower = clamp(below / 3.0 - above / 6.0, min(below, vec3f()), max(below, vec3f()));
    let upper = clamp(above / 3.0 - below / 6.0, min(above, vec3f()), max(above, vec3f()));
    // A parabola that is more lopsided than this overshoots.
    let most = 2.0 * min(abs(lower), abs(upper));
    return Profile(1.0 + clamp(lower, -most, most), 1.0 + clamp(upper, -most, most));
}

// The share of a voxel's mass that lies within `t` of its lower faces.
fn share_below(profile: Profile, t: vec3f) -> vec3f {
    let cubic = profile.lower + profile.upper - 2.0;
    let share = t * (profile.lower + t * (1.0 - profile.lower - cubic + t * cubic));
    return select(saturate(share), vec3f(1.0), t >= vec3f(1.0));
}

// A lane moves 2x2x2 voxels.
@compute @workgroup_size(LANES)
fn carry(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= old_bricks.count {
        return;
    }
    let brick = old_bricks.list[number];
    if !grid_has(GRID_PERSISTS) && brick.is_held == 0u {
        return;
    }
    let least = NEGLIGIBLE * grid_step.threshold;
    let node = unflatten(lane, vec3u(4u));
    var waiting = 0u;
    for (var index = 0u; index < 8u && brick.peak_density > least; index++) {
        waiting |= u32(grid_texel(old_density, number + 1u, vec3i(2u * node + unflatten(index, vec3u(2u)))).x > least) << index;
    }
    if waiting == 0u {
        return;
    }

    var block = Block();
    if grid_has(GRID_MOVES) {
        let median = median_travel(number);
        block = Block(read_face(number, node, median), read_face(number, node + vec3u(0u, 0u, 1u), median));
    }
    let mean = travel_at(block, vec3f(0.5));
    block = Block(held_together(block.near, mean), held_together(block.far, mean));
    let origin = first_voxel(brick.cell);
    let lowest = origin + vec3i(floor(vec3f(2u * node) + mean - MOST_STRAIN));
    let eight = find_eight(brick.copy, lowest, lowest + 8);

    let across = select(brick.cell - 1u, brick.cell + 1u, node >= vec3u(2u));
    var cursor = grid_cursor(brick.copy);
    let beside = vec3u(
        grid_brick(old_index, &cursor, vec3u(across.x, brick.cell.yz)),
        grid_brick(old_index, &cursor, vec3u(brick.cell.x, across.y, brick.cell.z)),
        grid_brick(old_index, &cursor, vec3u(brick.cell.xy, across.z)),
    );
    let color_scale = 1.0 / max(max_color(brick.copy), 1e-30);

    for (; waiting != 0u; waiting &= waiting - 1u) {
        let corner = unflatten(firstTrailingBit(waiting), vec3u(2u));
        let at = vec3i(2u * node + corner);
        let density = grid_texel(old_density, number + 1u, at).x;
        var load = Load(density, grid_has(GRID_HAS_COLOR), vec3f(), 0.5);
        if load.has_vector {
            load.vector = saturate(grid_texel(old_color, number + 1u, at).rgb * color_scale);
        }
        let profile = fit_profile(neighbours(number + 1u, beside, at, -1) / density - 1.0, neighbours(number + 1u, beside, at, 1) / density - 1.0);

        let within = 0.25 + 0.5 * vec3f(corner);
        let lower = face_travel(block, within, -1.0);
        let upper = face_travel(block, within, 1.0);
        let width = clamp(1.0 + upper - lower, vec3f(0.25), vec3f(2.0));
        let start = vec3f(at) + 0.5 * (1.0 + lower + upper - width);
        spread(load, eight, profile, origin + vec3i(floor(start)), fract(start), width);
    }
}

// Shares out a box that starts `inset` into the voxel `first`, and overlaps at most three along an axis.
fn spread(load: Load, eight: EightBricks, profile: Profile, first: vec3i, inset: vec3f, width: vec3f) {
    let one = share_below(profile, (1.0 - inset) / width);
    let two = max(one, share_below(profile, (2.0 - inset) / width));
    let size = 1u + vec3u(one < vec3f(1.0)) + vec3u(two < vec3f(1.0));
    var at = vec3u();
    while at.z < size.z {
        let shares = select(select(1.0 - two, two - one, at == vec3u(1u)), one, at == vec3u());
        let landing = first + vec3i(at);
        deposit(load, entry_among(eight, landing), landing, shares.x * shares.y * shares.z);
        at = next_in_box(at, vec3u(), size - 1u);
    }
}
