// Density that points have added to the froxels, in fixed point.

#import fog/atmosphere

const MIST_ONE = 16384.0;
// Sums stop here, far enough from wrapping for many additions to be under way at once.
const MIST_LIMIT = 1u << 28u;

var<storage, read_write> mist_sums: array<atomic<u32>>;

fn mist_address(froxel: vec3u) -> u32 {
    return froxel.x + atmosphere.size.x * (froxel.y + atmosphere.size.y * froxel.z);
}

fn add_mist(froxel: vec3u, density: f32, dither: f32) {
    let sum = &mist_sums[mist_address(froxel)];
    let amount = u32(min(density * MIST_ONE + dither, f32(MIST_LIMIT >> 6u)));
    if amount > 0u && atomicLoad(sum) < MIST_LIMIT {
        atomicAdd(sum, amount);
    }
}

// Also clears the sum for the next frame.
fn take_mist(froxel: vec3u) -> f32 {
    return f32(min(atomicExchange(&mist_sums[mist_address(froxel)], 0u), MIST_LIMIT)) / MIST_ONE;
}
