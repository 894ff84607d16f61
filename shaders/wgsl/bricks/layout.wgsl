// How sparse volumes are stored. All volumes share one pool of nodes and one of bricks.
//
//   root node ──▶ node ──▶ node ──▶ leaf node ──▶ brick
//     32,768      4,096     512        64           8      voxels across
//
// Every node has 8x8x8 entries and every brick 8x8x8 voxels. Volume i's root is node i. An entry
// is zero where there is nothing, the child's number in an inner node, and in a leaf:
//
//   | exponent + 128 (8 bits) | visible (1) | brick + 1 (23) |
//
// The brick's densities are below 2^exponent, and are stored relative to that bound.
//
// In grid space the centre of voxel i lies at i. A brick draws the cube from its first voxel to
// its neighbours' first voxels, so its tile in the atlas has 9x9x9 texels.

#import core/float

// Their settings fill a uniform binding.
const MAX_VOLUMES = 4096u;
const BRICK_VOXELS = 512u;
const NODE_ENTRIES = 512u;
const LEAF_LEVEL = 3u;

// Cells number the bricks from a corner of the root. This one holds the origin; it lies in the
// middle of a node at every level, so that a small volume needs only one of each.
const ORIGIN_CELL = 2340;
const CELLS_ACROSS = 4096u;
// Voxels from the origin to the nearer side of the root.
const REACH = 14000.0;

const VISIBLE = 1u << 23u;
// The leaf entry of a brick that the budget dropped, until its neighbours have seen it.
const LOST = 1u << 24u;

// What a sum at the brick's bound is stored as. It leaves room for a sign and for rounding.
const FIXED_ONE = 1073741824.0;
// The same for the atlas, where it centres the range of f16.
const ATLAS_ONE = 32768.0;
const TILE = 9u;
const TILES_PER_ROW = 32u;

const HAS_COLOR = 1u;
const HAS_VELOCITY = 2u;
// Not a channel: the volume goes into the atlas, for fog to draw.
const IS_FOG = 4u;
// The planes of velocity hold the sums of `rasterizer/planes` instead.
const IS_ORIENTED = 8u;
// Nothing goes into it.
const IS_HIDDEN = 16u;

struct PoolSettings {
    node_capacity: u32,
    brick_capacity: u32,
    // The weight of a volume's densest point. All points together cannot overflow a word with it.
    full_weight: f32,
    // Added to every brick's bound, for density that arrives without a claim.
    headroom: f32,
}

struct NodeOrigin {
    cell: vec3u,
    volume: u32,
}

struct VolumeSettings {
    voxel: f32,
    threshold: f32,
    channels: u32,
    // How many voxels its blur reaches.
    smoothing: f32,
}

// Found anew each frame. The maxima are the bits of non-negative floats, which sort like integers.
struct VolumeSurvey {
    max_density: atomic<u32>,
    max_color: atomic<u32>,
    max_speed: atomic<u32>,
    // The box around the visible bricks, as cells past each side's opposite wall: zero is empty.
    reach_down: array<atomic<u32>, 3>,
    reach_up: array<atomic<u32>, 3>,
    // The rest is zero unless the frame is over its budget. The same box around all wanted bricks:
    wanted_down: array<atomic<u32>, 3>,
    wanted_up: array<atomic<u32>, 3>,
    bricks_wanted: atomic<u32>,
    bricks_kept: atomic<u32>,
    best_worth: atomic<u32>,
    // The most density beside a lost brick, and the peak and the mass that fading towards them would leave.
    seam_density: atomic<u32>,
    faded_peak: atomic<u32>,
    faded_mass: atomic<u32>,
    raised_threshold: atomic<u32>,
}

struct Brick {
    cell: vec3u,
    volume: u32,
    // Where its entry lies in the tree.
    address: u32,
    exponent: i32,
    // A bit for each of the 3x3x3 bricks around it, x first, that the budget dropped.
    lost_neighbours: u32,
}

struct PoolCounts {
    // The level whose entries are being marked.
    level: u32,
    // The first node of each level, then the end of the leaves.
    level_start: array<u32, 5>,
    bricks: u32,
    bricks_wanted: atomic<u32>,
    nodes_wanted: u32,
    visible_bricks: atomic<u32>,
    points: atomic<u32>,
    invalid_points: atomic<u32>,
    distant_points: atomic<u32>,
    oversized_points: atomic<u32>,
    lone_points: atomic<u32>,
    // Zero unless the frame is over its budget.
    ranks_kept: u32,
    raised_threshold: atomic<u32>,
}

fn cell_of_voxel(voxel: vec3i) -> vec3u {
    return vec3u((voxel >> vec3u(3u)) + ORIGIN_CELL);
}

fn first_voxel(cell: vec3u) -> vec3i {
    return (vec3i(cell) - ORIGIN_CELL) * 8;
}

// log2 of the cells that one entry spans at this level.
fn level_shift(level: u32) -> u32 {
    return 3u * (LEAF_LEVEL - level);
}

// The place within a node or a brick.
fn slot_of(coordinates: vec3u) -> u32 {
    let local = coordinates & vec3u(7u);
    return local.x | (local.y << 3u) | (local.z << 6u);
}

fn leaf_entry(brick: u32, exponent: i32) -> u32 {
    return (u32(exponent + 128) << 24u) | (brick + 1u);
}

fn entry_brick(entry: u32) -> u32 {
    return (entry & (VISIBLE - 1u)) - 1u;
}

fn entry_exponent(entry: u32) -> i32 {
    return i32(entry >> 24u) - 128;
}

// Where a voxel's sums lie in each plane of the pool.
fn voxel_address(entry: u32, voxel: vec3i) -> u32 {
    return entry_brick(entry) * BRICK_VOXELS + slot_of(bitcast<vec3u>(voxel));
}

// A brick's extent has nine bits an axis, one for each layer of its tile that holds density. The
// extents fill the tree's buffer from its end, since the passes that need them have no binding to spare.
fn extent_address(tree_words: u32, brick: u32) -> u32 {
    return tree_words - 1u - brick;
}

// The box in which filtering finds any, from 0 to 8 like a place in the brick.
fn box_of_extent(extent: u32) -> mat2x3f {
    let layers = (vec3u(extent) >> vec3u(0u, TILE, 2u * TILE)) & vec3u((1u << TILE) - 1u);
    return mat2x3f(max(vec3f(firstTrailingBit(layers)) - 1.0, vec3f()), min(vec3f(firstLeadingBit(layers)) + 1.0, vec3f(8.0)));
}

// A brick's place in an atlas, in tiles.
fn tile_of(brick: u32) -> vec3u {
    return vec3u(brick % TILES_PER_ROW, brick / TILES_PER_ROW % TILES_PER_ROW, brick / (TILES_PER_ROW * TILES_PER_ROW));
}
