// The shared pool, as the passes that build it see it.

#import bricks/cursor
#import core/dispatch

var<uniform> pool: PoolSettings;
var<uniform> volumes: array<VolumeSettings, 256>;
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
