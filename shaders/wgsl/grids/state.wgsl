// The two states of a grid: a step reads the old one and writes the new one.

#import bricks/claim
#import grids/sample

struct GridStep {
    voxel: f32,
    seconds: f32,
    // Only voxels with this much density keep bricks alive.
    threshold: f32,
    // Voxels of air around those, for a fluid to move in.
    margin: i32,
    copies: u32,
    regions: u32,
    features: u32,
}

const GRID_PERSISTS = 1u;
const GRID_MOVES = 2u;
const GRID_IS_FLUID = 4u;
const GRID_HAS_COLOR = 8u;
const GRID_HAS_FLOW = 16u;
const GRID_SPLATS_VELOCITY = 32u;

struct GridBrick {
    cell: vec3u,
    copy: u32,
    // What one of the pool's sums stands for.
    density_unit: f32,
    color_unit: f32,
    // Nonzero when the budget thins the volume.
    raised_threshold: f32,
    is_held: u32,
    peak_density: f32,
    peak_color: f32,
    // Eight bits an axis: the planes that have a voxel at or above the threshold.
    planes: u32,
}

struct GridBricks {
    count: u32,
    list: array<GridBrick>,
}

// Scratch. In the old state, `vector` is how many voxels the node travels in this step. In the new one it is
// first the splats' momentum, with the bits of their density, and then the velocity, with its expansion and spin.
struct FlowNode {
    vector: vec3f,
    extra: u32,
}

var<uniform> grid_step: GridStep;

var<storage, read_write> old_bricks: GridBricks;
var<storage, read_write> old_nodes: array<FlowNode>;
var<storage, read_write> old_claims: Claims;
var old_index: texture_2d<f32>;
var old_density: texture_3d<f32>;
var old_color: texture_3d<f32>;
var old_flow: texture_3d<f32>;

var<storage, read_write> new_bricks: GridBricks;
var<storage, read_write> new_nodes: array<FlowNode>;
var new_index: texture_2d<f32>;
var new_density: texture_3d<f32>;
var new_color: texture_3d<f32>;

fn grid_has(feature: u32) -> bool {
    return (grid_step.features & feature) != 0u;
}

// Two floats with eight significant bits each.
fn pack_rates(rates: vec2f) -> u32 {
    let halves = (bitcast<vec2u>(rates) + 0x8000u) >> vec2u(16u);
    return halves.x | (halves.y << 16u);
}

fn unpack_rates(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn node_address(brick: u32, node: vec3u) -> u32 {
    return brick * FLOW_NODES + node.x + FLOW_TILE * (node.y + FLOW_TILE * node.z);
}

fn node_in_brick(address: u32) -> vec3u {
    return unflatten(address % FLOW_NODES, vec3u(FLOW_TILE));
}

// The voxel whose lowest corner the node is.
fn node_voxel(cell: vec3u, address: u32) -> vec3i {
    return first_voxel(cell) + 2 * vec3i(node_in_brick(address));
}

// The box around the voxels that keep a brick alive.
fn living_box(brick: GridBrick, volume: u32) -> Claim {
    let planes = (vec3u(brick.planes) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    let first = first_voxel(brick.cell);
    let density = select(0.0, brick.peak_density, brick.planes != 0u);
    return Claim(first + vec3i(firstTrailingBit(planes)), volume, first + vec3i(firstLeadingBit(planes)), density, brick.peak_color, 0u);
}

// How far a brick's nodes may travel from its median one, which bounds its claim where a flow tears.
const MOST_SPREAD = 24.0;

fn median_travel(brick: u32) -> vec3f {
    let a = old_nodes[node_address(brick, vec3u(1u))].vector;
    let b = old_nodes[node_address(brick, vec3u(2u))].vector;
    return clamp(old_nodes[node_address(brick, vec3u(3u))].vector, min(a, b), max(a, b));
}

fn node_travel(brick: u32, node: vec3u, median: vec3f) -> vec3f {
    return clamp(old_nodes[node_address(brick, node)].vector, median - MOST_SPREAD, median + MOST_SPREAD);
}
