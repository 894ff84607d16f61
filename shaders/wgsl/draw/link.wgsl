// Joins points into strands, and carries length and a twist-free frame along each. That is a scan
// in two levels, so no invocation walks a strand.

#import draw/joints

const BLOCK = 256u;

var<storage, read_write> strand_keys: array<vec2u>;
var<storage> strand_order: array<vec2u>;
var<storage, read_write> joints: array<StrandJoint>;
// The run at the end of each block of joints.
var<storage, read_write> block_runs: array<vec3f>;
var<storage, read_write> block_groups: Groups;

var<workgroup> runs: array<vec3f, BLOCK>;

// Points lie in order of instance and birth, and the sort is stable, so the strand alone is the key.
@compute @workgroup_size(LANES)
fn key_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index == 0u {
        block_groups = groups(divide_up(record_count.count, BLOCK));
    }
    if index < record_count.count {
        strand_keys[index] = vec2u(point_looks[index].strand, index);
    }
}

// Whether a joint follows the one before it on a strand.
fn follows(index: u32) -> bool {
    if index == 0u || index >= record_count.count {
        return false;
    }
    let own = strand_order[index];
    let before = strand_order[index - 1u];
    let instances = point_looks[own.y].instance ^ point_looks[before.y].instance;
    return own.x == before.x && own.x != NO_STRAND && (instances & ~CLOSES_STRAND) == 0u;
}

// The first joint at which the sorted (strand, instance) is not below that of `index`.
fn first_of_strand(index: u32) -> u32 {
    let strand = strand_order[index].x;
    let instance = point_looks[strand_order[index].y].instance & ~CLOSES_STRAND;
    var range = vec2u(0u, index);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        let other = strand_order[middle];
        let is_below = other.x < strand || (point_looks[other.y].instance & ~CLOSES_STRAND) < instance;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), is_below);
    }
    return range.x;
}

fn joint_position(index: u32) -> vec3f {
    return point_poses[strand_order[index].y].position;
}

fn heading(start: u32, end: u32) -> vec3f {
    return direction_or(joint_position(end) - joint_position(start), vec3f());
}

@compute @workgroup_size(LANES)
fn link_joints(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= record_count.count {
        return;
    }
    let point = strand_order[index].y;
    var next = NO_JOINT;
    if follows(index + 1u) {
        next = index + 1u;
    } else if follows(index) && (point_looks[point].instance & CLOSES_STRAND) != 0u {
        next = first_of_strand(index);
    }
    let arriving = heading(index - u32(follows(index)), index);
    let leaving = heading(index, select(next, index, next == NO_JOINT));
    joints[index] = StrandJoint(bisector(arriving, leaving), point, vec3f(), next, vec2f());
}

// Only the last joint of a closed strand knows how the first is reached.
@compute @workgroup_size(LANES)
fn close_strands(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < record_count.count && joints[index].next < index {
        let first = joints[index].next;
        joints[first].tangent = bisector(heading(index, first), heading(first, first + 1u));
    }
}

fn bisector(arriving: vec3f, leaving: vec3f) -> vec3f {
    return direction_or(arriving + leaving, direction_or(leaving, vec3f(0.0, 1.0, 0.0)));
}

// The angle around a tangent from its untwisted side to `side`.
fn twist_to(tangent: vec3f, side: vec3f) -> f32 {
    let zero = untwisted_side(tangent);
    let flat = vec2f(dot(side, zero), dot(side, cross(tangent, zero)));
    return select(0.0, atan2(flat.y, flat.x), dot(flat, flat) > 1e-12);
}

// What a segment adds to the run. The side is carried by the least turn between the tangents.
fn segment_run(start: u32, end: u32) -> vec3f {
    let old = joints[start].tangent;
    let now = joints[end].tangent;
    let side = untwisted_side(old);
    let carried = side - (old + now) * dot(side, now) / max(1.0 + dot(old, now), 1e-6);
    return vec3f(distance(joint_position(start), joint_position(end)), twist_to(now, carried), 1.0);
}

// A strand's frame starts from its normal, or else as near to the world's Y as it can.
fn first_run(index: u32) -> vec3f {
    let normal = direction_or(axes_of(point_poses[joints[index].point])[2], vec3f(0.0, 1.0, 0.0));
    return vec3f(0.0, twist_to(joints[index].tangent, normal), 0.0);
}

// A run of `span` joints that has as many segments reaches further back.
fn continues(run: vec3f, span: u32) -> bool {
    return u32(run.z) == span;
}

@compute @workgroup_size(BLOCK)
fn run_within_blocks(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = block.x * BLOCK + lane;
    var run = vec3f();
    if follows(index) {
        run = segment_run(index - 1u, index);
    } else if index < record_count.count {
        run = first_run(index);
    }
    for (var span = 1u; span < BLOCK; span *= 2u) {
        runs[lane] = run;
        workgroupBarrier();
        if lane >= span && continues(run, span) {
            run += runs[lane - span];
        }
        workgroupBarrier();
    }
    if index < record_count.count {
        joints[index].run = run;
    }
    if lane == BLOCK - 1u {
        block_runs[block.x] = run;
    }
}

@compute @workgroup_size(1)
fn run_across_blocks() {
    var run = vec3f();
    for (var block = 0u; block < record_count.count / BLOCK; block++) {
        run = block_runs[block] + select(vec3f(), run, continues(block_runs[block], BLOCK));
        block_runs[block] = run;
    }
}

@compute @workgroup_size(LANES)
fn finish_runs(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= record_count.count {
        return;
    }
    var run = joints[index].run;
    if continues(run, index % BLOCK + 1u) {
        run += block_runs[index / BLOCK - 1u];
        joints[index].run = run;
    }
    let next = joints[index].next;
    if next == NO_JOINT {
        joints[index - u32(run.z)].whole = vec2f(run.x, 0.0);
    } else if next < index {
        run += segment_run(index, next);
        let turns = (joints[next].run.y - run.y) / (2.0 * PI);
        joints[next].whole = vec2f(run.x, 2.0 * PI * (turns - round(turns)));
    }
}
