// Places each point on its volume's grid.

#import rasterizer/columns
#import rasterizer/pool

// Points too wide for one invocation. Their order does not matter, since sums commute.
struct WidePoints {
    count: atomic<u32>,
    max_radius: atomic<u32>,
    indices: array<u32>,
}

var<storage, read_write> wide_points: WidePoints;

// Those that are in no bundle. Only a buffer that has bundles lists them.
struct LoosePoints {
    count: atomic<u32>,
    indices: array<u32>,
}

var<storage, read_write> loose_points: LoosePoints;

// Radii in voxels. A narrow point touches at most 2x2x2 bricks.
const MIN_RADIUS = 1.5;
const NORMALISE_BELOW = 2.0;
// A tangent plane must reach all corners of the cubes that it crosses.
const MIN_ORIENTED_RADIUS = 3.0;
const NARROW_RADIUS = 4.0;
const MAX_RADIUS = 128.0;

const MIN_DENSITY = 1e-20;
const MAX_DENSITY = 1e18;

// The integral of the kernel over a sphere of unit radius: 64 pi / 315.
const KERNEL_MASS = 0.63829184;

const NARROW = 0u;
const WIDE = 1u;
const NOTHING = 2u;
const INVALID = 3u;
const DISTANT = 4u;
const OVERSIZED = 5u;

struct Splat {
    kind: u32,
    volume: u32,
    is_oriented: bool,
    // In grid space.
    centre: vec3f,
    radius: f32,
    // At the centre, after widening.
    density: f32,
    // The box of voxels that it touches, inclusive.
    low: vec3i,
    high: vec3i,
}

fn read_splat(index: u32) -> Splat {
    let position = read_vector(columns.position, index, vec3f());
    let radius = read_radius(index);
    let density = read_density(index);

    var splat: Splat;
    splat.volume = read_volume(index);
    let voxel = volumes[min(splat.volume, MAX_VOLUMES - 1u)].voxel;
    splat.centre = position / voxel - 0.5;
    splat.is_oriented = (volumes[min(splat.volume, MAX_VOLUMES - 1u)].channels & IS_ORIENTED) != 0u;
    splat.radius = max(radius / voxel, select(MIN_RADIUS, MIN_ORIENTED_RADIUS, splat.is_oriented));
    let shrink = radius / voxel / splat.radius;
    splat.density = density * shrink * shrink * shrink;
    splat.low = vec3i(floor(splat.centre - splat.radius)) + 1;
    splat.high = vec3i(ceil(splat.centre + splat.radius)) - 1;

    let finite = all(finite_components(position)) && is_finite(radius) && is_finite(density);
    if splat.volume < columns.volume_count && (volumes[splat.volume].channels & IS_HIDDEN) != 0u {
        splat.kind = NOTHING;
        splat.density = 0.0;
    } else if !finite || radius < 0.0 || density < 0.0 || density > MAX_DENSITY || splat.volume >= columns.volume_count {
        splat.kind = INVALID;
    } else if density > 0.0 && radius > MAX_RADIUS * voxel {
        splat.kind = OVERSIZED;
    } else if density == 0.0 || splat.density < MIN_DENSITY {
        splat.kind = NOTHING;
    } else if largest(abs(splat.centre)) + splat.radius > REACH {
        splat.kind = DISTANT;
    } else {
        splat.kind = select(NARROW, WIDE, splat.radius > NARROW_RADIUS);
    }
    return splat;
}

const NO_LOOSE_POINT = 0xffffffffu;

fn loose_point(id: vec3u) -> u32 {
    let place = invocation_index(id);
    if columns.has_bundles == 0u {
        return select(NO_LOOSE_POINT, place, place < point_count());
    }
    return select(NO_LOOSE_POINT, loose_points.indices[place], place < atomicLoad(&loose_points.count));
}

// No voxel gets more than this from the point; normalising can raise it a little.
fn peak_density(splat: Splat) -> f32 {
    return splat.density * select(1.0, 1.25, splat.radius < NORMALISE_BELOW);
}

// Filtering carries a voxel into the brick below it, so that one is needed too.
fn lowest_cell(splat: Splat) -> vec3u {
    return cell_of_voxel(splat.low - 1 - smoothing_margin(splat.volume));
}

fn highest_cell(splat: Splat) -> vec3u {
    return cell_of_voxel(splat.high + smoothing_margin(splat.volume));
}

// Workgroups that share one wide point, so that no invocation loops for long.
fn groups_per_wide_point() -> u32 {
    let across = u32(2.0 * bitcast<f32>(atomicLoad(&wide_points.max_radius))) + 1u;
    return divide_up(across * across, 16u * LANES);
}

// One invocation's part of a wide point: items first, first + stride, and so on.
struct WideShare {
    exists: bool,
    index: u32,
    first: u32,
    stride: u32,
}

fn wide_share(workgroup_id: vec3u, lane: u32) -> WideShare {
    let team = groups_per_wide_point();
    let group = group_index(workgroup_id);
    let exists = group / team < atomicLoad(&wide_points.count);
    let index = wide_points.indices[select(0u, group / team, exists)];
    return WideShare(exists, index, group % team * LANES + lane, team * LANES);
}
