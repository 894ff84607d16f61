// Reads a grid as one step left it. It is all textures, of which a shader may bind more than of buffers.
//
//   index    the pool's tree, with a brick's number + 1 in the leaves
//   density  8x8x8 voxels a brick, in 32 bits
//   color    the same voxels' mean colour
//   flow     5x5x5 nodes a brick, on every second corner of its voxels: velocity, and the rate of spin
//
// A place is in voxels from the origin, so the centre of a voxel ends in .5.

#import bricks/layout
#import core/dispatch

const GRID_INDEX_WIDTH = 8192u;
const FLOW_TILE = 5u;
const FLOW_NODES = 125u;
const FLOW_TILES_PER_ROW = 51u;

var grid_sampler: sampler;

fn grid_index_texel(address: u32) -> vec2u {
    return vec2u(address % GRID_INDEX_WIDTH, address / GRID_INDEX_WIDTH);
}

fn grid_entry(index: texture_2d<f32>, node: u32, coordinates: vec3u) -> u32 {
    return u32(textureLoad(index, grid_index_texel(node * NODE_ENTRIES + slot_of(coordinates)), 0).x);
}

// The leaf over `cell`, or zero.
fn grid_leaf(index: texture_2d<f32>, copy: u32, cell: vec3u) -> u32 {
    let upper = grid_entry(index, copy, cell >> vec3u(9u));
    let lower = grid_entry(index, upper, cell >> vec3u(6u));
    let exists = upper != 0u && lower != 0u && all(cell < vec3u(CELLS_ACROSS));
    return select(0u, grid_entry(index, lower, cell >> vec3u(3u)), exists);
}

// Remembers the last leaf of one copy in one index, so that a nearby cell costs one load instead of four.
struct GridCursor {
    copy: u32,
    leaf: u32,
    leaf_cell: vec3u,
}

fn grid_cursor(copy: u32) -> GridCursor {
    return GridCursor(copy, 0u, vec3u(0xffffffffu));
}

// The number of the brick at `cell` + 1, or zero.
fn grid_brick(index: texture_2d<f32>, cursor: ptr<function, GridCursor>, cell: vec3u) -> u32 {
    if any((cell >> vec3u(3u)) != (*cursor).leaf_cell) {
        *cursor = GridCursor((*cursor).copy, grid_leaf(index, (*cursor).copy, cell), cell >> vec3u(3u));
    }
    return select(0u, grid_entry(index, (*cursor).leaf, cell), (*cursor).leaf != 0u);
}

// A voxel of the brick that `grid_brick` found.
fn grid_texel(field: texture_3d<f32>, found: u32, at: vec3i) -> vec4f {
    let texel = textureLoad(field, tile_of(max(found, 1u) - 1u) * 8u + vec3u(at & vec3i(7)), 0);
    return select(vec4f(), texel, found != 0u);
}

// A place that is not finite, or far away, moves to where there are no bricks.
fn within_grid(place: vec3f) -> vec3f {
    return clamp(select(vec3f(1e6), place, finite_components(place)), vec3f(-1e6), vec3f(1e6));
}

// The mean colour and the density. With the density bound as `color` too, only that is meaningful.
fn grid_fog(index: texture_2d<f32>, density: texture_3d<f32>, color: texture_3d<f32>, copy: u32, place: vec3f) -> vec4f {
    let centred = within_grid(place) - 0.5;
    let low = floor(centred);
    var cursor = grid_cursor(copy);
    var sum = vec4f();
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = vec3f(unflatten(corner, vec3u(2u)));
        let weights = 1.0 - abs(centred - low - offset);
        let at = vec3i(low + offset);
        let found = grid_brick(index, &cursor, cell_of_voxel(at));
        sum += weights.x * weights.y * weights.z * grid_texel(density, found, at).x * vec4f(grid_texel(color, found, at).rgb, 1.0);
    }
    return vec4f(select(vec3f(1.0), sum.rgb / sum.a, sum.a > 0.0), sum.a);
}

fn flow_corner(brick: u32) -> vec3u {
    return FLOW_TILE * unflatten(brick, vec3u(FLOW_TILES_PER_ROW));
}

// `place` is counted from the brick's corner.
fn flow_in_brick(flow: texture_3d<f32>, brick: u32, place: vec3f) -> vec4f {
    // With so few bits, and sides that are powers of two, no rounding depends on where the tile lies.
    let texel = vec3f(flow_corner(brick)) + round(1024.0 * place) / 2048.0 + 0.5;
    return textureSampleLevel(flow, grid_sampler, texel / vec3f(textureDimensions(flow)), 0.0);
}

// Zero outside the bricks.
fn grid_flow(index: texture_2d<f32>, flow: texture_3d<f32>, cursor: ptr<function, GridCursor>, place: vec3f) -> vec4f {
    let bounded = within_grid(place);
    let cell = cell_of_voxel(vec3i(floor(bounded)));
    let found = grid_brick(index, cursor, cell);
    return select(vec4f(), flow_in_brick(flow, max(found, 1u) - 1u, bounded - vec3f(first_voxel(cell))), found != 0u);
}

// The six directions along the axes.
fn towards_side(side: u32) -> vec3f {
    return vec3f(vec3u(side / 2u) == vec3u(0u, 1u, 2u)) * select(-1.0, 1.0, side % 2u == 0u);
}
