// Copies the sums into the filterable atlas, with a border from the neighbouring bricks.
// Texels hold colour times density, and density.

#import rasterizer/pool

var<storage> density_sums: array<vec4u>;
var<storage> x_sums: array<vec4u>;
var<storage> y_sums: array<vec4u>;
var<storage> z_sums: array<vec4u>;
var atlas_out: texture_storage_3d<rgba16float, write>;

// Each invocation writes one row of a tile.
@compute @workgroup_size(LANES)
fn publish(@builtin(global_invocation_id) id: vec3u) {
    let place = unflatten(invocation_index(id), vec3u(TILE, TILE, 1u));
    if place.z >= counts.bricks || (volumes[bricks[place.z].volume].channels & IS_FOG) == 0u {
        return;
    }
    let brick = bricks[place.z];
    var volume = volumes[brick.volume];
    volume.threshold = max(volume.threshold, bitcast<f32>(atomicLoad(&surveys[brick.volume].raised_threshold)));
    let row = vec3u(0u, place.xy);
    let start = first_voxel(brick.cell) + vec3i(row);

    var cursor = new_cursor(brick.volume);
    let inside = find_brick(&cursor, cell_of_voxel(start));
    let beyond = find_brick(&cursor, cell_of_voxel(start) + vec3u(1u, 0u, 0u));
    var filled = 0u;
    for (var first = 0u; first < TILE; first += 4u) {
        var four = read_four(volume, select(inside, beyond, first == 8u), start + vec3i(i32(first), 0, 0));
        for (var x = first; x < min(first + 4u, TILE); x++) {
            // The threshold empties voxels rather than bricks, so that a dropped brick leaves no seam.
            let value = select(four[0], vec4f(), four[0].a < volume.threshold);
            textureStore(atlas_out, tile_of(place.z) * TILE + vec3u(x, row.yz), nearest_f16(value * power_of_two(-brick.exponent) * ATLAS_ONE));
            filled |= u32(value.a > 0.0) << x;
            four = mat4x4f(four[1], four[2], four[3], vec4f());
        }
    }
    let extent = filled | (1u << (TILE + row.y)) | (1u << (2u * TILE + row.z));
    if filled != 0u && atomicOr(&tree[extent_address(arrayLength(&tree), place.z)], extent) == 0u {
        reveal(brick);
    }
}

// A voxel to a column, from `first` along x.
fn read_four(volume: VolumeSettings, entry: u32, first: vec3i) -> mat4x4f {
    if entry == 0u {
        return mat4x4f();
    }
    let at = voxel_address(entry, first) / 4u;
    let density = vec4f(density_sums[at]);
    var sums = mat4x4f(density, density, density, density);
    if (volume.channels & HAS_COLOR) != 0u {
        sums = mat4x4f(vec4f(x_sums[at]), vec4f(y_sums[at]), vec4f(z_sums[at]), density);
    }
    return transpose(sums) * (1.0 / FIXED_ONE) * power_of_two(entry_exponent(entry));
}

fn reveal(brick: Brick) {
    atomicOr(&tree[brick.address], VISIBLE);
    atomicAdd(&counts.visible_bricks, 1u);
    for (var axis = 0; axis < 3; axis++) {
        atomicMax(&surveys[brick.volume].reach_down[axis], CELLS_ACROSS - brick.cell[axis]);
        atomicMax(&surveys[brick.volume].reach_up[axis], brick.cell[axis] + 1u);
    }
}
