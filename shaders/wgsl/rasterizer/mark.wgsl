// Marks the entries that points touch, one level of the tree at a time. At the leaves the mark is
// a sum of weights, which bounds the brick's density and so fixes its fixed-point scale.

#import rasterizer/points

// The narrow and the wide dispatch over this buffer of points, and two of `bundles/sort`.
var<storage, read_write> point_groups: array<Groups, 4>;

@compute @workgroup_size(1)
fn plan_points() {
    point_groups[0] = groups_covering(point_count());
    atomicStore(&wide_points.count, 0u);
    atomicStore(&wide_points.max_radius, 0u);
    atomicAdd(&counts.points, point_count());
}

@compute @workgroup_size(1)
fn plan_wide_points() {
    point_groups[1] = groups(atomicLoad(&wide_points.count) * groups_per_wide_point());
}

// Finds each volume's maxima, lists the wide points, counts the unusable ones and marks the roots.
@compute @workgroup_size(LANES)
fn survey(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < point_count() {
        let splat = read_splat(index);
        survey_splat(splat, index);
        if splat.kind <= WIDE {
            mark_nodes(splat, 0u);
        }
    }
}

fn survey_splat(splat: Splat, index: u32) {
    if splat.kind > WIDE {
        count_unusable(splat.kind);
        return;
    }
    if splat.kind == WIDE {
        wide_points.indices[atomicAdd(&wide_points.count, 1u)] = index;
        atomicMax(&wide_points.max_radius, bitcast<u32>(splat.radius));
    }
    raise_maxima(splat, index);
}

// Looking first spares nearly every point a contended atomic.
fn raise_maxima(splat: Splat, index: u32) {
    let volume = &surveys[splat.volume];
    let maxima = vec3f(peak_density(splat), largest(read_color(index)), largest(abs(read_velocity(index))));
    let bits = bitcast<vec3u>(abs(maxima));
    if bits.x > atomicLoad(&(*volume).max_density) {
        atomicMax(&(*volume).max_density, bits.x);
    }
    if bits.y > atomicLoad(&(*volume).max_color) {
        atomicMax(&(*volume).max_color, bits.y);
    }
    if bits.z > atomicLoad(&(*volume).max_speed) {
        atomicMax(&(*volume).max_speed, bits.z);
    }
}

fn count_unusable(kind: u32) {
    if kind == INVALID {
        atomicAdd(&counts.invalid_points, 1u);
    } else if kind == DISTANT {
        atomicAdd(&counts.distant_points, 1u);
    } else if kind == OVERSIZED {
        atomicAdd(&counts.oversized_points, 1u);
    }
}

@compute @workgroup_size(LANES)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let index = loose_point(id);
    if index != NO_LOOSE_POINT {
        let splat = read_splat(index);
        if splat.kind <= WIDE {
            mark_nodes(splat, counts.level);
        }
    }
}

fn mark_nodes(splat: Splat, level: u32) {
    let shift = vec3u(level_shift(level));
    let low = lowest_cell(splat) >> shift;
    let high = highest_cell(splat) >> shift;
    for (var at = low; at.z <= high.z; at = next_in_box(at, low, high)) {
        let address = entry_address(splat.volume, at, level);
        if address != NO_ADDRESS && tree_entry(address) == 0u {
            atomicStore(&tree[address], 1u);
        }
    }
}

@compute @workgroup_size(LANES)
fn weigh_narrow(@builtin(global_invocation_id) id: vec3u) {
    let index = loose_point(id);
    if index == NO_LOOSE_POINT {
        return;
    }
    let splat = read_splat(index);
    if splat.kind == NARROW {
        var cursor = new_cursor(splat.volume);
        let weight = full_weight(splat);
        let low = lowest_cell(splat);
        let high = highest_cell(splat);
        for (var cell = low; cell.z <= high.z; cell = next_in_box(cell, low, high)) {
            weigh_brick(&cursor, splat, weight, cell);
        }
    }
}

@compute @workgroup_size(LANES)
fn weigh_wide(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = wide_share(group, lane);
    if share.exists {
        let splat = read_splat(share.index);
        var cursor = new_cursor(splat.volume);
        let weight = full_weight(splat);
        let low = lowest_cell(splat);
        let size = highest_cell(splat) - low + 1u;
        for (var item = share.first; item < size.x * size.y * size.z; item += share.stride) {
            weigh_brick(&cursor, splat, weight, low + unflatten(item, size));
        }
    }
}

fn full_weight(splat: Splat) -> f32 {
    return peak_density(splat) / max_density(splat.volume) * pool.full_weight;
}

// From the point to the 9x9x9 voxels that the brick draws.
fn gap_to_brick(splat: Splat, cell: vec3u) -> vec3f {
    let corner = vec3f(first_voxel(cell));
    let margin = f32(smoothing_margin(splat.volume));
    return clamp(splat.centre, corner - margin, corner + 8.0 + margin) - splat.centre;
}

// Adds the most that the point gives to any of those voxels.
fn weigh_brick(cursor: ptr<function, Cursor>, splat: Splat, weight: f32, cell: vec3u) {
    let gap = gap_to_brick(splat, cell);
    add_weight(cursor, cell, weight, dot(gap, gap) / (splat.radius * splat.radius), 1u);
}

// `square` is that of the brick's distance, in radii. `rounding` is added if it is in reach.
fn add_weight(cursor: ptr<function, Cursor>, cell: vec3u, weight: f32, square: f32, rounding: u32) {
    // The margin keeps this above the scatter's own value, however the two round.
    let falloff = 1.0001 - square;
    seek_leaf(cursor, cell);
    if falloff > 0.0 && (*cursor).leaf != 0u {
        let most = u32(weight * falloff * falloff * falloff) + rounding;
        atomicAdd(&tree[(*cursor).leaf * NODE_ENTRIES + slot_of(cell)], most);
    }
}
