// The shared pool, as the passes that build it see it.

#import bricks/cursor
#import core/dispatch

var<uniform> pool: PoolSettings;
var<uniform> volumes: array<VolumeSettings, MAX_VOLUMES>;
var<storage, read_write> counts: PoolCounts;
var<storage, read_write> surveys: array<VolumeSurvey>;
var<storage, read_write> tree: array<atomic<u32>>;
var<storage, read_write> bricks: array<Brick>;

fn tree_entry(address: u32) -> u32 {
    return atomicLoad(&tree[address]);
}

fn max_density(volume: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&surveys[volume].max_density));
}

fn max_color(volume: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&surveys[volume].max_color));
}

// Smoothing carries density this many voxels along each axis, so bricks are wanted that far out.
fn smoothing_margin(volume: u32) -> i32 {
    return i32(ceil(volumes[volume].smoothing));
}

const NO_ADDRESS = 0xffffffffu;

// Where the entry at these coordinates of a level lies, unless the budget left its node out.
fn entry_address(volume: u32, at: vec3u, level: u32) -> u32 {
    var node = volume;
    var exists = true;
    for (var above = 0u; above < level; above++) {
        node = tree_entry(node * NODE_ENTRIES + slot_of(at >> vec3u(3u * (level - above))));
        exists = exists && node != 0u;
        node = select(0u, node, exists);
    }
    return select(NO_ADDRESS, node * NODE_ENTRIES + slot_of(at), exists);
}

// Steps through an inclusive box, x first. Past the end, z exceeds `high`.
fn next_in_box(at: vec3u, low: vec3u, high: vec3u) -> vec3u {
    let next_row = select(vec3u(low.x, at.y + 1u, at.z), vec3u(low.xy, at.z + 1u), at.y == high.y);
    return select(vec3u(at.x + 1u, at.yz), next_row, at.x == high.x);
}
