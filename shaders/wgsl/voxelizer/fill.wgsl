// Sums a solid's crossings along one axis, from both ends, and carries the nearest triangle inwards.

#import voxelizer/window

// Short of the most that the bits of a distance hold.
const MOST_CARRIED = 4000u << TRIANGLE_BITS;

var<uniform> fill_axis: u32;
var<storage, read_write> mesh_tiles: array<u32>;

fn find_tile(cursor: ptr<function, GridCursor>, mesh: u32, cell: vec3i) -> u32 {
    let found = grid_brick(new_index, cursor, vec3u(cell + ORIGIN_CELL));
    return select(0u, mesh_tiles[tile_slot(max(found, 1u) - 1u, mesh)], found != 0u);
}

// The first tile of a mesh along the axis takes all those behind it. A lane takes a column of voxels.
@compute @workgroup_size(LANES)
fn fill_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_index(group);
    if number >= new_bricks.count {
        return;
    }
    let brick = new_bricks.list[number];
    let cell = vec3i(brick.cell) - ORIGIN_CELL;
    let along = along_axis(fill_axis);
    var cursor = grid_cursor(brick.copy);
    for (var meshes = mesh_tiles[meshes_slot(number)]; meshes != 0u; meshes &= meshes - 1u) {
        let mesh = firstTrailingBit(meshes) % MOST_MESHES;
        if mesh_shapes[mesh].is_solid == 0u {
            continue;
        }
        let window = mesh_window(brick.copy, mesh);
        var is_first = true;
        for (var back = 1; back <= dot(cell - window.low, along) && is_first; back++) {
            is_first = find_tile(&cursor, mesh, cell - back * along) == 0u;
        }
        if is_first {
            let across = i32(lane % 8u) * along.zxy + i32(lane / 8u) * along.yzx;
            fill_column(&cursor, mesh, 8 * cell + across, dot(window.high - cell, along) + 1);
        }
    }
}

// A negative sum has borrowed from the next axis' bits. The axes before this one hold votes by now.
fn crossings_in(word: u32) -> i32 {
    return extractBits(bitcast<i32>(word), 10u * fill_axis, 10u);
}

fn carry_nearest(address: u32, before: u32) -> u32 {
    let nearest = min(mesh_tiles[address], select(before, before + (u32(WHOLE) << TRIANGLE_BITS), before < MOST_CARRIED));
    mesh_tiles[address] = nearest;
    return nearest;
}

fn fill_column(cursor: ptr<function, GridCursor>, mesh: u32, start: vec3i, cells: i32) {
    let along = along_axis(fill_axis);
    let carries = mesh_shapes[mesh].reach > 0.0;
    var total = 0;
    for (var cell = 0; cell < cells; cell++) {
        let tile = find_tile(cursor, mesh, (start >> vec3u(3u)) + cell * along);
        for (var place = 0; place < 8 && tile != 0u; place++) {
            total += crossings_in(mesh_tiles[voxel_in_tile(tile, start + place * along) + 1u]);
        }
    }
    var winding = total;
    var nearest = NOTHING_NEAR;
    for (var cell = cells - 1; cell >= 0; cell--) {
        let tile = find_tile(cursor, mesh, (start >> vec3u(3u)) + cell * along);
        nearest = select(nearest, NOTHING_NEAR, tile == 0u);
        for (var place = 7; place >= 0 && tile != 0u; place--) {
            let address = voxel_in_tile(tile, start + place * along);
            let word = mesh_tiles[address + 1u];
            let vote = min(abs(winding), i32(WHOLE)) + min(abs(winding - total), i32(WHOLE)) + i32(SOUND_VOTE) * i32(total == 0);
            mesh_tiles[address + 1u] = word + bitcast<u32>((vote - crossings_in(word)) << (10u * fill_axis));
            winding -= crossings_in(word);
            if carries {
                nearest = carry_nearest(address, nearest);
            }
        }
    }
    nearest = NOTHING_NEAR;
    for (var cell = 0; cell < cells && carries; cell++) {
        let tile = find_tile(cursor, mesh, (start >> vec3u(3u)) + cell * along);
        nearest = select(nearest, NOTHING_NEAR, tile == 0u);
        for (var place = 0; place < 8 && tile != 0u; place++) {
            nearest = carry_nearest(voxel_in_tile(tile, start + place * along), nearest);
        }
    }
}
