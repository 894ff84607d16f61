// Copies the sums into the filterable atlas, with a border from the neighbouring bricks.
// Texels hold colour times density, and density.

#import rasterizer/pool

var<storage> density_sums: array<u32>;
var<storage> x_sums: array<u32>;
var<storage> y_sums: array<u32>;
var<storage> z_sums: array<u32>;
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
    for (var x = 0u; x < TILE; x++) {
        let value = read_voxel(volume, select(inside, beyond, x == 8u), start + vec3i(i32(x), 0, 0));
        let texel = value * power_of_two(-brick.exponent) * ATLAS_ONE;
        textureStore(atlas_out, tile_of(place.z) * TILE + vec3u(x, row.yz), nearest_f16(texel));
        filled |= u32(value.a > 0.0) << x;
    }
    let extent = filled | (1u << (TILE + row.y)) | (1u << (2u * TILE + row.z));
    if filled != 0u && atomicOr(&tree[extent_address(arrayLength(&tree), place.z)], extent) == 0u {
        reveal(brick);
    }
}

// The threshold empties voxels rather than bricks, so that a dropped brick leaves no seam.
fn read_voxel(volume: VolumeSettings, entry: u32, voxel: vec3i) -> vec4f {
    if entry == 0u {
        return vec4f();
    }
    let at = voxel_address(entry, voxel);
    var sums = vec4u(density_sums[at]);
    if (volume.channels & HAS_COLOR) != 0u {
        sums = vec4u(x_sums[at], y_sums[at], z_sums[at], sums.a);
    }
    let value = vec4f(sums) / FIXED_ONE * power_of_two(entry_exponent(entry));
    return select(value, vec4f(), value.a < volume.threshold);
}

fn reveal(brick: Brick) {
    atomicOr(&tree[brick.address], VISIBLE);
    atomicAdd(&counts.visible_bricks, 1u);
    for (var axis = 0; axis < 3; axis++) {
        atomicMax(&surveys[brick.volume].reach_down[axis], CELLS_ACROSS - brick.cell[axis]);
        atomicMax(&surveys[brick.volume].reach_up[axis], brick.cell[axis] + 1u);
    }
}
