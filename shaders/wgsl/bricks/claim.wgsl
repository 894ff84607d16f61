// How a source other than points asks the pool for bricks: with boxes of voxels.

struct Claim {
    // Inclusive.
    low: vec3i,
    volume: u32,
    high: vec3i,
    // The most that the source adds to any voxel in the box. Zero claims nothing.
    density: f32,
    color: f32,
    // Nonzero ranks the box with the volume's densest, so that the budget drops it last.
    is_vital: u32,
}

struct Claims {
    count: u32,
    // The invocations that share a claim.
    team: u32,
    list: array<Claim>,
}

// Claims a box and adds next to nothing to its bound.
const TOKEN_DENSITY = 1e-20;
