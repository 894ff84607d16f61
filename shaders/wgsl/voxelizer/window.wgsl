// Where each mesh of each copy lies: its box, cut into 32 blocks of whole bricks along each axis.

#import voxelizer/layout

const BLOCKS = 32u;
const MOST_BLOCK_CELLS = 4;
// Makes any voxel's coordinates positive, so that zeros are an empty box.
const BOUNDS_BIAS = 1 << 21u;

struct MeshSurvey {
    // The negated low corner, and the high one.
    bounds: array<atomic<u32>, 6>,
    // For each x and y, a bit for each z that the surface is near.
    columns: array<atomic<u32>, BLOCKS * BLOCKS>,
}

struct MeshSurveys {
    tiles_wanted: array<atomic<u32>, MOST_MESHES>,
    list: array<MeshSurvey>,
}

var<storage, read_write> mesh_surveys: MeshSurveys;
// In voxels from the grid's origin. `w` is zero for one that is not finite.
var<storage, read_write> mesh_vertices: array<vec4f>;

struct MeshWindow {
    survey: u32,
    // In bricks from the grid's origin, inclusive.
    low: vec3i,
    high: vec3i,
    // Bricks along a block's side, or zero if the mesh is absent.
    block: i32,
}

// A crossing is shared with the next voxel along its column.
fn mesh_margin(mesh: u32) -> f32 {
    return max(mesh_shapes[mesh].reach, 1.5);
}

fn widen_bound(survey: u32, side: u32, to: i32) {
    let bound = &mesh_surveys.list[survey].bounds[side];
    if u32(to + BOUNDS_BIAS) > atomicLoad(bound) {
        atomicMax(bound, u32(to + BOUNDS_BIAS));
    }
}

fn read_bounds(survey: u32, first: u32) -> vec3i {
    let bounds = &mesh_surveys.list[survey].bounds;
    return vec3i(vec3u(atomicLoad(&(*bounds)[first]), atomicLoad(&(*bounds)[first + 1u]), atomicLoad(&(*bounds)[first + 2u]))) - BOUNDS_BIAS;
}

fn mesh_window(copy: u32, mesh: u32) -> MeshWindow {
    let survey = copy * mesh_list.count + mesh;
    let low = -read_bounds(survey, 0u);
    let high = read_bounds(survey, 3u);
    let size = max(high - low, vec3i());
    return MeshWindow(survey, low, high, select(0, max(size.x, max(size.y, size.z)) / i32(BLOCKS) + 1, high.x >= low.x));
}

fn is_open(window: MeshWindow) -> bool {
    return window.block > 0 && window.block <= MOST_BLOCK_CELLS;
}

// The blocks of a column that get bricks. A solid also needs those between its surfaces.
fn wanted_blocks(window: MeshWindow, mesh: u32, column: u32) -> u32 {
    let near = atomicLoad(&mesh_surveys.list[window.survey].columns[column]);
    let between = (0xffffffffu << (countTrailingZeros(near) & 31u)) & (0xffffffffu >> (countLeadingZeros(near) & 31u));
    return select(near, between, mesh_shapes[mesh].is_solid != 0u && near != 0u);
}
