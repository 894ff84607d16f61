// Claims the bricks that the meshes may cover, and then gives those bricks their tiles.

#import grids/adopt
#import rasterizer/claims
#import voxelizer/shares

var<storage, read_write> mesh_tiles: array<u32>;
// For each slot, its place among its mesh's tiles + 1, or zero.
var<storage, read_write> mesh_ranks: array<u32>;

@compute @workgroup_size(LANES)
fn mark_blocks(@builtin(global_invocation_id) id: vec3u) {
    let placed = place_share(invocation_index(id));
    if !placed.exists {
        return;
    }
    if placed.share.member == 0u && is_overgrown(placed) {
        atomicAdd(&counts.oversized_points, 1u);
    }
    let margin = mesh_margin(placed.share.mesh);
    let side = 8 * placed.window.block;
    let corner = 8 * placed.window.low;
    // Only the centres of voxels count.
    let first = vec3u((vec3i(floor(placed.low - margin + 0.5)) - corner) / side);
    let size = vec3u((vec3i(floor(placed.high + margin - 0.5)) - corner) / side) - first + 1u;
    let within = margin + 0.5 * sqrt(3.0) * f32(side - 1);
    for (var item = placed.share.member; item < size.x * size.y * size.z; item += placed.share.team) {
        let block = first + unflatten(item, size);
        let column = &mesh_surveys.list[placed.window.survey].columns[block.x + BLOCKS * block.y];
        let centre = vec3f(corner) + (vec3f(block) + 0.5) * f32(side);
        if (atomicLoad(column) & (1u << block.z)) == 0u && nearest_on_triangle(placed.corners, centre).z <= within * within {
            atomicOr(column, 1u << block.z);
        }
    }
}

// Stands in for `mark_claims`. An invocation takes a column of blocks.
@compute @workgroup_size(LANES)
fn mark_meshes(@builtin(global_invocation_id) id: vec3u) {
    let column = invocation_index(id) % (BLOCKS * BLOCKS);
    let survey = invocation_index(id) / (BLOCKS * BLOCKS);
    let copy = survey / mesh_list.count;
    if copy >= grid_step.copies {
        return;
    }
    let window = mesh_window(copy, survey % mesh_list.count);
    if window.block > MOST_BLOCK_CELLS && column == 0u && counts.level == 0u {
        atomicAdd(&counts.oversized_points, 1u);
    }
    for (var blocks = wanted_blocks(window, survey % mesh_list.count, column); blocks != 0u; blocks &= blocks - 1u) {
        let low = window.low + window.block * vec3i(vec3u(column % BLOCKS, column / BLOCKS, firstTrailingBit(blocks)));
        let high = min(low + window.block - 1, window.high);
        mark_claim(Claim(8 * low, copy, 8 * high + 7, TOKEN_DENSITY, 0.0, 1u), 0u, 1u);
    }
}

@compute @workgroup_size(LANES)
fn rank_tiles(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number >= new_bricks.count {
        return;
    }
    let brick = new_bricks.list[number];
    let cell = vec3i(brick.cell) - ORIGIN_CELL;
    for (var mesh = 0u; mesh < mesh_list.count; mesh++) {
        let window = mesh_window(brick.copy, mesh);
        var rank = 0u;
        if is_open(window) && all(cell >= window.low) && all(cell <= window.high) {
            let block = vec3u((cell - window.low) / window.block);
            if (wanted_blocks(window, mesh, block.x + BLOCKS * block.y) & (1u << block.z)) != 0u {
                rank = atomicAdd(&mesh_surveys.tiles_wanted[mesh], 1u) + 1u;
            }
        }
        mesh_ranks[tile_slot(number, mesh)] = rank;
    }
}

// A mesh gets all its tiles or none, so the order of the ranks never shows.
@compute @workgroup_size(LANES)
fn clear_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= new_bricks.count {
        return;
    }
    var wanted = 0u;
    var meshes = 0u;
    for (var mesh = 0u; mesh < mesh_list.count; mesh++) {
        let rank = mesh_ranks[tile_slot(number, mesh)];
        let tile = meshes_slot(mesh_list.bricks) + (wanted + rank - 1u) * TILE_WORDS;
        wanted += atomicLoad(&mesh_surveys.tiles_wanted[mesh]);
        let has_tile = rank != 0u && wanted <= mesh_list.tiles;
        meshes |= u32(has_tile) << mesh;
        if lane == 0u {
            mesh_tiles[tile_slot(number, mesh)] = select(0u, tile, has_tile);
        }
        for (var word = 2u * lane; word < TILE_WORDS && has_tile; word += 2u * LANES) {
            mesh_tiles[tile + word] = NOTHING_NEAR;
            mesh_tiles[tile + word + 1u] = 0u;
        }
    }
    if lane == 0u {
        mesh_tiles[meshes_slot(number)] = meshes;
    }
    if number == 0u && lane == 0u && wanted > mesh_list.tiles {
        grid_tally.dropped_bricks += min(wanted - mesh_list.tiles, ~grid_tally.dropped_bricks);
        grid_tally.bricks_wanted = max(grid_tally.bricks_wanted, u32(f32(wanted) / f32(mesh_list.tiles) * f32(mesh_list.bricks)) + 1u);
    }
}
