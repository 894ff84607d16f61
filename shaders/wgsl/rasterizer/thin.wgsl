// Hides the seams between the bricks that the budget kept and those that it lost.
//
// A volume's threshold rises to the most density on any seam, which empties them all. It is taken
// from the voxels, since a brick's bound can be a hundred times its density. In even or grainy fog
// that would empty everything, so the rise is limited, and the fog fades towards the seams instead.

#import rasterizer/rows

// The threshold's limits when nearly all of a volume's bricks are lost, against the density that is left.
const MOST_OF_MEAN = 1.5;
const MOST_OF_PEAK = 0.6;
// Voxels from a lost brick within which one touches it, if only by a corner.
const SEAM_WIDTH = 1.8;
// A fade any wider would have to know more than a brick's own neighbours.
const FADE_WIDTH = 8.0;
const NEIGHBOURS = 27u;

// As in `rasterizer/scatter`.
var<uniform> vector_channel: u32;
var<storage, read_write> density_sums: array<u32>;
var<storage, read_write> x_sums: array<i32>;
var<storage, read_write> y_sums: array<i32>;
var<storage, read_write> z_sums: array<i32>;

@compute @workgroup_size(LANES)
fn find_seams(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number >= counts.bricks {
        return;
    }
    let brick = bricks[number];
    var cursor = new_cursor(brick.volume);
    var lost = 0u;
    for (var index = 0u; index < NEIGHBOURS; index++) {
        lost |= u32(find_brick(&cursor, brick.cell + unflatten(index, vec3u(3u)) - 1u) == LOST) << index;
    }
    bricks[number].lost_neighbours = lost;
    atomicAdd(&surveys[brick.volume].bricks_kept, 1u);
}

@compute @workgroup_size(LANES)
fn forget_lost(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = read_row(LEAF_LEVEL, group, lane);
    for (var x = 0u; row.exists && x < ENTRIES_PER_LANE; x++) {
        if tree_entry(row.address + x) == LOST {
            atomicStore(&tree[row.address + x], 0u);
        }
    }
}

// From a voxel to the nearest voxel of a lost brick.
fn distance_to_loss(brick: Brick, slot: u32) -> f32 {
    let voxel = vec3f(unflatten(slot, vec3u(8u)));
    var nearest = FADE_WIDTH;
    for (var bits = brick.lost_neighbours; bits != 0u; bits &= bits - 1u) {
        let corner = 8.0 * vec3f(unflatten(firstTrailingBit(bits), vec3u(3u))) - 8.0;
        nearest = min(nearest, distance(voxel, clamp(voxel, corner, corner + 7.0)));
    }
    return nearest;
}

fn fade(gap: f32) -> f32 {
    return select(1.0, smoothstep(0.0, FADE_WIDTH, gap), gap < FADE_WIDTH);
}

fn density_at(brick: u32, slot: u32) -> f32 {
    return f32(density_sums[brick * BRICK_VOXELS + slot]) / FIXED_ONE * power_of_two(bricks[brick].exponent);
}

@compute @workgroup_size(LANES)
fn measure_seams(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= counts.bricks {
        return;
    }
    let brick = bricks[number];
    var on_seam = 0.0;
    var peak = 0.0;
    for (var slot = lane; slot < BRICK_VOXELS; slot += LANES) {
        let density = density_at(number, slot);
        let gap = distance_to_loss(brick, slot);
        // The margin puts the densest of them under the threshold, not at it.
        on_seam = max(on_seam, select(0.0, 1.001 * density, gap < SEAM_WIDTH));
        peak = max(peak, density * fade(gap));
    }
    atomicMax(&surveys[brick.volume].seam_density, bitcast<u32>(on_seam));
    atomicMax(&surveys[brick.volume].faded_peak, bitcast<u32>(peak));
}

// What a voxel at the peak adds to the mass, so that a pool full of them cannot overflow a word.
fn mass_of_peak() -> f32 {
    return 4e9 / (f32(pool.brick_capacity) * f32(BRICK_VOXELS));
}

@compute @workgroup_size(LANES)
fn measure_mass(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= counts.bricks {
        return;
    }
    let brick = bricks[number];
    var sum = 0.0;
    for (var slot = lane; slot < BRICK_VOXELS; slot += LANES) {
        sum += density_at(number, slot) * fade(distance_to_loss(brick, slot));
    }
    let peak = max(bitcast<f32>(atomicLoad(&surveys[brick.volume].faded_peak)), 1e-36);
    atomicAdd(&surveys[brick.volume].faded_mass, u32(sum / peak * mass_of_peak()));
}

// It stays under the peak that the fullest fade leaves, so a volume never vanishes.
fn raised_threshold(volume: u32) -> f32 {
    let survey = &surveys[volume];
    let wanted = atomicLoad(&(*survey).bricks_wanted);
    let kept = atomicLoad(&(*survey).bricks_kept);
    let lost_share = f32(wanted - kept) / f32(wanted);
    let mean_over_peak = f32(atomicLoad(&(*survey).faded_mass)) / (mass_of_peak() * f32(kept * BRICK_VOXELS));
    let limit = lost_share * min(MOST_OF_MEAN * mean_over_peak, MOST_OF_PEAK) * bitcast<f32>(atomicLoad(&(*survey).faded_peak));
    return min(bitcast<f32>(atomicLoad(&(*survey).seam_density)), limit);
}

// Fades just enough to bring the seams under the threshold. A second run fades the velocities' sums.
@compute @workgroup_size(LANES)
fn thin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= counts.bricks {
        return;
    }
    let brick = bricks[number];
    let volume = volumes[brick.volume];
    let raised = raised_threshold(brick.volume);
    if lane == 0u && raised > volume.threshold {
        atomicMax(&surveys[brick.volume].raised_threshold, bitcast<u32>(raised));
        atomicMax(&counts.raised_threshold, bitcast<u32>(raised));
    }
    let threshold = max(raised, volume.threshold);
    let on_seam = bitcast<f32>(atomicLoad(&surveys[brick.volume].seam_density));
    if on_seam <= threshold {
        return;
    }
    for (var slot = lane; slot < BRICK_VOXELS; slot += LANES) {
        let share = max(fade(distance_to_loss(brick, slot)), threshold / on_seam);
        let at = number * BRICK_VOXELS + slot;
        if share < 1.0 && vector_channel == HAS_COLOR {
            density_sums[at] = u32(f32(density_sums[at]) * share);
        }
        if share < 1.0 && (volume.channels & vector_channel) != 0u {
            x_sums[at] = i32(f32(x_sums[at]) * share);
            y_sums[at] = i32(f32(y_sums[at]) * share);
            z_sums[at] = i32(f32(z_sums[at]) * share);
        }
    }
}
